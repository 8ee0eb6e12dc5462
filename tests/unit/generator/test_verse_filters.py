import pytest

from fairverse.fairness.slurs import listed
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import is_whole, whole_verses


@pytest.mark.parametrize(
    "verse",
    [
        "And all the birds of the",
        "The sea",
        "The night, the night is long",
        "A brave and glorpish wind",
        "and then we rode away",
        "Of 12 tall ships",
        f"The {min(listed())} by the door",
    ],
)
def test_fragments_stammers_and_slurs_are_not_whole(verse):
    assert not is_whole(verse)


def test_the_generator_learns_from_no_poem_in_dialect():
    poems = [
        ("A", ["I wuz goin' home", "The moon was bright."]),
        ("A", ['"The sun (at last) is up,"']),
    ]
    assert whole_verses(poems) == {"A": ["The sun at last is up,"]}


def test_the_sieve_stops_copies_and_near_duplicates():
    sieve = DuplicateFilter(
        ["where the long grey\nwater meets the sky"], ["A lantern swings above the door"]
    )
    assert not sieve.admit("Lo, the long grey water meets the land")
    assert not sieve.admit("A lantern swings beside the door!")
    assert sieve.admit("The long grey water hides a star")
    assert not sieve.admit("The long grey water hides a stone")
