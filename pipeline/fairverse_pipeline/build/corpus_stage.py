"""The corpus stage, and the views of it that later stages train on."""

import logging
import random
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import Pair
from fairverse.fairness.mentions import Detector
from fairverse.verse.text import uniform
from fairverse_pipeline.build.own_data import ANONYMOUS, read_pairs, split_of
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.corpus.books import Poem, read_books
from fairverse_pipeline.corpus.verses import Verse, pairs, read_verses, split_verses, write_verses

_FEWEST_PAIRS = 500

log = logging.getLogger(__name__)


def run(build: Build, folder: Path) -> Figures:
    books = read_books([build.sources.books])
    for book in books:
        if book.problem:
            log.warning("%s gave nothing: %s", book.path.name, book.problem)
    poems = [poem for book in books for poem in book.poems]
    verses = split_verses(_sample(poems, build.profile.verses, build.seed))
    count = sum(1 for _ in pairs(verses))
    if count < _FEWEST_PAIRS:
        raise InvalidArgument(
            f"{build.sources.books} gives {count} pairs of verses; a build needs {_FEWEST_PAIRS}"
        )
    write_verses(folder / "verses.jsonl", verses)
    return {
        "books": len(books),
        "poets": len({verse.poet for verse in verses}),
        "poems": len({verse.poem for verse in verses}),
        "verses": len(verses),
        "pairs": count,
        "held_out_poets": {verse.poet: verse.split for verse in verses if verse.held_out_poet},
    }


def from_pairs(build: Build, folder: Path) -> Figures:
    """In place of `run`: each of the user's pairs is a poem of two verses."""
    assert build.sources.pairs
    own = read_pairs(build.sources.pairs)
    if len(own) < _FEWEST_PAIRS:
        raise InvalidArgument(
            f"{build.sources.pairs} has {len(own)} different pairs; a build needs {_FEWEST_PAIRS}"
        )
    verses = [
        Verse(text, ANONYMOUS, str(number), 1, split_of(pair.verse), False)
        for number, pair in enumerate(own)
        for text in (pair.verse, pair.next_verse)
    ]
    write_verses(folder / "verses.jsonl", verses)
    return {"verses": len(verses), "pairs": len(own)}


def _sample(poems: list[Poem], verses: int | None, seed: int) -> list[Poem]:
    if verses is None:
        return poems
    chosen = []
    for poem in random.Random(seed).sample(poems, len(poems)):
        if len(poem.verses) <= verses:
            chosen.append(poem)
            verses -= len(poem.verses)
    return chosen


def corpus(build: Build) -> list[Verse]:
    return _read(build.folder("corpus") / "verses.jsonl")


_read = cache(read_verses)


def training(build: Build) -> list[Verse]:
    """The training split, less every poem that mentions a held-out group."""
    detector = Detector(build.held_out)
    verses = [verse for verse in corpus(build) if verse.split == "train"]
    left_out = {verse.poem for verse in verses if detector.find(verse.text)}
    return [verse for verse in verses if verse.poem not in left_out]


def poems_of(verses: Iterable[Verse]) -> list[tuple[str, list[str]]]:
    """Each poem's poet and verses."""
    grouped = groupby(verses, key=lambda verse: (verse.poem, verse.poet))
    return [(poet, [verse.text for verse in poem]) for (_, poet), poem in grouped]


def as_pairs(verses: Iterable[Verse]) -> list[Pair]:
    return [Pair(verse.text, following.text) for verse, following in pairs(verses)]


def training_pairs(build: Build) -> list[Pair]:
    """The heads' pairs. Whole stanzas are drawn, so that most verses are embedded for two pairs."""
    every = list(pairs(training(build)))
    share = (build.profile.pairs or len(every)) / len(every)
    return [
        Pair(verse.text, following.text)
        for verse, following in every
        if uniform(build.seed, verse.poem, verse.stanza) < share
        or build.detector.mentions_demographic(verse.text)
    ]
