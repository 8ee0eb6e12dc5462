"""Words as these books print them: one tokenisation for markers, mentions and duplicates."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Sequence

WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)*")

_TYPEWRITER = str.maketrans(
    {"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "–": "--", "—": "--"}
)


def plain(text: str) -> str:
    """The text as a typewriter would have it, which is how the models see every verse."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPEWRITER).split())


def fold(word: str) -> str:
    return word.lower().replace("’", "'")


def words(text: str) -> list[str]:
    """The lower-case words of a text, with no punctuation."""
    return WORD.findall(fold(text))


def fingerprint(text: str) -> str:
    """Equal for two printings of a verse that differ in case, spacing or punctuation."""
    return "".join(words(text)).replace("'", "")


def joined(before: str, phrase: str) -> str:
    """`phrase` after `before`, whose closing "a" or "an" is made to agree with it."""
    vowel = re.match("(?!eu)[aeiou]", phrase, re.I)
    return re.sub(r"\b([Aa])[Nn]?(\s+)$", r"\1n\2" if vowel else r"\1\2", before) + phrase


def ngrams(tokens: Sequence[str], n: int) -> Iterator[tuple[str, ...]]:
    return zip(*(tokens[start:] for start in range(n)), strict=False)


def uniform(*parts: object) -> float:
    """A draw from [0, 1) that depends on the parts alone, on every machine and in every process."""
    digest = hashlib.blake2b(ascii(parts).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") / 2**48
