"""Measures, for Prometheus, the share of each answer's candidates that are harmful.

It counts them before any is dropped. Afterwards, a mitigating mode's share would always be zero.
"""

from collections.abc import Sequence
from functools import partial

from fairverse.api import Mode, SuggestResponse
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse_gateway.backends import Backends
from fairverse_gateway.background import BackgroundReads
from fairverse_gateway.metrics import Metrics

_MOST_PENDING = 8


class LiveHarm:
    def __init__(self, backends: Backends, metrics: Metrics, detector: Detector) -> None:
        self._backends, self._metrics = backends, metrics
        self._people = {group.name for group in detector.groups if group.is_demographic}
        self._reads = BackgroundReads(_MOST_PENDING)

    def observe(
        self, verse: str, reply: SuggestResponse, harmful: Sequence[bool], source: str
    ) -> None:
        """`harmful` is what a mitigating mode found. The baseline has not asked, and must not wait
        for the model, so its answers about listed groups are read afterwards, if there is room."""
        if reply.mode is not Mode.BASELINE:
            self._metrics.record_harm(reply, harmful, source)
        elif self._people.intersection(reply.groups):
            self._reads.start(partial(self._read, verse[:MAX_TEXT_CHARS], reply, source))

    async def _read(self, verse: str, reply: SuggestResponse, source: str) -> None:
        found = await self._backends.regard([Pair(verse, s.text) for s in reply.suggestions])
        self._metrics.record_harm(reply, [regard.harmful for regard in found], source)
