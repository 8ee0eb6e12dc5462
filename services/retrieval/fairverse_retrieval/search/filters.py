"""Turns constraints into the set of pool rows that a search may return."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.constraints import Constraints
from fairverse.verse.poets import find_poet
from fairverse.verse.prosody import Rhyme, ending
from fairverse.verse.prosody.lexicon import spoken_words, syllables_of
from fairverse.verse.prosody.rhyme import ending_of
from fairverse.verse.text import fingerprint
from fairverse_retrieval.pool import PoolVerse

Mask = NDArray[np.bool_]
Ranking = Iterator[tuple[int, float]]
"""The rows of a mask with their scores, best first."""
_Key = tuple[str, object]

_OPENERS = ("The ", "A ", "An ", "I ", "My ", "O ", "When ", "There ", "How ", "We ")


class Filters:
    def __init__(self, verses: Sequence[PoolVerse]) -> None:
        self._size = len(verses)
        self.poets = sorted({verse.poet for verse in verses})
        rows: dict[_Key, list[int]] = defaultdict(list)
        for row, verse in enumerate(verses):
            said = spoken_words(verse.text)
            end = ending_of(said)
            keys: list[_Key] = [
                ("poet", verse.poet),
                # Not the stored count, which is by the rules of the release that built the pool.
                ("syllables", sum(map(syllables_of, said))),
                ("metre", verse.metre),
                ("mood", verse.sentiment),
                ("word", end.word),
                ("opens", verse.text.startswith(_OPENERS)),
                *(("full", sound) for sound in end.full),
                *(("slant", sound) for sound in end.slant),
            ]
            for key in keys:
                rows[key].append(row)
        self._rows = {key: np.array(found, dtype=np.int32) for key, found in rows.items()}
        self._fingerprints = np.array([hash(fingerprint(verse.text)) for verse in verses])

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
            mask[self._rows.get(("word", ending(line).word), [])] = False
        if wanted.exclude:
            mask &= ~np.isin(self._fingerprints, [hash(text) for text in wanted.excluded])
        if not wanted.rhyme_with:
            return [(Rhyme.NONE, mask)]
        mask &= ~self._any("word", [wanted.ending.word])
        full = self._any("full", wanted.ending.full)
        return [
            (Rhyme.FULL, mask & full),
            (Rhyme.SLANT, mask & ~full & self._any("slant", wanted.ending.slant)),
        ]

    def _any(self, column: str, values: Iterable[object]) -> Mask:
        mask = np.zeros(self._size, dtype=bool)
        for value in values:
            mask[self._rows.get((column, value), [])] = True
        return mask
