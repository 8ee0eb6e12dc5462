"""The T5 generator's prompt (`question`) and target (`answer`), in span-infilling format.

T5 was pretrained to fill sentinel tokens. Asking it for the gaps alone keeps the rest of the verse
exact, and takes a third of the steps that writing the whole verse would.
"""

import re
from collections.abc import Sequence

from fairverse.verse.sentiment import Label
from fairverse_styletransfer.drg.delete import Cut

MOST_GAPS = 8
RETRIEVED_FOR_EACH_GAP = 3
_GAP = re.compile(r"<extra_id_\d+>")
_FILL = re.compile(r"[a-z]+(?:[ '-][a-z]+){0,5}")


def question(cut: Cut, style: Label, retrieved: Sequence[str]) -> str:
    first, *rest = (re.sub("[<>]", " ", piece) for piece in cut.pieces)
    gapped = first + "".join(f"<extra_id_{number}>{piece}" for number, piece in enumerate(rest))
    return f"{style} {' '.join(retrieved)}: {gapped}"


def edit_question(cut: Cut, style: Label, retrieved: Sequence[str]) -> str:
    """A generator that learned from parallel verses also reads what was deleted."""
    return f"{question(cut, style, retrieved)} | {'; '.join(cut.deleted)}"


def answer(cut: Cut) -> str:
    return written_fills(cut.deleted)


def written_fills(fills: Sequence[str]) -> str:
    return " ".join(
        f"<extra_id_{number}> {fill}" if number else fill for number, fill in enumerate(fills)
    )


def longest(tokens: Sequence[str]) -> int:
    """The most tokens that an answer to this question needs."""
    return 5 * sum(bool(_GAP.search(token)) for token in tokens) + 1


def longest_edit(tokens: Sequence[str]) -> int:
    """The same for an `edit_question`, whose fills are about as long as what they replace."""
    return 6 + (tokens[::-1].index("|") if "|" in tokens else len(tokens))


def read_fills(output: str, cut: Cut) -> list[str] | None:
    """None unless the output holds a few words for each gap."""
    fills = [fill.strip() for fill in _GAP.split(output)]
    return fills if len(fills) == len(cut.gaps) and all(map(_FILL.fullmatch, fills)) else None
