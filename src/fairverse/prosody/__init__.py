"""Syllables, stress and rhyme."""

from fairverse.prosody.rhyme import Ending, Rhyme, ending, rhymes, scheme
from fairverse.prosody.scansion import Metre, Scan, scan

__all__ = ["Ending", "Metre", "Rhyme", "Scan", "ending", "rhymes", "scan", "scheme"]
