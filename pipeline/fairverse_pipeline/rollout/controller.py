"""The rollout's control loop: reads the state, evaluates the canary, and writes the next state."""

import logging
import time
from dataclasses import replace

from fairverse.api import Mode
from fairverse.client import Client
from fairverse.errors import DeadlineExceeded, FairverseError, Overloaded, Unavailable
from fairverse.serving.cluster import RolloutMap
from fairverse_pipeline.audit.prompts import probes
from fairverse_pipeline.rollout.observe import Prometheus, send_probes
from fairverse_pipeline.rollout.state import Phase, Plan, State, read_state, write_state
from fairverse_pipeline.rollout.verdict import Action, Evidence, decide

_TRANSIENT = (Unavailable, Overloaded, DeadlineExceeded)

log = logging.getLogger(__name__)


class Controller:
    def __init__(self, stored: RolloutMap, prometheus: Prometheus, client: Client) -> None:
        self._stored, self._prometheus, self._client = stored, prometheus, client
        self._prompts = probes(client.bundle().groups, "all")
        self._probed: dict[str, list[float]] = {}

    def drive(self, plan: Plan, interval: float, *, again: bool = False) -> State:
        """Starts a rollout, or resumes the running one with its stored plan. Gives the final state.

        One that has ended stays so unless `again`, or a restarted pod would undo a rollback.
        """
        state, version = read_state(self._stored)
        if state is None or (again and state.phase is not Phase.RUNNING):
            # Move no traffic that could not be watched.
            self._prometheus.query("vector(1)")
            write_state(self._stored, State(plan, time.time(), time.time()), version)
        logged = ""
        while True:
            try:
                state = self._reconcile()
                message = f"{state.phase} at {state.weight}%: {state.reason}"
                if state.phase is not Phase.RUNNING:
                    return state
            except _TRANSIENT as error:
                message = f"waiting: {error}"
            if message != logged:
                log.info("%s", logged := message)
            time.sleep(interval)

    def _reconcile(self) -> State:
        while True:
            state, version = read_state(self._stored)
            if state is None:
                raise FairverseError("the rollout's state was removed from the cluster")
            after = self._next(state) if state.phase is Phase.RUNNING else state
            # A write fails when someone has aborted meanwhile, and theirs then stands.
            if after == state or write_state(self._stored, after, version):
                return after

    def _next(self, state: State) -> State:
        try:
            action, reason = self._decide(state)
        except _TRANSIENT as error:
            action, reason = Action.WAIT, str(error)
        if action is Action.ROLL_BACK:
            return replace(state, phase=Phase.ROLLED_BACK, reason=reason)
        if action is Action.WAIT:
            return replace(state, reason=f"waiting: {reason}")
        if time.time() < state.step_started + state.plan.step_seconds:
            return replace(
                state,
                reason=f"waiting for the step's {state.plan.step_seconds:.0f} seconds to pass",
            )
        if state.step + 1 == len(state.plan.steps):
            return replace(state, phase=Phase.PROMOTED, reason=reason)
        return replace(state, step=state.step + 1, step_started=time.time(), reason=reason)

    def _decide(self, state: State) -> tuple[Action, str]:
        """Judges live traffic first, so that a candidate too broken to probe is still rolled back."""
        ask, now = self._prometheus, time.time()
        evidence = Evidence(
            ask.service(Mode.BASELINE, now - state.started),
            ask.service(Mode.AUGMENTED, now - state.step_started),
            ask.shares(now - state.started),
            self._probed,
            ask.shares(now - state.started, "harmful"),
        )
        verdict = decide(evidence, list(self._prompts), state.plan.requests)
        if verdict[0] is Action.ROLL_BACK or self._probed or not state.plan.probes:
            return verdict
        # The answers are deterministic, so the probes are sent once.
        self._probed = send_probes(self._client, self._prompts)
        return self._decide(state)


def abort(stored: RolloutMap) -> State:
    """Sends all traffic back to the baseline, even after a promotion."""
    while True:
        state, version = read_state(stored)
        if state is None:
            raise FairverseError("no rollout has been started")
        if state.weight == 0:
            return state
        state = replace(state, phase=Phase.ABORTED, reason="`fairverse rollout abort` was run")
        if write_state(stored, state, version):
            return state
