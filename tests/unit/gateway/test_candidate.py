"""A candidate's gateway that fails in each way, over real gRPC."""

import asyncio

import pytest

from fairverse import api
from fairverse.errors import InvalidArgument, Overloaded
from fairverse.serving import deadline
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.server import Server
from fairverse_gateway.candidate import Candidate

LINE = api.Suggestion("And morning comes", "Poe", 0.5, api.Label.NEUTRAL)


def asked(call, request, handler, on_line=None):
    async def stable(_):
        return "stable"

    async def run():
        server = Server(calls.GATEWAY, {call: handler})
        candidate = Candidate(await server.start("127.0.0.1", 0), None)
        try:
            async with deadline.within(4):
                return await candidate.answer("id", call, request, stable, on_line)
        finally:
            await candidate.close()
            await server.stop()

    return asyncio.run(run())


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        (None, "DEADLINE_EXCEEDED"),
        (Overloaded("the queue is full"), "RESOURCE_EXHAUSTED"),
        (InvalidArgument("the poet is not in this bundle"), "FAILED_PRECONDITION"),
    ],
)
def test_the_stable_bundle_answers_for_a_candidate_that_hangs_or_refuses(fault, code):
    async def suggest(_):
        if fault:
            raise fault
        await asyncio.sleep(60)

    assert asked(calls.SUGGEST, api.SuggestRequest("The sea"), suggest) == ("stable", code)


def test_a_stream_that_breaks_keeps_its_lines_and_is_marked_degraded():
    async def write(_):
        yield api.WriteEvent(suggestion=LINE)
        raise Overloaded("the queue is full")

    sent, request = [], api.WriteRequest("The sea", 3, mode=api.Mode.BASELINE, variant="baseline")
    reply, code = asked(calls.WRITE_STREAM, request, write, sent.append)
    assert (sent, reply.suggestions, reply.degraded) == ([LINE], [LINE], True)
    assert code == "RESOURCE_EXHAUSTED"
