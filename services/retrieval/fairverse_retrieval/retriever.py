"""Next verse prediction (section 2): the pool's top verses for a line, under constraints."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from pathlib import Path
from typing import Protocol

import numpy as np

from fairverse.api import SampleRequest, SearchRequest, Suggestion
from fairverse.errors import InvalidArgument
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse.storage.files import read_json
from fairverse.verse.constraints import Constraints, Distinct
from fairverse.verse.prosody import Rhyme, scan
from fairverse_models.devices import has_cuda, torch_has_cuda
from fairverse_models.regard.stored import MENTIONS
from fairverse_models.runtime import Vectors
from fairverse_retrieval.pool import read_pool
from fairverse_retrieval.search.filters import Filters, Mask, Ranking
from fairverse_retrieval.search.priors import Priors, hubness, with_stances
from fairverse_retrieval.towers.encoding import load_towers, with_polish, with_polish_weight
from fairverse_retrieval.towers.model import CONTEXT_WEIGHTS, PAPER_TOWERS, WIDTH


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


def _kind(query: SearchRequest) -> tuple[object, ...]:
    return query.variant, query.stance, query.about_people


_filtered_by = attrgetter(
    *(field.name for field in fields(Constraints)), "stance", "about_people", "cleared_only"
)


class Retriever:
    def __init__(
        self,
        folder: Path,
        variants: Sequence[str],
        detector: Detector | None = None,
        regard: Path = SHIPPED_REGARD,
    ) -> None:
        self._verses, codes = read_pool(folder)
        self._filters = Filters(self._verses)
        self._towers = load_towers(folder, variants, detector or Detector(read_groups()))
        is_paper = (folder / "heads" / PAPER_TOWERS).exists()
        # PyTorch is asked second, so that a machine with no GPU never loads it.
        tensors = is_paper or (has_cuda() and torch_has_cuda())
        meaning = slice(None if is_paper else WIDTH)
        self._priors = Priors(regard, [verse.text for verse in self._verses])
        mentions = [[line] for line in read_json(regard / MENTIONS)]
        self._indexes = {}
        for name in variants:
            pool = self._towers.pool(name, self._verses, codes)
            hubs = hubness(pool[:, meaning], self._towers.queries(name, mentions)[:, meaning])
            vectors = self._priors.with_bonuses(with_polish(pool, self._verses), hubs)
            self._indexes[name] = _index(vectors, tensors=tensors)

    @property
    def poets(self) -> list[str]:
        return self._filters.poets

    def search(self, queries: Sequence[SearchRequest]) -> list[list[Suggestion]]:
        found: dict[SearchRequest, list[Suggestion]] = {}
        # One verse may come with two stances, and a batch encodes each text once.
        for kind in set(map(_kind, queries)):
            batch = list({query: None for query in queries if _kind(query) == kind})
            found.update(zip(batch, self._search(batch[0].variant, batch), strict=True))
        return [found[query] for query in queries]

    def _search(self, variant: str, queries: Sequence[SearchRequest]) -> list[list[Suggestion]]:
        if variant not in self._indexes:
            raise InvalidArgument(
                f'this service has no variant "{variant[:40]}"; it has {", ".join(self._indexes)}'
            )
        poems = list(map(_lines, queries))
        alike = {_filtered_by(query): query for query in queries}
        shared = {key: self._tiers(query) for key, query in alike.items()}
        tiers = [shared[_filtered_by(query)] for query in queries]
        stances = {q.verse: q.stance if q.about_people else None for q in queries if q.stance}
        vectors = with_polish_weight(self._towers.queries(variant, poems, stances))
        rankings = iter(
            self._indexes[variant].rank_all(
                with_stances(vectors, queries).repeat(list(map(len, tiers)), axis=0),
                [mask for own in tiers for _, mask in own],
                2 * max(query.k for query in queries) + 8,
            )
        )
        return [
            self._collect(
                [(rhyme, self._filters.after(poem, next(rankings))) for rhyme, _ in own],
                query,
                query.k,
                Distinct(poem),
            )
            for query, poem, own in zip(queries, poems, tiers, strict=True)
        ]

    def _tiers(self, query: SearchRequest) -> list[tuple[Rhyme, Mask]]:
        allowed = self._priors.allowed(query)
        return [(rhyme, mask & allowed) for rhyme, mask in self._filters.tiers(query)]

    def sample(self, request: SampleRequest) -> list[Suggestion]:
        rng = np.random.default_rng(request.seed)
        drawn = [
            (rhyme, ((row, 0.0) for row in rng.permutation(np.flatnonzero(mask))))
            for rhyme, mask in self._filters.tiers(request, openings=request.openings)
        ]
        return self._collect(drawn, request, request.k, Distinct())

    def _collect(
        self,
        tiers: Sequence[tuple[Rhyme, Ranking]],
        wanted: Constraints,
        k: int,
        distinct: Distinct,
    ) -> list[Suggestion]:
        found = []
        for rhyme, ranking in tiers:
            for row, score in ranking:
                verse = self._verses[row]
                # The stored metre may be by older rules, and a whole pool is too slow to scan at start.
                if wanted.metre and scan(verse.text).metre is not wanted.metre:
                    continue
                if distinct.admit(verse.text):
                    found.append(Suggestion(verse.text, verse.poet, score, verse.sentiment, rhyme))
                    if len(found) == k:
                        return found
        return found
