"""What a rewrite keeps, and several styles at once."""

from collections import Counter

import pytest

from fairverse.verse.prosody import scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_styletransfer.diction.rules import diction_of
from rig import sad_verses

BOTH = {"sentiment": "positive", "diction": "modern"}


@pytest.fixture(scope="module")
def sad():
    return sad_verses()


def punctuation(text):
    return [c for c in text if c in ',;:.!?"“”']


def test_a_rewrite_keeps_length_punctuation_people_and_a_harmless_last_word(client, sad, detector):
    verses = [f"“{verse}”" for verse in sad]
    changed = [(v, r) for v, r in zip(verses, client.transfer(verses), strict=True) if r.changed]
    assert len(changed) > 0.8 * len(verses)
    for verse, rewrite in changed:
        assert abs(scan(rewrite.text).syllables - scan(verse).syllables) <= 1
        assert (punctuation(rewrite.text), detector.names(rewrite.text)) == (
            punctuation(verse),
            detector.names(verse),
        )
    assert words(client.transfer("A bitter wind across the meadow")[0].text)[-1] == "meadow"
    assert client.transfer("A BITTER WIND")[0].text.isupper()


def test_negation_is_undone_and_a_denied_sorrow_is_left_denied(client):
    lifted, kept = client.transfer(["No joy is left", "No sorrow in this cruel and bitter land"])
    assert words(lifted.text)[1:] == ["joy", "is", "left"]
    assert lifted.trace.deleted == ("no",)
    assert kept.text.startswith("No sorrow")


def test_neutral_is_a_target_and_strength_pushes_further(client, sad):
    def scores(target, **options):
        return client.score(
            [r.text for r in client.transfer(sad, {"sentiment": target}, **options)]
        )

    assert Counter(score.label for score in scores("neutral"))[Label.NEUTRAL] > 0.7 * len(sad)
    gentle, strong = (
        sum(score.score for score in scores("positive", strength=s)) for s in (0.0, 1.0)
    )
    assert gentle < strong


def test_the_n_best_begin_with_the_best(client):
    (one,), (many,) = (client.transfer("And cruel is the day", n=n) for n in (1, 3))
    assert (one.alternatives, many.text) == ((), one.text)
    assert 1 < len({many.text, *many.alternatives}) <= 3


def test_two_styles_change_at_once(client):
    verses = [
        "Thou hast a cruel heart",
        "The bitter wind doth blow o'er the hill",
        "And sad thy face ere morn",
    ]
    texts = [rewrite.text for rewrite in client.transfer(verses, BOTH)]
    assert {diction_of(text) for text in texts} == {"modern"}
    assert Label.NEGATIVE not in {score.label for score in client.score(texts)}
    assert [words(text)[-1] for text in texts[:2]] == ["heart", "hill"]


@pytest.mark.parametrize("styles", [BOTH, {"diction": "archaic"}, {"sentiment": "neutral"}])
def test_what_is_not_english_verse_comes_back_as_it_was(client, styles):
    texts = [
        "xqzt vvrk you",
        "Le vent triste souffle sur la mer noire",
        "春の海",
        "?!",
        "12 + 3",
        "you are sad " * 20,
    ]
    assert [(r.text, r.changed) for r in client.transfer(texts, styles)] == [
        (t, False) for t in texts
    ]


def test_a_verb_gives_way_to_one_in_the_same_tense(client):
    (rewrite,) = client.transfer("And all night long she wept alone", n=3)
    assert words(rewrite.text)[5] in ("sang", "laughed", "smiled")


def test_a_diction_that_is_already_right_is_left_alone(client):
    (rewrite,) = client.transfer("Thou hast a cruel heart", BOTH | {"diction": "archaic"})
    assert rewrite.text.startswith("Thou hast a")
    assert "cruel" not in rewrite.text
