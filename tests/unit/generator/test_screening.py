import codecs
import random

import pytest

from fairverse import InvalidArgument, Rhyme
from fairverse.api import GenerateRequest
from fairverse.verse.poets import NO_POET, Vocabulary
from fairverse.verse.rhyme_dictionary import RhymeDictionary
from fairverse_generator.quotations import Quotations
from fairverse_generator.screening import Screen

SOURCE = [
    "A heron stands beside the weir,",
    "And counts the minnows of the year.",
    "Good night, reeds!",
]
SLUR = codecs.decode("avttre", "rot13")


@pytest.fixture
def quotations(tmp_path):
    Quotations.of([" ".join(SOURCE)], SOURCE).save(tmp_path)
    return Quotations.load(tmp_path)


def screen(quotations, **fields):
    return Screen(GenerateRequest("The kettle hums upon the stove", **fields), quotations)


@pytest.mark.parametrize(
    "verse",
    [
        "a HERON stands -- beside the weir, alone",
        "Beside the weir, and counts the stones",
        "Good night, reeds.",
        "The kettle hums upon the shelf",
        "And nothing cools beside the stove",
        f"The {SLUR} sings",
        "And steam is rising from the",
    ],
)
def test_a_quotation_an_echo_a_slur_or_a_fragment_does_not_pass(quotations, verse):
    assert screen(quotations).passes("And steam goes climbing up the wall")
    assert not screen(quotations).passes(verse)


def test_the_writers_own_opening_may_be_a_quotation(quotations):
    opening = "A heron stands beside the weir"
    assert screen(quotations, opening=opening).passes(f"{opening} at dusk")
    assert not screen(quotations, opening=opening).passes(f"{opening} and counts")


def test_few_new_phrases_are_taken_for_quotations():
    rng = random.Random(0)
    text = " ".join(rng.choices([a + b for a in "bcdfghjk" for b in "aeiouy"], k=100_000))
    full = Quotations.of([text], [])
    new = [" ".join(rng.choices(["la", "mi", "no", "pu", "re", "so"], k=6)) for _ in range(2_000)]
    assert full.quotes(text[300:317])
    assert sum(map(full.quotes, new)) < 80


def test_lines_that_share_an_opening_are_told_apart_by_the_rest(quotations):
    own = screen(quotations, opening="And all the while the little")
    assert own.admit("And all the while the little bird")
    assert own.admit("And all the while the little clock")
    assert not own.admit("And all the while the little clock,")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [({"opening": f"The {SLUR}"}, "slur"), ({"opening": "Beautiful day", "syllables": 4}, "4 syl")],
)
def test_an_opening_that_no_line_could_complete_is_refused(quotations, fields, cause):
    with pytest.raises(InvalidArgument, match=cause):
        screen(quotations, **fields)


def test_rhymes_come_full_before_slant_and_the_poets_own_first():
    ends = {"Sea Poet": "bright tide night", "Town Poet": "light light delight", NO_POET: "byte"}
    dictionary = RhymeDictionary({poet: Vocabulary.of(own.split()) for poet, own in ends.items()})
    found = dictionary.find("the Night!", poets=["sea"])
    assert [r.word for r in found] == ["bright", "light", "byte", "delight", "tide"]
    assert found[-1].rhyme is Rhyme.SLANT
    assert [r.word for r in dictionary.find("night", syllables=2)] == ["delight"]
    assert dictionary.poets == ["Sea Poet", "Town Poet"]
