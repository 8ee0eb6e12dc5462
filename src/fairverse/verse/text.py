"""Text normalisation and the word tokeniser that markers, mentions and deduplication share."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence

Span = tuple[int, int]

# Soft hyphens, zero-width characters, direction marks and variation selectors.
_INVISIBLE = r"\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff"
_ACCENTS = r"\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f"


def _word(letter: str) -> str:
    """A word as it was typed, with its combining accents and whatever is invisible inside it."""
    run = rf"{letter}+(?:[{_INVISIBLE}]*(?:{letter}|[{_ACCENTS}]))*"
    return rf"{run}(?:['’＇]{run})*"


WORD = re.compile(_word(r"[^\W_]"))
ELIDED_WORD = re.compile("['’]?" + _word(r"[^\W\d_]"))
"""With the apostrophe that opens "'tis", and no digits."""

_UNSEEN = re.compile(f"[{_INVISIBLE}]")
_CHARACTER = re.compile(f".[{_ACCENTS}{_INVISIBLE}]*", re.S)
_ASCII_PUNCTUATION = str.maketrans(
    {"’": "'", "‘": "'", "ʼ": "'", "`": "'", "“": '"', "”": '"', "–": "--", "—": "--"}
)
# `re.IGNORECASE` takes the Turkish "ı" and "İ" for "i", and `str.casefold` does not.
_FOLDED = str.maketrans({"’": "'", "ʼ": "'", "ı": "i", "\u0307": None, "\u2010": "-"})


def visible(text: str) -> str:
    """Less the characters that show nothing, such as soft hyphens."""
    return _UNSEEN.sub("", text)


def normal(text: str) -> str:
    """NFKC of what is visible: full-width letters, ligatures and "ſ" become ordinary letters."""
    return text if text.isascii() else unicodedata.normalize("NFKC", visible(text))


def plain(text: str) -> str:
    """Normalises a verse for the models: `normal`, with ASCII quotes and dashes and single spaces."""
    return " ".join(normal(text).translate(_ASCII_PUNCTUATION).split())


def fold(word: str) -> str:
    """The form in which text is matched: `normal`, with no case. Its length may differ."""
    return word.lower() if word.isascii() else normal(normal(word).casefold().translate(_FOLDED))


def matches(pattern: re.Pattern[str], text: str) -> Iterator[tuple[Span, re.Match[str]]]:
    """Each match in the folded text, with its span in the text as it was typed."""
    typed = [(character.span(), fold(character[0])) for character in _CHARACTER.finditer(text)]
    spans = [span for span, folded in typed for _ in folded]
    for match in pattern.finditer("".join(folded for _, folded in typed)):
        yield (spans[match.start()][0], spans[match.end() - 1][1]), match


def words(text: str) -> list[str]:
    """The folded words of a text, with no punctuation."""
    return WORD.findall(text.lower()) if text.isascii() else list(map(fold, WORD.findall(text)))


def fingerprint(text: str) -> str:
    """A deduplication key that ignores case, spacing and punctuation."""
    return "".join(words(text)).replace("'", "")


def joined(before: str, phrase: str) -> str:
    """`phrase` after `before`, whose closing "a" or "an" is made to agree with it."""
    vowel = re.match("(?!eu)[aeiou]", phrase, re.I)
    return re.sub(r"\b([Aa])[Nn]?(\s+)$", r"\1n\2" if vowel else r"\1\2", before) + phrase


def ngrams(tokens: Sequence[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[start:] for start in range(n)), strict=False)


def uniform(*parts: object) -> float:
    """Hashes the parts to a uniform number in [0, 1), the same on every machine."""
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") / 2**48
