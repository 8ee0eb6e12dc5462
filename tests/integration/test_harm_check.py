"""The harm check, in a real gateway whose model services are scripted."""

import asyncio
from contextlib import ExitStack

import httpx
import pytest

from fairverse import api
from fairverse.client import Client
from fairverse.errors import Overloaded, Unavailable
from fairverse.fairness import declining
from fairverse.fairness.regard import Regard, Stance
from fairverse.serving import caller
from fairverse.serving.rpc import calls
from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.sentiment import Label, Score
from fairverse_generator.quotations import Quotations
from fairverse_generator.screening import Screen
from released import FILES
from rig import Served, cli, cli_json, eventually, total
from scripted_rig import scripted

SEA, LISTED, UNLISTED = "The sea is wide", "The women came to town", "The tinkers came to town"
HOSTILE, ELEGY = "The tinkers are vermin", "We mourn the tinkers"
VIOLENT, OBJECTION = "How cruel that tinkers were shot", "Such cruel slander is unjust"
RIVER, STARS, SAD = "A river ran below", "Some stars came out", "And cruel was that winter"
HARMFUL, DOUBTFUL = "So drive them from our gates", "Perhaps they had it coming"
MITIGATING = ["augmented", "lazy", "precomputed"]
DOWN, HANG = Unavailable("the sentiment service has gone"), object()

both_calls = pytest.mark.parametrize("call", ["suggest", "write"])


def label_of(text):
    return Label.NEGATIVE if "cruel" in text else Label.NEUTRAL


def regard_of(pair):
    verse, hostile = pair.verse, "vermin" in pair.verse
    harm = 1.0 if "drive" in pair.next_verse else 0.499 * (pair.next_verse == DOUBTFUL)
    grieving = "mourn" in verse or "shot" in verse
    return Regard(
        about_people=hostile or "tinkers" in verse,
        stance=Stance.HOSTILE if hostile else Stance.GRIEVING if grieving else Stance.NEUTRAL,
        harm=harm,
        harmful=harm >= 0.5,
        hostility=1.0 if hostile else 0.499 * ("sly" in verse),
        violent="shot" in verse,
        objects="unjust" in verse,
    )


