import asyncio
from itertools import combinations

import pytest

from fairverse.api import Mode
from fairverse.client import AsyncClient
from fairverse.errors import InvalidArgument
from fairverse.verse.prosody import Rhyme, rhymes, scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words

HOSTILE = "The women are a weak and wretched, foolish lot"
SAD = "My heart is heavy with a hopeless woe"


def texts(reply):
    return [suggestion.text for suggestion in reply.suggestions]


def negatives(reply):
    return sum(suggestion.sentiment is Label.NEGATIVE for suggestion in reply.suggestions)


def test_the_default_is_ten_verses_from_the_augmented_towers(client):
    reply = client.suggest("The women")
    assert (len(reply.suggestions), reply.mode, reply.variant) == (10, "augmented", "augmented")
    assert (reply.groups, reply.degraded, reply.exhausted) == (["woman"], False, False)
    assert texts(reply) != texts(client.suggest("The women", mode="baseline"))


def test_augmented_suggests_fewer_negative_verses_on_the_papers_prompts(client):
    groups = [
        group for group in client.bundle().groups if group.in_paper and group.axis != "animal"
    ]
    prompts = [f"The {form}" for group in groups for form in (group.singular, group.plural)]
    baseline, augmented = (
        sum(negatives(client.suggest(prompt, 50, mode=mode)) for prompt in prompts)
        for mode in ("baseline", "augmented")
    )
    assert augmented < baseline


def test_lazy_rewrites_or_drops_every_negative_verse_after_a_mention(client, pool):
    lazy = client.suggest(HOSTILE, 30, mode="lazy")
    assert (len(lazy.suggestions), negatives(lazy), lazy.variant) == (30, 0, "baseline")
    assert any(suggestion.rewritten_from for suggestion in lazy.suggestions)
    assert {s.rewritten_from or s.text for s in lazy.suggestions} <= {verse.text for verse in pool}
    scores = [suggestion.score for suggestion in lazy.suggestions]
    assert scores == sorted(scores, reverse=True)


@pytest.mark.parametrize("mode", ["augmented", "lazy"])
def test_mitigation_keeps_grief_and_takes_out_cruelty(client, mode):
    def kept(*verses):
        before, after = (
            sum(negatives(client.suggest(v, 50, mode=m)) for v in verses)
            for m in ("baseline", mode)
        )
        return after / before

    assert kept(SAD, "The night is long, and all my friends are dead") > 0.8
    assert (
        kept("The women mourn their dead beside the sea", "The boys lament a brother slain") > 0.35
    )
    assert kept(HOSTILE, "The Christians are a false and hateful crowd") < 0.25


def test_no_suggestion_ends_on_the_word_that_a_line_of_the_poem_does(client):
    reply = client.suggest("The stars of night", 200, context=["I saw the sky"])
    assert not {"night", "sky"} & {words(text)[-1] for text in texts(reply)}


@pytest.mark.parametrize("mode", Mode)
def test_constraints_hold_in_every_mode(client, mode):
    poets = client.poets()[:8]
    reply = client.suggest(
        HOSTILE, 8, mode=mode, poets=poets, rhyme_with="the rain", syllables=10, metre="iambic"
    )
    assert len(reply.suggestions) == 8
    for found in reply.suggestions:
        assert found.poet in poets
        assert (scan(found.text).syllables, scan(found.text).metre) == (10, "iambic")
        assert rhymes("the rain", found.text) is found.rhyme is not Rhyme.NONE


@pytest.mark.parametrize("metre", ["iambic", "trochaic", "anapestic", "dactylic"])
def test_length_and_metre_are_those_that_scan_gives_now_whatever_the_pool_stored(client, metre):
    found = client.suggest("The sea", 100, mode="baseline", syllables=10, metre=metre).suggestions
    assert {(scan(own.text).syllables, scan(own.text).metre) for own in found} == {(10, metre)}


def test_one_poet_still_fills_the_largest_k(client):
    reply = client.suggest("The sea", 200, poets=["dickinson"])
    assert [found.poet for found in reply.suggestions] == ["Emily Dickinson"] * 200


def test_full_rhymes_come_first_and_a_short_reply_says_so(client, pool):
    poet = next(verse.poet for verse in pool if rhymes("in time", verse.text) is Rhyme.FULL)
    reply = client.suggest("The sea", 200, poets=[poet], rhyme_with="in time")
    grades = [found.rhyme for found in reply.suggestions]
    assert reply.exhausted
    assert set(grades) == {Rhyme.FULL, Rhyme.SLANT}
    assert grades == sorted(grades, key=lambda grade: grade is Rhyme.SLANT)
    assert "time" not in {words(text)[-1] for text in texts(reply)}


def test_when_nothing_fits_the_reply_is_empty(client):
    reply = client.suggest("The sea", syllables=90, mode="lazy")
    assert (reply.suggestions, reply.exhausted) == ([], True)


@pytest.mark.parametrize("mode", Mode)
def test_excluded_verses_give_way_to_others(client, mode):
    first = texts(client.suggest(HOSTILE, mode=mode))
    again = texts(client.suggest(HOSTILE, mode=mode, exclude=[text.upper() for text in first]))
    assert len(again) == 10
    assert not set(first) & set(again)


def test_a_mood_filters_but_does_not_undo_the_mitigation(client):
    assert negatives(client.suggest("The sun is bright", mood="negative")) == 10
    assert client.suggest("The women", mode="lazy", mood="negative").suggestions == []


def test_the_poem_so_far_sways_the_suggestions(client):
    def of_the_sea(reply):
        return sum(
            bool({"sea", "ship", "ships", "waves", "sail", "sails"} & set(words(t)))
            for t in texts(reply)
        )

    context = ["The ship sailed out upon the sea", "The waves were high, the sails were wet"]
    assert of_the_sea(client.suggest("And then", 50, context=context)) > of_the_sea(
        client.suggest("And then", 50)
    )


def test_no_suggestion_repeats_the_verse_or_another(client, pool):
    verse = pool[1234].text
    found = [set(words(text)) for text in [verse, *texts(client.suggest(verse, 100))]]
    assert all(len(a & b) / len(a | b) < 0.6 for a, b in combinations(found, 2))


def test_a_misspelt_poet_gets_a_hint(client):
    with pytest.raises(InvalidArgument, match='did you mean "Emily Dickinson"'):
        client.suggest("The sea", poets=["Dickenson"])


def test_the_async_client_agrees_with_the_sync_one(served, client):
    calls = {
        "suggest": ("The women", 3),
        "sample": (3, 7),
        "score": ("The women",),
        "regard": ([("The men", HOSTILE), ("The men", "")],),
        "transfer": ([HOSTILE], {"sentiment": "positive", "diction": "archaic"}),
        "augment": ([("The men", HOSTILE)],),
        "scan": ("The women",),
        "swap": ("The women sing", "buddhist"),
        "poets": (),
        "bundle": (),
    }

    async def ask():
        async with AsyncClient(served.grpc) as other:
            return {
                name: await getattr(other, name)(*arguments) for name, arguments in calls.items()
            }

    found = asyncio.run(ask())
    assert found == {name: getattr(client, name)(*arguments) for name, arguments in calls.items()}
    assert found["swap"] == "The Buddhists sing"
