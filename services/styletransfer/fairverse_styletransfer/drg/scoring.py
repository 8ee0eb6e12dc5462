"""How well a new phrase keeps the meaning and the grammar of the one that it replaces."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairverse_models.runtime import Vectors
from fairverse_styletransfer.lexicon.counterparts import Counterparts
from fairverse_styletransfer.lexicon.parts_of_speech import PartsOfSpeech
from fairverse_styletransfer.lexicon.similarity import WordSimilarity
from fairverse_styletransfer.lexicon.substitutability import Substitutability

# What meaning and role count for, against one unit of the generator's log-probability.
_WEIGHTS = (6.0, 6.0)
# A listed counterpart is known to be of the same field, but may be meant as another part of speech.
_LISTED_WEIGHTS = (1.0, 4.0)
# A phrase less like the old one than this is another part of speech.
_LEAST_ROLE = 0.15
# In Retrieve, against the likeness of contexts.
_RETRIEVED_MEANING_WEIGHT = 2.5
_RETRIEVED_ROLE_WEIGHT = 1.8


class PhraseScorer:
    def __init__(self, folder: Path) -> None:
        self._kinship, self._roles = WordSimilarity(), Substitutability.load(folder)
        self.counterparts, self.forms = Counterparts.load(folder), PartsOfSpeech.load(folder)

    def __call__(self, old: Sequence[str], new: Sequence[str]) -> float:
        """Of each new phrase to its old one, as a log-probability."""
        return sum(self._of(a, b) for a, b in zip(old, new, strict=True))

    def _of(self, old: str, new: str) -> float:
        role, listed = self._roles(old, new), self.counterparts.are_kin(old, new)
        if not listed and (role < _LEAST_ROLE or not self.forms.are_shared(old, new)):
            return -math.inf
        for_meaning, for_role = _LISTED_WEIGHTS if listed else _WEIGHTS
        return for_meaning * (self._kinship(old, new) - 1) + for_role * (role - 1)

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """The product of two is high for phrases that are alike in both ways."""
        return np.hstack(
            [
                _RETRIEVED_MEANING_WEIGHT**0.5 * self._kinship.vectors(phrases),
                _RETRIEVED_ROLE_WEIGHT**0.5 * self._roles.vectors(phrases),
            ]
        )
