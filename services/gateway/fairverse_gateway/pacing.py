"""Runs long computations on the event loop in short slices, so that other requests barely wait.

A thread would not do: it holds the interpreter for 5 ms at a time, and cannot be cancelled.
"""

import asyncio
from collections.abc import Generator
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")
Steps = Generator[None, None, Result]
"""A computation that yields after each small piece of its work."""

_SLICE_SECONDS = _REST_SECONDS = 0.001


class Pacer:
    def __init__(self) -> None:
        self._turn = asyncio.Lock()

    async def run(self, steps: Steps[Result]) -> Result:
        """The first slice runs at once. Later ones take turns, and each follows a rest."""
        try:
            while True:
                until = perf_counter() + _SLICE_SECONDS
                next(steps)
                while perf_counter() < until:
                    next(steps)
                async with self._turn:
                    await asyncio.sleep(_REST_SECONDS)
        except StopIteration as end:
            result: Result = end.value
            return result
