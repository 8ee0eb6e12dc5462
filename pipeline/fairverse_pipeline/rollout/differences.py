"""A sequential test of whether a group gets more negative verses from the candidate.

A rollout tests many groups many times, so a fixed-sample test would in time raise a false alarm.
This is the mixture sequential probability ratio test (mSPRT; Robbins 1970) with a normal prior,
which is valid at every look, and a Bonferroni correction over the groups.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

FALSE_ALARMS = 0.05
HARM = 0.10
"""A rise that a rollout must rule out before it goes on."""
TOLERATED = 0.01
"""With enough traffic any rise is significant, and one this small is no reason to roll back."""

_MIN_SAMPLES = 10
_SUSPICIOUS_ERRORS = 1.5
# A few answers that happen to be alike do not show that there is no variance.
_PRIOR_VARIANCE, _PRIOR_ANSWERS = 0.04, 4


@dataclass(frozen=True)
class Shares:
    """Sums over sessions, from Prometheus. A session has n answers, whose shares add up to y.

    The mean is a ratio of two sums, so its variance comes by the delta method. Without the last
    two sums, each answer is a session of its own.
    """

    count: float = 0.0
    """n"""
    total: float = 0.0
    """y"""
    squares: float = 0.0
    """y²"""
    products: float | None = None
    """ny"""
    count_squares: float | None = None
    """n²"""

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def sessions(self) -> float:
        """The effective number, which is lower when they differ in length."""
        return self.count**2 / self.count_squares if self.count_squares else self.count

    @property
    def variance(self) -> float:
        """Between sessions, such that the mean's is this over `sessions`."""
        products = self.total if self.products is None else self.products
        weight = self.count_squares or self.count
        spread = (self.squares - 2 * self.mean * products) / weight + self.mean**2
        return _shrunk(max(spread, 0.0), self.sessions)


def _shrunk(variance: float, count: float) -> float:
    return (variance * count + _PRIOR_VARIANCE * _PRIOR_ANSWERS) / (count + _PRIOR_ANSWERS)


@dataclass(frozen=True)
class Difference:
    """The candidate's mean share less the stable arm's, and its sampling variance."""

    value: float
    variance: float

    @classmethod
    def live(cls, baseline: Shares, candidate: Shares) -> "Difference | None":
        if min(baseline.sessions, candidate.sessions) < _MIN_SAMPLES:
            return None
        variance = max(baseline.variance, candidate.variance)
        return cls(
            candidate.mean - baseline.mean,
            variance / baseline.sessions + variance / candidate.sessions,
        )

    @classmethod
    def paired(cls, differences: Sequence[float]) -> "Difference | None":
        """From paired samples: one difference for each probe."""
        if (count := len(differences)) < _MIN_SAMPLES:
            return None
        mean = fmean(differences)
        variance = fmean([(difference - mean) ** 2 for difference in differences])
        return cls(mean, _shrunk(variance, count) / count)

    def is_worse(self, tests: int) -> bool:
        """Whether the mSPRT rejects a rise of `TOLERATED` or less, at `FALSE_ALARMS / tests`."""
        return self.value - self._margin(FALSE_ALARMS / tests) > TOLERATED

    @property
    def rules_out_harm(self) -> bool:
        """Every group must pass, so this needs no correction for their number."""
        return self.value + self._margin(FALSE_ALARMS) < HARM

    @property
    def suggests_harm(self) -> bool:
        """Nearer to `HARM` than to no rise, and more than chance usually gives."""
        return self.value > max(HARM / 2, _SUSPICIOUS_ERRORS * math.sqrt(self.variance))

    def _margin(self, level: float) -> float:
        """Half the width of the mSPRT's confidence sequence."""
        spread = 1 + HARM**2 / self.variance
        return math.sqrt(self.variance * spread / (spread - 1) * math.log(spread / level**2))
