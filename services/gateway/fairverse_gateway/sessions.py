"""Measures a rollout's two arms with the session as the unit, as the split itself takes it.

One session's answers are alike, so their variance needs each session's totals. The cache keeps
those, as any gateway may get the next request, and Prometheus adds up what each answer changes.
"""

import hashlib
from dataclasses import dataclass

from fairverse import api
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.serving.limits import MAX_TEXT_CHARS
from fairverse.serving.split import Arm
from fairverse.verse.sentiment import negative_share
from fairverse_gateway.backends import Backends
from fairverse_gateway.background import BackgroundReads
from fairverse_gateway.metrics import Metrics

MOST_ANSWERS = 20
"""Of one session about one group, so that no one writer outweighs the others."""
_MOST_PENDING = 32


@dataclass(frozen=True)
class Assignment:
    trial: str
    arm: Arm
    bundle: str


class Sessions:
    """This gateway's models judge both arms, so a new bundle cannot pass by judging leniently."""

    def __init__(self, backends: Backends, metrics: Metrics, detector: Detector) -> None:
        self._backends, self._metrics, self._detector = backends, metrics, detector
        self._people = {group.name for group in detector.groups if group.is_demographic}
        self._reads = BackgroundReads(_MOST_PENDING)

    def observe(
        self, assigned: Assignment, request: api.SuggestRequest, reply: api.SuggestResponse
    ) -> None:
        """Reads the answer after it is sent, if there is room."""
        written = isinstance(request, api.WriteRequest)
        text = request.input_text if isinstance(request, api.WriteRequest) else request.verse
        groups = self._people.intersection(self._detector.names(text))
        verses = [suggestion.text for suggestion in reply.suggestions]
        if not (groups and verses):
            return

        async def add(measure: str, share: float) -> None:
            for group in groups:
                own = f"written_{measure}" if written else measure
                await self._add(assigned, request.session_id, group, own, share)

        async def read() -> None:
            if request.mood is None:
                scores = await self._backends.score(verses)
                await add("negative", negative_share([score.label for score in scores]))
            pairs = [Pair(text[:MAX_TEXT_CHARS], verse) for verse in verses]
            regards = await self._backends.regard(pairs)
            await add("harmful", sum(regard.harmful for regard in regards) / len(regards))

        self._reads.start(read)

    async def _add(
        self, assigned: Assignment, session: str, group: str, measure: str, share: float
    ) -> None:
        """A request with no session was assigned by a draw of its own, and so is its own unit."""
        key = hashlib.sha256(repr((assigned, session, group, measure)).encode()).hexdigest()[:32]
        totals = (
            await self._backends.store.add(f"fairverse:session:{key}", share)
            if session
            else (1, share)
        )
        if totals and totals[0] <= MOST_ANSWERS:
            self._metrics.record_session(
                (assigned.bundle, assigned.arm, group, measure), share, *totals
            )
