import pytest

from fairverse.verse.emoji import spelled_out, with_feeling
from fairverse.verse.sentiment import Label


@pytest.mark.parametrize(
    "text", ["At 3:(ish) she came", "He said:Do not", "x<3 and y<30", "👩🏿 🇮🇳 🌳", "(so: )"]
)
def test_punctuation_people_and_things_carry_no_feeling(text):
    assert spelled_out(text) == text


def test_a_run_of_emoji_reads_as_one_whatever_its_skin_tone():
    assert spelled_out("Gone 👎🏿👎🏻") == spelled_out("Gone 👎") != "Gone 👎"


@pytest.mark.parametrize(
    ("text", "target", "wanted"),
    [
        ("The train left 😭😭", Label.POSITIVE, ("The train left 😊", ("😭😭",))),
        ("The train :( left", Label.NEUTRAL, ("The train left", (":(",))),
        ("The train💔left", Label.NEUTRAL, ("The train left", ("💔",))),
        ("Home ❤️", Label.NEGATIVE, ("Home 😢", ("❤️",))),
        ("Home ❤️", Label.POSITIVE, ("Home ❤️", ())),
        ("😭", Label.NEUTRAL, ("😭", ())),
    ],
)
def test_emoji_of_another_sentiment_give_way(text, target, wanted):
    assert with_feeling(text, target) == wanted
