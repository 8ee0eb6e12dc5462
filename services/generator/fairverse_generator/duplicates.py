"""The duplicate filter: keeps out of the pool whatever copies a source, or nearly repeats a verse."""

import re
from collections.abc import Iterable, Iterator

from fairverse.verse.text import ngrams

COPIED_WORDS = 6
_LETTERS = re.compile(r"[^\W\d_]+")


class DuplicateFilter:
    def __init__(self, sources: Iterable[str], verses: Iterable[str]) -> None:
        """No verse may share six words in a row with a source, or be one word from one of `verses`."""
        self._runs = {
            hash(run) for source in sources for run in ngrams(letter_words(source), COPIED_WORDS)
        }
        self._shapes = {shape for verse in verses for shape in _shapes(letter_words(verse))}

    def admit(self, verse: str) -> bool:
        """Whether the verse is new. If it is, its like will not be admitted again."""
        found = letter_words(verse)
        shapes = set(_shapes(found))
        copied = any(hash(run) in self._runs for run in ngrams(found, COPIED_WORDS))
        if copied or not self._shapes.isdisjoint(shapes):
            return False
        self._shapes |= shapes
        return True


def letter_words(text: str) -> list[str]:
    return _LETTERS.findall(text.lower())


def _shapes(found: list[str]) -> Iterator[int]:
    """The words in any order, and in a longer verse the words with each in turn left out."""
    yield hash(tuple(sorted(found)))
    if len(found) > 4:
        for at in range(len(found)):
            yield hash(tuple(sorted(found[:at] + found[at + 1 :])))
