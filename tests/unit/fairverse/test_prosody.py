import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairverse.verse.prosody import Metre, Rhyme, rhymes, scan, scheme
from rig import cases


@pytest.mark.parametrize("case", cases("syllables.tsv"), ids=lambda case: case["text"])
def test_syllable_cases(case):
    assert str(scan(case["text"]).syllables) in case["syllables"].split(",")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("ne'er", 1),
        ("’twas", 1),
        ("‘Come,’", 1),
        ("wingèd", 2),
        ("blessèd", 2),
        ("murm'ring", 2),
        ("ev'ry", 2),
        ("pow'r", 1),
        ("gather'd", 2),
        ("thou lovest, she singeth", 6),
        ("know'st", 1),
        ("moonlessness", 3),
        ("starshine", 2),
        ("frumious brillig", 5),
        ("the 3rd of 21", 6),
        ("in 1900", 5),
        ("colour", 2),
        ("reëcho", 3),
        ("* * *", 0),
        ("'".join("bcdfghjklmnpqrs"), 1),
    ],
)
def test_other_words_of_the_same_kinds_are_counted(text, count):
    assert scan(text).syllables == count


@pytest.mark.parametrize("case", cases("rhymes.tsv"), ids=lambda case: case["second"])
def test_rhyme_cases(case):
    assert (rhymes(case["first"], case["second"]) is Rhyme.FULL) == (case["rhymes"] == "yes")


@pytest.mark.parametrize(
    ("first", "second", "grade"),
    [
        ("a tear", "the year", Rhyme.FULL),
        ("a tear", "the air", Rhyme.FULL),
        ("the minute", "and all that's in it", Rhyme.FULL),
        ("he was bless'd", "at rest", Rhyme.FULL),
        ("the snowlight", "the night", Rhyme.FULL),
        ("it floweth", "he knoweth", Rhyme.FULL),
        ("the meadow", "we go", Rhyme.NONE),
        ("of time", "is mine", Rhyme.SLANT),
        ("in memory", "the sea", Rhyme.SLANT),
        ("THE NIGHT!", "a night", Rhyme.NONE),
        ("singing", "walking", Rhyme.NONE),
        ("...", "...", Rhyme.NONE),
    ],
)
def test_rhymes_are_graded(first, second, grade):
    assert rhymes(first, second) is grade


@pytest.mark.parametrize(
    ("text", "stress", "metre"),
    [
        ("The river turns beneath the autumn sky", "wswswswsws", Metre.IAMBIC),
        ("Softly falls the summer shadow", "swswswsw", Metre.TROCHAIC),
        ("And the sound of the sea in the caves of the night", "wwswwswwswws", Metre.ANAPESTIC),
        ("Merrily over the meadow we go", "swwswwswws", Metre.DACTYLIC),
    ],
)
def test_stress_and_metre(text, stress, metre):
    assert (scan(text).stress, scan(text).metre) == (stress, metre)


def test_lines_that_rhyme_share_a_letter():
    assert scheme(["the day", "the night", "away", "a light", "orange"]) == list("ABABC")


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_text_scans_and_rhyme_is_mutual(first, second):
    assert scan(first).syllables == len(scan(first).stress)
    assert rhymes(first, second) is rhymes(second, first)
    assert rhymes(first, first) is Rhyme.NONE


@given(st.text("abdeghilnorstuy'èë -", max_size=30))
def test_any_spelling_scans(text):
    assert set(scan(text).stress) <= {"w", "s"}
