"""A rollout's state, kept in a ConfigMap so that a restarted controller can resume."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from itertools import pairwise

from fairverse.errors import FairverseError, InvalidArgument
from fairverse.serving.cluster import RolloutMap
from fairverse.serving.split import CANDIDATE, CANDIDATE_WEIGHT, TRIAL, WEIGHT

FORMAT_VERSION = 2
_STATE = "state"


class Phase(StrEnum):
    RUNNING = "running"
    PROMOTED = "promoted"
    ROLLED_BACK = "rolled back"
    ABORTED = "aborted"
    FINISHED = "finished"
    """A promoted bundle has reached the stable pods."""


@dataclass(frozen=True)
class Plan:
    steps: tuple[int, ...] = (5, 25, 50, 100)
    step_seconds: float = 600.0
    requests: int = 200
    probes: bool = True
    bundle: str = ""
    """The URI of a new bundle. With none, the rollout is of the augmented variant."""
    ready_seconds: float = 1_800.0

    def __post_init__(self) -> None:
        if (
            self.steps[-1:] != (100,)
            or any(a >= b for a, b in pairwise((0, *self.steps)))
            or len(self.steps) < 2
        ):
            raise InvalidArgument(
                "--steps takes rising percents that end in 100, such as 5,25,50,100"
            )


@dataclass(frozen=True)
class State:
    plan: Plan
    started: float
    step_started: float
    step: int = 0
    phase: Phase = Phase.RUNNING
    reason: str = "just begun"
    candidate: str = ""
    """The new bundle's id, once its pods are ready."""

    @property
    def is_preparing(self) -> bool:
        return bool(self.plan.bundle) and not self.candidate

    @property
    def weight(self) -> int:
        serving = self.phase in (Phase.RUNNING, Phase.PROMOTED) and not self.is_preparing
        return self.plan.steps[self.step] if serving else 0


def read_state(stored: RolloutMap) -> tuple[State | None, str]:
    """The state, if any, and the ConfigMap's resource version, which `write_state` needs."""
    data, version = stored.read()
    if not data.get(_STATE):
        return None, version
    try:
        fields = json.loads(data[_STATE])
        if fields.pop("format") > FORMAT_VERSION:
            raise FairverseError("this rollout was begun by a newer Fairverse; upgrade to drive it")
        plan = Plan(**fields["plan"] | {"steps": tuple(fields["plan"]["steps"])})
        return State(**fields | {"plan": plan, "phase": Phase(fields["phase"])}), version
    except (ValueError, KeyError, TypeError) as error:
        raise FairverseError(
            f'the rollout\'s "{_STATE}" cannot be read; remove that key from its ConfigMap'
        ) from error


def write_state(stored: RolloutMap, state: State, version: str) -> bool:
    """Writes the weight and the state by compare-and-swap. False if someone else wrote first."""
    text = json.dumps({"format": FORMAT_VERSION, **asdict(state)})
    measured = state.phase is Phase.RUNNING and state.weight
    data = {
        CANDIDATE_WEIGHT if state.plan.bundle else WEIGHT: str(state.weight),
        CANDIDATE: state.candidate if state.weight else "",
        TRIAL: str(state.started) if measured else "",
    }
    return stored.write({**data, _STATE: text}, version)
