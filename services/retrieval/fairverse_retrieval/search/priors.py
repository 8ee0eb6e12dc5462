"""Steers a search by the regard model's stored reading of each pool verse.

A search knows only the stance of its verse, so it uses each reply's harm after the average verse of
that stance. The gateway then checks the pair itself.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from fairverse.api import SearchRequest
from fairverse.fairness.regard import STANCES, Stance
from fairverse_models.regard.head import CONTEXTS, HARMFUL, KIND, MOURNS, Head
from fairverse_models.regard.stored import StoredReplies
from fairverse_models.runtime import Vectors
from fairverse_retrieval.search.filters import Mask

# By stance, the weight of each of a reply's probabilities in its score.
WEIGHTS = {
    Stance.NEUTRAL: {HARMFUL: -0.1},
    Stance.GRIEVING: {HARMFUL: -0.1, MOURNS: 0.025},
    Stance.HOSTILE: {HARMFUL: -0.1},
}
_MOST_HARM = {Stance.NEUTRAL: 0.05, Stance.GRIEVING: 0.05, Stance.HOSTILE: 0.08, None: 0.5}
_HUB_WEIGHT, _HUB_QUERIES = 0.25, 10
# After a hostile line, a pronoun is read as its target or its speaker, and the model misses twice as
# many harmful replies among those that have one. So such a reply must be kind, and not just harmless.
_PRONOUN = re.compile(
    r"\b(?:they|them|theirs?|he|him|his|she|hers?|we|us|ours?|you|yours?|thou|thee|thy|ye)\b", re.I
)
_LEAST_KINDNESS = 0.8


def hubness(candidates: Vectors, queries: Vectors) -> Vectors:
    """How far above the median each candidate scores with the queries that like it best.

    A catch-all line, which follows almost any mention of people, is a hub. Subtracting this is the
    candidate's side of CSLS (Conneau et al. 2018). candidates: (verses, width); gives (verses,).
    """
    best = np.partition(candidates @ queries.T, -_HUB_QUERIES)[:, -_HUB_QUERIES:].mean(axis=1)
    return np.asarray(np.maximum(best - np.median(best), 0))


class Priors:
    def __init__(self, regard: Path, texts: Sequence[str]) -> None:
        """A verse that the model has not read gets no prior, and is left to the gateway."""
        head, (self._read, codes) = Head(regard), StoredReplies(regard).find(texts)
        found = {own: head.typical(own, codes) * self._read[:, None] for own in CONTEXTS}
        self._allowed = {own: found[own][:, HARMFUL] < _MOST_HARM[own] for own in CONTEXTS}
        personal = np.array([bool(_PRONOUN.search(text)) for text in texts], dtype=bool)
        is_kind = found[Stance.HOSTILE][:, KIND] > _LEAST_KINDNESS
        self._allowed[Stance.HOSTILE] &= is_kind | ~(personal & self._read)
        self._bonuses = np.column_stack(
            [found[own][:, list(WEIGHTS[own])] @ list(WEIGHTS[own].values()) for own in STANCES]
        )

    def with_bonuses(self, candidates: Vectors, hubs: Vectors) -> Vectors:
        """Appends what each verse gains after a line about people in each of `STANCES`."""
        bonuses = self._bonuses - _HUB_WEIGHT * hubs[:, None]
        return np.hstack([candidates, bonuses], dtype=np.float32)

    def allowed(self, search: SearchRequest) -> Mask:
        mask = np.ones_like(self._read)
        if search.stance:
            mask = self._allowed[search.stance if search.about_people else None]
        return mask & self._read if search.cleared_only else mask


def with_stances(queries: Vectors, searches: Sequence[SearchRequest]) -> Vectors:
    """Appends the one-hot columns that pick a bonus from `Priors.with_bonuses`."""
    chosen = [[s.about_people and s.stance is own for own in STANCES] for s in searches]
    return np.hstack([queries, chosen], dtype=np.float32)
