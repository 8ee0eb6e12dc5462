"""Strips Project Gutenberg's header and footer from a book."""

import re
from dataclasses import dataclass

_START = re.compile(
    r"^\W*START OF (?:THE|THIS) PROJECT GUTENBERG[^*]*\*+|^\W*END\W*THE SMALL PRINT.*", re.I | re.M
)
_END = re.compile(r"^\W*END OF (?:THE |THIS )?PROJECT GUTENBERG", re.I | re.M)
_AUTHOR = re.compile(r"^Author:[ \t]*(\S.*)$", re.M)
_TITLE_AUTHOR = re.compile(
    r"Project Gutenberg.*(?:, by|\b(?:Poems|Works) of) ((?:[A-Z][\w.'-]* ?)+)"
)
_NOTICE = re.compile(r"<<THIS ELECTRONIC VERSION.*?>>", re.S)


@dataclass(frozen=True)
class Unwrapped:
    body: str
    author: str | None
    is_gutenberg: bool


def unwrap(text: str) -> Unwrapped:
    """The book between the licence's header and its footer; any other text comes back whole.

    A file can hold several volumes, each with markers of its own, so an end marker only closes
    the part that it follows.
    """
    header, *parts = _START.split(text)
    if not parts:
        body, *footer = _END.split(text)
        return Unwrapped(body, _author(body[:2000]) if footer else None, bool(footer))
    body = "\n\n\n\n\n".join(_END.split(part)[0] for part in parts)
    return Unwrapped(_NOTICE.sub("", body), _author(header), True)


def _author(header: str) -> str | None:
    match = _AUTHOR.search(header) or _TITLE_AUTHOR.search(header)
    return match[1].strip() if match else None
