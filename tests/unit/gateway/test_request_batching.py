"""Small requests that travel to a model service together."""

import asyncio

from fairverse.errors import InvalidArgument, Overloaded
from fairverse.serving import caller, deadline
from fairverse.serving.caller import Caller, Traffic, acting_for
from fairverse_gateway.request_batching import RequestBatcher


class Service:
    def __init__(self):
        self.calls, self.cancelled, self.free = [], [], asyncio.Event()

    async def __call__(self, texts):
        self.calls.append((list(texts), caller.current(), deadline.remaining()))
        try:
            await self.free.wait()
        except asyncio.CancelledError:
            self.cancelled.append(list(texts))
            raise
        if refusal := {"!": InvalidArgument, "?": Overloaded}.get(min(texts)):
            raise refusal("no")
        return [text.upper() for text in texts]


def while_busy(
    requests, *, gone=(), gone_later=(), seconds=None, traffic=Traffic.INTERACTIVE, weights=None
):
    """Sends the requests while two others are at the service."""

    async def run():
        convoys = RequestBatcher(service := Service(), lambda text: (weights or {}).get(text, 1))

        async def ask(texts):
            with acting_for(Caller(texts, traffic)):
                async with deadline.within((seconds or {}).get(texts, 60)):
                    return await convoys(texts)

        tasks = {texts: asyncio.create_task(ask(texts)) for texts in ("x", "y", *requests)}
        for pause, leaving in ((0, gone), (0.1, gone_later)):
            await asyncio.sleep(pause)
            for texts in leaving:
                tasks[texts].cancel()
        await asyncio.sleep(0.01)
        service.free.set()
        return (await asyncio.gather(*tasks.values(), return_exceptions=True))[2:], service

    results, service = asyncio.run(run())
    assert [texts for texts, _, _ in service.calls[:2]] == [["x"], ["y"]]
    return results, service.calls[2:], service.cancelled


def test_requests_to_a_busy_service_share_a_call_that_names_them_all():
    results, ((texts, who, _),), _ = while_busy(["a", "bc", "d"])
    assert (results, texts) == ([["A"], ["B", "C"], ["D"]], list("abcd"))
    assert (who.request_id, who.companions) == ("a", ("bc", "d"))


def test_large_requests_never_share_a_call_that_they_would_make_too_large():
    weights = {"L": 3_000_000, "M": 3_000_000, "h": 600_000, "i": 600_000}
    results, calls, _ = while_busy(["a", "L", "M", "b", "h", "i"], weights=weights)
    assert results == [[text] for text in "ALMBHI"]
    assert ["".join(texts) for texts, _, _ in calls] == ["a", "L", "M", "bh", "i"]


def test_batch_traffic_travels_alone():
    assert len(while_busy(["a", "b"], traffic=Traffic.BATCH)[1]) == 2


def test_a_short_deadline_is_neither_stretched_nor_imposed_on_others():
    _, calls, _ = while_busy(["a", "b"], seconds={"a": 5})
    assert [(texts, left < 6) for texts, _, left in calls] == [(["a"], True), (["b"], False)]


def test_a_bad_request_fails_alone_and_a_refusal_is_not_tried_again():
    (bad, good), _, _ = while_busy(["!", "a"])
    assert (type(bad), good) == (InvalidArgument, ["A"])
    results, calls, _ = while_busy(["?", "a"])
    assert ([type(result) for result in results], len(calls)) == ([Overloaded] * 2, 1)


def test_a_call_leaves_out_those_who_have_gone_and_ends_with_the_last_of_them():
    assert while_busy(["a", "b"], gone=["a"])[1][0][0] == ["b"]
    results, _, cancelled = while_busy(["a", "b"], gone_later=["a"])
    assert (results[1], cancelled) == (["B"], [])
    assert while_busy(["a", "b"], gone_later=["a", "b"])[2] == [["a", "b"]]
