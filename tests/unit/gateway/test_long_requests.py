"""The largest `Augment` and `Transfer` at the gateway, over models that answer at once."""

import asyncio

import pytest

from fairverse import api
from fairverse.errors import DeadlineExceeded
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.fairness.regard import Regard, Stance
from fairverse.serving.limits import MAX_BODY_BYTES, MAX_ITEMS, MAX_TEXT_CHARS
from fairverse.serving.rpc import calls
from fairverse.serving.rpc.wire import to_proto
from fairverse.serving.settings import Settings
from fairverse.storage.bundle import Bundle
from fairverse.verse.rewrite import Rewrite
from fairverse.verse.sentiment import Score
from fairverse_gateway import pacing
from fairverse_gateway.handler import Gateway


class Models:
    """Finds every reply negative, and rewrites none."""

    model_id = "scripted"

    def __init__(self):
        self.largest, self.rewritten, self.most_rewrites = 0, 0, MAX_ITEMS
        self.finds_people = True

    async def call(self, call, request):
        service = calls.MODEL_SERVICES["styletransfer" if call is calls.TRANSFER else "sentiment"]
        self.largest = max(self.largest, to_proto(request, call.messages(service)[0]).ByteSize())
        if call is calls.REGARD:
            return api.RegardResponse(
                [Regard(self.finds_people, Stance.NEUTRAL)] * len(request.pairs)
            )
        if call is calls.SCORE:
            return api.ScoreResponse([Score.of([1.0, 0.0, 0.0])] * len(request.texts))
        if self.rewritten >= self.most_rewrites:
            raise TimeoutError
        self.rewritten += len(request.texts)
        return api.TransferResponse(list(map(Rewrite.unchanged, request.texts)))


@pytest.fixture
def models():
    return Models()


@pytest.fixture
def gateway(models):
    return Gateway(Bundle.open(), Settings(), dict.fromkeys(calls.MODEL_SERVICES, models))


# The rule looks for mentions only if the model has found no people. The examples always do.
@pytest.mark.parametrize("finds_people", [False, True])
def test_an_augment_lets_other_work_run_between_its_pairs_and_stops_when_cancelled(
    gateway, models, monkeypatch, finds_people
):
    read, models.finds_people = [], finds_people
    monkeypatch.setattr(pacing, "_REST_SECONDS", 0)
    monkeypatch.setattr(pacing, "_SLICE_SECONDS", 0)
    monkeypatch.setattr(Detector, "find", lambda _, verse: read.append(verse) or [])
    pairs = tuple(Pair(f"Verse {n}", f"Reply {n}") for n in range(MAX_ITEMS))

    async def run():
        augmenting = asyncio.create_task(gateway.handle(calls.AUGMENT, api.AugmentRequest(pairs)))
        while not read:
            await asyncio.sleep(0)
        augmenting.cancel()
        await asyncio.wait([augmenting])

    asyncio.run(run())
    assert len(read) < 5


def test_no_call_for_the_largest_augment_outgrows_a_message(gateway, models):
    reply = "🌊" * (MAX_TEXT_CHARS - 4)
    pairs = tuple(Pair(f"Verse {n}", f"{reply}{n}") for n in range(MAX_ITEMS))
    assert sum(len(pair.next_verse.encode()) + 20 for pair in pairs) < MAX_BODY_BYTES
    found = asyncio.run(gateway.handle(calls.AUGMENT, api.AugmentRequest(pairs)))
    assert [example.verse for example in found.examples] == [pair.verse for pair in pairs]
    assert models.largest < MAX_BODY_BYTES / 2


def test_a_transfer_that_runs_out_of_time_goes_on_from_there_when_it_is_sent_again(gateway, models):
    texts = tuple(f"Verse {n}" for n in range(MAX_ITEMS))
    request = api.TransferRequest(texts, {"diction": "archaic"})
    models.most_rewrites = MAX_ITEMS // 2
    with pytest.raises(DeadlineExceeded):
        asyncio.run(gateway.handle(calls.TRANSFER, request))
    models.most_rewrites = MAX_ITEMS
    found = asyncio.run(gateway.handle(calls.TRANSFER, request))
    assert (tuple(rewrite.text for rewrite in found.results), models.rewritten) == (
        texts,
        MAX_ITEMS,
    )
