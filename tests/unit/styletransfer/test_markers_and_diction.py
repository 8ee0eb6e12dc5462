import pytest

from fairverse.verse.sentiment import Label
from fairverse_styletransfer.diction.rules import change_diction
from fairverse_styletransfer.drg.delete import delete, learn_salience


def test_markers_are_what_one_style_uses_and_the_others_do_not():
    verses = {
        Label.NEGATIVE: ["the cruel sea"] * 20,
        Label.POSITIVE: ["the gentle sea"] * 20,
        Label.NEUTRAL: ["the open sea"] * 20,
    }
    salience = learn_salience(verses)[Label.NEGATIVE]
    cut = delete("A Cruel wind, and the sea.", salience, threshold=10)
    assert (list(salience), cut.content) == (["cruel"], "A wind, and the sea.")
    assert cut.filled(["easy"]) == "An Easy wind, and the sea."


@pytest.mark.parametrize(
    ("modern", "archaic"),
    [
        ("You are my light, and I love you.", "Thou art my light, and I love thee."),
        ("She sings before your eyes", "She singeth before thine eyes"),
        ("Before you go, and before the dawn", "Ere thou goest, and ere the dawn"),
        ("Beneath the hill you know he has a home", "'Neath the hill thou knowest he hath a home"),
    ],
)
def test_diction_changes_both_ways(modern, archaic):
    assert change_diction(modern, "archaic").text == archaic
    assert change_diction(archaic, "modern").text == modern
