import asyncio
import threading

import pytest

from fairverse.errors import Overloaded
from fairverse.serving.batching import Batcher
from fairverse.serving.caller import Caller, Traffic, acting_for


class Model:
    def __init__(self):
        self.batches, self.free = [], threading.Event()

    def __call__(self, texts):
        self.batches.append(texts)
        assert self.free.wait(10)
        if "bad" in texts:
            raise ValueError("bad")
        return [text.upper() for text in texts]


async def while_busy(requests, cancel=(), capacity=100, can_wait=()):
    """Sends the requests while the model is working on another."""
    model = Model()
    batcher = Batcher(model, size=4, capacity=capacity)
    first = asyncio.create_task(batcher.submit(["first"]))
    while not model.batches:
        await asyncio.sleep(0.001)
    tasks = []
    for at, request in enumerate(requests):
        with acting_for(Caller(traffic=Traffic.BATCH if at in can_wait else Traffic.INTERACTIVE)):
            tasks.append(asyncio.create_task(batcher.submit(request)))
    await asyncio.sleep(0)
    for at in cancel:
        tasks[at].cancel()
    await asyncio.sleep(0.01)
    model.free.set()
    await first
    return await asyncio.gather(*tasks, return_exceptions=True), model.batches[1:]


def test_requests_that_wait_are_run_together_and_long_ones_are_cut():
    results, batches = asyncio.run(while_busy([["a"], ["b", "c"], list("defgh")]))
    assert results == [["A"], ["B", "C"], list("DEFGH")]
    assert batches == [list("abc"), list("defg"), ["h"]]


def test_a_full_queue_refuses():
    results, _ = asyncio.run(while_busy([["a"], ["b"]], capacity=2))
    assert results[0] == ["A"]
    assert isinstance(results[1], Overloaded)


def test_abandoned_work_never_reaches_the_model():
    assert asyncio.run(while_busy([["a"], ["b"]], cancel=[0]))[1] == [["b"]]


def test_one_callers_bad_text_does_not_fail_another():
    results, _ = asyncio.run(while_busy([["bad"], ["good"]]))
    assert results[1] == ["GOOD"]
    with pytest.raises(ValueError, match="bad"):
        raise results[0]


def test_a_long_request_takes_turns_and_batch_traffic_goes_last_and_fills_no_writers_queue():
    requests = [list("xyz" * 4), list("aaaabbbb"), ["c"]]
    _, batches = asyncio.run(while_busy(requests, capacity=12, can_wait=[0]))
    assert batches[:4] == [list("aaaa"), ["c"], list("bbbb"), list("xyzx")]


def test_a_batch_is_cut_by_cost_with_like_beside_like_and_answers_keep_their_order():
    model = Model()
    model.free.set()
    texts = ["cccc", "a", "dddddddd", "bb"]
    assert asyncio.run(Batcher(model, 6, 100, cost=len).submit(texts)) == [
        text.upper() for text in texts
    ]
    assert model.batches == [["a", "bb"], ["cccc"], ["dddddddd"]]


def beside_a_long_request(traffic, leaves=False):
    """The batches, when a short request comes during the first batch of a long one."""

    async def run():
        batcher = Batcher(model, size=4, capacity=100, slice_size=2)
        long = asyncio.create_task(batcher.submit(list("aaaabbccdd")))
        while not model.batches:
            await asyncio.sleep(0.001)
        with acting_for(Caller(traffic=traffic)):
            short = asyncio.create_task(batcher.submit(list("xyz")))
        if leaves:
            long.cancel()
        await asyncio.sleep(0)
        model.free.set()
        assert await short == list("XYZ")
        assert leaves or await long == list("AAAABBCCDD")

    model = Model()
    asyncio.run(run())
    return ["".join(batch) for batch in model.batches]


def test_a_long_request_that_delays_a_writer_lets_it_go_next_and_goes_on_in_slices():
    assert beside_a_long_request(Traffic.INTERACTIVE) == ["aaaa", "xyz", "bb", "cc", "dd"]


def test_a_long_request_that_delays_no_writer_keeps_whole_batches():
    assert beside_a_long_request(Traffic.BATCH) == ["aaaa", "bbcc", "dd", "xyz"]


def test_a_long_request_stops_when_its_caller_leaves():
    assert beside_a_long_request(Traffic.INTERACTIVE, leaves=True) == ["aaaa", "xyz"]
