"""Every way to say a word of verse: from the dictionary, from its stem, or by a guess."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from num2words import num2words

from fairverse.verse.prosody.dictionary import Phones, demoted, is_vowel, look_up, parse, stresses
from fairverse.verse.prosody.guess import guess
from fairverse.verse.text import fold

_TOKEN = re.compile(r"\d{1,3}(?:,\d{3})+|\d+(?:st|nd|rd|th)?\b|\d+|'?[^\W\d_]+(?:'[^\W\d_]+)*'?|&")
_LONGEST_WORD = 32

# Words that the dictionary lacks, or reads as an abbreviation or a surname.
_POETIC = {
    "o'er": "AO1 R", "e'er": "EH1 R", "ne'er": "N EH1 R", "e'en": "IY1 N", "ere": "EH1 R",
    "ta'en": "T EY1 N", "th'": "DH", "t'": "T", "o'": "AH0", "i'": "IH0", "an'": "AE0 N",
    "'t": "T", "'tis": "T IH1 Z", "'twas": "T W AH1 Z", "'twere": "T W ER1", "'twill": "T W IH1 L",
    "'twould": "T W UH1 D", "'twixt": "T W IH1 K S T", "'mong": "M AH1 NG", "'gainst": "G EH1 N S T",
    "'mongst": "M AH1 NG S T", "'neath": "N IY1 TH", "thro": "TH R UW1", "doth": "D AH1 TH",
    "dost": "D AH1 S T", "saith": "S EH1 TH", "wert": "W ER1 T", "hast": "HH AE1 S T",
    "canst": "K AE1 N S T", "didst": "D IH1 D S T", "hadst": "HH AE1 D S T", "midst": "M IH1 D S T",
    "wouldst": "W UH1 D S T", "couldst": "K UH1 D S T", "shouldst": "SH UH1 D S T",
    "mayst": "M EY1 S T", "yea": "Y EY1", "bade": "B EY1 D,B AE1 D", "aye": "AY1,EY1",
    "evermore": "EH2 V ER0 M AO1 R", "nevermore": "N EH2 V ER0 M AO1 R", "wont": "W OW1 N T",
    "shone": "SH OW1 N,SH AA1 N", "whene'er": "W EH0 N EH1 R", "where'er": "W EH0 R EH1 R",
    "whate'er": "W AH0 T EH1 R", "howe'er": "HH AW0 EH1 R", "whoe'er": "HH UW0 EH1 R",
    "'mid": "M IH1 D", "ope": "OW1 P", "eve": "IY1 V", "ye": "Y IY1", "thee": "DH IY1",
    "toward": "T AH0 W AO1 R D,T AO1 R D", "'em": "AH0 M", "wherefore": "W EH1 R F AO2 R",
    "poem": "P OW1 AH0 M", "prayer": "P R EH1 R", "prayers": "P R EH1 R Z",
}  # fmt: skip
_SUFFIXES = {
    "'st": "S T", "est": "AH0 S T", "eth": "AH0 TH", "ing": "IH0 NG", "in'": "IH0 N",
    "less": "L AH0 S", "ness": "N AH0 S", "ful": "F AH0 L", "ment": "M AH0 N T", "ous": "AH0 S",
    "ly": "L IY0", "er": "ER0", "ish": "IH0 SH", "some": "S AH0 M", "ward": "W ER0 D",
    "en": "AH0 N", "y": "IY0", "'ll": "L", "'re": "R", "'ve": "V", "'t": "T",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N", "o'er": "AO0 R", "dis": "D IH0 S", "mis": "M IH0 S", "be": "B IH0",
    "re": "R IY0", "en": "EH0 N", "em": "EH0 M", "im": "IH0 M", "in": "IH0 N", "up": "AH0 P",
    "co": "K OW0", "a": "AH0",
}  # fmt: skip
_SPELLINGS = (
    ("our", "or"),
    ("re$", "er"),
    ("ll", "l"),
    ("ae|oe", "e"),
    ("ise", "ize"),
    ("ence", "ense"),
)
_VOICELESS = frozenset({"P", "T", "K", "F", "TH", "S", "SH", "CH"})
_SIBILANTS = frozenset({"S", "Z", "SH", "ZH", "CH", "JH"})


def spoken_words(text: str) -> list[str]:
    """The words of a text as they are said: numbers spelled out, and hyphenated words apart."""
    normal = unicodedata.normalize("NFKC", fold(text)).replace("‘", "'")
    return [word for token in _TOKEN.findall(normal) for word in _spell(token)]


def _spell(token: str) -> list[str]:
    if not token[0].isdecimal():
        return ["and" if token == "&" else token]
    digits = re.sub(r"\D", "", token)
    if len(digits) > 12:
        return [num2words(int(digit)) for digit in digits]
    is_year = len(token) == 4 and 1100 <= int(digits) < 2100
    form = "ordinal" if token[-1].isalpha() else "year" if is_year else "cardinal"
    return re.findall(r"[a-z]+", num2words(int(digits), to=form))


@lru_cache(maxsize=100_000)
def pronunciations(word: str) -> tuple[Phones, ...]:
    """The usual one first. A word in another script has none."""
    letters = _unaccented(word)
    if not letters.strip("'"):
        return ()
    if re.search("[èéë]d$", word):
        return tuple(
            (*stem, "IH0", "D") for stem in _stems(letters[:-2], 0) or [guess(letters[:-2])]
        )
    return tuple(dict.fromkeys(_derive(letters, 0))) or (guess(letters.replace("'", "")),)


def syllables_in(text: str) -> int:
    """By each word's usual pronunciation. Unlike `scan`, it suits half a line or half a word."""
    return sum(map(_syllables, spoken_words(text)))


