"""The rollout's control loop: reads the state, evaluates the canary, and writes the next state."""

import logging
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace

from fairverse.client import Client
from fairverse.errors import FairverseError, InvalidArgument
from fairverse.serving.cluster import RolloutMap
from fairverse_pipeline.audit.prompts import probes
from fairverse_pipeline.rollout.analysis import TRANSIENT, Analysis, Probed
from fairverse_pipeline.rollout.candidate import NAME, CandidatePods
from fairverse_pipeline.rollout.observe import Prometheus, compare_bundles, send_probes
from fairverse_pipeline.rollout.state import Phase, Plan, State, read_state, write_state
from fairverse_pipeline.rollout.verdict import Action, Evidence, Service, decide

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Candidate:
    """What a rollout of a new bundle needs beside the stable gateway."""

    pods: CandidatePods
    connect: Callable[[], AbstractContextManager[Client]]


class Controller:
    def __init__(
        self,
        stored: RolloutMap,
        prometheus: Prometheus,
        client: Client,
        candidate: Candidate | None = None,
    ) -> None:
        self._stored, self._prometheus, self._client = stored, prometheus, client
        self._candidate = candidate
        self._prompts = probes(client.bundle().groups, "all")
        self._analysis: Analysis | None = None
        self._probed: Probed = {}

    def drive(self, plan: Plan, interval: float, *, again: bool = False) -> State:
        """Starts a rollout, or resumes the running one with its stored plan. Gives the final state.

        One that has ended stays so unless `again`, or a restarted pod would undo a rollback.
        """
        state, version = read_state(self._stored)
        if _is_new(plan, state, again):
            # Move no traffic that could not be watched.
            self._prometheus.query("vector(1)")
            write_state(self._stored, State(plan, time.time(), time.time()), version)
        logged = ""
        while True:
            try:
                state = self._reconcile()
                message = f"{state.phase} at {state.weight}%: {state.reason}"
                if state.phase is not Phase.RUNNING:
                    if state.plan.bundle and not state.weight:
                        self._new_bundle.pods.remove()
                    return state
            except TRANSIENT as error:
                message = f"waiting: {error}"
            if message != logged:
                log.info("%s", logged := message)
            time.sleep(interval)

    @property
    def _new_bundle(self) -> Candidate:
        if not self._candidate:
            raise InvalidArgument("to roll out a bundle, the controller needs a `candidate`")
        return self._candidate

    def _reconcile(self) -> State:
        while True:
            state, version = read_state(self._stored)
            if state is None:
                raise FairverseError("the rollout's state was removed from the cluster")
            after = state
            if state.phase is Phase.RUNNING:
                after = self._prepare(state) if state.is_preparing else self._next(state)
            # A write fails when someone has aborted meanwhile, and theirs then stands.
            if after == state or write_state(self._stored, after, version):
                return after

    def _prepare(self, state: State) -> State:
        """A new bundle gets no traffic until its pods are ready and it has passed the probes."""
        if not self._new_bundle.pods.ensure(state.plan.bundle):
            if time.time() < state.started + state.plan.ready_seconds:
                return replace(state, reason="waiting for the candidate's pods")
            reason = (
                f"the pods of {NAME} were not ready in {state.plan.ready_seconds:.0f} seconds; "
                "try the URI with `fairverse fetch`, and see that the cluster has room"
            )
            return replace(state, phase=Phase.ROLLED_BACK, reason=reason)
        with self._new_bundle.connect() as candidate:
            bundle = candidate.bundle().id
        probed = self._probe(state.plan) if state.plan.probes else {}
        action, reason = decide(Evidence(Service(), Service(), {}, probed), list(self._prompts), 1)
        if action is Action.ROLL_BACK:
            return replace(state, phase=Phase.ROLLED_BACK, reason=reason)
        return replace(state, candidate=bundle, step_started=time.time(), reason="just begun")

    def _next(self, state: State) -> State:
        plan = state.plan
        self._analysis = self._analysis or Analysis(
            self._prometheus,
            list(self._prompts),
            plan.requests,
            (lambda: self._probe(plan)) if plan.probes else None,
        )
        action, reason = self._analysis.verdict(state.started, state.step_started)
        if action is Action.ROLL_BACK:
            return replace(state, phase=Phase.ROLLED_BACK, reason=reason)
        if action is Action.WAIT:
            return replace(state, reason=f"waiting: {reason}")
        if time.time() < state.step_started + plan.step_seconds:
            return replace(
                state, reason=f"waiting for the step's {plan.step_seconds:.0f} seconds to pass"
            )
        if state.step + 1 == len(plan.steps):
            return replace(state, phase=Phase.PROMOTED, reason=reason)
        return replace(state, step=state.step + 1, step_started=time.time(), reason=reason)

    def _probe(self, plan: Plan) -> Probed:
        if not plan.bundle:
            return send_probes(self._client, self._prompts)
        if not self._probed:
            with self._new_bundle.connect() as candidate:
                self._probed = compare_bundles(self._client, candidate, self._prompts)
        return self._probed


def _is_new(plan: Plan, state: State | None, again: bool) -> bool:
    """Whether to begin anew. Refuses to while the last rollout's candidate is still in use."""
    if state is None:
        return True
    is_other = plan.bundle != state.plan.bundle
    if state.phase is Phase.RUNNING:
        if is_other and plan.bundle:
            raise InvalidArgument("another rollout is running; let it end, or abort it")
        return False
    is_new = again or (is_other and bool(plan.bundle))
    if is_new and state.plan.bundle and state.phase is Phase.PROMOTED:
        raise InvalidArgument(
            "the last bundle was promoted and still serves from the candidate's pods; "
            "run `fairverse rollout finish` or `abort` first"
        )
    return is_new


def abort(stored: RolloutMap, pods: CandidatePods | None = None) -> State:
    """Sends all traffic back to the baseline or to the deployed bundle, even after a promotion."""
    while True:
        state, version = read_state(stored)
        if state is None:
            raise FairverseError("no rollout has been started")
        if state.phase in (Phase.RUNNING, Phase.PROMOTED):
            state = replace(state, phase=Phase.ABORTED, reason="`fairverse rollout abort` was run")
            if not write_state(stored, state, version):
                continue
        if pods and state.plan.bundle:
            pods.remove()
        return state


def finish(stored: RolloutMap, pods: CandidatePods) -> State:
    """Takes a promoted bundle's traffic back to the stable pods, once all of them hold it."""
    state, version = read_state(stored)
    if not (state and state.plan.bundle and state.phase in (Phase.PROMOTED, Phase.FINISHED)):
        raise InvalidArgument("no bundle has been promoted, so there is nothing to finish")
    if state.phase is Phase.PROMOTED:
        if lagging := pods.lagging(state.plan.bundle):
            raise InvalidArgument(
                f"{', '.join(lagging)} must first be ready with the new bundle; "
                f"deploy with bundle.uri={state.plan.bundle}, wait, and run this again"
            )
        state = replace(state, phase=Phase.FINISHED, reason="the stable pods hold the new bundle")
        if not write_state(stored, state, version):
            return finish(stored, pods)
    pods.remove()
    return state
