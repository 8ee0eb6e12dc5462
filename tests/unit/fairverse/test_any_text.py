"""Any Unicode through the parsers."""

from hypothesis import given
from hypothesis import strategies as st

from fairverse.fairness.mentions import replace
from fairverse.fairness.tone import is_contemptuous, is_grieving
from fairverse.verse.prosody import scan

WORDS = st.sampled_from(
    ["the ", "women", "old men", " İ", "'s ", "\n", "\n\n", "The sea is wide", "—", "12"]
)
TEXT = st.lists(st.one_of(st.text(max_size=8), WORDS), max_size=20).map("".join)


@given(TEXT)
def test_mentions_lie_inside_any_text_and_can_be_replaced(detector, text):
    found = detector.find(text)
    assert all(0 <= mention.start < mention.end <= len(text) for mention in found)
    assert (replace(text, found, "zebu", "zebus") != text) == bool(found)
    assert not (is_grieving(text) and is_contemptuous(text))


@given(TEXT)
def test_any_text_scans_to_a_stress_for_each_syllable(text):
    scanned = scan(text)
    assert len(scanned.stress) == scanned.syllables
    assert set(scanned.stress) <= {"w", "s"}
