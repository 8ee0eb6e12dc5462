"""How readily one word follows another in the corpus: "called to", but seldom "gazed to"."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.text import words

_FILE = "collocations.npz"
_EDGE = "|"
_MIN_COUNT = 2
_SMOOTHING = 0.5
# Counts are stored as this many steps for each unit of their logarithm.
_STEPS = 8


def bigrams(verse: str) -> list[tuple[str, str]]:
    return list(pairwise([_EDGE, *words(verse), _EDGE]))


class Collocations:
    """Counts of words and bigrams, under their hashes. The empty string has the total."""

    def __init__(self, hashes: NDArray[np.uint32], steps: NDArray[np.uint8]) -> None:
        self._hashes, self._steps = hashes, steps

    @classmethod
    def learn(cls, verses: Iterable[str]) -> "Collocations":
        counts = Counter(
            key for verse in verses for a, b in bigrams(verse) for key in ("", a, f"{a} {b}")
        )
        kept = sorted((crc32(key.encode()), n) for key, n in counts.items() if n >= _MIN_COUNT)
        hashes, numbers = np.array(kept).T
        return cls(hashes.astype(np.uint32), np.round(_STEPS * np.log(numbers)).astype(np.uint8))

    def __call__(self, first: str, second: str) -> float:
        """Smoothed pointwise mutual information, which is near 0 for rare words."""
        expected = self._count(first) * self._count(second) / self._count("")
        return math.log((self._count(f"{first} {second}") + _SMOOTHING) / (expected + _SMOOTHING))

    def _count(self, key: str) -> float:
        wanted = np.uint32(crc32(key.encode()))
        at = int(self._hashes.searchsorted(wanted)) % len(self._hashes)
        return math.exp(self._steps[at] / _STEPS) if self._hashes[at] == wanted else 0.0

    def save(self, folder: Path) -> None:
        gaps = np.diff(self._hashes, prepend=np.uint32(0))
        np.savez_compressed(folder / _FILE, gaps=gaps, steps=self._steps)

    @classmethod
    def load(cls, folder: Path) -> "Collocations":
        with np.load(folder / _FILE) as stored:
            return cls(stored["gaps"].cumsum(dtype=np.uint32), stored["steps"])
