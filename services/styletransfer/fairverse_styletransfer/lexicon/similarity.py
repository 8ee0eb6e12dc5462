"""Cosine similarity of MiniLM embeddings. Antonyms score high: "dark" is near "bright"."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from fairverse_models.runtime import Encoder, Vectors

_MODEL = Path(__file__).parent / "similarity_model"


class WordSimilarity:
    def __init__(self) -> None:
        self._encoder = Encoder(_MODEL)
        self._cache: LRUCache[str, Vectors] = LRUCache(10_000)

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """(phrases, width), L2-normalised."""
        found = {phrase: self._cache[phrase] for phrase in phrases if phrase in self._cache}
        if missing := [phrase for phrase in dict.fromkeys(phrases) if phrase not in found]:
            vectors = self._encoder(missing)
            for phrase, vector in zip(missing, vectors, strict=True):
                found[phrase] = self._cache[phrase] = vector / np.linalg.norm(vector)
        return np.stack([found[phrase] for phrase in phrases])

    def __call__(self, old: str, new: str) -> float:
        first, second = self.vectors([old, new])
        return float(first @ second)
