"""Asks the models about an answer after it is sent, so that no writer waits for a measurement."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from contextvars import Context

from fairverse.errors import FairverseError
from fairverse.serving import deadline
from fairverse.serving.caller import Caller, Traffic, acting_for, current

_SECONDS_TO_READ = 10.0


class BackgroundReads:
    def __init__(self, most_pending: int) -> None:
        self._most_pending = most_pending
        self._pending: set[asyncio.Task[None]] = set()

    def start(self, read: Callable[[], Awaitable[None]]) -> None:
        """As batch traffic of the current request, if there is room. One that fails is dropped."""
        if len(self._pending) < self._most_pending:
            who = Caller(current().request_id, Traffic.BATCH, trace=current().trace)
            self._pending.add(task := asyncio.create_task(_run(who, read), context=Context()))
            task.add_done_callback(self._pending.discard)


async def _run(who: Caller, read: Callable[[], Awaitable[None]]) -> None:
    with acting_for(who), suppress(FairverseError):
        async with deadline.within(_SECONDS_TO_READ):
            await read()
