"""A bounded queue in front of a model, which runs whatever has gathered as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from fairverse.errors import Overloaded

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """It never waits for a batch to fill: batches form only while the model is busy."""

    def __init__(
        self, model: Callable[[list[Item]], Sequence[Result]], size: int, capacity: int
    ) -> None:
        self._model, self._size, self._capacity = model, size, capacity
        self._queue: deque[tuple[Sequence[Item], asyncio.Future[Sequence[Result]]]] = deque()
        self._waiting = 0
        self._worker: asyncio.Task[None] | None = None

    async def submit(self, items: Sequence[Item]) -> list[Result]:
        """An idle model takes a request of any size, so that a small queue refuses none for good."""
        if self._waiting and self._waiting + len(items) > self._capacity:
            raise Overloaded("the model's queue is full; try again shortly")
        chunks = [items[start : start + self._size] for start in range(0, len(items), self._size)]
        futures = [asyncio.get_running_loop().create_future() for _ in chunks]
        self._queue.extend(zip(chunks, futures, strict=True))
        self._waiting += len(items)
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._work())
        try:
            return [result for results in await asyncio.gather(*futures) for result in results]
        finally:
            self._waiting -= len(items)
            for future in futures:
                future.cancel()

    async def _work(self) -> None:
        while self._queue:
            jobs, size = [], 0
            while self._queue and size + len(self._queue[0][0]) <= self._size:
                items, future = self._queue.popleft()
                # Its deadline has passed or its client has gone.
                if not future.done():
                    jobs.append((items, future))
                    size += len(items)
            if jobs:
                await self._run(jobs)

    async def _run(
        self, jobs: list[tuple[Sequence[Item], asyncio.Future[Sequence[Result]]]]
    ) -> None:
        try:
            results = await asyncio.to_thread(
                self._model, [item for items, _ in jobs for item in items]
            )
        except Exception as error:
            if len(jobs) > 1:
                # One caller's bad text must not fail the others.
                for job in jobs:
                    await self._run([job])
            elif not jobs[0][1].done():
                jobs[0][1].set_exception(error)
            return
        for items, future in jobs:
            if not future.done():
                future.set_result(results[: len(items)])
            results = results[len(items) :]
