"""An inverted index of the pool: for each poet, length, metre, mood and rhyme, the rows that have it.

Pronouncing a whole pool takes seconds, so a large pool's index is kept in the model cache.
"""

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from importlib import metadata, resources
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fairverse.verse.prosody.lexicon import spoken_words, syllables_of
from fairverse.verse.prosody.rhyme import ending_of
from fairverse.verse.text import fingerprint
from fairverse_models.model_cache import Arrays, cached_arrays
from fairverse_retrieval.pool import PoolVerse

_Key = tuple[str, object]

_OPENERS = ("The ", "A ", "An ", "I ", "My ", "O ", "When ", "There ", "How ", "We ")
_CACHED_ROWS = 2_000
_PACKAGE = Path(str(resources.files("fairverse")))
_NONE = np.zeros(0, dtype=np.int32)


class Postings:
    def __init__(self, verses: Sequence[PoolVerse]) -> None:
        is_large = len(verses) >= _CACHED_ROWS
        found = (
            cached_arrays(_inputs(verses), lambda: _index(verses)) if is_large else _index(verses)
        )
        keys = map(tuple, json.loads(found["keys"].tobytes()))
        self._rows = dict(zip(keys, np.split(found["rows"], found["ends"])[:-1], strict=True))
        self._fingerprints = found["fingerprints"]

    def rows(self, column: str, value: object) -> NDArray[np.int32]:
        return self._rows.get((column, value), _NONE)

    def column(self, column: str) -> list[object]:
        """Each row's value, for a column in which it has only one."""
        values = np.empty(len(self._fingerprints), dtype=object)
        for (name, value), rows in self._rows.items():
            if name == column:
                values[rows] = value
        return list(values)

    def among(self, fingerprints: Iterable[str]) -> NDArray[np.bool_]:
        """For each row, whether its verse has one of these fingerprints."""
        return np.isin(self._fingerprints, _digests(fingerprints))


def _inputs(verses: Sequence[PoolVerse]) -> Iterator[bytes]:
    """All that decides the index: the verses, and the code and dictionary that pronounce them."""
    yield json.dumps([(v.text, v.poet, v.metre, v.sentiment) for v in verses]).encode()
    yield f"{metadata.version('num2words')} {unicodedata.unidata_version}".encode()
    files = [*_PACKAGE.glob("verse/**/*.py"), *_PACKAGE.glob("data/*.*")]
    yield from (file.read_bytes() for file in (Path(__file__), *sorted(files)))


def _index(verses: Sequence[PoolVerse]) -> Arrays:
    """The keys as JSON, all their rows end to end, and where each key's rows end."""
    rows: dict[_Key, list[int]] = defaultdict(list)
    for row, verse in enumerate(verses):
        for key in _keys(verse):
            rows[key].append(row)
    return {
        "keys": np.frombuffer(json.dumps(list(rows)).encode(), dtype=np.uint8),
        "rows": np.fromiter(chain.from_iterable(rows.values()), dtype=np.int32),
        "ends": np.cumsum(list(map(len, rows.values())), dtype=np.int64),
        "fingerprints": _digests(fingerprint(verse.text) for verse in verses),
    }


def _keys(verse: PoolVerse) -> list[_Key]:
    said = spoken_words(verse.text)
    end = ending_of(said)
    return [
        ("poet", verse.poet),
        # Not the stored count, which is by the rules of the release that built the pool.
        ("syllables", sum(map(syllables_of, said))),
        ("metre", verse.metre),
        ("mood", verse.sentiment),
        ("word", end.word),
        ("opens", verse.text.startswith(_OPENERS)),
        *(("full", sound) for sound in end.full),
        *(("slant", sound) for sound in end.slant),
    ]


def _digests(texts: Iterable[str]) -> NDArray[np.uint64]:
    """Python's `hash` would differ in the next process."""
    digests = (hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(b"".join(digests), dtype="<u8")
