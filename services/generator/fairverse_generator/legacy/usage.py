"""Word n-gram counts from real verses, for filtering and ranking generated ones."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from fairverse.verse.text import ngrams

_WORD = re.compile(r"([a-z]+(?:['-][a-z]+)*)([^a-z]*)")
_RARELY_CLOSES = 0.1
_MIN_COUNT = 3


class Usage:
    def __init__(self, verses: Iterable[str]) -> None:
        self._seen: Counter[str] = Counter()
        self._closing: Counter[str] = Counter()
        self._trigrams: set[int] = set()
        for verse in verses:
            found = _WORD.findall(verse.lower())
            self._trigrams.update(_trigrams(verse))
            for (before, _), (word, after) in pairwise([("", ""), *found]):
                self._seen.update((word, f"{before} {word}"))
                if after != " ":
                    self._closing.update((word, f"{before} {word}"))

    def is_natural(self, verse: str) -> bool:
        """Every word is one that was written, and the verse does not break off ("it was a good")."""
        found = [word for word, _ in _WORD.findall(verse.lower())]
        last, pair = found[-1], " ".join(found[-2:])
        ending = pair if self._seen[pair] >= _MIN_COUNT else last
        closes = self._closing[ending] >= _RARELY_CLOSES * self._seen[ending]
        return closes and all(word in self._seen for word in found)

    def strangeness(self, verse: str) -> int:
        """How many of its word trigrams are not in the corpus."""
        return sum(trigram not in self._trigrams for trigram in _trigrams(verse))

    def rarity(self, verse: str) -> float:
        """The mean of its words' log-frequencies, negated, and so only good for comparing verses."""
        found = [math.log(1 + self._seen[word]) for word, _ in _WORD.findall(verse.lower())]
        return -sum(found) / len(found)


def _trigrams(verse: str) -> list[int]:
    found = [word for word, _ in _WORD.findall(verse.lower())]
    return list(map(hash, ngrams(["^", *found, "$"], 3)))
