"""Every way to say a word of verse: from the dictionary, from its stem, or by a guess."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from fairverse.verse.prosody.dictionary import (
    Phones,
    demoted,
    entries,
    is_vowel,
    look_up,
    parse,
    stresses,
)
from fairverse.verse.prosody.guess import guess
from fairverse.verse.prosody.speech import spoken

_LONGEST_WORD, _LONGEST_ELIDED = 32, 16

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
    "dr": "D AA1 K T ER0", "st": "S EY1 N T,S T R IY1 T", "drest": "D R EH1 S T",
    "every": "EH1 V R IY0,EH1 V ER0 IY0", "hmm": "HH AH1 M", "hm": "HH AH1 M", "shh": "SH UH1",
    # The dictionary adds an initialism, a name or a slip, which would make false rhymes.
    "us": "AH1 S", "am": "AE1 M", "as": "AE1 Z", "get": "G EH1 T", "kept": "K EH1 P T",
    "says": "S EH1 Z", "when": "W EH1 N", "won": "W AH1 N", "fine": "F AY1 N",
    "asked": "AE1 S K T", "hurricane": "HH ER1 AH0 K EY2 N", "scythe": "S AY1 DH",
}  # fmt: skip
_CLITIC = re.compile(r"(.+?)((?:n't|'ve|'ll|'re|'d)+)")
# After a vowel, and after a consonant.
_CLITICS = {
    "n't": ("N T", "AH0 N T"), "'ve": ("V", "AH0 V"), "'ll": ("L", "AH0 L"), "'re": ("R", "ER0"),
}  # fmt: skip
# "Fire", "hour" and "trembling" are counted as they are spelled. The dictionary has some each way.
_AS_SPELLED = (
    (re.compile("[iy]re|our"), re.compile("(A[YW][12]) ER0"), r"\1 R"),
    (re.compile("[^aeioul]ling$"), re.compile("AH0 L IH0 NG$"), "L IH0 NG"),
)
_UNACCENTED = str.maketrans(
    {"æ": "e", "œ": "e", "ø": "o", "ł": "l", "đ": "d", "ð": "th", "þ": "th"}
)
_SUFFIXES = {
    "'st": "S T", "est": "AH0 S T", "eth": "AH0 TH", "ing": "IH0 NG", "in'": "IH0 N",
    "less": "L AH0 S", "ness": "N AH0 S", "ful": "F AH0 L", "ment": "M AH0 N T", "ous": "AH0 S",
    "ly": "L IY0", "er": "ER0", "ish": "IH0 SH", "some": "S AH0 M", "ward": "W ER0 D",
    "en": "AH0 N", "y": "IY0", "'t": "T",
}  # fmt: skip
_PREFIXES = {
    "un": "AH0 N", "o'er": "AO0 R", "dis": "D IH0 S", "mis": "M IH0 S", "be": "B IH0",
    "re": "R IY0", "en": "EH0 N", "em": "EH0 M", "im": "IH0 M", "in": "IH0 N", "up": "AH0 P",
    "co": "K OW0", "a": "AH0",
}  # fmt: skip
_SPELLINGS = {
    re.compile("our"): "or", re.compile("re$"): "er", re.compile("ll"): "l",
    re.compile("ae|oe"): "e", re.compile("ise"): "ize", re.compile("ence"): "ense",
}  # fmt: skip
_VOICELESS = frozenset({"P", "T", "K", "F", "TH", "S", "SH", "CH"})
_SIBILANTS = frozenset({"S", "Z", "SH", "ZH", "CH", "JH"})


def spoken_words(text: str) -> list[str]:
    """The words of a text as they are said: numbers spelled out, and hyphenated words apart."""
    return list(spoken(text))


@lru_cache(maxsize=100_000)
def pronunciations(word: str) -> tuple[Phones, ...]:
    """The usual one first. A word in another script has none."""
    letters = _unaccented(word)
    if not letters.strip("'"):
        return ()
    marked = [] if word.isascii() else _as_accented(word.strip("'"))
    return tuple(dict.fromkeys(marked or _derive(letters, 0))) or (guess(letters.replace("'", "")),)


def _as_accented(word: str) -> list[Phones]:
    """Where an accent says that an "e" is sounded: "blasé", "Brontë", "belovèd", "clichéd"."""
    match = re.fullmatch(r"(.+?)(ée|[èéë])('?s|d|dly|dness)?", word)
    if not match or not (stem := _unaccented(match[1])).strip("'"):
        return []
    vowel, suffix = match[2], match[3] or ""
    sound = "IY" if vowel == "ë" else "EY"
    listed = [
        phones
        for spelling in (f"{stem}e", f"{stem}ee")
        for phones in _listed(spelling)
        if phones[-1].startswith(sound)
    ]
    if suffix.startswith("d") and not (listed and vowel[0] == "é"):
        ending = ("IH0", "D", *_SUFFIXES.get(suffix[1:], "").split())
        stems = [p[: -2 if is_vowel(p[-2:][0]) else -1] for p in _listed(f"{stem}ed")]
        return [(*phones, *ending) for phones in stems or _stems(stem, 0) or [guess(stem)]]
    if not listed:
        silent = _listed(f"{stem}e") or [guess(f"{stem}e")]
        # Where the "e" had a syllable already, the accent only changes its vowel.
        heads = [p[:-1] if p[-1] in ("AH0", "IY0", "EY0", "EY2") else p for p in silent]
        listed = [(*head, "IY0") if sound == "IY" else (*demoted(head), "EY1") for head in heads]
    inflect = _past if suffix.startswith("d") else _plural
    return list(map(inflect, listed)) if suffix else listed


def syllables_in(text: str) -> int:
    """The count that `scan` gives, at a small part of its cost."""
    return sum(map(syllables_of, spoken(text)))


@lru_cache(maxsize=100_000)
def syllables_of(word: str) -> int:
    return next((len(stresses(phones)) for phones in pronunciations(word)), 0)


def is_known(word: str) -> bool:
    """Whether the word is English by the dictionary, or is plainly made from such words."""
    return bool(_derive(_unaccented(word), 1))


def _unaccented(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.translate(_UNACCENTED))
    return re.sub(r"[^a-z']", "", letters)


def _listed(word: str) -> list[Phones]:
    if word in _POETIC:
        return parse(_POETIC[word])
    return _in_verse(word, look_up(word)) if word in entries() else []


def _in_verse(word: str, readings: list[Phones]) -> list[Phones]:
    """The dictionary's readings, less the careless ones: "las'" for "last", "twenny" for "twenty".

    The first is the usual one, which decides the word's count of syllables.
    """
    careless = {
        (*phones[:at], *phones[at + 1 :])
        for phones in readings
        for at in range(1, len(phones))
        if phones[at] in ("T", "D") and not is_vowel(phones[at - 1])
    }
    readings = readings[:1] + [phones for phones in readings[1:] if phones not in careless]
    for spelling, long, short in _AS_SPELLED:
        if spelling.search(word):
            return [tuple(long.sub(short, " ".join(readings[0])).split()), *readings]
    return readings


@lru_cache(maxsize=100_000)
def _derive(word: str, depth: int) -> list[Phones]:
    """`depth` counts the affixes that are already off."""
    bare = word.strip("'")
    # An apostrophe at either end is more often a quotation mark than part of the word.
    found = _listed(word if word in _POETIC else bare) or _listed(word) or _listed(f"'{bare}")
    if found or depth > 2 or not 2 < len(word) <= _LONGEST_WORD:
        return found
    return next(filter(None, _analyses(word if word.endswith("in'") else bare, depth + 1)), [])


def _analyses(word: str, depth: int) -> Iterator[list[Phones]]:
    """Candidate readings, the most trustworthy first."""
    if (match := _CLITIC.fullmatch(word)) and match[2] != "'d":
        yield list(_contracted(match[1], re.findall(r"n't|'[a-z]+?(?=n't|'|$)", match[2]), depth))
    if match := re.fullmatch(r"(.{2,}?)(?:'d|ed)", word):
        yield [_past(stem) for stem in _stems(match[1], depth)]
    if match := re.fullmatch(r"(.{2,}?)(?:'s|(?<!s)s)", word):
        stems = _derive(match[1], depth) or (_stems(word[:-2], depth) if word[-2] == "e" else [])
        yield [_plural(stem) for stem in stems]
    yield list(_elided(word, depth))
    for british, american in _SPELLINGS.items():
        if british.search(word):
            yield _listed(british.sub(american, word))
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


def _contracted(host: str, clitics: list[str], depth: int) -> Iterator[Phones]:
    """ "Shouldn't've" is "shouldn't", which the dictionary has, and a syllable for "'ve"."""
    known = _listed(host + clitics[0])
    for phones in known or _derive(host, depth):
        for clitic in clitics[bool(known) :]:
            if clitic == "'d":
                phones = _past(phones)
            else:
                phones = (*phones, *_CLITICS[clitic][not is_vowel(phones[-1])].split())
        yield phones


def _past(stem: Phones) -> Phones:
    if stem[-1] in ("T", "D"):
        return (*stem, "IH0", "D")
    return (*stem, "T" if stem[-1] in _VOICELESS else "D")


def _plural(stem: Phones) -> Phones:
    if stem[-1] in _SIBILANTS:
        return (*stem, "IH0", "Z")
    return (*stem, "S" if stem[-1] in _VOICELESS else "Z")


def _elided(word: str, depth: int) -> Iterator[Phones]:
    """ "Heav'nly" is "heavenly" less the syllable that the apostrophe stands for."""
    before, apostrophe, after = word.partition("'")
    # Each apostrophe multiplies the spellings to try by five.
    if not apostrophe or after.count("'") > 1 or len(word) > _LONGEST_ELIDED:
        return
    if after in ("st", "ll", "re", "ve", "t"):
        return
    position = len(re.findall("[aeiouy]+", re.sub("(?<=[^aeiou])e(?=[^aeiou]{2})$", "", before)))
    for vowel in "eoiua":
        readings = _derive(before + vowel + after, max(depth, 2))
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
