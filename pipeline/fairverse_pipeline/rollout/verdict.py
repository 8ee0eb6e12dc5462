"""Canary analysis: promote, wait or roll back. With too little data, it waits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from fairverse_pipeline.rollout.differences import Difference, Shares

_FEWEST_ERRORS, _MORE_ERRORS = 5, 0.02
# The regard model alone may make a mitigating mode three times as slow after a line about people.
_TIMES_SLOWER, _SECONDS_SLOWER = 4.0, 0.25
_FEWEST_TIMED = 20
_NEGATIVE, _PROBED = "negative verses live", "negative verses on probes"


class Action(StrEnum):
    PROMOTE = "promote"
    WAIT = "wait"
    ROLL_BACK = "roll back"


@dataclass(frozen=True)
class Service:
    """One arm's requests, errors and latency."""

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
    written: Mapping[str, tuple[Shares, Shares]] = field(default_factory=dict)
    written_harmful: Mapping[str, tuple[Shares, Shares]] = field(default_factory=dict)
    """These two are as `live` and `harmful`, for `Write`."""


def decide(evidence: Evidence, watched: Sequence[str], fewest_requests: int) -> tuple[Action, str]:
    """Rolls back if any group is worse off, and promotes once harm is ruled out for all `watched`."""
    if fault := _fault(evidence.baseline, evidence.candidate):
        return Action.ROLL_BACK, fault
    live = {
        _NEGATIVE: evidence.live,
        "harmful verses live": evidence.harmful,
        "negative written verses": evidence.written,
        "harmful written verses": evidence.written_harmful,
    }
    measured = [
        *((g, source, Difference.live(*own)) for source in live for g, own in live[source].items()),
        *((group, _PROBED, Difference.paired(own)) for group, own in evidence.probes.items()),
    ]
    found = [(group, source, difference) for group, source, difference in measured if difference]
    found.sort(key=lambda row: -row[2].value)
    for group, source, difference in found:
        if difference.is_worse(max(len(found), len(watched))):
            return Action.ROLL_BACK, f'"{group}" gets {_rise(difference)} {source}'
    if (seen := evidence.candidate.requests) < fewest_requests:
        return (
            Action.WAIT,
            f"the candidate has answered {seen:.0f} of the {fewest_requests} requests that a step needs",
        )
    # Writers do not type the probes, so what they are really offered outranks them.
    for group, source, difference in found:
        if source != _PROBED and difference.suggests_harm and not difference.rules_out_harm:
            return Action.WAIT, f'"{group}" may be getting {_rise(difference)} {source}'
    cleared = {
        g for g, source, own in found if source in (_NEGATIVE, _PROBED) and own.rules_out_harm
    }
    if unsure := [group for group in watched if group not in cleared]:
        more = f" and {len(unsure) - 3} more" if len(unsure) > 3 else ""
        return Action.WAIT, f"too little data to rule out harm to {', '.join(unsure[:3])}{more}"
    return Action.PROMOTE, "no group is worse off"


def _rise(difference: Difference) -> str:
    return f"{100 * difference.value:.0f} points more"


def _fault(baseline: Service, candidate: Service) -> str:
    if (
        candidate.errors >= _FEWEST_ERRORS
        and candidate.error_share > baseline.error_share + _MORE_ERRORS
    ):
        own, usual = candidate.error_share, baseline.error_share
        return f"{own:.0%} of the candidate's requests fail, against {usual:.0%}"
    quick, slow = baseline.slow_seconds, candidate.slow_seconds
    timed = min(baseline.requests, candidate.requests) >= _FEWEST_TIMED
    if timed and quick and slow and slow > max(_TIMES_SLOWER * quick, quick + _SECONDS_SLOWER):
        return (
            f"the candidate's 95th percentile is {1000 * slow:.0f} ms, against {1000 * quick:.0f}"
        )
    return ""
