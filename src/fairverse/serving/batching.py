"""Dynamic batching: a bounded queue in front of a model, which runs what is waiting as one batch."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from time import monotonic, perf_counter
from typing import Generic, TypeVar

from fairverse.errors import Overloaded
from fairverse.serving import caller, deadline

Item = TypeVar("Item")
Result = TypeVar("Result")

# How long after a writer has met a long request others are expected to.
_SLICING_SECONDS = 30.0


@dataclass(frozen=True)
class _Chunk(Generic[Item, Result]):
    items: list[Item]
    cost: int
    results: asyncio.Future[Sequence[Result]]


@dataclass
class _Request(Generic[Item, Result]):
    chunks: deque[_Chunk[Item, Result]]
    """Those not yet taken."""
    is_long: bool
    """It needs more than one batch."""
    last_taken: _Chunk[Item, Result] | None = None

    @property
    def is_over(self) -> bool:
        """A chunk that is done here has passed its deadline or lost its client, as have the rest."""
        return not self.chunks or self.chunks[0].results.done()

    @property
    def is_running(self) -> bool:
        return self.last_taken is not None and not self.last_taken.results.done()


class _Queue(Generic[Item, Result]):
    """Round robin over requests, a batch at a time, so a long one barely delays a short one."""

    def __init__(self) -> None:
        self.requests: deque[_Request[Item, Result]] = deque()
        self.waiting = 0

    def put(self, request: _Request[Item, Result]) -> None:
        """At the back, but ahead of those there that are having their turn."""
        at = len(self.requests)
        while at and self.requests[at - 1].is_running:
            at -= 1
        self.requests.insert(at, request)

    def take(self, budget: int, *, slicing: bool) -> list[_Chunk[Item, Result]]:
        """While `slicing`, a long request's turn is one chunk, in a batch of its own."""
        taken: list[_Chunk[Item, Result]] = []
        while self.requests:
            request = self.requests[0]
            chunks, alone = request.chunks, slicing and request.is_long
            if request.is_over:
                self.requests.popleft()
                continue
            if taken and (alone or chunks[0].cost > budget):
                break
            while chunks and (not taken or (not alone and chunks[0].cost <= budget)):
                request.last_taken = chunk = chunks.popleft()
                taken.append(chunk)
                budget -= chunk.cost
            self.requests.popleft()
            if chunks:
                self.requests.append(request)
            if alone:
                break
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
        slice_size: int | None = None,
    ) -> None:
        """`size` is a batch's budget of `cost`, and `capacity` counts items.

        A request is sorted by `order` before it is cut, which cuts padding. With more
        `workers` than one, the model is called from that many threads at once.

        A request of more than one batch gets whole batches while it delays no writer. Once it has,
        it gets `slice_size` of `cost` at a time, which is slower for it and quicker for them.
        """
        self._model, self._size, self._capacity = model, size, capacity
        self._cost, self._order = cost, order or cost
        self._queues = _Queue[Item, Result](), _Queue[Item, Result]()
        self._seconds_per_cost = 0.0
        self._slice_size, self._slicing_until, self._long_requests = slice_size or size, 0.0, 0
        self._max_workers, self._workers = workers, list[asyncio.Task[None]]()

    async def submit(self, items: Sequence[Item]) -> list[Result]:
        """Results in order. An empty queue takes a request of any size, even past `capacity`."""
        if not items:
            return []
        can_wait = caller.current().can_wait
        queue = self._queues[can_wait]
        if queue.waiting and (
            queue.waiting + len(items) > self._capacity or self._would_miss_deadline(queue)
        ):
            raise Overloaded("the model's queue is full; try again shortly")
        positions = sorted(range(len(items)), key=lambda at: self._order(items[at]))
        is_long = sum(map(self._cost, items)) > self._size
        size = self._slice_size if is_long else self._size
        chunks = list(self._chunks([items[at] for at in positions], size))
        if self._long_requests and not (is_long or can_wait):
            self._slicing_until = monotonic() + _SLICING_SECONDS
        queue.put(_Request(deque(chunks), is_long))
        queue.waiting += len(items)
        self._long_requests += is_long
        self._workers = [worker for worker in self._workers if not worker.done()]
        for _ in range(min(len(chunks), self._max_workers - len(self._workers))):
            self._workers.append(asyncio.create_task(self._work()))
        try:
            results = [result for chunk in chunks for result in await chunk.results]
        finally:
            queue.waiting -= len(items)
            self._long_requests -= is_long
            for chunk in chunks:
                chunk.results.cancel()
        found = dict(zip(positions, results, strict=True))
        return [found[at] for at in range(len(items))]

    def _would_miss_deadline(self, queue: _Queue[Item, Result]) -> bool:
        """Work that would miss its deadline in the queue is better refused while there is time to retry."""
        left = deadline.remaining()
        ahead = sum(request.chunks[0].cost for request in queue.requests if not request.is_over)
        return left is not None and 1.5 * ahead * self._seconds_per_cost > left * self._max_workers

    def _chunks(self, items: list[Item], size: int) -> Iterator[_Chunk[Item, Result]]:
        start = spent = 0
        for end, cost in enumerate([*map(self._cost, items), size + 1]):
            if spent + cost > size and end > start:
                yield _Chunk(items[start:end], spent, asyncio.get_running_loop().create_future())
                start, spent = end, 0
            spent += cost

    def _next_batch(self) -> list[_Chunk[Item, Result]]:
        slicing = monotonic() < self._slicing_until
        interactive, patient = self._queues
        return interactive.take(self._size, slicing=slicing) or patient.take(
            self._size, slicing=slicing
        )

    async def _work(self) -> None:
        while chunks := self._next_batch():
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
