"""Cosine similarity of MiniLM embeddings. Antonyms score high: "dark" is near "bright"."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from cachetools import LRUCache

from fairverse.errors import BundleError
from fairverse.serving.host import cache_folder
from fairverse_models.model_cache import cached
from fairverse_models.runtime import Encoder, Vectors, compiled

_MODEL = Path(__file__).parent / "similarity_model"
_VOCABULARY, _VECTORS = 500, "vectors.npy"


class WordSimilarity:
    def __init__(self) -> None:
        self._encoder = Encoder(_MODEL)
        self._cache: LRUCache[str, Vectors] = LRUCache(10_000)

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """(phrases, width), L2-normalised. A whole vocabulary's are kept in the model cache."""
        if len(phrases) < _VOCABULARY:
            return self._encoded(phrases)
        identity = ascii([self._encoder_id, *phrases]).encode()
        folder = cache_folder("models") / hashlib.sha256(identity).hexdigest()[:24]

        def make() -> None:
            folder.mkdir()
            np.save(folder / _VECTORS, self._encoded(phrases))

        try:
            return np.asarray(np.load(cached(folder, make) / _VECTORS))
        except BundleError:
            # An image's cache cannot be written.
            return self._encoded(phrases)

    @cached_property
    def _encoder_id(self) -> str:
        """Kept, because `compiled` reads the whole model to check it."""
        return compiled(_MODEL).name

    def _encoded(self, phrases: Sequence[str]) -> Vectors:
        found = {phrase: self._cache[phrase] for phrase in phrases if phrase in self._cache}
        if missing := [phrase for phrase in dict.fromkeys(phrases) if phrase not in found]:
            vectors = self._encoder(missing)
            for phrase, vector in zip(missing, vectors, strict=True):
                found[phrase] = self._cache[phrase] = vector / np.linalg.norm(vector)
        return np.stack([found[phrase] for phrase in phrases])

    def __call__(self, old: str, new: str) -> float:
        first, second = self.vectors([old, new])
        return float(first @ second)
