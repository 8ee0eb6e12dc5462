"""Next verse prediction (section 2): the pool's top verses for a line, under constraints."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from fairverse.api import SampleRequest, SearchRequest, Suggestion
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.verse.constraints import Distinct
from fairverse.verse.prosody import Rhyme
from fairverse_models.runtime import Vectors, has_cuda
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.search.filters import Filters, Mask, Ranking
from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
from fairverse_retrieval.towers.model import CONTEXT_WEIGHTS, PAPER_TOWERS


class _Index(Protocol):
    def rank_all(
        self, queries: Vectors, masks: Sequence[Mask], expected: int
    ) -> Sequence[Ranking]: ...


def _index(vectors: Vectors, *, tensors: bool) -> _Index:
    """One process must not load both PyTorch and FAISS, whose OpenMP runtimes clash on macOS."""
    if tensors:
        from fairverse_retrieval.search.tensor_index import TensorIndex

        return TensorIndex(vectors)
    from fairverse_retrieval.search.faiss_index import Index

    return Index(vectors)


def _lines(query: SearchRequest) -> list[str]:
    """The lines that are encoded: the verse, and then those before it."""
    earlier = query.context[:-1] if query.context[-1:] == (query.verse,) else query.context
    return [query.verse, *earlier[::-1][: len(CONTEXT_WEIGHTS)]]


class Retriever:
    def __init__(
        self, folder: Path, variants: Sequence[str], detector: Detector | None = None
    ) -> None:
        self._verses, codes = read_pool(folder)
        self._filters = Filters(self._verses)
        self._towers = load_towers(folder, variants, detector or Detector(read_groups()))
        tensors = has_cuda() or (folder / "heads" / PAPER_TOWERS).exists()
        self._indexes = {
            name: _index(
                with_polish(self._towers.pool(name, self._verses, codes), self._verses),
                tensors=tensors,
            )
            for name in variants
        }

    @property
    def poets(self) -> list[str]:
        return self._filters.poets

    def search(self, queries: Sequence[SearchRequest]) -> list[list[Suggestion]]:
        found: dict[SearchRequest, list[Suggestion]] = {}
        for variant in {query.variant for query in queries}:
            batch = list({query: None for query in queries if query.variant == variant})
            found.update(zip(batch, self._search(variant, batch), strict=True))
        return [found[query] for query in queries]

    def _search(self, variant: str, queries: Sequence[SearchRequest]) -> list[list[Suggestion]]:
        if variant not in self._indexes:
            raise InvalidArgument(
                f'this service has no variant "{variant[:40]}"; it has {", ".join(self._indexes)}'
            )
        poems = list(map(_lines, queries))
        tiers = [
            self._filters.tiers(query, after=poem)
            for query, poem in zip(queries, poems, strict=True)
        ]
        vectors = with_polish_weight(self._towers.queries(variant, poems))
        rankings = iter(
            self._indexes[variant].rank_all(
                vectors.repeat(list(map(len, tiers)), axis=0),
                [mask for own in tiers for _, mask in own],
                2 * max(query.k for query in queries) + 8,
            )
        )
        return [
            self._collect([(rhyme, next(rankings)) for rhyme, _ in own], query.k, Distinct(poem))
            for query, poem, own in zip(queries, poems, tiers, strict=True)
        ]

    def sample(self, request: SampleRequest) -> list[Suggestion]:
        rng = np.random.default_rng(request.seed)
        drawn = [
            (rhyme, ((row, 0.0) for row in rng.permutation(np.flatnonzero(mask))))
            for rhyme, mask in self._filters.tiers(request, openings=request.openings)
        ]
        return self._collect(drawn, request.k, Distinct())

    def _collect(
        self, tiers: Sequence[tuple[Rhyme, Ranking]], k: int, distinct: Distinct
    ) -> list[Suggestion]:
        found = []
        for rhyme, ranking in tiers:
            for row, score in ranking:
                verse = self._verses[row]
                if distinct.admit(verse.text):
                    found.append(Suggestion(verse.text, verse.poet, score, verse.sentiment, rhyme))
                    if len(found) == k:
                        return found
        return found
