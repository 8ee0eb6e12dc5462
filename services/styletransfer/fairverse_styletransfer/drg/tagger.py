"""Delete, learned from parallel verses: how likely a rewrite is to replace each word.

Salience alone misses a denial, a word that is grim only in its place, and the preposition that must
go with its verb. Tagging first and filling in afterwards follows LEWIS (Reid and Zhong 2021).
"""

import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
from scipy.special import expit

from fairverse.verse.sentiment import LABELS, Label
from fairverse.verse.text import WORD, fold
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg import negation
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, OPPOSITE, Cut, Salience, Span
from fairverse_styletransfer.lexicon.similarity import WordSimilarity

TAGGER = "tagger.npz"

_NEIGHBOURS = (-3, -2, -1, 0, 1, 2)


class WordFeatures:
    def __init__(self, salience: Mapping[Label, Salience], similarity: WordSimilarity) -> None:
        self._salience, self._similarity = salience, similarity

    def __call__(self, verse: str, source: Label, target: Label) -> Vectors:
        """(words, features): each word's embedding, and what is known of it and its neighbours."""
        found = [fold(word) for word in WORD.findall(verse)]
        away = OPPOSITE[target] if source is Label.NEUTRAL else source
        salience = np.log(
            [[self._salience[s].get(word, 1.0) for s in (away, OPPOSITE[away])] for word in found]
        )
        flags = [[negation.is_negator(word), word in FUNCTION_WORDS, 1] for word in found]
        own = np.column_stack([salience / 2, salience[:, 0] == salience[:, 0].max(), flags])
        margin = max(map(abs, _NEIGHBOURS))
        padded = np.pad(own, ((margin, margin), (0, 0)))
        around = [padded[margin + step :][: len(found)] for step in _NEIGHBOURS]
        direction = [[label is end for end in (source, target) for label in LABELS]]
        whole = np.repeat(np.hstack([direction, own.max(axis=0)[None]]), len(found), axis=0)
        return np.hstack([4 * self._similarity.vectors(found), *around, whole], dtype=np.float32)


class Tagger:
    """A perceptron with one hidden layer."""

    def __init__(self, folder: Path, features: WordFeatures) -> None:
        self._features, self._weights = features, dict(np.load(folder / TAGGER))

    def __call__(self, verse: str, source: Label, target: Label) -> Vectors:
        """(words,): the probability that each is replaced."""
        own = self._weights
        hidden = self._features(verse, source, target) @ own["hidden"] + own["hidden_bias"]
        return np.asarray(expit(np.maximum(hidden, 0) @ own["out"] + own["out_bias"])[:, 0])


def cut_words(verse: str, positions: Collection[int]) -> Cut:
    """Cuts the words at these positions. Those with only spaces between them make one gap."""
    gaps: list[Span] = []
    for at, word in enumerate(WORD.finditer(verse)):
        if at in positions:
            joins = gaps and re.fullmatch(" +", verse[gaps[-1][1] : word.start()])
            gaps.append((gaps.pop()[0] if joins else word.start(), word.end()))
    return Cut(verse, tuple(gaps))