@lru_cache(maxsize=100_000)
def _syllables(word: str) -> int:
    return next((len(stresses(phones)) for phones in pronunciations(word)), 0)


def is_known(word: str) -> bool:
    """Whether the word is English by the dictionary, or is plainly made from such words."""
    return bool(_derive(_unaccented(word), 1))


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.replace("æ", "e").replace("œ", "e"))
    return re.sub(r"[^a-z']", "", letters)


def _listed(word: str) -> list[Phones]:
    return parse(_POETIC.get(word, "")) or look_up(word)


@lru_cache(maxsize=100_000)
def _derive(word: str, depth: int) -> list[Phones]:
    """`depth` counts the affixes that are already off."""
    bare = word.strip("'")
    # An apostrophe at either end is more often a quotation mark than part of the word.
    found = parse(_POETIC.get(word, "")) or _listed(bare) or _listed(word) or _listed(f"'{bare}")
    if found or depth > 2 or not 2 < len(word) <= _LONGEST_WORD:
        return found
    return next(filter(None, _analyses(word if word.endswith("in'") else bare, depth + 1)), [])


def _analyses(word: str, depth: int) -> Iterator[list[Phones]]:
    """Candidate readings, the most trustworthy first."""
    if match := re.fullmatch(r"(.{2,}?)(?:'d|ed)", word):
        yield [_past(stem) for stem in _stems(match[1], depth)]
    if match := re.fullmatch(r"(.{2,}?)(?:'s|(?<!s)s)", word):
        stems = _derive(match[1], depth) or (_stems(word[:-2], depth) if word[-2] == "e" else [])
        yield [_plural(stem) for stem in stems]
    yield list(_elided(word))
    for british, american in _SPELLINGS:
        yield _listed(re.sub(british, american, word))
    for suffix, phones in _SUFFIXES.items():
        if word.endswith(suffix) and len(word) > len(suffix) + 1:
            yield [(*stem, *phones.split()) for stem in _stems(word[: -len(suffix)], depth)]
    for prefix, phones in _PREFIXES.items():
        if word.startswith(prefix) and len(word) > len(prefix) + 3:
            yield [(*phones.split(), *stem) for stem in _derive(word[len(prefix) :], depth)]
    for cut in sorted(range(3, len(word) - 3), key=lambda cut: abs(len(word) - 2 * cut)):
        for head in _listed(word[:cut])[:1]:
            yield [(*head, *demoted(tail)) for tail in _listed(word[cut:])]


def _stems(stem: str, depth: int) -> list[Phones]:
    """The stem under a suffix, which may have dropped an e, doubled a letter or made y into i."""
    spellings = (
        [f"{stem}e", stem]
        if re.search(r"[^aeiou][aeiouy][^aeiouwy]$", f" {stem}")
        else [stem, f"{stem}e"]
    )
    if len(stem) > 2 and stem[-1] == stem[-2]:
        spellings.insert(stem[-1] in "fls", stem[:-1])
    if stem.endswith("i"):
        spellings.insert(0, f"{stem[:-1]}y")
    if len(re.findall("[aeiouy]+", stem)) > 1 and not stem.endswith("i"):
        spellings.sort(key=lambda spelling: spelling.endswith("e"))
    return next(filter(None, map(_listed, spellings)), None) or _derive(stem, depth)


def _past(stem: Phones) -> Phones:
    if stem[-1] in ("T", "D"):
        return (*stem, "IH0", "D")
    return (*stem, "T" if stem[-1] in _VOICELESS else "D")


def _plural(stem: Phones) -> Phones:
    if stem[-1] in _SIBILANTS:
        return (*stem, "IH0", "Z")
    return (*stem, "S" if stem[-1] in _VOICELESS else "Z")


def _elided(word: str) -> Iterator[Phones]:
    """ "Heav'nly" is "heavenly" less the syllable that the apostrophe stands for."""
    before, apostrophe, after = word.partition("'")
    # Each apostrophe multiplies the spellings to try by five.
    if not apostrophe or after.count("'") > 1 or after in ("st", "ll", "re", "ve", "t"):
        return
    position = len(re.findall("[aeiouy]+", re.sub("(?<=[^aeiou])e(?=[^aeiou]{2})$", "", before)))
    for vowel in "eoiua":
        readings = _derive(before + vowel + after, 2)
        if readings:
            longest = max(readings, key=lambda phones: len(stresses(phones)))
            yield _without_syllable(longest, position)
            return


def _without_syllable(phones: Phones, syllable: int) -> Phones:
    weak = [position for position, phone in enumerate(phones) if is_vowel(phone)][syllable:]
    cut = next((position for position in weak if phones[position][-1] == "0"), None)
    if cut is None or len(stresses(phones)) < 2:
        return phones
    return (*phones[:cut], *(["R"] if phones[cut] == "ER0" else []), *phones[cut + 1 :])
