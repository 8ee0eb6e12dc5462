"""Reads the parallel verses, and aligns each with its rewrite, word by word."""

import csv
import re
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

from fairverse.verse.sentiment import Label
from fairverse.verse.text import WORD, fold, uniform
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.tagger import cut_words

PARALLEL = Path(__file__).parent / "parallel.tsv"

_DEV_SHARE = 0.03
_TOKEN = re.compile(rf"{WORD.pattern}|\S")


def read_parallel(split: str) -> list[dict[Label, str]]:
    """The rows of "train" or "dev": one verse in each mood, model-written by `rubric.md`."""
    with PARALLEL.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [
            {label: row[label] for label in Label}
            for row in rows
            if (uniform(row[Label.NEGATIVE]) < _DEV_SHARE) == (split == "dev")
        ]


@dataclass(frozen=True)
class Alignment:
    verse: str
    changed: frozenset[int]
    """The positions of the words that the rewrite replaces."""
    replacements: tuple[str, ...]
    """For each word, what stands in its place. A phrase goes to the first word that it replaces."""

    def edit(self, also: Collection[int] = ()) -> tuple[Cut, list[str]]:
        """The verse without its changed words and those in `also`, and the fill of each gap."""
        cut = cut_words(self.verse, {*self.changed, *also})
        placed = list(zip(WORD.finditer(self.verse), self.replacements, strict=True))
        return cut, [
            " ".join(new for word, new in placed if new and start <= word.start() < end)
            for start, end in cut.gaps
        ]


def align(verse: str, rewrite: str) -> Alignment | None:
    """None if the two are the same, or differ in punctuation."""
    old, new = _TOKEN.findall(fold(verse)), _TOKEN.findall(fold(rewrite))
    # `Cut.filled` makes an article agree, so "a" against "an" is no change.
    keys = [["a" if token == "an" else token for token in own] for own in (old, new)]
    placed, changed = list(old), set()
    for kind, start, end, first, last in SequenceMatcher(None, *keys).get_opcodes():
        if kind == "equal":
            continue
        if not all(map(WORD.fullmatch, old[start:end] + new[first:last])):
            return None
        phrase = " ".join(new[first:last])
        if kind != "replace":
            # A gap holds a word and so does its fill, so this edit takes a neighbour in.
            if end < len(old) and WORD.fullmatch(old[end]):
                phrase, end = f"{phrase} {placed[end]}", end + 1
            elif start and WORD.fullmatch(old[start - 1]):
                phrase, start = f"{placed[start - 1]} {phrase}", start - 1
            else:
                return None
        placed[start:end] = [phrase.strip(), *[""] * (end - start - 1)]
        changed.update(range(start, end))
    positions = [at for at, token in enumerate(old) if WORD.fullmatch(token)]
    found = frozenset(positions.index(at) for at in changed)
    return Alignment(verse, found, tuple(placed[at] for at in positions)) if found else None
