"""The rewriter's steps that need no pretrained model."""

from collections import Counter

import pytest
import torch

from fairverse.fairness.slurs import listed
from fairverse.verse.sentiment import Label
from fairverse_styletransfer.diction.rules import change_diction, paraphrase
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.negation import turned
from fairverse_styletransfer.drg.training.lexicon import learn_counterparts, learn_forms
from fairverse_styletransfer.guards import Guards
from fairverse_styletransfer.stms.edits import align_edits
from fairverse_styletransfer.stms.training.bias_rectifier import balance, cross_label
from fairverse_styletransfer.stms.training.feedback import train_style_classifier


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
