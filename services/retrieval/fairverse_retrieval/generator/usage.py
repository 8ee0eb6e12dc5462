"""What real verses show about words: which exist, and which can end a line."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

_WORD = re.compile(r"([a-z]+(?:['-][a-z]+)*)([^a-z]*)")
_RARELY_CLOSES = 0.1
_ENOUGH_SIGHTINGS = 3


class Usage:
    def __init__(self, verses: Iterable[str]) -> None:
        self._seen: Counter[str] = Counter()
        self._closing: Counter[str] = Counter()
        for verse in verses:
            found = _WORD.findall(verse.lower())
            for (before, _), (word, after) in pairwise([("", ""), *found]):
                self._seen.update((word, f"{before} {word}"))
                if after != " ":
                    self._closing.update((word, f"{before} {word}"))

    def is_natural(self, verse: str) -> bool:
        """Every word is one that was written, and the verse does not break off ("it was a good")."""
        found = [word for word, _ in _WORD.findall(verse.lower())]
        last, pair = found[-1], " ".join(found[-2:])
        ending = pair if self._seen[pair] >= _ENOUGH_SIGHTINGS else last
        closes = self._closing[ending] >= _RARELY_CLOSES * self._seen[ending]
        return closes and all(word in self._seen for word in found)
