"""The stress patterns of a metre, and how well the start of a line keeps to one of them."""

from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.prosody import Metre
from fairverse.verse.prosody.lexicon import spoken_words
from fairverse.verse.prosody.scansion import syllable_costs

# Each metre's openings up to its first beat, with their costs, and its foot after that.
_FEET = {
    Metre.IAMBIC: ({"ws": 0.0, "swws": 0.3}, "ws"),
    Metre.TROCHAIC: ({"sws": 0.0}, "ws"),
    Metre.ANAPESTIC: ({"wws": 0.0, "ws": 0.0, "wswwsws": 0.5, "wswswws": 0.5}, "wws"),
    Metre.DACTYLIC: ({"swws": 0.0, "swwsws": 0.5, "swswws": 0.5}, "wws"),
}
_ENDINGS = {"": 0.0, "w": 0.0, "ww": 0.5}


@cache
def patterns(metre: Metre, syllables: int) -> dict[str, float]:
    """A `w` or an `s` a syllable, with what each pattern costs for its irregularity."""
    openings, foot = _FEET[metre]
    found = {}
    for opening, opening_cost in openings.items():
        for ending, ending_cost in _ENDINGS.items():
            feet, over = divmod(syllables - len(opening) - len(ending), len(foot))
            pattern = opening + foot * feet + ending
            gaps = [len(gap) for gap in pattern.strip("w").split("s")[1:-1]]
            is_triple = gaps.count(2) > gaps.count(1)
            if feet >= 0 and not over and gaps and is_triple == (foot == "wws"):
                found[pattern] = opening_cost + ending_cost
    return found


class StressBudget:
    def __init__(self, metre: Metre, syllables: int, end_word: str = "") -> None:
        own = patterns(metre, syllables)
        self._beats = np.array([[b == "s" for b in pattern] for pattern in own], dtype=np.intp)
        self._fixed = np.array(list(own.values()))
        if own and end_word:
            last = _costs(end_word)[-syllables:]
            self._fixed += last[np.arange(len(last)), self._beats[:, -len(last) :]].sum(axis=1)

    def cost(self, start: str) -> float:
        """Of the best pattern for a line that starts so, in the units of `scan`."""
        if not len(self._beats):
            return np.inf
        costs = _costs(start)[: self._beats.shape[1]]
        own = costs[np.arange(len(costs)), self._beats[:, : len(costs)]].sum(axis=1)
        return float((self._fixed + own).min())


@lru_cache(maxsize=10_000)
def _costs(text: str) -> NDArray[np.float64]:
    """(syllables, 2): each syllable's cost off the beat, and on it."""
    return np.reshape(
        [cost for word in spoken_words(text) for cost in syllable_costs(word)], (-1, 2)
    )
