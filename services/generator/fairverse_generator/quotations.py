"""Whether a verse quotes a source. A bundle holds no source, only a Bloom filter of their words."""

import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.text import ngrams
from fairverse_generator.duplicates import COPIED_WORDS, letter_words

_FILE = "quotations.npy"
# No quotation is ever missed. Two in a hundred phrases that are new are taken for one.
_BITS_A_PHRASE, _HASHES = 8, 5
# Room for the poets that `add-poet` brings.
_FEWEST_BYTES = 1 << 16


class Quotations:
    """A quotation is six words in a row of a source, or the whole of a shorter verse."""

    def __init__(self, bits: NDArray[np.uint8]) -> None:
        self._bits = bits

    @classmethod
    def of(cls, texts: Iterable[str], verses: Iterable[str]) -> "Quotations":
        hashes = _hashes(_source_phrases(texts, verses))
        found = cls(np.zeros(max(len(hashes) * _BITS_A_PHRASE // 8, _FEWEST_BYTES), np.uint8))
        found._add(hashes)
        return found

    def add(self, texts: Iterable[str], verses: Iterable[str]) -> None:
        self._add(_hashes(_source_phrases(texts, verses)))

    def _add(self, hashes: NDArray[np.uint64]) -> None:
        places, masks = self._places(hashes)
        np.bitwise_or.at(self._bits, places, masks)

    def _places(self, hashes: NDArray[np.uint64]) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
        """(phrases, hashes) each, by double hashing."""
        steps = (hashes >> 32)[:, None] * np.arange(_HASHES, dtype=np.uint64)
        bits = ((hashes & 0xFFFFFFFF)[:, None] + steps) % (8 * len(self._bits))
        return bits >> 3, (1 << (bits & 7)).astype(np.uint8)

    def quotes(self, verse: str, opening: str = "") -> bool:
        """What lies wholly in the writer's own `opening` does not count."""
        found = letter_words(verse)
        start = max(len(letter_words(opening)) - COPIED_WORDS + 1, 0)
        phrases = list(ngrams(found[start:], COPIED_WORDS)) or [tuple(found)]
        places, masks = self._places(_hashes(phrases))
        return bool((self._bits[places] & masks).all(axis=1).any())

    def save(self, folder: Path) -> None:
        np.save(folder / _FILE, self._bits)

    @classmethod
    def load(cls, folder: Path) -> "Quotations":
        return cls(np.load(folder / _FILE))


def _source_phrases(texts: Iterable[str], verses: Iterable[str]) -> Iterator[tuple[str, ...]]:
    for text in texts:
        yield from ngrams(letter_words(text), COPIED_WORDS)
    yield from (tuple(found) for found in map(letter_words, verses) if len(found) < COPIED_WORDS)


def _hashes(phrases: Iterable[tuple[str, ...]]) -> NDArray[np.uint64]:
    digests = (hashlib.blake2b(" ".join(p).encode(), digest_size=8).digest() for p in phrases)
    return np.unique(np.frombuffer(b"".join(digests), dtype="<u8"))
