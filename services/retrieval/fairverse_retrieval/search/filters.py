"""Turns constraints into the set of pool rows that a search may return."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.constraints import Constraints
from fairverse.verse.poets import find_poet
from fairverse.verse.prosody import Rhyme, ending
from fairverse_retrieval.pool import PoolVerse
from fairverse_retrieval.search.postings import Postings

Mask = NDArray[np.bool_]
Ranking = Iterator[tuple[int, float]]
"""The rows of a mask with their scores, best first."""


class Filters:
    def __init__(self, verses: Sequence[PoolVerse]) -> None:
        self._size = len(verses)
        self.poets = sorted({verse.poet for verse in verses})
        self._postings = Postings(verses)
        self._end_words = self._postings.column("word")

    def tiers(
        self, wanted: Constraints, *, openings: bool = False, after: Sequence[str] = ()
    ) -> list[tuple[Rhyme, Mask]]:
        """The rows that fit, in the order to offer them: full rhymes before slant ones.

        A verse that ends on the same word as a line in `after` is left out.
        """
        mask = np.ones(self._size, dtype=bool)
        for column, values in (
            ("poet", [find_poet(name, self.poets) for name in wanted.poets]),
            ("syllables", [wanted.syllables]),
            ("metre", [wanted.metre]),
            ("mood", [wanted.mood]),
            ("opens", [openings]),
        ):
            if any(values):
                mask &= self._any(column, values)
        for line in after:
            mask[self._postings.rows("word", ending(line).word)] = False
        if wanted.exclude:
            mask &= ~self._postings.among(wanted.excluded)
        if not wanted.rhyme_with:
            return [(Rhyme.NONE, mask)]
        mask &= ~self._any("word", [wanted.ending.word])
        full = self._any("full", wanted.ending.full)
        return [
            (Rhyme.FULL, mask & full),
            (Rhyme.SLANT, mask & ~full & self._any("slant", wanted.ending.slant)),
        ]

    def after(self, lines: Sequence[str], ranking: Ranking) -> Ranking:
        """What `after` does in `tiers`, but to a ranking, so that searches can share their masks."""
        taken = {ending(line).word for line in lines}
        return (found for found in ranking if self._end_words[found[0]] not in taken)

    def _any(self, column: str, values: Iterable[object]) -> Mask:
        mask = np.zeros(self._size, dtype=bool)
        for value in values:
            mask[self._postings.rows(column, value)] = True
        return mask
