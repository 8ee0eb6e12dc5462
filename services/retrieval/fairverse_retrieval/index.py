"""Exact search over the pool with FAISS, with the filter applied inside it."""

from collections.abc import Iterator

import faiss
import numpy as np

from fairverse_models.runtime import Vectors
from fairverse_retrieval.filters import Mask


class Index:
    def __init__(self, vectors: Vectors) -> None:
        self._index = faiss.IndexFlatIP(vectors.shape[1])
        self._index.add(vectors)

    def ranked(self, query: Vectors, mask: Mask, expected: int) -> Iterator[tuple[int, float]]:
        """Every row in the mask with its score, best first. It searches deeper only on demand."""
        bitmap = np.packbits(mask, bitorder="little")
        selector = faiss.IDSelectorBitmap(len(bitmap), faiss.swig_ptr(bitmap))
        parameters = faiss.SearchParameters(sel=selector)
        given, available = 0, int(mask.sum())
        while given < available:
            # FAISS pads with -1 when asked for more rows than the filter allows, so never ask.
            depth = min(max(expected, 4 * given), available)
            scores, rows = self._index.search(query[None], depth, params=parameters)
            yield from zip(rows[0, given:].tolist(), scores[0, given:].tolist(), strict=True)
            given = depth
