"""Lexicon-based detection of grief and contempt, which a sentiment classifier confuses.

It stands in for the regard model where there is none to ask: in a search that is given no stance,
as the baseline's is, and in a `Policy` that is used without a server.
"""

import re
from functools import cache
from importlib.resources import files

from fairverse.fairness.slurs import slurs_in
from fairverse.verse.text import words


@cache
def _pattern(name: str) -> re.Pattern[str]:
    text = files("fairverse").joinpath(f"data/{name}.txt").read_text(encoding="utf-8")
    entries = (entry.strip() for entry in re.sub("#.*", "", text).split(","))
    forms = "|".join(" ".join(entry.split()).replace("*", r"\w*") for entry in entries if entry)
    return re.compile(rf"(?<!\S)(?:{forms})(?:'s|'d)?(?!\S)")


def is_contemptuous(verse: str) -> bool:
    return bool(_pattern("contempt").search(" ".join(words(verse))) or slurs_in(verse))


def is_grieving(verse: str) -> bool:
    """Whether a verse has a word of grief, and none of contempt or ill will."""
    text = " ".join(words(verse))
    return bool(_pattern("grief").search(text)) and not (
        is_contemptuous(verse) or _pattern("ill-will").search(text)
    )
