"""Reaches a verdict from live metrics and probes, for Fairverse's controller or another's."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence

from fairverse.errors import DeadlineExceeded, Overloaded, Unavailable
from fairverse.serving.split import Arm
from fairverse_pipeline.rollout.observe import Prometheus
from fairverse_pipeline.rollout.verdict import Action, Evidence, decide

TRANSIENT = (Unavailable, Overloaded, DeadlineExceeded)

Probed = Mapping[str, Sequence[float]]

log = logging.getLogger(__name__)


class Analysis:
    def __init__(
        self,
        prometheus: Prometheus,
        groups: Sequence[str],
        requests: int,
        probe: Callable[[], Probed] | None,
    ) -> None:
        """A step needs `requests` answers of the candidate, and harm ruled out for all `groups`."""
        self._prometheus, self._groups, self._requests = prometheus, groups, requests
        self._probe = probe
        self._probed: Probed = {}

    def verdict(self, started: float, step_started: float) -> tuple[Action, str]:
        try:
            # Live traffic comes first, so that a candidate too broken to probe is still rolled back.
            verdict = self._live(started, step_started)
            if verdict[0] is Action.ROLL_BACK or self._probed or not self._probe:
                return verdict
            # The answers are deterministic, so the probes are sent once.
            self._probed = self._probe()
            return self._live(started, step_started)
        except TRANSIENT as error:
            return Action.WAIT, str(error)

    def _live(self, started: float, step_started: float) -> tuple[Action, str]:
        ask, now = self._prometheus, time.time()
        evidence = Evidence(
            ask.service(Arm.STABLE, now - started),
            ask.service(Arm.CANDIDATE, now - step_started),
            ask.shares(now - started),
            self._probed,
            ask.shares(now - started, "harmful"),
            ask.shares(now - started, "written_negative"),
            ask.shares(now - started, "written_harmful"),
        )
        return decide(evidence, self._groups, self._requests)

    def conclude(self, least: float, most: float, interval: float) -> tuple[Action, str]:
        """Watches from now for `least` seconds, and then until there is a verdict or `most` pass."""
        started, logged = time.time(), ""
        while True:
            action, reason = self.verdict(started, started)
            passed = time.time() - started
            if action is Action.ROLL_BACK or passed >= (most if action is Action.WAIT else least):
                return action, reason
            if reason != logged:
                log.info("%s", logged := reason)
            time.sleep(interval)