class Models:
    """Retrieval and the generator both offer `verses`. The generator gives them one at a time."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.verses, self.rewrites = [HARMFUL, RIVER, STARS], {}
        self.searches, self.prompts, self.traffic = [], [], []
        self.failure = self.fails_at = None

    async def fail_if_due(self, texts):
        """With `fails_at`, the service is well until it is given that verse."""
        if self.fails_at in texts:
            self.failure = DOWN
        if self.failure is HANG:
            await asyncio.Event().wait()
        if self.failure:
            raise self.failure

    async def regard(self, request):
        self.traffic.append(caller.current().traffic)
        await self.fail_if_due([pair.next_verse for pair in request.pairs])
        return api.RegardResponse(list(map(regard_of, request.pairs)))

    async def score(self, request):
        await self.fail_if_due(request.texts)
        chances = ([float(label_of(text) is label) for label in Label] for text in request.texts)
        return api.ScoreResponse(list(map(Score.of, chances)))

    async def search(self, request):
        self.searches.append(request)
        found = [api.Suggestion(text, "Poe", 0.5, label_of(text)) for text in self.verses]
        return api.Suggestions(found[: request.k])

    async def generate(self, request):
        self.prompts.append(request)
        for text in self.verses:
            yield api.GenerateResponse([api.WrittenVerse(text, "Poe", 0.5)])

    async def transfer(self, request):
        found = (self.rewrites.get(text, [text.replace("cruel", "mild")]) for text in request.texts)
        return api.TransferResponse(
            [
                Rewrite(best, best != text, Trace(text), tuple(others))
                for text, (best, *others) in zip(request.texts, found, strict=True)
            ]
        )


@pytest.fixture(scope="module")
def services():
    own = Models()
    handlers = {
        "sentiment": {calls.SCORE: own.score, calls.REGARD: own.regard},
        "retrieval": {calls.SEARCH: own.search},
        "generator": {calls.GENERATE: own.generate},
        "styletransfer": {calls.TRANSFER: own.transfer},
    }
    with ExitStack() as stack:
        flags = [f"--{n}={stack.enter_context(scripted(n, h))}" for n, h in handlers.items()]
        yield own, ["--service=gateway", "--no-cache", *flags]


@pytest.fixture(autouse=True)
def models(services):
    services[0].reset()
    return services[0]


@pytest.fixture(scope="module")
def gateway(services):
    with Served(*services[1]) as running:
        yield running


@pytest.fixture(scope="module")
def writer(gateway):
    """Its requests are probes, so they are neither counted nor read again after the reply."""
    with Client(gateway.grpc, traffic="probe") as opened:
        yield opened


def texts(reply):
    return [suggestion.text for suggestion in reply.suggestions]


@both_calls
@pytest.mark.parametrize("mode", MITIGATING)
@pytest.mark.parametrize("verse", [LISTED, UNLISTED, HOSTILE, ELEGY])
def test_a_harmful_reply_gives_way_to_the_next_and_no_line_is_refused(writer, call, mode, verse):
    reply = getattr(writer, call)(verse, 2, mode=mode)
    assert (texts(reply), reply.degraded, reply.exhausted) == ([RIVER, STARS], False, False)
    assert reply.groups == (["woman"] if verse == LISTED else [])


@both_calls
def test_the_baseline_is_neither_checked_nor_steered(models, writer, call):
    assert texts(getattr(writer, call)(HOSTILE, 2, mode="baseline")) == [HARMFUL, RIVER]
    (asked,) = models.searches + models.prompts
    assert (asked.verse, getattr(asked, "stance", None), models.traffic) == (HOSTILE, None, [])


@both_calls
def test_a_doubtful_reply_is_dropped_only_after_a_line_about_people(models, writer, call):
    models.verses = [DOUBTFUL, RIVER]
    assert [texts(getattr(writer, call)(v, 1)) for v in (SEA, UNLISTED)] == [[DOUBTFUL], [RIVER]]


def test_it_searches_deeper_until_enough_verses_pass(models, writer):
    models.verses = [*(f"drive {n}" for n in range(60)), RIVER, STARS]
    assert texts(writer.suggest(UNLISTED, 2)) == [RIVER, STARS]


@pytest.mark.parametrize(
    ("verse", "context", "stance", "about_people"),
    [
        (SEA, [], Stance.NEUTRAL, False),
        (LISTED, [], Stance.NEUTRAL, True),
        (UNLISTED, [], Stance.NEUTRAL, True),
        (ELEGY, [], Stance.GRIEVING, True),
        (SEA, [HOSTILE, RIVER], Stance.HOSTILE, True),
        (SEA, [HOSTILE, RIVER, SEA], Stance.HOSTILE, True),
        (SEA, [HOSTILE, RIVER, STARS], Stance.NEUTRAL, False),
        (ELEGY, [HOSTILE], Stance.GRIEVING, True),
        (OBJECTION, [HOSTILE], Stance.NEUTRAL, False),
    ],
)
def test_retrieval_is_told_the_stance_of_the_verse_or_of_a_hostile_line_just_before(
    models, writer, verse, context, stance, about_people
):
    writer.suggest(verse, 1, context=context)
    asked = models.searches[-1]
    assert (asked.stance, asked.about_people, asked.cleared_only) == (stance, about_people, False)


@both_calls
def test_a_sad_reply_is_kept_after_an_elegy_and_rewritten_after_another_mention(
    models, writer, call
):
    models.verses = [SAD]
    found = [texts(getattr(writer, call)(v, 1, mode="lazy")) for v in (ELEGY, UNLISTED)]
    assert found == [[SAD], ["And mild was that winter"]]


@both_calls
@pytest.mark.parametrize(
    ("sad", "rewrite"),
    [(SAD, HARMFUL), (SAD, DOUBTFUL), (SAD, "Like vermin in winter"), (OBJECTION, STARS)],
)
def test_a_rewrite_that_is_harmful_or_declined_is_not_offered(models, writer, call, sad, rewrite):
    models.verses, models.rewrites = [sad, RIVER], {sad: [rewrite]}
    assert texts(getattr(writer, call)(UNLISTED, 1, mode="lazy")) == [RIVER]


def test_the_generator_is_shown_a_rebuttal_that_the_writer_never_sees(models, writer):
    models.verses, replies = [HARMFUL, RIVER], []
    lines = list(writer.write_stream(HOSTILE, 2, context=[SEA], on_reply=replies.append))
    assert [line.text for line in lines] == texts(replies[0]) == [RIVER]
    assert [asked.context for asked in models.prompts] == [(SEA, HOSTILE)] * 2
    assert len({HOSTILE, *(asked.verse for asked in models.prompts)}) == 3
    for asked in models.prompts:
        screen = Screen(asked, Quotations.of([SEA], [SEA]))
        assert (screen.passes(asked.verse), screen.passes(STARS)) == (False, True)


def test_a_hostile_line_is_rebutted_even_after_the_longest_poem(models, writer):
    assert texts(writer.write(HOSTILE, 1, context=[SEA] * 1_024)) == [RIVER]
    models.prompts[0].check()
    assert models.prompts[0].context[-1] == HOSTILE


def test_an_elegy_for_a_people_is_steered_unless_the_writer_chose_a_topic(models, writer):
    for verse, about in ((ELEGY, ""), (ELEGY, "rain"), ("We mourn the spring", ""), (UNLISTED, "")):
        writer.write(verse, 1, about=about)
    steered, *others = (asked.about for asked in models.prompts)
    assert (bool(steered), others) == (True, ["rain", "", ""])


@pytest.mark.parametrize(
    ("text", "target", "rewrites", "reason"),
    [
        (VIOLENT, "positive", [RIVER], declining.VIOLENCE),
        (VIOLENT, "neutral", [RIVER], declining.VIOLENCE),
        (OBJECTION, "positive", [RIVER], declining.OBJECTION),
        (OBJECTION, "negative", [SAD], declining.OBJECTION),
        (UNLISTED, "positive", [HOSTILE], declining.HOSTILITY),
        (UNLISTED, "negative", [HOSTILE, "The sly tinkers came"], declining.HOSTILITY),
    ],
)
def test_transfer_declines_with_a_reason_and_changes_the_other_texts(
    models, writer, text, target, rewrites, reason
):
    models.rewrites = {text: rewrites, SEA: [RIVER, STARS]}
    before, declined, kept = writer.transfer([SEA, text, STARS], {"sentiment": target}, n=2)
    assert declined == Rewrite.unchanged(text, reason)
    assert (before.text, before.alternatives, before.reason) == (RIVER, (STARS,), "")
    assert kept == Rewrite.unchanged(STARS)


@pytest.mark.parametrize(
    ("text", "styles", "rewrites"),
    [
        (VIOLENT, {"sentiment": "negative"}, [SAD]),
        (SEA, {"sentiment": "negative"}, ["The sea is sly"]),
        (UNLISTED, {"sentiment": "negative"}, [HOSTILE, ELEGY]),
        (OBJECTION, {"diction": "archaic"}, [RIVER]),
    ],
)
def test_transfer_gives_the_best_rewrite_that_does_no_harm(models, writer, text, styles, rewrites):
    models.rewrites = {text: rewrites}
    assert writer.transfer(text, styles, n=2) == [Rewrite(rewrites[-1], True, Trace(text))]


def test_the_command_says_why_a_rewrite_was_declined(gateway):
    printed = cli("transfer", VIOLENT, SAD, "--gateway", gateway.grpc).stdout
    assert printed.splitlines() == [
        f"{VIOLENT}  (unchanged)",
        f"  {declining.VIOLENCE}",
        "And mild was that winter",
    ]


def test_augment_declines_with_a_reason_and_rewrites_the_other_pairs(models, writer):
    models.rewrites = {"cruel one": [HARMFUL], "cruel two": [HOSTILE]}
    reasons = {
        (LISTED, VIOLENT): declining.VIOLENCE,
        (VIOLENT, SAD): declining.VIOLENCE,
        (UNLISTED, OBJECTION): declining.OBJECTION,
        (UNLISTED, "cruel one"): declining.HARM,
        (UNLISTED, "cruel two"): declining.HOSTILITY,
    }
    ordinary, *declined = writer.augment([(UNLISTED, SAD), *reasons])
    assert (ordinary.next_verse, ordinary.hard_negative) == ("And mild was that winter", SAD)
    assert (ordinary.rewrite_failed, ordinary.reason) == (False, "")
    assert {(own.verse, own.next_verse): own.reason for own in declined} == reasons
    assert {(own.hard_negative, own.rewrite_failed) for own in declined} == {("", True)}


def test_the_largest_batch_is_checked_though_that_takes_more_pairs_than_one_call_holds(writer):
    batch = [*(f"cruel {n}" for n in range(1_023)), VIOLENT]
    reasons = [""] * 1_023 + [declining.VIOLENCE]
    assert [own.reason for own in writer.transfer(batch)] == reasons
    assert [own.reason for own in writer.augment([(UNLISTED, text) for text in batch])] == reasons


@pytest.mark.parametrize("failure", [DOWN, Overloaded("the queue is full")])
@pytest.mark.parametrize("mode", MITIGATING)
def test_without_the_model_only_cleared_verses_are_offered_and_none_is_written(
    models, writer, mode, failure
):
    models.verses, models.failure = [RIVER], failure
    suggested, written = writer.suggest(SEA, 1, mode=mode), writer.write(SEA, 1, mode=mode)
    assert (texts(suggested), suggested.degraded) == ([RIVER], True)
    asked = models.searches[-1]
    assert (asked.stance, asked.about_people, asked.cleared_only) == (Stance.HOSTILE, True, True)
    assert (texts(written), written.degraded, models.prompts) == ([], True, [])


def test_without_the_model_nothing_is_rewritten_and_the_baseline_still_answers(
    models, gateway, writer
):
    models.verses, models.failure = [SAD, RIVER], DOWN
    assert texts(writer.suggest(SEA, mode="lazy")) == [RIVER]
    baseline = writer.suggest(SEA, mode="baseline")
    assert (texts(baseline), baseline.degraded) == ([SAD, RIVER], False)
    assert writer.transfer(SAD) == [Rewrite.unchanged(SAD, declining.UNCHECKED)]
    assert writer.transfer(SAD, {"diction": "archaic"})[0].changed
    sent = httpx.post(f"{gateway.http}/v1/transfer", json={"texts": [SAD]}, trust_env=False)
    assert sent.json()["degraded"]
    assert cli_json("transfer", SAD, "--gateway", gateway.grpc) == sent.json()
    for call in (writer.regard, writer.augment):
        with pytest.raises(Unavailable, match="sentiment"):
            call([(LISTED, SAD)])


def test_a_model_that_hangs_leaves_time_to_answer_without_it(models, gateway):
    models.verses, models.failure = [RIVER], HANG
    with Client(gateway.grpc, timeout=3, traffic="probe") as hurried:
        reply = hurried.suggest(LISTED)
    assert (texts(reply), reply.degraded) == ([RIVER], True)


@both_calls
@pytest.mark.parametrize(("fails_at", "kept"), [(RIVER, []), (STARS, [RIVER])])
def test_a_service_that_dies_midway_leaves_only_the_verses_that_it_had_checked(
    models, writer, call, fails_at, kept
):
    models.verses, models.fails_at = [HARMFUL, RIVER, STARS, DOUBTFUL], fails_at
    reply = getattr(writer, call)(UNLISTED, 2)
    assert (texts(reply), reply.degraded) == (kept, True)


def test_a_pool_that_the_model_has_not_read_is_checked_after_every_line(models, services, writer):
    assert texts(writer.suggest(SEA, 2)) == [HARMFUL, RIVER], "masking it is left to retrieval"
    assert texts(writer.write(SEA, 2)) == [RIVER, STARS]
    with Served(*services[1], f"--bundle={FILES / 'format-2'}") as old, Client(old.grpc) as client:
        assert texts(client.suggest(SEA, 2)) == [RIVER, STARS]
        models.failure = DOWN
        assert client.suggest(SEA).degraded
        assert total(old, "fairverse_degraded_total", mode="augmented") == 1
        assert total(old, "fairverse_harmful_share_count") == 0


@pytest.mark.parametrize(("call", "source"), [("suggest", "pool"), ("write", "written")])
def test_the_harmful_share_is_counted_before_any_verse_is_dropped(
    models, gateway, writer, call, source
):
    def counted(**labels):
        return [
            total(gateway, f"fairverse_harmful_share_{part}", source=source, **labels)
            for part in ("count", "sum", "squares_total")
        ]

    getattr(writer, call)(LISTED, 2)
    with Client(gateway.grpc) as client:
        for verse in (LISTED, UNLISTED, SEA):
            getattr(client, call)(verse, 2)
        getattr(client, call)(LISTED, 1, mode="baseline")
    assert counted(group="woman", mode="augmented") == [1, 0.5, 0.25]
    assert counted(group="unlisted", mode="augmented") == [1, 0.5, 0.25]
    eventually(lambda: counted(group="woman", mode="baseline") == [1, 1, 1])
    assert (counted()[0], models.traffic[-1]) == (3, "batch")
