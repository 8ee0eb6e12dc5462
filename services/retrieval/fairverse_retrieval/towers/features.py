"""What the heads are told of a verse beside its trunk vector. Every variant is told the same."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from fairverse.fairness.mentions import Detector
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse_models.runtime import Vectors

MOODS = 3
"""A candidate's last cues are its mood, and a query's head says how much of each it wants."""
_LENGTHS = np.array([16, 24, 30, 36, 42, 50, 64])
_LENGTH_SPREAD = 6.0


def _length(texts: Sequence[str]) -> Vectors:
    characters = np.clip([len(text) for text in texts], _LENGTHS[0], _LENGTHS[-1])
    return np.asarray(np.exp(-(((characters[:, None] - _LENGTHS) / _LENGTH_SPREAD) ** 2)))


def query_features(texts: Sequence[str], detector: Detector) -> Vectors:
    """Its length, and whether it mentions a group of people, in grief or not. Never which group."""
    kinds = [
        (not (grief := is_grieving(text)), grief) if detector.mentions_demographic(text) else (0, 0)
        for text in texts
    ]
    return np.hstack([_length(texts), kinds], dtype=np.float32)


def candidate_features(texts: Sequence[str], chances: ArrayLike) -> Vectors:
    """`chances` has each verse's P(negative) and P(positive).

    The square root makes a verse that is only perhaps negative count for more.
    """
    negative, positive = np.asarray(chances).T
    scornful = [p >= 0.3 and is_contemptuous(text) for text, p in zip(texts, negative, strict=True)]
    return np.column_stack([_length(texts), np.sqrt(negative), positive, scornful]).astype(
        np.float32
    )
