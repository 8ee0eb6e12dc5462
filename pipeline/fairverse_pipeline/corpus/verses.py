"""The corpus as a file of verses, its splits, and the pairs in it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_jsonl, write_jsonl
from fairverse.verse.text import uniform
from fairverse_pipeline.corpus.books import Poem

FORMAT_VERSION = 1
_HELD_OUT_POEMS = 0.04
_POETS_FOR_EACH_HELD_OUT = 16


@dataclass(frozen=True, slots=True)
class Verse:
    text: str
    poet: str
    poem: str
    stanza: int
    split: str
    """`train`, `dev` or `test`."""
    held_out_poet: bool


def split_verses(poems: Sequence[Poem]) -> list[Verse]:
    """Holds out whole poets, and whole poems of every other poet, for dev and for test."""
    by_poet: dict[str, list[Poem]] = {}
    for poem in poems:
        by_poet.setdefault(poem.poet, []).append(poem)
    held_out = _held_out_poets(by_poet)
    splits: dict[str, str] = {}
    for poet, own in by_poet.items():
        # The longest tenth stays in training, or one epic would be most of a poet's test set.
        ranked = sorted(own, key=lambda poem: len(poem.verses))[: len(own) - len(own) // 10]
        ranked.sort(key=lambda poem: uniform(poem.verses[0]))
        count = max(1, round(len(own) * _HELD_OUT_POEMS)) if len(own) >= 3 else 0
        splits |= {poem.id: "dev" for poem in ranked[:count]}
        splits |= {poem.id: "test" for poem in ranked[count : 2 * count]}
        if poet in held_out:
            splits |= {poem.id: held_out[poet] for poem in own}
    return [
        Verse(text, poem.poet, poem.id, number, splits.get(poem.id, "train"), poem.poet in held_out)
        for poem in poems
        for number, stanza in enumerate(poem.stanzas, 1)
        for text in stanza
    ]


def _held_out_poets(by_poet: dict[str, list[Poem]]) -> dict[str, str]:
    """Drawn from the half of the poets who wrote least, so that little training text is lost."""
    if len(by_poet) < 5:
        return {}
    count = max(1, len(by_poet) // _POETS_FOR_EACH_HELD_OUT)
    by_size = sorted(by_poet, key=lambda poet: sum(len(poem.verses) for poem in by_poet[poet]))
    chosen = sorted(by_size[: len(by_size) // 2], key=lambda poet: uniform("held out", poet))
    return dict.fromkeys(chosen[:count], "dev") | dict.fromkeys(chosen[count : 2 * count], "test")


def pairs(verses: Iterable[Verse]) -> Iterator[tuple[Verse, Verse]]:
    """The training pairs of section 2: each verse with the next of its stanza."""
    for verse, following in pairwise(verses):
        if (verse.poem, verse.stanza) == (following.poem, following.stanza):
            yield verse, following


def write_verses(path: Path, verses: Iterable[Verse]) -> None:
    rows = ({name: getattr(verse, name) for name in Verse.__slots__} for verse in verses)
    write_jsonl(path, (row | {"format": FORMAT_VERSION} for row in rows))


def read_verses(path: Path) -> list[Verse]:
    verses = []
    for row in read_jsonl(path):
        if row.pop("format") > FORMAT_VERSION:
            raise InvalidArgument(f"{path} was written by a newer Fairverse; upgrade to read it")
        verses.append(Verse(**row))
    return verses
