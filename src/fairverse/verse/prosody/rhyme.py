"""Whether two lines rhyme, fully or at a slant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from fairverse.verse.prosody.dictionary import Phones, is_vowel, stresses
from fairverse.verse.prosody.lexicon import pronunciations, spoken_words

# Words that can hang unstressed on the word before them: "know it" rhymes with "poet".
_ENCLITICS = {
    "it": "AH T", "him": "AH M", "her": "ER", "them": "AH M", "us": "AH S", "me": "M IY",
    "you": "Y UW", "thee": "DH IY",
}  # fmt: skip
_NEAR_CONSONANTS = {
    "Z": "S",
    "D": "T",
    "V": "F",
    "DH": "TH",
    "B": "P",
    "G": "K",
    "M": "N",
    "NG": "N",
}
_NEAR_VOWELS = {
    "IH": "IY", "EH": "EY", "AE": "EY", "UH": "UW", "AH": "UW", "AO": "OW", "AA": "OW", "OY": "AY",
}  # fmt: skip
# The dictionary spells these sounds now one way and now the other: "desire", "inspire".
_SAME_BEFORE_R = {"AY R": "AY ER", "AW R": "AW ER", "IY R": "IH R"}
_BEFORE_R = re.compile(rf"^(?:{'|'.join(_SAME_BEFORE_R)})(?= [DZ]$|$)")
# A slant rhyme further back than this many lines is chance.
_SLANT_REACH = 3


class Rhyme(StrEnum):
    NONE = "none"
    SLANT = "slant"
    FULL = "full"


@dataclass(frozen=True, slots=True)
class Ending:
    word: str
    full: tuple[str, ...]
    """The sounds from the last stressed vowel on, for each pronunciation."""
    slant: tuple[str, ...]
    """The same sounds with like vowels, or like consonants, counted as one."""

    def rhyme(self, other: "Ending") -> Rhyme:
        if self.word == other.word:
            return Rhyme.NONE
        if not set(self.full).isdisjoint(other.full):
            return Rhyme.FULL
        return Rhyme.NONE if set(self.slant).isdisjoint(other.slant) else Rhyme.SLANT


def rhymes(first: str, second: str) -> Rhyme:
    """How the last words of two texts rhyme. A word does not rhyme with itself."""
    return ending(first).rhyme(ending(second))


def scheme(lines: Sequence[str]) -> list[str]:
    """A letter for each line, shared by lines that rhyme. After Z come A2, B2 and so on."""
    return scheme_of(list(map(ending, lines)))


def scheme_of(ends: Sequence[Ending]) -> list[str]:
    sets: list[int] = []
    latest: dict[str, int] = {}
    count = 0
    for at, end in enumerate(ends):
        # Words are in lower case and sounds in capitals, so one table holds both.
        keys = (end.word, *end.full)
        near = range(max(at - _SLANT_REACH, 0), at)
        matches = [latest[key] for key in keys if key in latest] or [
            other for other in near if ends[other].rhyme(end) is Rhyme.SLANT
        ]
        sets.append(sets[max(matches)] if matches else count)
        count += not matches
        latest.update(dict.fromkeys(keys, at))
    return [
        chr(ord("A") + found % 26) + (str(found // 26 + 1) if found >= 26 else "") for found in sets
    ]


def ending(text: str) -> Ending:
    return ending_of(spoken_words(text))


def ending_of(words: Sequence[str]) -> Ending:
    """For a line's spoken words."""
    if not words:
        return Ending("", (), ())
    last = words[-1].strip("'")
    return _ending(words[-1], words[-2] if last in _ENCLITICS and len(words) > 1 else "")


@lru_cache(maxsize=100_000)
def _ending(word: str, host: str) -> Ending:
    readings = pronunciations(word)
    # Words such as "and" have an unstressed reading, but not at the end of a line.
    readings = tuple(phones for phones in readings if stresses(phones).strip("0")) or readings
    full = [tail for phones in readings for tail in _tails(phones)]
    slant = [key for tail in full for key in _slant_keys(tail)]
    slant += [key for phones in readings for key in _promoted_keys(phones)]
    if host:
        weak = _ENCLITICS[word.strip("'")]
        hosts = [phones for phones in pronunciations(host) if stresses(phones).endswith("1")]
        full += [f"{tail} {weak}" for phones in hosts for tail in _tails(phones)]
    return Ending(word.replace("'", ""), tuple(dict.fromkeys(full)), tuple(dict.fromkeys(slant)))


def _tails(phones: Phones) -> list[str]:
    vowels = [position for position, phone in enumerate(phones) if is_vowel(phone)]
    stressed = [position for position in vowels if phones[position][-1] != "0"] or vowels[-1:]
    starts = stressed[-1:]
    # The dictionary gives the last vowel of "shadow" or "money" a secondary stress at random.
    if len(stressed) > 1 and phones[-1] in ("OW2", "IY2") and stressed[-2] == vowels[-2]:
        starts = stressed[-2:-1]
    tails = (" ".join(map(_sound, phones[start:])) for start in starts)
    return [_BEFORE_R.sub(lambda found: _SAME_BEFORE_R[found[0]], tail) for tail in tails]


def _sound(phone: str) -> str:
    return "AH" if phone == "IH0" else phone.rstrip("012")


def _slant_keys(tail: str) -> list[str]:
    vowel, *rest = tail.split()
    keys = [
        " ".join(["consonants", vowel, *(_NEAR_CONSONANTS.get(phone, phone) for phone in rest)])
    ]
    if rest:
        keys.append(" ".join(["vowels", _NEAR_VOWELS.get(vowel, vowel), *rest]))
    return keys


def _promoted_keys(phones: Phones) -> list[str]:
    """Metre can stress the last syllable of "memory", which poets then rhyme with "sea"."""
    if not stresses(phones).endswith(("100", "200")):
        return []
    last = max(position for position, phone in enumerate(phones) if is_vowel(phone))
    vowels = ["EH", "IH"] if phones[last] in ("AH0", "IH0") else [phones[last][:-1]]
    return [_slant_keys(" ".join([vowel, *phones[last + 1 :]]))[0] for vowel in vowels]
