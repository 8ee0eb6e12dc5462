"""Scores a replacement phrase by similarity of meaning and by syntactic substitutability."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairverse_models.runtime import Vectors
from fairverse_styletransfer.lexicon.counterparts import Counterparts
from fairverse_styletransfer.lexicon.parts_of_speech import PartsOfSpeech
from fairverse_styletransfer.lexicon.similarity import WordSimilarity
from fairverse_styletransfer.lexicon.substitutability import Substitutability

# Of meaning and of syntax, relative to the generator's log-probability.
_WEIGHTS = (6.0, 6.0)
# A listed counterpart is known to be of the same field, but may be meant as another part of speech.
_LISTED_WEIGHTS = (1.0, 4.0)
# A phrase less substitutable than this is another part of speech.
_MIN_SYNTAX = 0.15
# In Retrieve, relative to the similarity of contexts.
_RETRIEVED_MEANING_WEIGHT = 2.5
_RETRIEVED_SYNTAX_WEIGHT = 1.8


class PhraseScorer:
    def __init__(self, folder: Path) -> None:
        self.meaning, self._syntax = WordSimilarity(), Substitutability.load(folder)
        self.counterparts, self.forms = Counterparts.load(folder), PartsOfSpeech.load(folder)

    def __call__(self, old: Sequence[str], new: Sequence[str]) -> float:
        """The sum over the pairs, on the scale of a log-probability: 0 at best, -inf if ruled out."""
        return sum(self._score(a, b) for a, b in zip(old, new, strict=True))

    def _score(self, old: str, new: str) -> float:
        syntax, listed = self._syntax(old, new), self.counterparts.are_kin(old, new)
        if not listed and (syntax < _MIN_SYNTAX or not self.forms.are_shared(old, new)):
            return -math.inf
        for_meaning, for_syntax = _LISTED_WEIGHTS if listed else _WEIGHTS
        return for_meaning * (self.meaning(old, new) - 1) + for_syntax * (syntax - 1)

    def vectors(self, phrases: Sequence[str]) -> Vectors:
        """(phrases, width). A dot product is the weighted sum of the two similarities."""
        return np.hstack(
            [
                _RETRIEVED_MEANING_WEIGHT**0.5 * self.meaning.vectors(phrases),
                _RETRIEVED_SYNTAX_WEIGHT**0.5 * self._syntax.vectors(phrases),
            ]
        )
