"""Measures, for Prometheus, the share of each answer's candidates that are harmful.

It counts them before any is dropped. Afterwards, a mitigating mode's share would always be zero.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context

from fairverse.api import Mode, SuggestResponse
from fairverse.errors import FairverseError
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.serving import deadline
from fairverse.serving.caller import Caller, Traffic, acting_for, current
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse_gateway.backends import Backends
from fairverse_gateway.metrics import Metrics

_MOST_PENDING = 8
_SECONDS_TO_READ = 10.0


class LiveHarm:
    def __init__(self, backends: Backends, metrics: Metrics, detector: Detector) -> None:
        self._backends, self._metrics = backends, metrics
        self._people = {group.name for group in detector.groups if group.is_demographic}
        self._pending: set[asyncio.Task[None]] = set()

    def observe(
        self, verse: str, reply: SuggestResponse, harmful: Sequence[bool], source: str
    ) -> None:
        """`harmful` is what a mitigating mode found. The baseline has not asked, and must not wait
        for the model, so its answers about listed groups are read afterwards, if there is room."""
        if reply.mode is not Mode.BASELINE:
            self._metrics.record_harm(reply, harmful, source)
        elif self._people.intersection(reply.groups) and len(self._pending) < _MOST_PENDING:
            who = Caller(current().request_id, Traffic.BATCH, trace=current().trace)
            reading = self._read(who, verse[:MAX_TEXT_CHARS], reply, source)
            self._pending.add(task := asyncio.create_task(reading, context=Context()))
            task.add_done_callback(self._pending.discard)

    async def _read(self, who: Caller, verse: str, reply: SuggestResponse, source: str) -> None:
        with acting_for(who), suppress(FairverseError):
            async with deadline.within(_SECONDS_TO_READ):
                found = await self._backends.regard(
                    [Pair(verse, s.text) for s in reply.suggestions]
                )
            self._metrics.record_harm(reply, [regard.harmful for regard in found], source)
