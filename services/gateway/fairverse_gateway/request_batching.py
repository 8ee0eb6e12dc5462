"""Sends small requests to a busy model service together, since a call costs as much as a verse."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextvars import Context
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from fairverse.errors import Overloaded, Unavailable
from fairverse.serving import caller, deadline
from fairverse.serving.caller import Caller

Item = TypeVar("Item")
Result = TypeVar("Result")

# One for the model to work on, and one to have ready for it.
_CALLS_AT_ONCE = 2
_MOST_ITEMS = 32
_LONGEST_WAIT = 0.02
_DEADLINES_APART = 0.1


@dataclass(frozen=True)
class _Member(Generic[Item, Result]):
    request_id: str
    items: Sequence[Item]
    due: float
    results: asyncio.Future[Sequence[Result] | None]
    """None tells it to go alone."""


@dataclass
class _Convoy(Generic[Item, Result]):
    timer: asyncio.TimerHandle
    members: list[_Member[Item, Result]] = field(default_factory=list)
    size: int = 0
    call: asyncio.Task[None] | None = None


class RequestBatcher(Generic[Item, Result]):
    """A request waits for company only while others are on their way, and then only briefly."""

    def __init__(self, send: Callable[[Sequence[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._send, self._calls = send, 0
        self._gathering: _Convoy[Item, Result] | None = None

    async def __call__(self, items: Sequence[Item]) -> Sequence[Result]:
        who, left = caller.current(), deadline.remaining()
        if who.can_wait or left is None or len(items) >= _MOST_ITEMS:
            return await self._send(items)
        if self._calls >= _CALLS_AT_ONCE and (found := await self._join(who, items, left)):
            return found
        self._calls += 1
        try:
            return await self._send(items)
        finally:
            self._returned()

    async def _join(
        self, who: Caller, items: Sequence[Item], left: float
    ) -> Sequence[Result] | None:
        loop = asyncio.get_running_loop()
        results: asyncio.Future[Sequence[Result] | None] = loop.create_future()
        member = _Member(who.request_id, items, loop.time() + left, results)
        # A call has one deadline, so that the service can drop it when that has passed.
        if self._gathering and abs(member.due - self._gathering.members[0].due) > _DEADLINES_APART:
            self._depart()
        convoy = self._gathering or _Convoy(loop.call_later(_LONGEST_WAIT, self._depart))
        self._gathering = convoy
        convoy.members.append(member)
        convoy.size += len(items)
        if convoy.size >= _MOST_ITEMS:
            self._depart()
        try:
            return await member.results
        except asyncio.CancelledError:
            if convoy.call and all(other.results.done() for other in convoy.members):
                convoy.call.cancel()
            raise

    def _depart(self) -> None:
        convoy, self._gathering = self._gathering, None
        if convoy:
            convoy.timer.cancel()
            self._calls += 1
            convoy.call = asyncio.create_task(self._travel(convoy), context=Context())
            convoy.call.add_done_callback(self._returned)

    def _returned(self, _: object = None) -> None:
        self._calls -= 1
        if self._calls < _CALLS_AT_ONCE:
            self._depart()

    async def _travel(self, convoy: _Convoy[Item, Result]) -> None:
        members = [member for member in convoy.members if not member.results.done()]
        if not members:
            return
        first, *others = (member.request_id for member in members)
        left = max(member.due for member in members) - asyncio.get_running_loop().time()
        outcome: Sequence[Result] | Exception
        try:
            with caller.acting_for(Caller(first, companions=tuple(others))):
                async with deadline.within(left):
                    outcome = await self._send([i for member in members for i in member.items])
        except Exception as error:
            outcome = error
        end = 0
        for member in members:
            start, end = end, end + len(member.items)
            if member.results.done():
                continue
            if isinstance(outcome, (Overloaded, Unavailable)):
                member.results.set_exception(outcome)
            else:
                # Any other failure may be the fault of one member, and must not be another's.
                member.results.set_result(
                    None if isinstance(outcome, Exception) else outcome[start:end]
                )
