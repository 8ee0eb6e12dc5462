"""Steers some of the pool's drafts to grief or joy, since nine in ten are otherwise neutral.

`moods/` holds the words of the rewriter's model-written counterparts to which the starter's
classifier, reading each alone, gives that sentiment with a probability over 0.9. Insults and words
for killing are left out: the pool needs lines that mourn, and not lines that curse.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_generator.training.examples import Stanza

BIAS = 3.2
"""What is added to the log-probability of a mood's words. More than this costs sense."""

_SHARES = {Label.NEGATIVE: 1 / 6, Label.POSITIVE: 1 / 12}


def drafts_by_mood(count: int) -> dict[Label | None, int]:
    """Those under None are not steered."""
    steered = {mood: round(share * count) for mood, share in _SHARES.items()}
    return {None: count - sum(steered.values())} | steered


def mood_words(mood: Label) -> list[str]:
    return (Path(__file__).parent / "moods" / f"{mood}.txt").read_text(encoding="utf-8").split()


def verses_with(wanted: Sequence[str], stanzas: Sequence[Stanza]) -> list[Stanza]:
    """The stanzas, cut down to their verses that have one of the words."""
    among = set(wanted)
    return [
        replace(stanza, verses=verses)
        for stanza in stanzas
        if (verses := tuple(verse for verse in stanza.verses if among.intersection(words(verse))))
    ]
