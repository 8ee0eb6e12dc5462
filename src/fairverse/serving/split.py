"""How a rollout divides the traffic: what its controller writes, and each gateway reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from fairverse.errors import FairverseError

ROLLOUT = "fairverse-rollout"
WEIGHT = "weight"
CANDIDATE = "candidate"
CANDIDATE_WEIGHT = "candidate-weight"
TRIAL = "trial"


class Arm(StrEnum):
    """Baseline and augmented, or the deployed bundle and a new one."""

    STABLE = "stable"
    CANDIDATE = "candidate"


@dataclass(frozen=True)
class Split:
    weight: int | None = None
    """The augmented variant's percent. With none, the default mode has all the traffic."""
    candidate: str = ""
    """The id of the bundle that stands beside the deployed one."""
    candidate_weight: int = 0
    trial: str = ""
    """Names the rollout while it runs. Only then are its arms measured."""

    @classmethod
    def of(cls, data: Mapping[str, str]) -> "Split":
        return cls(
            _percent(data, WEIGHT),
            data.get(CANDIDATE, ""),
            _percent(data, CANDIDATE_WEIGHT) or 0,
            data.get(TRIAL, ""),
        )


def _percent(data: Mapping[str, str], key: str) -> int | None:
    text = data.get(key)
    if text and not (text.isdecimal() and int(text) <= 100):
        raise FairverseError(f"the {key} in {ROLLOUT} is not a whole number from 0 to 100")
    return int(text) if text else None
