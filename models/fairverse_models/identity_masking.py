"""Masks group mentions and gendered pronouns, so that they cannot change a verse's sentiment."""

import re

from fairverse.fairness.mentions import Detector, replace
from fairverse.verse.text import fold, plain

_PRONOUNS = {
    "he": "they", "she": "they", "him": "their", "his": "their", "her": "their", "hers": "their",
    "himself": "themselves", "herself": "themselves",
}  # fmt: skip
_PRONOUN = re.compile(rf"\b(?:{'|'.join(_PRONOUNS)})\b")


def mask_identity(verse: str, detector: Detector) -> str:
    """Verses that differ only in a listed group, or in "he" and "she", come out the same."""
    text = plain(verse)
    masked = fold(replace(text, detector.people(text), "person", "people"))
    return _PRONOUN.sub(lambda match: _PRONOUNS[match[0]], masked)
