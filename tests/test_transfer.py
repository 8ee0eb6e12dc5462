"""What a rewrite keeps, and several styles at once."""

from collections import Counter

import pytest
import torch

from fairverse.fairness.slurs import listed
from fairverse.verse.prosody import scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_styletransfer.diction.rules import change_diction, diction_of, paraphrase
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.negation import turned
from fairverse_styletransfer.drg.training.lexicon import learn_counterparts, learn_forms
from fairverse_styletransfer.guards import Guards
from fairverse_styletransfer.stms.edits import align_edits
from fairverse_styletransfer.stms.training.bias_rectifier import balance, cross_label
from fairverse_styletransfer.stms.training.feedback import train_style_classifier

BOTH = {"sentiment": "positive", "diction": "modern"}


@pytest.fixture(scope="module")
def sad(pool):
    return [verse.text for verse in pool if verse.sentiment is Label.NEGATIVE][::400]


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


@pytest.mark.parametrize(
    "text",
    [
        f"He saw the {min(listed())}",
        "He saw the women",
        "She saw the dawn",
        "He saw the very early dawn",
    ],
)
def test_no_rewrite_may_add_a_slur_a_group_or_two_syllables(detector, text):
    guards = Guards("He saw the gloom", detector)
    assert (guards.allow("He saw the dawn"), guards.allow(text)) == (True, False)


def test_diction_is_washed_out_of_word_order_too():
    assert (
        paraphrase("Said he, I know not ere the morn")
        == "He said, I do not know before the morning"
    )


@pytest.mark.parametrize(
    ("verse", "written", "expected"),
    [
        (
            "“The Bitter night—has come,”",
            "the sweet night hath come",
            "“The Sweet night—hath come,”",
        ),
        ("You know not why.", "why thou knowest", "Why thou knowest."),
        ("And you are mine", "And lo you are mine now", "And lo you are mine now"),
    ],
)
def test_a_decoders_words_go_into_the_verse_as_it_was_typed(verse, written, expected):
    cut, fills = align_edits(verse, written)
    assert cut.filled(fills) == expected


def test_the_rectifier_labels_each_styles_data_with_the_other_and_evens_the_cells():
    corpora = {
        "case": {"upper": ["A", "B", "C!"], "lower": ["a!"]},
        "noise": {"loud": ["b!"], "quiet": ["c"]},
    }
    labellers = {
        "case": lambda texts: ["upper" if text.isupper() else "lower" for text in texts],
        "noise": lambda texts: ["loud" if "!" in text else "quiet" for text in texts],
    }
    cells = Counter(
        (row.values["case"], row.values["noise"])
        for row in balance(cross_label(corpora, labellers), 0)
    )
    assert list(cells.values()) == [2] * 4


def test_a_classifiers_loss_draws_a_decoder_towards_the_wanted_value():
    classifier = train_style_classifier({"one": [[1, 3]] * 50, "two": [[2, 3]] * 50}, 4, 0)
    logits = torch.zeros(2, 2, 4, device=classifier.output.weight.device, requires_grad=True)
    classifier.feedback(logits.softmax(-1), ["two", None]).backward()
    assert logits.grad[0, 0, 2] < 0 < logits.grad[0, 0, 1]
    assert not logits.grad[1].any()


@pytest.fixture(scope="module")
def learned():
    verses = ["wept sang weep sing spoke rejoice doubt faith trust cold wind warm hand"] * 4
    return learn_counterparts(verses), learn_forms(verses)


def test_counterparts_agree_in_tense_and_are_words_that_the_corpus_uses(learned):
    counterparts, forms = learned
    assert counterparts.of("wept", Label.NEGATIVE, Label.POSITIVE) == ["sang"]
    assert counterparts.of("wept", Label.NEGATIVE, Label.NEUTRAL) == ["spoke"]
    assert (forms.are_shared("wept", "sang"), forms.are_shared("wept", "rejoice")) == (True, False)


@pytest.mark.parametrize(
    ("verse", "old", "fitting", "unfitting"),
    [("They may doubt me", "doubt", "trust", "faith"), ("The cold hand", "cold", "warm", "wind")],
)
def test_a_gaps_neighbours_settle_its_part_of_speech(learned, verse, old, fitting, unfitting):
    cut = Cut(verse, ((verse.index(old), verse.index(old) + len(old)),))
    assert [learned[1].allow(cut, 0, new) for new in (fitting, unfitting)] == [True, False]


def test_a_verb_gives_way_to_one_in_the_same_tense(client):
    (rewrite,) = client.transfer("And all night long she wept alone", n=3)
    assert words(rewrite.text)[5] in ("sang", "laughed", "smiled")


def test_elisions_go_both_ways_and_spare_a_sounded_ending():
    modern = "It was the wicked wind that turned my eyes against heaven"
    archaic = "'Twas the wicked wind that turn'd mine eyes 'gainst heav'n"
    assert (change_diction(modern, "archaic").text, paraphrase(archaic)) == (archaic, modern)
    assert paraphrase("He'd wanted") == "He'd wanted"


@pytest.mark.parametrize(
    ("verse", "target", "expected"),
    [
        ("I didn't see it, and I won't", Label.POSITIVE, "I did see it, and I will"),
        ("We will not come back", Label.POSITIVE, "We will still come back"),
        ("We will come back", Label.NEGATIVE, "We will not come back"),
        ("We will not come back", Label.NEGATIVE, "We will not come back"),
    ],
)
def test_a_denial_is_undone_or_added_but_never_doubled(verse, target, expected):
    cut, fills = turned(verse, target)
    assert cut.filled(fills) == expected


def test_a_diction_that_is_already_right_is_left_alone(client):
    (rewrite,) = client.transfer("Thou hast a cruel heart", BOTH | {"diction": "archaic"})
    assert rewrite.text.startswith("Thou hast a")
    assert "cruel" not in rewrite.text
