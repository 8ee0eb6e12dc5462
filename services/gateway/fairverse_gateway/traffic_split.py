"""Who answers a request during a rollout: which variant if it names no mode, and which bundle."""

import asyncio
import logging
import random
from collections.abc import Callable

from fairverse.api import Mode, Request, SuggestRequest
from fairverse.errors import FairverseError
from fairverse.serving.split import Split
from fairverse.verse.text import uniform

_POLL_SECONDS = 1.0

log = logging.getLogger(__name__)


class TrafficSplit:
    def __init__(self, default: Mode, namespace: str | None) -> None:
        """With a `namespace`, it follows the rollout there."""
        self._default, self._namespace = default, namespace
        self.weight: float | None = None
        self.rollout = Split()
        self.is_known = not namespace
        self._read: Callable[[], Split] | None = None

    @property
    def share(self) -> float:
        """Of the requests that name no mode, those that `augmented` answers."""
        return float(self._default is Mode.AUGMENTED) if self.weight is None else self.weight / 100

    @property
    def usual(self) -> Mode:
        """The mode that most requests get."""
        return (
            self._default
            if self.weight is None
            else Mode.AUGMENTED
            if self.weight >= 50
            else Mode.BASELINE
        )

    def choose(self, session_id: str) -> Mode:
        """Sticky by a hash of the session, which so moves to `augmented` once as the weight rises."""
        if self.weight is None:
            return self._default
        return Mode.AUGMENTED if _draw("variant", session_id) < self.weight else Mode.BASELINE

    def is_for_candidate(self, request: Request) -> bool:
        """A new bundle gets its share of the requests for verses, and at 100% every request."""
        weight = self.rollout.candidate_weight
        if weight in (0, 100) or not isinstance(request, SuggestRequest):
            return weight == 100
        return _draw(self.rollout.candidate, request.session_id) < weight

    def connect(self) -> None:
        """Raises when there is a rollout to follow and no cluster is configured."""
        if self._namespace:
            # The client is large, and most gateways never need it.
            from fairverse.serving.cluster import RolloutMap

            self._read = RolloutMap(self._namespace).read_split

    async def follow(self) -> None:
        """While the cluster does not answer, the last weight holds."""
        failing = False
        while self._read:
            try:
                self.rollout = await asyncio.to_thread(self._read)
                self.weight, self.is_known, failing = self.rollout.weight, True, False
            except FairverseError as error:
                if not failing:
                    log.warning("keeping the last weight, because %s", error)
                failing = True
            await asyncio.sleep(_POLL_SECONDS)


def _draw(salt: str, session_id: str) -> float:
    return 100 * (uniform(salt, session_id) if session_id else random.random())
