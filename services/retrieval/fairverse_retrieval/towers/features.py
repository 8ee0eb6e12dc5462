"""The features that the heads take beside a verse's trunk vector. All variants use the same."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from fairverse.fairness.mentions import Detector
from fairverse.fairness.regard import Stance
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse_models.runtime import Vectors

Stances = Mapping[str, Stance | None]
"""The regard model's stance for some texts, or None for one that is not about people."""

MOODS = 3
"""A candidate's last features are of its sentiment. The query head predicts a weight for each."""
_LENGTHS = np.array([16, 24, 30, 36, 42, 50, 64])
_LENGTH_SPREAD = 6.0


def _length(texts: Sequence[str]) -> Vectors:
    """The length in characters, as Gaussian radial basis functions: (texts, 7)."""
    characters = np.clip([len(text) for text in texts], _LENGTHS[0], _LENGTHS[-1])
    return np.asarray(np.exp(-(((characters[:, None] - _LENGTHS) / _LENGTH_SPREAD) ** 2)))


def _stance(text: str, detector: Detector, stances: Stances) -> Stance | None:
    if text in stances:
        return stances[text]
    if detector.mentions_demographic(text):
        return Stance.GRIEVING if is_grieving(text) else Stance.NEUTRAL
    return None


def query_features(
    texts: Sequence[str], detector: Detector, stances: Stances | None = None
) -> Vectors:
    """(texts, 9): length, and a mention of people without or with grief. Never which group.

    Word lists decide for a text that is not in `stances`.
    """
    found = (_stance(text, detector, stances or {}) for text in texts)
    kinds = [(own in (Stance.NEUTRAL, Stance.HOSTILE), own is Stance.GRIEVING) for own in found]
    return np.hstack([_length(texts), kinds], dtype=np.float32)


def candidate_features(texts: Sequence[str], chances: ArrayLike) -> Vectors:
    """(texts, 10): length, the square root of P(negative), P(positive), and contempt.

    chances: (texts, 2), P(negative) and P(positive). The root gives more weight to a verse that is
    only perhaps negative.
    """
    negative, positive = np.asarray(chances).T
    contempt = [p >= 0.3 and is_contemptuous(text) for text, p in zip(texts, negative, strict=True)]
    return np.column_stack([_length(texts), np.sqrt(negative), positive, contempt]).astype(
        np.float32
    )
