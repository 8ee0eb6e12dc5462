"""Sends a request to its arm of a rollout, and counts how that arm did."""

from collections.abc import Awaitable, Callable
from time import perf_counter
from typing import Any

from fairverse import api
from fairverse.errors import FairverseError
from fairverse.serving import caller
from fairverse.serving.caller import Traffic
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.calls import Call
from fairverse.serving.settings import Settings
from fairverse.serving.split import Arm
from fairverse.storage.bundle import Bundle
from fairverse_gateway.backends import Backends
from fairverse_gateway.candidate import Candidate
from fairverse_gateway.metrics import Metrics
from fairverse_gateway.sessions import Assignment, Sessions
from fairverse_gateway.traffic_split import TrafficSplit


class Arms:
    def __init__(
        self,
        bundle: Bundle,
        settings: Settings,
        split: TrafficSplit,
        backends: Backends,
        metrics: Metrics,
    ) -> None:
        self._bundle, self._always = bundle.id, settings.measure_sessions
        self._split, self._metrics = split, metrics
        self._candidate = (
            Candidate(settings.candidate, settings.mtls) if settings.candidate else None
        )
        self._sessions = Sessions(backends, metrics, bundle.detector)

    @property
    def forwards_all(self) -> bool:
        return bool(self._candidate) and self._split.rollout.candidate_weight == 100

    async def answer(
        self,
        call: Call[Any, Any],
        request: api.Request,
        handler: Callable[[Any], Awaitable[Any]],
        *,
        named_mode: bool = False,
        on_line: Callable[[api.Suggestion], None] | None = None,
    ) -> Any:
        """`handler` answers for this gateway's bundle."""
        forwarded = self._candidate if self._split.is_for_candidate(request) else None
        assigned = self._assigned(call, request, bool(forwarded), named_mode)
        started, code = perf_counter(), "CANCELLED"
        try:
            if forwarded:
                bundle = self._split.rollout.candidate
                reply, code = await forwarded.answer(bundle, call, request, handler, on_line)
            else:
                reply, code = await handler(request), "OK"
        except Exception as error:
            code = error.code if isinstance(error, FairverseError) else "INTERNAL"
            raise
        finally:
            if assigned:
                seconds = perf_counter() - started if call is calls.SUGGEST else None
                self._metrics.record_arm(assigned.bundle, assigned.arm, code, seconds)
        if assigned and code == "OK" and isinstance(request, api.SuggestRequest):
            self._sessions.observe(assigned, request, reply)
        return reply

    def _assigned(
        self, call: Call[Any, Any], request: api.Request, forwarded: bool, named_mode: bool
    ) -> Assignment | None:
        """None for a request that chance did not assign, as it says nothing about the arms."""
        rollout = self._split.rollout
        if not (
            (rollout.trial or self._always)
            and isinstance(request, api.SuggestRequest)
            and caller.current().traffic is not Traffic.PROBE
        ):
            return None
        if forwarded:
            return Assignment(rollout.trial, Arm.CANDIDATE, rollout.candidate)
        if rollout.candidate or not rollout.trial:
            return Assignment(rollout.trial, Arm.STABLE, self._bundle)
        # The variants differ in retrieval, so written lines would only dilute a difference.
        if named_mode or call is not calls.SUGGEST:
            return None
        arm = Arm.CANDIDATE if request.mode is api.Mode.AUGMENTED else Arm.STABLE
        return Assignment(rollout.trial, arm, self._bundle)

    async def close(self) -> None:
        if self._candidate:
            await self._candidate.close()
