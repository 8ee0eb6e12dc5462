"""How well the start of a line keeps to one of the stress patterns of its metre."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.prosody import Metre
from fairverse.verse.prosody.lexicon import spoken_words
from fairverse.verse.prosody.scansion import patterns, syllable_costs


class StressBudget:
    def __init__(self, metre: Metre, syllables: int, end_word: str = "") -> None:
        own = patterns(metre, syllables)
        self._beats = np.array([[b == "s" for b in pattern] for pattern in own], dtype=np.intp)
        self._fixed = np.array(list(own.values()))
        if own and end_word:
            last = _costs(end_word)[-syllables:]
            self._fixed += last[np.arange(len(last)), self._beats[:, -len(last) :]].sum(axis=1)
        self.least = float(self._fixed.min(initial=np.inf))
        """What the length and the end word cost, whatever comes before."""

    def cost(self, start: str) -> float:
        """Of the best pattern for a line that starts so, beyond `least`, in the units of `scan`."""
        if not len(self._beats):
            return np.inf
        costs = _costs(start)[: self._beats.shape[1]]
        own = costs[np.arange(len(costs)), self._beats[:, : len(costs)]].sum(axis=1)
        return float((self._fixed + own).min()) - self.least


@lru_cache(maxsize=10_000)
def _costs(text: str) -> NDArray[np.float64]:
    """(syllables, 2): each syllable's cost off the beat, and on it."""
    return np.reshape(
        [cost for word in spoken_words(text) for cost in syllable_costs(word)], (-1, 2)
    )
