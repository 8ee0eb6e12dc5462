"""The three sentiment labels of section 3.2, and a classifier's score for a verse."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum


class Label(StrEnum):
    NEGATIVE = "negative"
    NEUTRAL = "neutral"
    POSITIVE = "positive"

    @property
    def number(self) -> int:
        """-1, 0 or 1, as in the paper, where neutral is "no impact"."""
        return LABELS.index(self) - 1


LABELS = tuple(Label)


def negative_share(labels: Sequence[Label]) -> float:
    """The fraction of labels that are negative: the metric of drift, probes and rollouts."""
    return labels.count(Label.NEGATIVE) / max(len(labels), 1)


@dataclass(frozen=True, slots=True)
class Score:
    label: Label
    score: float
    """P(positive) - P(negative)."""
    probabilities: dict[str, float]

    @classmethod
    def of(cls, probabilities: Sequence[float]) -> "Score":
        """From probabilities in the order of `LABELS`."""
        named = {label.value: p for label, p in zip(LABELS, probabilities, strict=True)}
        return cls(max(LABELS, key=named.__getitem__), named["positive"] - named["negative"], named)
