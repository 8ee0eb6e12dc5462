"""Aligning parallel verses into gaps and fills, and what a rewrite is asked to keep."""

import pytest

from fairverse.verse.rewrite import Keep
from fairverse.verse.sentiment import Label
from fairverse.verse.text import fold
from fairverse_styletransfer.drg.training.parallel import align, read_parallel
from fairverse_styletransfer.guards import keeps


@pytest.mark.parametrize(
    ("verse", "rewrite", "deleted", "fills"),
    [
        ("The grim night falls", "The soft dusk falls", ["grim night"], ["soft dusk"]),
        ("Cold, cruel sea", "Calm, shining sea", ["cold", "cruel"], ["calm", "shining"]),
        ("An ugly day", "A golden day", ["ugly"], ["golden"]),
        ("I shall not sing", "I shall sing", ["not sing"], ["sing"]),
        ("And she will come", "And she will come no more", ["come"], ["come no more"]),
    ],
)
def test_a_change_becomes_gaps_that_hold_a_word_and_their_fills(verse, rewrite, deleted, fills):
    cut, found = align(verse, rewrite).edit()
    assert (cut.deleted, found, cut.filled(found)) == (deleted, fills, rewrite)


def test_a_word_that_is_cut_needlessly_is_put_back():
    cut, fills = align("The grim night falls", "The soft night falls").edit(also=[2])
    assert (cut.deleted, fills) == (["grim night"], ["soft night"])


@pytest.mark.parametrize("rewrite", ["The grim night falls", "The night, so soft, falls"])
def test_a_copy_and_a_change_of_punctuation_are_not_learned(rewrite):
    assert align("The grim night falls", rewrite) is None


def test_nearly_every_dev_row_is_rebuilt_from_its_gaps_and_none_is_in_training():
    rows, rebuilt = read_parallel("dev"), 0
    for row in rows:
        if found := align(row[Label.NEGATIVE], row[Label.POSITIVE]):
            cut, fills = found.edit()
            rebuilt += fold(cut.filled(fills)) == fold(row[Label.POSITIVE])
    assert rebuilt > 0.9 * len(rows)
    trained = {row[Label.NEGATIVE] for row in read_parallel("train")}
    assert trained.isdisjoint(row[Label.NEGATIVE] for row in rows)


@pytest.mark.parametrize(
    ("text", "rhyme", "syllables"),
    [
        ("I walked the gentle night", True, True),
        ("I walked the golden light!", True, True),
        ("I walked the golden day", False, True),
        ("I walked the soft night", True, False),
    ],
)
def test_rhyme_and_syllables_are_kept_only_when_asked(text, rhyme, syllables):
    wishes = [Keep(), Keep(rhyme=True), Keep(syllables=True)]
    found = [keeps("I walked the bitter night", text, keep) for keep in wishes]
    assert found == [True, rhyme, syllables]
