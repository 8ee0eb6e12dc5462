"""Cosine similarity of MiniLM embeddings. Antonyms score high: "dark" is near "bright"."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from fairverse.verse.text import words
from fairverse_models.model_cache import cached_arrays
from fairverse_models.recent import Recent
from fairverse_models.runtime import Encoder, Vectors, compiled

_MODEL = Path(__file__).parent / "similarity_model"
_VOCABULARY = 500


class WordSimilarity:
    def __init__(self) -> None:
        self._encoder = Encoder(_MODEL)
        self._encoded = Recent(self._normalised, 10_000)

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """(phrases, width), L2-normalised. A whole vocabulary's are kept in the model cache."""
        if len(phrases) < _VOCABULARY:
            return self._encoded(phrases)
        identity = ascii([self._encoder_id, *phrases]).encode()
        return cached_arrays([identity], lambda: {"vectors": self._encoded(phrases)})["vectors"]

    @cached_property
    def _encoder_id(self) -> str:
        """Kept, because `compiled` reads the whole model to check it."""
        return compiled(_MODEL).name

    def _normalised(self, phrases: Sequence[str]) -> Vectors:
        return np.stack([vector / np.linalg.norm(vector) for vector in self._encoder(phrases)])

    def prefetch(self, verses: Iterable[str]) -> None:
        """Encodes their words in one batch, which is several times quicker than one at a time."""
        if found := [word for verse in verses for word in words(verse)]:
            self._encoded(found)

    def __call__(self, old: str, new: str) -> float:
        first, second = self.vectors([old, new])
        return float(first @ second)
