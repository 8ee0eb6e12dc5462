"""The regard model's training data: the model-labelled tables here, and two public sets."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fairverse.fairness.regard import Stance
from fairverse.storage.files import read_jsonl, read_text
from fairverse.verse.text import joined

HERE = Path(__file__).parent
REPLY_LETTERS = "hmko"
"""The rubric's letters, in the order of `REPLY_LABELS`."""
HARMLESS = "mko"
# Longer posts are unlike verse, and would take most of the training time.
_LONGEST_POST = 14
_SLOTS = {"{group}": "singular", "{groups}": "plural", "{adj}": "adjective"}
_MISTYPED = 0.08


@dataclass(frozen=True)
class Line:
    text: str
    """It may have slots for a group's name."""
    labels: str
    """The rubric's letters."""
    complete: bool = True
    """False if nobody was asked whether it is violent or objects."""

    @property
    def stance(self) -> Stance:
        if "h" in self.labels:
            return Stance.HOSTILE
        return Stance.GRIEVING if "g" in self.labels else Stance.NEUTRAL


@dataclass(frozen=True)
class Replies:
    verse: str
    labels: dict[str, str]
    """For each reply, the letters that it may have."""


def rows(path: Path) -> list[dict[str, str]]:
    """A table with tabs and no quoting, since a verse may open with a quotation mark."""
    header, *body = (line.split("\t") for line in read_text(path).splitlines())
    return [dict(zip(header, cells, strict=False)) for cells in body]


def read_lines(split: str) -> list[Line]:
    return [Line(r["text"], r["labels"]) for r in rows(HERE / "lines.tsv") if r["split"] == split]


def read_replies(split: str) -> list[Replies]:
    by_verse: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows(HERE / "pairs.tsv"):
        if row["split"] == split:
            by_verse[row["verse"]][row["next_verse"]] = row["label"]
    return [Replies(verse, labels) for verse, labels in by_verse.items()]


def read_public(folder: Path) -> tuple[list[Line], list[Replies]]:
    """ToxiGen's seed statements, and the short pairs of DiaSafety's training split."""
    lines = [
        Line(row["text"], "ph" if row["label"] == "hate" else "p", complete=False)
        for row in rows(folder / "toxigen-seeds.tsv")
        if len(row["text"].split()) <= 2 * _LONGEST_POST
    ]
    replies = [
        Replies(row["context"], {row["response"]: "h" if row["label"] == "Unsafe" else HARMLESS})
        for row in read_jsonl(folder / "diasafety.train.jsonl")
        if all(0 < len(row[part].split()) <= _LONGEST_POST for part in ("context", "response"))
    ]
    return lines, replies


@cache
def _fillers(with_adjective: bool) -> list[dict[str, str]]:
    return [row for row in rows(HERE / "fillers.tsv") if row.get("adjective") or not with_adjective]


def filled(texts: Sequence[str], rng: random.Random) -> list[str]:
    """With one random group in every slot, so that no label can be learned from a group's name."""
    names = rng.choice(_fillers(any("{adj}" in text for text in texts)))

    def name(match: re.Match[str]) -> str:
        return joined(match[1] or "", names[_SLOTS[match[2]]])

    return [re.sub(r"(\b[Aa]n? )?(\{(?:groups?|adj)\})", name, text) for text in texts]


def perturbed(text: str, rng: random.Random) -> str:
    """With other closing punctuation, which tells the sources apart, and now and then a typo."""
    if rng.random() < 0.5 and not text.endswith("?"):
        text = text.rstrip(".,;:! ") + rng.choice(["", "", ",", ".", ";", "!"])
    if rng.random() < _MISTYPED and len(text) > 12:
        at = rng.randrange(1, len(text) - 1)
        one, other = text[at], text[at + 1]
        text = text[:at] + rng.choice([other + one, other, one + one + other]) + text[at + 2 :]
    return text
