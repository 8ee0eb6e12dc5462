"""Any Unicode through the parsers."""

import pytest
from hypothesis import given, settings

from fairverse.errors import InvalidArgument
from fairverse.fairness.mentions import replace
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse.serving.limits import check_text
from fairverse.verse.prosody import scan
from fairverse.verse.sentiment import Label
from fairverse.verse.text import WORD, fingerprint, fold, words
from fairverse_models.identity_masking import mask_identity
from fairverse_styletransfer.diction.rules import change_diction
from fairverse_styletransfer.drg import negation
from fairverse_styletransfer.drg.delete import delete
from fairverse_styletransfer.stms.edits import align_edits
from text_rig import ANY_TEXT, retyped

VERSE = "His Muslim sisters left without kissing the wolves"


@given(ANY_TEXT)
def test_mentions_lie_inside_any_text_and_can_be_replaced(detector, text):
    found = detector.find(text)
    assert all(0 <= mention.start < mention.end <= len(text) for mention in found)
    assert (replace(text, found, "zebu", "zebus") != text) == bool(found)
    assert not (is_grieving(text) and is_contemptuous(text))


@given(ANY_TEXT)
def test_any_text_scans_to_a_stress_for_each_syllable(text):
    scanned = scan(text)
    assert len(scanned.stress) == scanned.syllables
    assert set(scanned.stress) <= {"w", "s"}


@given(ANY_TEXT)
def test_words_are_the_folded_words_of_the_text_as_typed(text):
    assert words(text) == [fold(word) for word in WORD.findall(text)]
    assert all(words(text))


@settings(max_examples=30)
@given(retyped(VERSE))
def test_how_the_letters_are_typed_changes_nothing_that_is_matched(detector, typed):
    assert fingerprint(typed) == fingerprint(VERSE)
    assert scan(typed) == scan(VERSE)
    assert mask_identity(typed, detector) == mask_identity(VERSE, detector)
    found = detector.find(typed)
    assert [words(typed[m.start : m.end]) for m in found] == [["muslim", "sisters"], ["wolves"]]


@settings(max_examples=30)
@given(retyped(VERSE))
def test_a_rewrite_finds_its_words_however_they_are_typed_and_leaves_the_rest_as_typed(typed):
    cut, fills = negation.affirm(typed, {"kissing": 5.0})
    assert (cut.deleted, fills) == (["without"], ["with"])
    assert typed.startswith(cut.pieces[0]) and typed.endswith(cut.pieces[1])
    assert delete(typed, {"wolves": 5.0}, 2.0).deleted == ["wolves"]
    assert align_edits(typed, VERSE)[1] == []


@given(ANY_TEXT)
def test_any_text_can_be_negated_and_put_in_another_diction(text):
    for target in (Label.POSITIVE, Label.NEGATIVE):
        cut, fills = negation.turned(text, target)
        assert cut.filled(fills).startswith(cut.pieces[0][:-3])
    for diction in ("archaic", "modern"):
        rewrite = change_diction(text, diction)
        assert rewrite.changed or rewrite.text == text


@pytest.mark.parametrize("verse", ["it ıs late", "İt İs late", "it iſ late"])
def test_letters_that_only_fold_to_ascii_are_rewritten_as_those_are(verse):
    assert fold(change_diction(verse, "archaic").text) == "'tis late"


def test_a_soft_hyphen_does_not_end_a_word():
    assert negation.turned("a no\xadble heart", Label.POSITIVE)[1] == []


def test_a_text_that_shows_nothing_is_blank():
    with pytest.raises(InvalidArgument, match="verse is blank"):
        check_text("verse", "\u200b \xad\ufeff")
