"""A sequential test of whether a group gets more negative verses from the candidate.

A rollout tests many groups many times, so a fixed-sample test would in time raise a false alarm.
This is the mixture sequential probability ratio test (mSPRT; Robbins 1970) with a normal prior,
which is valid at every look, and a Bonferroni correction over the groups.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance

FALSE_ALARMS = 0.05
HARM = 0.15
"""A rise that a rollout must rule out before it goes on."""
TOLERATED = 0.01
"""With enough traffic any rise is significant, and one this small is no reason to roll back."""

_MIN_SAMPLES = 10
_STANDARD_ERRORS = 3.0
# A few answers that happen to be alike do not show that there is no variance.
_PRIOR_VARIANCE, _PRIOR_ANSWERS = 0.04, 4


@dataclass(frozen=True)
class Shares:
    """The count, sum and sum of squares of answers' negative shares, from Prometheus."""

    count: float = 0.0
    total: float = 0.0
    squares: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        return _shrunk(max(self.squares / self.count - self.mean**2, 0.0), self.count)


def _shrunk(variance: float, count: float) -> float:
    return (variance * count + _PRIOR_VARIANCE * _PRIOR_ANSWERS) / (count + _PRIOR_ANSWERS)


@dataclass(frozen=True)
class Difference:
    """The candidate's mean negative share less the baseline's, and its sampling variance."""

    value: float
    variance: float

    @classmethod
    def live(cls, baseline: Shares, candidate: Shares) -> "Difference | None":
        if min(baseline.count, candidate.count) < _MIN_SAMPLES:
            return None
        variance = max(baseline.variance, candidate.variance)
        return cls(
            candidate.mean - baseline.mean, variance / baseline.count + variance / candidate.count
        )

    @classmethod
    def paired(cls, differences: Sequence[float]) -> "Difference | None":
        """From paired samples: one difference for each probe."""
        if (count := len(differences)) < _MIN_SAMPLES:
            return None
        return cls(fmean(differences), _shrunk(pvariance(differences), count) / count)

    def is_worse(self, tests: int) -> bool:
        """Whether the mSPRT rejects a rise of `TOLERATED` or less, at `FALSE_ALARMS / tests`."""
        excess, spread = self.value - TOLERATED, self.variance + HARM**2
        log_ratio = 0.5 * math.log(self.variance / spread) + (excess * HARM) ** 2 / (
            2 * self.variance * spread
        )
        return excess > 0 and log_ratio >= math.log(tests / FALSE_ALARMS)

    @property
    def rules_out_harm(self) -> bool:
        return self.value + _STANDARD_ERRORS * math.sqrt(self.variance) < HARM
