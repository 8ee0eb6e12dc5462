"""Syntactic similarity: the cosine of distributional vectors over a word's immediate neighbours.

"Fears" and "fearless" are near in meaning, but follow and lead to different words.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

from fairverse.verse.text import WORD, fold, words
from fairverse_models.runtime import Vectors

VECTORS_FILE = "roles.npz"

_TOKEN = re.compile(rf"{WORD.pattern}|[,;:.!?]")
_CONTEXT_TOKENS = 120
_MIN_COUNT = 4
_WIDTH = 16
# The similarity of a word that is out of the vocabulary.
_UNKNOWN_SIMILARITY = 0.4


class Substitutability:
    def __init__(self, vocabulary: Sequence[str], sides: Vectors) -> None:
        """sides: (2, words, width), for what comes before each word and what comes after it."""
        self._rows = {word: row for row, word in enumerate(vocabulary)}
        self._sides = np.pad(sides, [(0, 0), (0, 1), (0, 0)])

    @classmethod
    def learn(cls, verses: Iterable[str]) -> "Substitutability":
        """PCA of the square-rooted distribution of frequent tokens on each side of a word."""
        lines = [["^", *_TOKEN.findall(fold(verse)), "$"] for verse in verses]
        seen = Counter(token for line in lines for token in line)
        columns = {token: at for at, (token, _) in enumerate(seen.most_common(_CONTEXT_TOKENS))}
        rows = {w: at for at, w in enumerate(w for w, n in seen.items() if n >= _MIN_COUNT)}
        counts = np.zeros((2, len(rows), len(columns) + 1))
        for (first, second), count in Counter(p for line in lines for p in pairwise(line)).items():
            for side, word, beside in ((0, second, first), (1, first, second)):
                if word in rows:
                    counts[side, rows[word], columns.get(beside, -1)] += count
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=2, keepdims=True), 1))
        centred = shares - shares.mean(axis=1, keepdims=True)
        sides = centred @ np.linalg.svd(centred, full_matrices=False)[2][:, :_WIDTH].mT
        sides /= np.maximum(np.linalg.norm(sides, axis=2, keepdims=True), 1e-9)
        return cls(list(rows), sides.astype(np.float32))

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """(phrases, 2 * width): the first word's left context, and the last word's right context."""
        split = [words(phrase) or [""] for phrase in phrases]
        halves = [
            self._sides[side, [self._rows.get(found[end], -1) for found in split]]
            for side, end in ((0, 0), (1, -1))
        ]
        return np.hstack(halves) * np.float32(0.5**0.5)

    def __call__(self, old: str, new: str) -> float:
        """From -1 to 1."""
        first, second = self.vectors([old, new])
        return float(first @ second) if first.any() and second.any() else _UNKNOWN_SIMILARITY

    def save(self, folder: Path) -> None:
        steps = np.round(15 * self._sides[:, :-1]).astype(np.int8)
        np.savez_compressed(
            folder / VECTORS_FILE, words=np.array(" ".join(self._rows).encode()), sides=steps
        )

    @classmethod
    def load(cls, folder: Path) -> "Substitutability":
        """A bundle of format 1 has none, and then knows no word."""
        if not (folder / VECTORS_FILE).exists():
            return cls([], np.zeros((2, 0, _WIDTH), dtype=np.float32))
        with np.load(folder / VECTORS_FILE) as stored:
            return cls(stored["words"].item().decode().split(), stored["sides"] / np.float32(15))
