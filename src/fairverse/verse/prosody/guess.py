"""A pronunciation for a word that the dictionary lacks and no known stem explains."""

import re
from bisect import bisect_left
from collections import Counter
from functools import cache, lru_cache

from fairverse.verse.prosody.dictionary import Phones, entries, is_vowel, look_up, stresses

_NUCLEUS = re.compile(r"(?<![cgstln])i(?=[aou])|e(?=o[^up]|um|us)|(?<![gq])u(?=[ao])|[aeiouy]+")
_SILENT_E = re.compile(
    r"(?:(?<![^aeiouy]l)e|(?<![cgsxzh])(?<![^aeiouy]l)es|(?<![td])(?<![^aeiouyl]l)ed)$"
)
_NEIGHBOURS = 12
_MOST_BORROWED = 8


def count_syllables(word: str) -> int:
    """By spelling alone."""
    count = len(_NUCLEUS.findall(word))
    ending = _SILENT_E.search(word)
    if ending and count > 1 and word[ending.start() - 1] not in "aeiouy":
        count -= 1
    return max(count, 1)


@cache
def _by_ending() -> list[str]:
    return sorted(word[::-1] for word in entries() if word.isalpha())


def guess(word: str) -> Phones:
    """English spelling is most regular at a word's end, so borrow from words that end alike."""
    count = count_syllables(word)
    ending = _borrowed(_shared_ending(word), min(count, _MOST_BORROWED))
    missing = count - len(stresses(ending))
    opening = ["AH0"] * missing
    if "1" not in stresses(ending):
        if not missing:
            return tuple(re.sub(r"\d", "1", " ".join(ending), count=1).split())
        opening[max(missing - 2, 0)] = "AH1"
    return (*opening, *ending)


def _shared_ending(word: str) -> str:
    """The longest ending, up to eight letters, that a word of the dictionary has too. Backwards."""
    backwards, words = word[::-1], _by_ending()
    for shared in range(min(len(word), 8), 0, -1):
        at = bisect_left(words, backwards[:shared])
        if at < len(words) and words[at].startswith(backwards[:shared]):
            return backwards[:shared]
    return ""


@lru_cache(maxsize=50_000)
def _borrowed(backwards: str, count: int) -> Phones:
    """How the words that end so, and have about `count` syllables, most often say it."""
    words = _by_ending()
    start = bisect_left(words, backwards)
    nearby = words[start : start + 20 * _NEIGHBOURS] if backwards else []
    alike = [other[::-1] for other in nearby if other.startswith(backwards)]
    alike.sort(key=lambda other: abs(count_syllables(other) - count))
    endings = Counter(_ending(look_up(other)[0], count) for other in alike[:_NEIGHBOURS])
    return next((ending for ending, _ in endings.most_common() if ending), ("AH0",))


def _ending(phones: Phones, most: int) -> Phones:
    """From the last stressed vowel on, but no more than `most` syllables."""
    vowels = [position for position, phone in enumerate(phones) if is_vowel(phone)][-most:]
    stressed = [position for position in vowels if phones[position][-1] != "0"]
    return phones[stressed[-1] if stressed else vowels[0] :] if vowels else ()
