"""Which pieces of text a line allows next. No model is needed to say that."""

import pytest

from fairverse import Metre, scan
from fairverse.verse.prosody.scansion import patterns
from fairverse_generator.decoding.line import END, FORBIDDEN, Form, Line
from fairverse_generator.decoding.metre import StressBudget

NIGHT, OTHER = 7, 1


def line(text, end_word="", **form):
    started = Line(Form(1, **form), node=0, text=text)
    started.begin(end_word, [NIGHT] if end_word else [])
    return started


def allows(written, piece, token=OTHER):
    return written.penalty(token, piece) != FORBIDDEN


def test_a_line_of_exact_length_neither_overruns_nor_ends_early():
    short = line("The river runs", syllables=6, exact_syllables=True)
    assert allows(short, " away")
    assert not allows(short, " continually")
    assert not allows(short, END)
    assert allows(line("The river runs away", syllables=6, exact_syllables=True), END)


def test_a_length_that_is_only_a_hint_binds_nothing():
    hinted = line("The river runs", syllables=6)
    assert allows(hinted, " continually")
    assert allows(hinted, END)


def test_the_end_word_comes_when_the_syllables_before_it_are_spent_and_not_earlier():
    assert not allows(line("We walked", "night", syllables=6), " night", NIGHT)
    ready = line("We walked into the", "night", syllables=6)
    assert not allows(ready, " dark")
    assert not allows(ready, END)
    assert allows(ready, " night", NIGHT)
    ready.append(NIGHT, " night")
    assert [allows(ready, piece) for piece in (END, ".", "s", " air")] == [True, True, False, False]


def test_a_word_that_breaks_the_metre_is_refused_and_one_that_keeps_it_costs_nothing():
    iambic = line(
        "Upon the", syllables=8, metre=Metre.IAMBIC, exact_syllables=True, exact_metre=True
    )
    assert iambic.penalty(OTHER, " silver") == 0
    assert iambic.penalty(OTHER, " serene") > 2


def test_half_a_word_must_be_finished_unless_it_is_the_writers_own():
    assert not allows(line("The glimm"), " of")
    assert allows(line("The glimm"), "er")
    assert allows(line("The zorblat", own_words=frozenset(["zorblat"])), " of")


@pytest.mark.parametrize("piece", ["<|im_end|>", " 42", '"', " (", "|", "\n\n", " http://"])
def test_markup_and_numbers_are_never_written(piece):
    assert not allows(line("The river"), piece)


def test_an_opening_is_kept_as_typed_and_its_last_word_is_not_extended():
    opened = line("it's the", opening="it’s the")
    assert not allows(opened, "re")
    assert not allows(opened, END)
    opened.append(OTHER, " rain")
    assert opened.verse == "it’s the rain"


@pytest.mark.parametrize(
    "verse",
    [
        "The curfew rings across the town",
        "Softly falls the winter rain",
        "And the sound of the sea in the night",
        "Over the meadows and under the sky",
    ],
)
def test_the_decoders_patterns_include_what_the_scanner_finds(verse):
    found = scan(verse)
    assert found.stress in patterns(found.metre, found.syllables)
    assert StressBudget(found.metre, found.syllables).cost(verse) < 1
