"""Turns a text into the words that a reader says: numbers in words, and initialisms in letters."""

import re
import unicodedata
from collections.abc import Iterator

from fairverse.verse.prosody.dictionary import entries
from fairverse.verse.prosody.numbers import NUMBER, say
from fairverse.verse.text import fold, normal

_LETTERS = r"'?[^\W\d_]+(?:'[^\W\d_]+)*'?"
_WORD = re.compile(_LETTERS)
_TOKEN = re.compile(rf"(?P<word>{_LETTERS})|(?P<number>(?aix:{NUMBER.pattern}))|[&+=@%]")
_IS_NOT_ALL_WORDS = re.compile(r"[\d&+=@%]|[A-Z]{2}|\b[b-df-hj-np-tv-xz]{3,5}\b(?!')")
_SYMBOLS = {"&": "and", "+": "plus", "=": "equals", "@": "at", "%": "percent"}
_APOSTROPHES = str.maketrans("‘’ʼ", "'''")
_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")
_FOREIGN_DIGIT = re.compile(r"(?![0-9])\d")

_CAPITALS = re.compile(r"([A-Z]{2,6})('?s)?")
_ROMAN = re.compile(r"(X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_UNITS = ["", *"I II III IV V VI VII VIII IX".split()]
_NUMBERED = frozenset("war part act scene book chapter canto psalm sonnet volume the".split())
_SHORT_WORDS = frozenset(
    """ah am an as at aw ax ay be by de do dr eh em er go ha he hi hm ho if in is it la lo ma me mr
    ms my no of oh on or ow ox oy pa sh so st th to uh um up us we ya ye yo""".split()
)
_ONSET = "(?:s?[bcdfgkptw]?h?[lrw]?|s?[mn]|[jvxyz]|qu)"
_SAYABLE = re.compile(rf"(?:{_ONSET}[aeiouy]{{1,2}}(?:[lmnr]?[^aeiou]?h?[st]?))+")
# The start of a word, as the generator has it in mid-word, or a noise: "thr", "brr", "psst".
_NOISE = re.compile(rf"{_ONSET}|.*(.)\1.*|nth|tsk|.*[aeiouy].*")


def spoken(text: str) -> Iterator[str]:
    """In lower case, with hyphenated words apart."""
    if not text.isascii():
        text = normal(_FRACTION.sub(" & ", text)).translate(_APOSTROPHES)
        text = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    if not _IS_NOT_ALL_WORDS.search(text):
        yield from _WORD.findall(fold(text))
        return
    before = ""
    for token in _TOKEN.finditer(text):
        if token["word"]:
            yield from _numeral(token[0], before) or _letters(token[0], before) or [fold(token[0])]
        else:
            yield from say(token[0]) if token["number"] else [_SYMBOLS[token[0]]]
        before = token[0]


def _numeral(word: str, before: str) -> list[str]:
    """ "Henry VIII" and "World War II". After a word in lower case, "IV" is letters."""
    found = _ROMAN.fullmatch(word)
    if not found or len(word) < 2 or (before.islower() and len(word) == 2):
        return []
    value = 10 * len(found[1]) + _ROMAN_UNITS.index(found[2])
    is_monarch = before[:1].isupper() and before.lower() not in _NUMBERED
    return ["the", *say(f"{value}th")] if is_monarch else say(str(value))


def _letters(word: str, before: str) -> list[str]:
    """The letters of an initialism, or none for a word, though it be in capitals."""
    word = word.strip("'")
    if capitals := _CAPITALS.fullmatch(word):
        letters, plural = capitals[1].lower(), bool(capitals[2])
        if _is_initialism(letters) or (letters, before.lower()) == ("us", "the"):
            return [*letters[:-1], letters[-1] + "'s" * plural]
    elif 3 <= len(word) <= 5 and word.isascii() and word.isalpha() and word.islower():
        return [] if word in entries() or _NOISE.fullmatch(word) else list(word)
    return []


def _is_initialism(letters: str) -> bool:
    if len(letters) == 2:
        return letters not in _SHORT_WORDS
    if letters in entries() or re.search(r"(.)\1\1|(?:brr|grr|hmm|shh|psst)", letters):
        return False
    return len(letters) == 3 or not _SAYABLE.fullmatch(letters)
