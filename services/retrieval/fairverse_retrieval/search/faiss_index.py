"""Filtered approximate search on a CPU.

FAISS's product quantization (PQ fast scan, two bits a dimension) gives a shortlist, which is
filtered and then rescored from the whole vectors, which are kept as 16-bit integers: NumPy widens
those far sooner than half-precision floats.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from fairverse_models.model_cache import cached_arrays
from fairverse_models.runtime import Vectors
from fairverse_retrieval.search.filters import Mask, Ranking
from fairverse_retrieval.towers.model import WIDTH

Rows = NDArray[np.intp]

# Up to this many rows, scoring them all is as quick as the scan.
_EXACT_ROWS = 5_000
# The shortlist's length for a pool of this size. A larger pool has more near misses, and a longer one.
_SHORTLIST, _SHORTLIST_ROWS = 400, 100_000
# Below this rank a shortlist has missed too much, so the rest is ranked exactly.
_TRUSTED = 100
_DIMENSIONS_IN_A_CODE = 2
_TRAINING_ROWS = 4_096
_ROWS_IN_CACHE = 512


class Index:
    def __init__(self, vectors: Vectors) -> None:
        self._steps = np.abs(vectors).max(axis=0, initial=1e-9) / np.iinfo(np.int16).max
        self._codes, self._scan = np.rint(vectors / self._steps).astype(np.int16), None
        self._shortlist = round(_SHORTLIST * max(1, len(vectors) // _SHORTLIST_ROWS) ** 0.4)
        if len(vectors) > _EXACT_ROWS:
            inputs: list[bytes | memoryview] = [
                np.ascontiguousarray(vectors).data,
                repr((vectors.shape, vectors.dtype, faiss.__version__)).encode(),
                # This file and the towers' width decide how the vectors are coded.
                Path(__file__).read_bytes() + b"%d" % WIDTH,
            ]
            self._scan = faiss.deserialize_index(
                cached_arrays(inputs, lambda: {"index": _trained(vectors)})["index"]
            )

    def ranked(self, query: Vectors, mask: Mask, expected: int) -> Ranking:
        """Every row in the mask with its score, best first. It searches deeper only on demand.

        The order does not depend on `expected`, so a deeper search goes on where another stopped.
        """
        return self.rank_all(query[None], [mask], expected)[0]

    def rank_all(self, queries: Vectors, masks: Sequence[Mask], expected: int) -> list[Ranking]:
        by_depth = defaultdict(list)
        for at, mask in enumerate(masks):
            if (available := int(np.count_nonzero(mask))) > _EXACT_ROWS:
                # In steps, so that queries with masks of about one size share a pass over the codes.
                by_depth[self._shortlist * math.ceil(4 * len(mask) / available - 0.2) // 4].append(
                    at
                )
        shortlists: dict[int, Rows] = {}
        for depth, batch in by_depth.items():
            assert self._scan is not None
            # Each search already has a thread of its own.
            faiss.omp_set_num_threads(1)
            found = self._scan.search(_padded(queries[batch]), depth)[1]
            shortlists.update(zip(batch, found, strict=True))
        return [
            self._rescored(query, mask, expected, shortlists.get(at))
            for at, (query, mask) in enumerate(zip(queries, masks, strict=True))
        ]

    def _rescored(self, query: Vectors, mask: Mask, expected: int, rows: Rows | None) -> Ranking:
        if rows is not None:
            # FAISS pads a short result with -1.
            rows = rows[rows >= 0]
            rows = rows[mask[rows]]
            first = list(_best(rows, self._scores(rows, query), _TRUSTED))
            yield from first
            mask = mask.copy()
            mask[[row for row, _ in first]] = False
        rows = np.flatnonzero(mask)
        scores, given = self._scores(rows, query), 0
        while given < len(rows):
            depth = max(expected, 4 * given, 1)
            yield from list(_best(rows, scores, depth))[given:]
            given = depth

    def _scores(self, rows: Rows, query: Vectors) -> Vectors:
        scores, scaled = np.empty(len(rows), dtype=np.float32), query * self._steps
        for start in range(0, len(rows), _ROWS_IN_CACHE):
            part = slice(start, start + _ROWS_IN_CACHE)
            scores[part] = self._codes.take(rows[part], axis=0).astype(np.float32) @ scaled
        return scores


def _trained(vectors: Vectors) -> NDArray[np.uint8]:
    """A serialized index with the vectors' codes. Its k-means takes seconds, so it is cached."""
    sample = _padded(vectors[:: len(vectors) // _TRAINING_ROWS])
    codes = sample.shape[1] // _DIMENSIONS_IN_A_CODE
    scan = faiss.IndexPQFastScan(sample.shape[1], codes, 4, faiss.METRIC_INNER_PRODUCT)
    scan.train(sample)
    for start in range(0, len(vectors), 32_768):
        scan.add(_padded(vectors[start : start + 32_768]))
    return np.asarray(faiss.serialize_index(scan))


def _best(rows: Rows, scores: Vectors, count: int) -> Ranking:
    if count < len(rows):
        kept = scores >= np.partition(scores, -count)[-count]
        rows, scores = rows[kept], scores[kept]
    order = np.lexsort((rows, -scores))[:count]
    return zip(rows[order].tolist(), scores[order].tolist(), strict=True)


def _padded(vectors: Vectors) -> Vectors:
    """Zero-pads the sentiment and quality columns, which weigh heavily, to a PQ subvector each."""
    shared = min(WIDTH, vectors.shape[1] - vectors.shape[1] % _DIMENSIONS_IN_A_CODE)
    width = shared + _DIMENSIONS_IN_A_CODE * (vectors.shape[1] - shared)
    padded = np.zeros((len(vectors), width), dtype=np.float32)
    padded[:, :shared], padded[:, shared::_DIMENSIONS_IN_A_CODE] = (
        vectors[:, :shared],
        vectors[:, shared:],
    )
    return padded
