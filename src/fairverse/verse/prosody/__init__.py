"""Syllables, stress and rhyme."""

from fairverse.verse.prosody.rhyme import Ending, Rhyme, ending, rhymes, scheme
from fairverse.verse.prosody.scansion import Metre, Scan, scan, scan_poem

__all__ = [
    "Ending",
    "Metre",
    "Rhyme",
    "Scan",
    "ending",
    "rhymes",
    "scan",
    "scan_poem",
    "scheme",
    "warm",
]


def warm() -> None:
    """Loads the dictionary and its index of endings, for which a first unknown word would wait."""
    scan("Twas brillig")
