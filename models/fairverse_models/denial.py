"""Finds a denied predicate, as in "they are not wicked", which the classifier tends to read as said."""

import re
from typing import NamedTuple

_DENIAL = re.compile(
    r"\b(?P<verb>am|is|are|was|were|art|wert|be)(?: not| never|n['’]t)"
    r"(?P<predicate>(?: (?!but\b|and\b|yet\b)[\w'’-]+){1,3}(?:,? n?or [\w'’-]+)?)"
    r"(?=\s*(?:[,;:.!—]|but\b|and\b|yet\b|$))",
    re.IGNORECASE,
)


class Denial(NamedTuple):
    affirmed: str
    """The predicate alone, said of nobody in particular."""
    rest: str
    """The verse without it."""


def find_denial(text: str) -> Denial | None:
    """A question denies nothing: "Is it not cruel?" says that it is."""
    if "?" in text or not (found := _DENIAL.search(text)):
        return None
    return Denial(f"they are{found['predicate']}", text[: found.end("verb")] + text[found.end() :])
