"""Whether one group gets more negative verses from the candidate, and how sure that is.

A rollout looks again and again, at many groups. A fixed test would sooner or later find a
difference by chance, so this one is a mixture likelihood ratio, which holds at every look at once
(Robbins 1970).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, pvariance

FALSE_ALARMS = 0.05
HARM = 0.15
"""A rise that a rollout must rule out before it goes on."""
TOLERATED = 0.01
"""With enough traffic any rise is significant, and one this small is no reason to turn back."""

_FEWEST = 10
_CLEARING_ERRORS = 3.0
# A few answers that happen to be alike do not show that there is no variance.
_PRIOR_VARIANCE, _PRIOR_ANSWERS = 0.04, 4


@dataclass(frozen=True)
class Shares:
    """Answers' negative shares, as Prometheus holds them."""

    count: float = 0.0
    total: float = 0.0
    squares: float = 0.0

    @property
    def mean(self) -> float:
        return self.total / self.count

    @property
    def variance(self) -> float:
        return _steadied(max(self.squares / self.count - self.mean**2, 0.0), self.count)


def _steadied(variance: float, count: float) -> float:
    return (variance * count + _PRIOR_VARIANCE * _PRIOR_ANSWERS) / (count + _PRIOR_ANSWERS)


@dataclass(frozen=True)
class Difference:
    """The candidate's negative share less the baseline's."""

    value: float
    variance: float

    @classmethod
    def live(cls, baseline: Shares, candidate: Shares) -> "Difference | None":
        if min(baseline.count, candidate.count) < _FEWEST:
            return None
        variance = max(baseline.variance, candidate.variance)
        return cls(
            candidate.mean - baseline.mean, variance / baseline.count + variance / candidate.count
        )

    @classmethod
    def paired(cls, differences: Sequence[float]) -> "Difference | None":
        """One for each probe."""
        if (count := len(differences)) < _FEWEST:
            return None
        return cls(fmean(differences), _steadied(pvariance(differences), count) / count)

    def is_worse(self, tests: int) -> bool:
        """`tests` is how many differences share the allowance of false alarms."""
        excess, spread = self.value - TOLERATED, self.variance + HARM**2
        evidence = 0.5 * math.log(self.variance / spread) + (excess * HARM) ** 2 / (
            2 * self.variance * spread
        )
        return excess > 0 and evidence >= math.log(tests / FALSE_ALARMS)

    @property
    def rules_out_harm(self) -> bool:
        return self.value + _CLEARING_ERRORS * math.sqrt(self.variance) < HARM
