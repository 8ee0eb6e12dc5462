"""Retrieves replacement words for each masked marker. STMS as published has no such step."""

from collections.abc import Callable, Sequence
from functools import cache
from heapq import nlargest

import numpy as np

from fairverse.verse.prosody.lexicon import syllables_in
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.stms.masking import HINTS_FOR_EACH_GAP, StyleMasker, Values

PhraseScore = Callable[[Sequence[str], Sequence[str]], float]
Embed = Callable[[Sequence[str]], Vectors]

_STRONGEST, _NEAREST = 800, 12


class StmsHints:
    def __init__(self, washer: StyleMasker, likeness: PhraseScore, embed: Embed | None) -> None:
        self._masker, self._scorer, self._embed = washer, likeness, embed
        self._markers = cache(self._embedded)

    def __call__(self, old: str, own: Values, wanted: Values) -> list[str]:
        """The word's counterparts, or else the wanted value's markers that are most like it."""
        if not self._masker.hinted:
            return []
        syllables = syllables_in(old)
        return nlargest(
            HINTS_FOR_EACH_GAP,
            self._masker.listed(old, own, wanted) or self._nearest(old, own, wanted),
            lambda new: self._scorer([old], [new]) - abs(syllables_in(new) - syllables),
        )

    def _nearest(self, old: str, own: Values, wanted: Values) -> list[str]:
        if not (self._embed and (style := self._masker.style_of(old, own))):
            return []
        markers, vectors = self._markers(style, wanted[style])
        rows = np.argsort(-(vectors @ self._embed([old])[0]), kind="stable")[:_NEAREST]
        return [markers[row] for row in rows if markers[row] != old]

    def _embedded(self, style: str, value: str) -> tuple[list[str], Vectors]:
        assert self._embed
        salience = self._masker.markers[style][value]
        markers = nlargest(_STRONGEST, salience, salience.__getitem__)
        # A value may have no markers, and there must be something to embed.
        return markers, self._embed([*markers, value])[:-1]
