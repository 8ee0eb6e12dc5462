"""Dynamic batching: a bounded queue in front of a model, which runs what is waiting as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Generic, TypeVar

from fairverse.errors import Overloaded
from fairverse.serving import caller, deadline

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Chunk(Generic[Item, Result]):
    items: list[Item]
    cost: int
    results: asyncio.Future[Sequence[Result]]


class _Queue(Generic[Item, Result]):
    """Round robin over requests, a chunk at a time, so a long one barely delays a short one."""

    def __init__(self) -> None:
        self.requests: deque[deque[_Chunk[Item, Result]]] = deque()
        self.waiting = 0

    def take(self, budget: int) -> list[_Chunk[Item, Result]]:
        taken: list[_Chunk[Item, Result]] = []
        while self.requests and (not taken or self.requests[0][0].cost <= budget):
            chunks = self.requests.popleft()
            # One that is done has passed its deadline or lost its client, and so have the rest.
            if not (chunk := chunks.popleft()).results.done():
                taken.append(chunk)
                budget -= chunk.cost
                if chunks:
                    self.requests.append(chunks)
        return taken


class Batcher(Generic[Item, Result]):
    """It never waits for a batch to fill: batches form only while the model is busy.

    Callers that can wait have a queue of their own, which is served when the other is empty.
    """

    def __init__(
        self,
        model: Callable[[list[Item]], Sequence[Result]],
        size: int,
        capacity: int,
        *,
        cost: Callable[[Item], int] = lambda item: 1,
        order: Callable[[Item], int] | None = None,
        workers: int = 1,
    ) -> None:
        """`size` is a batch's budget of `cost`, and `capacity` counts items.

        A request is sorted by `order` before it is cut, which cuts padding. With more
        `workers` than one, the model is called from that many threads at once.
        """
        self._model, self._size, self._capacity = model, size, capacity
        self._cost, self._order = cost, order or cost
        self._queues = _Queue[Item, Result](), _Queue[Item, Result]()
        self._seconds_per_cost = 0.0
        self._max_workers, self._workers = workers, list[asyncio.Task[None]]()

    async def submit(self, items: Sequence[Item]) -> list[Result]:
        """Results in order. An empty queue takes a request of any size, even past `capacity`."""
        if not items:
            return []
        queue = self._queues[caller.current().can_wait]
        if queue.waiting and (
            queue.waiting + len(items) > self._capacity or self._would_miss_deadline(queue)
        ):
            raise Overloaded("the model's queue is full; try again shortly")
        positions = sorted(range(len(items)), key=lambda at: self._order(items[at]))
        chunks = list(self._chunks([items[at] for at in positions]))
        queue.requests.append(deque(chunks))
        queue.waiting += len(items)
        self._workers = [worker for worker in self._workers if not worker.done()]
        for _ in range(min(len(chunks), self._max_workers - len(self._workers))):
            self._workers.append(asyncio.create_task(self._work()))
        try:
            results = [result for chunk in chunks for result in await chunk.results]
        finally:
            queue.waiting -= len(items)
            for chunk in chunks:
                chunk.results.cancel()
        found = dict(zip(positions, results, strict=True))
        return [found[at] for at in range(len(items))]

    def _would_miss_deadline(self, queue: _Queue[Item, Result]) -> bool:
        """Work that would miss its deadline in the queue is better refused while there is time to retry."""
        left = deadline.remaining()
        ahead = sum(chunks[0].cost for chunks in queue.requests if not chunks[0].results.done())
        return left is not None and 1.5 * ahead * self._seconds_per_cost > left * self._max_workers

    def _chunks(self, items: list[Item]) -> Iterator[_Chunk[Item, Result]]:
        start = spent = 0
        for end, cost in enumerate([*map(self._cost, items), self._size + 1]):
            if spent + cost > self._size and end > start:
                yield _Chunk(items[start:end], spent, asyncio.get_running_loop().create_future())
                start, spent = end, 0
            spent += cost

    async def _work(self) -> None:
        while chunks := self._queues[0].take(self._size) or self._queues[1].take(self._size):
            started = perf_counter()
            await self._run(chunks)
            pace = (perf_counter() - started) / sum(chunk.cost for chunk in chunks)
            self._seconds_per_cost += 0.2 * (pace - self._seconds_per_cost)

    async def _run(self, chunks: list[_Chunk[Item, Result]]) -> None:
        try:
            results = await asyncio.to_thread(
                self._model, [item for chunk in chunks for item in chunk.items]
            )
        except Exception as error:
            if len(chunks) > 1:
                # One caller's bad text must not fail the others.
                for chunk in chunks:
                    await self._run([chunk])
            elif not chunks[0].results.done():
                chunks[0].results.set_exception(error)
                # Marks it as read: its request may end on an earlier chunk's error.
                chunks[0].results.exception()
            return
        for chunk in chunks:
            if not chunk.results.done():
                chunk.results.set_result(results[: len(chunk.items)])
            results = results[len(chunk.items) :]
