"""A request's deadline, which every call made on its behalf inherits."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from time import monotonic

from fairverse.errors import DeadlineExceeded

_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def remaining() -> float | None:
    deadline = _deadline.get()
    return None if deadline is None else max(deadline - monotonic(), 0.0)


@asynccontextmanager
async def within(seconds: float | None) -> AsyncIterator[None]:
    """Cancels the block after `seconds`, or at an earlier deadline that is already in force."""
    left = min((s for s in (seconds, remaining()) if s is not None), default=None)
    token = _deadline.set(None if left is None else monotonic() + left)
    try:
        async with asyncio.timeout(left):
            yield
    except TimeoutError as error:
        raise DeadlineExceeded("the request did not finish before its deadline") from error
    finally:
        _deadline.reset(token)
