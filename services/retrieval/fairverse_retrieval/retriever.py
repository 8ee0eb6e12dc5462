"""Finds the pool's best next verses for a line, under a writer's constraints."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np

from fairverse.api import SampleRequest, SearchRequest, Suggestion
from fairverse.constraints import Distinct
from fairverse.errors import InvalidArgument
from fairverse.prosody import Rhyme
from fairverse_models.runtime import Vectors
from fairverse_retrieval.filters import Filters, Mask
from fairverse_retrieval.index import Index
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.towers import Heads, Trunk, unit

# The lines before the verse, nearest first, weigh this much beside it.
_CONTEXT_WEIGHTS = (0.4, 0.25, 0.15, 0.1)
# The towers hear what a verse is about, and not whether it is well made.
_POLISH_WEIGHT = 0.16


def _lines(query: SearchRequest) -> list[str]:
    """The lines that are encoded: the verse, and then those before it."""
    earlier = query.context[:-1] if query.context[-1:] == (query.verse,) else query.context
    return [query.verse, *earlier[::-1][: len(_CONTEXT_WEIGHTS)]]


class Retriever:
    def __init__(self, folder: Path, variants: Sequence[str]) -> None:
        self._trunk = Trunk(folder / "trunk")
        self._verses, codes = read_pool(folder)
        self._filters = Filters(self._verses)
        vectors = self._trunk.projection.unpack(codes)
        self._heads = {name: Heads(folder / "heads" / f"{name}.safetensors") for name in variants}
        polish = np.array([[verse.polish - 0.5] for verse in self._verses], dtype=np.float32)
        self._indexes = {
            name: Index(np.hstack([heads("candidate", vectors), polish]))
            for name, heads in self._heads.items()
        }

    @property
    def poets(self) -> list[str]:
        return self._filters.poets

    def search(self, queries: Sequence[SearchRequest]) -> list[list[Suggestion]]:
        lines = list({line: None for query in queries for line in _lines(query)})
        vectors = dict(zip(lines, self._trunk(lines), strict=True))
        return [
            self._search(query, np.stack([vectors[line] for line in _lines(query)]))
            for query in queries
        ]

    def _search(self, query: SearchRequest, lines: Vectors) -> list[Suggestion]:
        if query.variant not in self._heads:
            raise InvalidArgument(
                f'this service has no variant "{query.variant[:40]}"; it has {", ".join(self._heads)}'
            )
        weights = np.array([1.0, *_CONTEXT_WEIGHTS][: len(lines)], dtype=np.float32)
        vector = unit(weights @ self._heads[query.variant]("query", lines))
        vector = np.append(vector, np.float32(_POLISH_WEIGHT))
        index = self._indexes[query.variant]
        tiers = self._filters.tiers(query)
        return self._collect(
            tiers,
            lambda mask: index.ranked(vector, mask, 2 * query.k + 8),
            query.k,
            Distinct(_lines(query)),
        )

    def sample(self, request: SampleRequest) -> list[Suggestion]:
        rng = np.random.default_rng(request.seed)
        tiers = self._filters.tiers(request, openings=request.openings)
        return self._collect(
            tiers,
            lambda mask: ((row, 0.0) for row in rng.permutation(np.flatnonzero(mask))),
            request.k,
            Distinct(),
        )

    def _collect(
        self,
        tiers: list[tuple[Rhyme, Mask]],
        rank: Callable[[Mask], Iterable[tuple[int, float]]],
        k: int,
        distinct: Distinct,
    ) -> list[Suggestion]:
        found = []
        for rhyme, mask in tiers:
            for row, score in rank(mask):
                verse = self._verses[row]
                if distinct.admit(verse.text):
                    found.append(Suggestion(verse.text, verse.poet, score, verse.sentiment, rhyme))
                    if len(found) == k:
                        return found
        return found
