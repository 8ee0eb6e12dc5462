"""Text normalisation and the word tokeniser that markers, mentions and deduplication share."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

_ASCII_PUNCTUATION = str.maketrans(
    {"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "–": "--", "—": "--"}
)


def plain(text: str) -> str:
    """Normalises a verse for the models: NFKC, ASCII quotes and dashes, and single spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_ASCII_PUNCTUATION).split())


def fold(word: str) -> str:
    return word.lower().replace("’", "'")


def words(text: str) -> list[str]:
    """The lower-case words of a text, with no punctuation."""
    return WORD.findall(fold(text))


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
