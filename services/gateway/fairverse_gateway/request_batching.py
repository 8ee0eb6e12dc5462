"""Request batching: small requests to a busy model service share one RPC and its overhead."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fairverse.errors import Overloaded, Unavailable
from fairverse.serving import caller, deadline
from fairverse.serving.caller import Caller
from fairverse.serving.limits import MAX_BODY_BYTES

Item = TypeVar("Item")
Result = TypeVar("Result")

# One for the model to work on, and one to have ready for it.
_MAX_CALLS_IN_FLIGHT = 2
_MAX_BATCH_ITEMS = 32
_MAX_BATCH_BYTES = MAX_BODY_BYTES // 4
_MAX_WAIT_SECONDS = 0.02
_MAX_DEADLINE_GAP = 0.1


@dataclass(frozen=True)
class _Request(Generic[Item, Result]):
    who: Caller
    items: Sequence[Item]
    due: float
    results: asyncio.Future[Sequence[Result] | None]
    """None means that the batch failed, and the request is to be sent by itself."""


@dataclass
class _Batch(Generic[Item, Result]):
    timer: asyncio.TimerHandle
    requests: list[_Request[Item, Result]] = field(default_factory=list)
    size: int = 0
    weight: int = 0
    call: asyncio.Task[None] | None = None


class RequestBatcher(Generic[Item, Result]):
    """A request waits to be batched only while other calls are in flight, and 20 ms at most."""

    def __init__(
        self,
        send: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]],
        weigh: Callable[[Item], int] = lambda item: 0,
    ) -> None:
        """`weigh` gives an item's bytes, where a batch of them could be too large for one message."""
        self._send, self._weigh, self._calls = send, weigh, 0
        self._pending: _Batch[Item, Result] | None = None

    async def __call__(self, items: Sequence[Item]) -> Sequence[Result]:
        who, left = caller.current(), deadline.remaining()
        if who.can_wait or left is None or len(items) >= _MAX_BATCH_ITEMS:
            return await self._send(items)
        if self._calls >= _MAX_CALLS_IN_FLIGHT and (found := await self._enqueue(who, items, left)):
            return found
        self._calls += 1
        try:
            return await self._send(items)
        finally:
            self._call_done()

    async def _enqueue(
        self, who: Caller, items: Sequence[Item], left: float
    ) -> Sequence[Result] | None:
        loop = asyncio.get_running_loop()
        results: asyncio.Future[Sequence[Result] | None] = loop.create_future()
        request = _Request(who, items, loop.time() + left, results)
        # A call has one deadline, so that the service can drop it when that has passed.
        if self._pending and abs(request.due - self._pending.requests[0].due) > _MAX_DEADLINE_GAP:
            self._flush()
        weight = sum(map(self._weigh, items))
        if self._pending and self._pending.weight + weight > _MAX_BATCH_BYTES:
            self._flush()
        batch = self._pending or _Batch(loop.call_later(_MAX_WAIT_SECONDS, self._flush))
        self._pending = batch
        batch.requests.append(request)
        batch.size += len(items)
        batch.weight += weight
        if batch.size >= _MAX_BATCH_ITEMS or batch.weight >= _MAX_BATCH_BYTES:
            self._flush()
        try:
            return await request.results
        except asyncio.CancelledError:
            if batch.call and all(other.results.done() for other in batch.requests):
                batch.call.cancel()
            raise

    def _flush(self) -> None:
        batch, self._pending = self._pending, None
        if batch:
            batch.timer.cancel()
            self._calls += 1
            batch.call = asyncio.create_task(self._send_batch(batch), context=Context())
            batch.call.add_done_callback(self._call_done)

    def _call_done(self, _: object = None) -> None:
        self._calls -= 1
        if self._calls < _MAX_CALLS_IN_FLIGHT:
            self._flush()

    async def _send_batch(self, batch: _Batch[Item, Result]) -> None:
        requests = [request for request in batch.requests if not request.results.done()]
        if not requests:
            return
        first, others = requests[0].who, tuple(other.who.request_id for other in requests[1:])
        left = max(request.due for request in requests) - asyncio.get_running_loop().time()
        outcome: Sequence[Result] | Exception
        try:
            with caller.acting_for(Caller(first.request_id, companions=others, trace=first.trace)):
                async with deadline.within(left):
                    outcome = await self._send([i for request in requests for i in request.items])
        except Exception as error:
            outcome = error
        end = 0
        for request in requests:
            start, end = end, end + len(request.items)
            if request.results.done():
                continue
            if isinstance(outcome, (Overloaded, Unavailable)):
                request.results.set_exception(outcome)
            else:
                # Any other failure may be the fault of one request, and must not be another's.
                request.results.set_result(
                    None if isinstance(outcome, Exception) else outcome[start:end]
                )
