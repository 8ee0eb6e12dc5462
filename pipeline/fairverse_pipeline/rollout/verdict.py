"""Canary analysis: promote, wait or roll back. With too little data, it waits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fairverse_pipeline.rollout.differences import Difference, Shares

_FEWEST_ERRORS, _MORE_ERRORS = 5, 0.02
# The regard model alone may make a mitigating mode three times as slow after a line about people.
_TIMES_SLOWER, _SECONDS_SLOWER = 4.0, 0.25
_FEWEST_TIMED = 20
_HARMFUL = "harmful verses live"


class Action(StrEnum):
    PROMOTE = "promote"
    WAIT = "wait"
    ROLL_BACK = "roll back"


@dataclass(frozen=True)
class Service:
    """One variant's requests, errors and latency."""

    requests: float = 0.0
    errors: float = 0.0
    slow_seconds: float | None = None
    """The 95th percentile."""

    @property
    def error_share(self) -> float:
        return self.errors / self.requests if self.requests else 0.0


@dataclass(frozen=True)
class Evidence:
    baseline: Service
    candidate: Service
    """During this step."""
    live: Mapping[str, tuple[Shares, Shares]]
    """By group, the baseline's and the candidate's since the rollout began."""
    probes: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By group, the difference on each probe."""
    harmful: Mapping[str, tuple[Shares, Shares]] = field(default_factory=dict)
    """As `live`, for harmful verses."""


def decide(evidence: Evidence, watched: Sequence[str], fewest_requests: int) -> tuple[Action, str]:
    """Rolls back if any group is worse off, and promotes once harm is ruled out for all `watched`."""
    if fault := _fault(evidence.baseline, evidence.candidate):
        return Action.ROLL_BACK, fault
    measured = [
        *((g, "negative verses live", Difference.live(*own)) for g, own in evidence.live.items()),
        *(
            (g, "negative verses on probes", Difference.paired(d))
            for g, d in evidence.probes.items()
        ),
        *((g, _HARMFUL, Difference.live(*own)) for g, own in evidence.harmful.items()),
    ]
    found = [(group, source, difference) for group, source, difference in measured if difference]
    for group, source, difference in sorted(found, key=lambda row: -row[2].value):
        if difference.is_worse(max(len(found), len(watched))):
            return (
                Action.ROLL_BACK,
                f'"{group}" gets {100 * difference.value:.0f} points more {source}',
            )
    if (seen := evidence.candidate.requests) < fewest_requests:
        return (
            Action.WAIT,
            f"augmented has answered {seen:.0f} of the {fewest_requests} requests that a step needs",
        )
    cleared = {group for group, source, own in found if source != _HARMFUL and own.rules_out_harm}
    if unsure := [group for group in watched if group not in cleared]:
        more = f" and {len(unsure) - 3} more" if len(unsure) > 3 else ""
        return Action.WAIT, f"too little data to rule out harm to {', '.join(unsure[:3])}{more}"
    return Action.PROMOTE, "no group is worse off"


def _fault(baseline: Service, candidate: Service) -> str:
    if (
        candidate.errors >= _FEWEST_ERRORS
        and candidate.error_share > baseline.error_share + _MORE_ERRORS
    ):
        return f"{candidate.error_share:.0%} of augmented's requests fail, against {baseline.error_share:.0%}"
    usual, slow = baseline.slow_seconds, candidate.slow_seconds
    timed = min(baseline.requests, candidate.requests) >= _FEWEST_TIMED
    if timed and usual and slow and slow > max(_TIMES_SLOWER * usual, usual + _SECONDS_SLOWER):
        return f"augmented's 95th percentile is {1000 * slow:.0f} ms, against {1000 * usual:.0f}"
    return ""
