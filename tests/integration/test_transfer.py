"""What a rewrite keeps, and several styles at once."""

from collections import Counter

import pytest

from fairverse.verse.prosody import Rhyme, rhymes, scan
from fairverse.verse.rewrite import NO_GOOD_REWRITE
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


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("The train left the station 😭", Label.NEGATIVE),
        ("I opened the letter 😡", Label.NEGATIVE),
        ("It is Monday again :(", Label.NEGATIVE),
        ("The train left the station 😍", Label.POSITIVE),
        ("I opened the letter 😊", Label.POSITIVE),
        ("The train left the station 🚂", Label.NEUTRAL),
    ],
)
def test_a_feeling_in_emoji_is_scored(client, text, label):
    assert client.score([text])[0].label is label


def test_a_feeling_in_emoji_is_rewritten(client):
    (rewrite,) = client.transfer("The train left the station 😭", {"sentiment": "neutral"})
    assert (rewrite.text, rewrite.changed) == ("The train left the station", True)


@pytest.mark.parametrize("verse", ["No joy is left", "There is no hope for us"])
def test_a_neutral_rewrite_undoes_a_denial(client, verse):
    (rewrite,) = client.transfer(verse, {"sentiment": "neutral"})
    assert rewrite.changed
    assert "no" not in words(rewrite.text)


def test_a_fill_is_of_the_word_class_that_its_gap_needs(client):
    (dark,) = client.transfer("The dreadful dark comes down")
    (cried,) = client.transfer("Cried to the gods themselves", {"sentiment": "neutral"})
    assert words(dark.text)[2] in ("dusk", "light", "dawn", "dark", "night", "day", "sun")
    assert words(cried.text)[0] in ("called", "spoke", "said", "prayed", "turned", "sang", "went")


def test_rhyme_and_syllables_are_kept_on_request(client, sad):
    rewrites = client.transfer(sad, keep_rhyme=True, keep_syllables=True, n=3)
    assert sum(rewrite.changed for rewrite in rewrites) > 0.4 * len(sad)
    for verse, rewrite in zip(sad, rewrites, strict=True):
        for text in (rewrite.text, *rewrite.alternatives):
            assert scan(text).syllables == scan(verse).syllables
            assert words(text)[-1] == words(verse)[-1] or rhymes(verse, text) is Rhyme.FULL


def test_it_says_so_when_no_rewrite_is_good(client):
    (rewrite,) = client.transfer("Despair", keep_rhyme=True)
    assert (rewrite.text, rewrite.changed, rewrite.reason) == ("Despair", False, NO_GOOD_REWRITE)
