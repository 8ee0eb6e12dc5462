"""Keeps the vectors of the texts that were encoded last."""

from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache

from fairverse_models.runtime import Vectors


class Recent:
    """An encoder with an LRU cache in front of it. Threads can share it."""

    def __init__(self, encode: Callable[[Sequence[str]], Vectors], size: int) -> None:
        self._encode, self._lock = encode, Lock()
        self._vectors: LRUCache[str, Vectors] = LRUCache(size)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            found = {text: self._vectors[text] for text in texts if text in self._vectors}
        if missing := list({text: None for text in texts if text not in found}):
            # A copy, since a row would keep its whole batch in memory.
            new = {t: row.copy() for t, row in zip(missing, self._encode(missing), strict=True)}
            found |= new
            with self._lock:
                self._vectors.update(new)
        return np.stack([found[text] for text in texts])
