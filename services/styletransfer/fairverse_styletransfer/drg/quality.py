"""Estimates the chance that a reader would keep a candidate rewrite.

It is a logistic regression, fitted on model-labelled candidates by `benchmarks/transfer/ranker.py`.
"""

import math
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fairverse.verse.sentiment import Label, Score
from fairverse.verse.text import words
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg.delete import OPPOSITE, Salience
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.lexicon.collocations import Collocations, bigrams


class Origin(Enum):
    GENERATED = auto()
    MILD = auto()
    """Generated for the opposite sentiment, when neutral is wanted."""
    LISTED = auto()
    """Filled with the markers' listed counterparts, and no generator."""


class Candidate(NamedTuple):
    text: str
    origin: Origin
    log_prob: float = 0.0


class Features(NamedTuple):
    log_prob: float
    is_mild: float
    is_listed: float
    lifted: float
    """The classifier's probability of the sentiment opposite to the one that is left."""
    edits: float
    needless: float
    """The edits, each weighted by the tagger's belief that its word could have stayed."""
    least_meaning: float
    least_syntax: float
    unlisted: float
    other_forms: float
    """The edits that change a word's part of speech."""
    marker_left: float
    """The log of the highest salience that the old sentiment still has."""
    least_collocation: float
    """Of the bigrams that the verse did not have."""
    one: float = 1.0


_TO_OPPOSITE = Features(
    0.12, 0.0, -0.47, 1.06, -0.38, -0.12, 0.67, 0.72, 0.13, -0.33, -0.42, 0.21, 0.67
)  # fmt: skip
_TO_NEUTRAL = Features(
    0.11, 1.08, 0.27, 1.07, -0.37, 0.14, -0.13, 0.24, -0.28, -0.27, 0.1, 0.25, 0.37
)  # fmt: skip

# No generator has checked a listed word's grammar, so the corpus must not speak against it.
_MIN_LISTED_COLLOCATION = -0.5


class Quality:
    def __init__(
        self, scorer: PhraseScorer, salience: Mapping[Label, Salience], collocations: Collocations
    ) -> None:
        self._collocations = collocations
        self._scorer, self._salience = scorer, salience

    def features(
        self, verse: str, odds: Vectors, away: Label, candidate: Candidate, score: Score
    ) -> Features:
        """`odds` are the tagger's, and `away` is the sentiment that the rewrite moves away from."""
        scorer, found = self._scorer, words(candidate.text)
        edits = list(_edits(words(verse), found))
        pairs = [(old, new) for _, old, new in edits if old and new]
        joins = {*bigrams(candidate.text)} - {*bigrams(verse)}
        collocations = [self._collocations(*join) for join in sorted(joins)] or [0.0]
        return Features(
            log_prob=candidate.log_prob,
            is_mild=candidate.origin is Origin.MILD,
            is_listed=candidate.origin is Origin.LISTED,
            lifted=score.probabilities[OPPOSITE[away]],
            edits=sum(max(len(span), 1) for span, _, _ in edits),
            needless=sum(float((1 - odds[span.start : span.stop]).sum()) for span, _, _ in edits),
            least_meaning=min((scorer.meaning(*pair) for pair in pairs), default=0.0),
            least_syntax=min((scorer.syntax(*pair) for pair in pairs), default=0.0),
            unlisted=sum(not scorer.counterparts.are_kin(*pair) for pair in pairs),
            other_forms=sum(not scorer.forms.are_shared(*pair) for pair in pairs),
            marker_left=math.log(max(self._salience[away].get(word, 1.0) for word in found)),
            least_collocation=min(collocations),
        )


def log_odds(features: Features, target: Label) -> float:
    if features.is_listed and features.least_collocation < _MIN_LISTED_COLLOCATION:
        return -math.inf
    return float(np.dot(features, _TO_NEUTRAL if target is Label.NEUTRAL else _TO_OPPOSITE))


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[range, str, str]]:
    """The positions and the old and new words of each change; word by word where they pair off."""
    for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and end - start == last - first:
            for at in range(start, end):
                yield range(at, at + 1), old[at], new[first + at - start]
        elif kind != "equal":
            yield range(start, end), " ".join(old[start:end]), " ".join(new[first:last])
