"""Which pieces of text a line allows next. No model is needed to say that."""

import pytest

from fairverse import Metre, scan
from fairverse.verse.prosody.scansion import patterns
from fairverse_generator.decoding.endings import Ending, Search, branches
from fairverse_generator.decoding.line import END, FORBIDDEN, Form, Line
from fairverse_generator.decoding.metre import StressBudget


def line(text, **form):
    started = Line(Form(1, **form), prefix=0, node=0, text=text)
    started.begin()
    return started


def allows(written, piece):
    return written.penalty(piece) != FORBIDDEN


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


def test_a_rhyme_must_fill_the_line_and_only_punctuation_follows_it():
    form = {"rhymes": ["night", "delight"], "syllables": 6, "exact_syllables": True}
    early, ready = line("We walked into", **form), line("We walked into the", **form)
    assert [early.can_end_in(word) for word in form["rhymes"]] == [False, True]
    assert [ready.can_end_in(word) for word in form["rhymes"]] == [True, False]
    assert allows(early, " the")
    assert not allows(ready, " dark")
    assert not allows(ready, END)
    ready.text, ready.end_word = "We walked into the night", "night"
    assert [allows(ready, piece) for piece in (END, ".", "s", " air")] == [True, True, False, False]


def test_a_rhyme_does_not_follow_a_hyphen():
    assert not line("We walked into mid-", rhymes=["night"], syllables=6).can_end_in("night")


def test_a_line_branches_only_in_the_last_syllables_before_its_rhyme():
    texts = ["We", "We walked beside the sea", "We walked beside the sea into"]
    far, near, full = (branches(line(text, rhymes=["night"], syllables=9)) for text in texts)
    assert (far, full) == (1, 0)
    assert near > 1


def test_a_search_keeps_its_best_endings_each_in_another_word():
    search = Search()
    for score, word in [(-3, "light"), (-1, "night"), (-2, "night"), (-5, "white")]:
        search.offer(Ending(score, None, word, score, None))
    assert {ending.word: ending.score for ending in search.endings} == {"light": -3, "night": -1}
    assert [search.would_take(score) for score in (-2, -4)] == [True, False]


def test_a_word_that_breaks_the_metre_is_refused_and_one_that_keeps_it_costs_nothing():
    iambic = line(
        "Upon the", syllables=8, metre=Metre.IAMBIC, exact_syllables=True, exact_metre=True
    )
    assert iambic.penalty(" silver") == 0
    assert iambic.penalty(" serene") > 2


def test_half_a_word_must_be_finished_unless_it_is_the_writers_own():
    assert not allows(line("The glimm"), " of")
    assert allows(line("The glimm"), "er")
    assert allows(line("The zorblat", own_words=frozenset(["zorblat"])), " of")


def test_neither_a_hyphen_nor_a_possessive_hides_a_word_that_does_not_exist():
    assert not allows(line("The glimm"), "-")
    assert allows(line("The glimmer"), "-")
    assert not allows(line("The cat's"), "pring")
    assert allows(line("The cat's"), " spring")


@pytest.mark.parametrize("piece", ["<|im_end|>", " 42", '"', " (", "|", "\n\n", " http://"])
def test_markup_and_numbers_are_never_written(piece):
    assert not allows(line("The river"), piece)


def test_an_opening_is_kept_as_typed_and_its_last_word_is_not_extended():
    opened = line("it's the", opening="it’s the")
    assert not allows(opened, "re")
    assert not allows(opened, END)
    opened.append(1, " rain")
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
