import asyncio
import threading

import pytest

from fairverse.batching import Batcher
from fairverse.errors import Overloaded


class Model:
    def __init__(self):
        self.batches, self.free = [], threading.Event()

    def __call__(self, texts):
        self.batches.append(texts)
        assert self.free.wait(10)
        if "bad" in texts:
            raise ValueError("bad")
        return [text.upper() for text in texts]


async def while_busy(requests, cancel=(), capacity=100):
    """Sends the requests while the model is working on another."""
    model = Model()
    batcher = Batcher(model, size=4, capacity=capacity)
    first = asyncio.create_task(batcher.submit(["first"]))
    while not model.batches:
        await asyncio.sleep(0.001)
    tasks = [asyncio.create_task(batcher.submit(request)) for request in requests]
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
