"""The pool on disk: each verse with the fields that searches filter by, and its quantized vector."""

import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from fairverse.storage.files import read_jsonl, write_jsonl
from fairverse.verse.prosody import Metre, scan
from fairverse.verse.sentiment import LABELS, Label, Score
from fairverse_retrieval.towers.model import Codes

_VERSES = "pool.jsonl.xz"
_VECTORS = "vectors.npy"


@dataclass(frozen=True, slots=True)
class PoolVerse:
    text: str
    poet: str
    sentiment: Label
    syllables: int
    metre: Metre | None
    polish: float
    """A quality prior from 0 to 1: the verse's percentile among its poet's verses."""
    percents: tuple[int, int] | None = None
    """P(negative) and P(positive), in percent. A bundle of format 1 has the label alone."""

    @property
    def chances(self) -> tuple[float, float]:
        if self.percents is None:
            return float(self.sentiment is Label.NEGATIVE), float(self.sentiment is Label.POSITIVE)
        return self.percents[0] / 100, self.percents[1] / 100

    @classmethod
    def scored(cls, text: str, poet: str, score: Score, polish: float) -> "PoolVerse":
        negative, _, positive = (round(100 * score.probabilities[label]) for label in LABELS)
        return replace(cls.of(text, poet, score.label, polish), percents=(negative, positive))

    @classmethod
    def of(cls, text: str, poet: str, sentiment: Label, polish: float = 0.5) -> "PoolVerse":
        scanned = scan(text)
        return cls(text, poet, sentiment, scanned.syllables, scanned.metre, polish)


def write_pool(folder: Path, verses: Sequence[PoolVerse], codes: Codes) -> None:
    write_jsonl(folder / _VERSES, map(asdict, verses))
    np.save(folder / _VECTORS, codes)


def read_pool(folder: Path) -> tuple[list[PoolVerse], Codes]:
    verses = [
        PoolVerse(
            r["text"],
            sys.intern(r["poet"]),
            Label(r["sentiment"]),
            r["syllables"],
            r["metre"] and Metre(r["metre"]),
            r["polish"],
            tuple(r["percents"]) if r.get("percents") else None,
        )
        for r in read_jsonl(folder / _VERSES)
    ]
    return verses, np.load(folder / _VECTORS)
