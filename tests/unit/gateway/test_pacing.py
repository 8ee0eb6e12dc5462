"""Long computations that share the event loop."""

import asyncio
from itertools import count

import pytest

from fairverse import api
from fairverse.errors import DeadlineExceeded
from fairverse.serving import deadline
from fairverse.verse.prosody import scan_poem, scheme
from fairverse_gateway.pacing import Pacer
from fairverse_gateway.scanning import scanning

POEM = ["The river turns beneath the autumn sky", "Softly falls the rain, and it will dry"] * 20


def test_a_scan_is_answered_beside_endless_work_which_stops_at_its_deadline():
    done = []

    def endless():
        for step in count():
            done[:] = [step]
            yield

    async def run():
        pacer = Pacer()

        async def until_the_deadline():
            async with deadline.within(0.05):
                await pacer.run(endless())

        other = asyncio.create_task(pacer.run(endless()))
        assert await pacer.run(scanning(POEM)) == api.ScanResponse(scan_poem(POEM), scheme(POEM))
        other.cancel()
        with pytest.raises(DeadlineExceeded):
            await until_the_deadline()
        stopped = list(done)
        await asyncio.sleep(0.01)
        assert done == stopped != []

    asyncio.run(run())


def test_a_scan_can_be_interrupted_at_every_word():
    assert sum(1 for _ in scanning(["zib " * 250])) >= 250
