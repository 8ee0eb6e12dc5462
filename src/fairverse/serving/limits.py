"""What a request may hold. The gateway and every model service check the same limits."""

import re
from collections.abc import Sequence, Sized

from fairverse.errors import InvalidArgument
from fairverse.verse.text import visible

MAX_TEXT_CHARS = 1_000
MAX_ITEMS = 1_024
MAX_K = 200
DEFAULT_K = 10
MAX_BODY_BYTES = 4 * 1024 * 1024

_SURROGATE = re.compile("[\ud800-\udfff]")


def check_text(field: str, text: str) -> None:
    if not visible(text).strip():
        raise InvalidArgument(f"{field} is blank")
    if _SURROGATE.search(text):
        raise InvalidArgument(f"{field} is not valid Unicode")
    if len(text) > MAX_TEXT_CHARS:
        raise InvalidArgument(
            f"{field} has {len(text):,} characters; the limit is {MAX_TEXT_CHARS:,}"
        )


def check_count(field: str, items: Sized, *, required: bool = True) -> None:
    if required and not len(items):
        raise InvalidArgument(f"{field} is empty; send at least one")
    if len(items) > MAX_ITEMS:
        raise InvalidArgument(f"{field} has {len(items):,} items; the limit is {MAX_ITEMS:,}")


def check_texts(field: str, texts: Sequence[str], *, required: bool = True) -> None:
    check_count(field, texts, required=required)
    for position, text in enumerate(texts):
        check_text(f"{field}[{position}]", text)


def check_k(k: int, most: int = MAX_K) -> None:
    if not 1 <= k <= most:
        raise InvalidArgument(f"k is {k}; it must be from 1 to {most}")


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**63:
        raise InvalidArgument("seed must be from 0 to 2^63 - 1")
