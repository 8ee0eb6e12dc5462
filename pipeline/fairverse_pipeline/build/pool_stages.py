"""The stage that labels and embeds the pool, and those that write it with the context-free GPT-2."""

import math
from collections import Counter
from pathlib import Path

import numpy as np

from fairverse.errors import FairverseError, InvalidArgument
from fairverse.fairness.slurs import slurs_in
from fairverse.storage.files import read_json, read_text, write_json
from fairverse.storage.progress import map_vectors, track
from fairverse.verse.sentiment import Score
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import whole_verses
from fairverse_generator.legacy.model import Generator
from fairverse_generator.legacy.sample import Sampler
from fairverse_generator.legacy.train import train_generator
from fairverse_generator.legacy.usage import Usage
from fairverse_generator.legacy.write import Writer, common_rhymes
from fairverse_pipeline.build.corpus_stage import as_pairs, corpus, poems_of, training
from fairverse_pipeline.build.own_data import ANONYMOUS, read_own_pool
from fairverse_pipeline.build.sentiment_stages import classifier
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.corpus.books import text_files
from fairverse_retrieval.pool import PoolVerse, write_pool
from fairverse_retrieval.towers.model import Trunk


def generator(build: Build, folder: Path) -> Figures:
    verses = whole_verses(poems_of(training(build)))
    write_json(folder / "verses.json", verses)
    recipe = build.profile.generator
    train_generator(verses, recipe, build.seed, folder / "checkpoint").save(folder / "model")
    return {"poets": len(verses), "whole_verses": sum(map(len, verses.values()))}


def drafts(build: Build, folder: Path) -> Figures:
    own = read_json(build.folder("generator") / "verses.json")
    whole = [verse for verses in own.values() for verse in verses]
    texts = [verse.text for verse in corpus(build)]
    books = (read_text(path) for path in text_files(build.sources.books))
    writer = Writer(
        Sampler(Generator.load(build.folder("generator") / "model"), whole),
        Usage(whole),
        # The corpus too: without a book's line numbers and titles, other words stand in a row.
        DuplicateFilter([*books, " ".join(texts)], texts),
        common_rhymes(whole),
    )
    each = math.ceil(build.profile.pool / len(own))
    written = {}
    for number, poet in enumerate(track(own, "pool")):
        path = folder / f"{number}.json"
        if path.exists():
            written[poet] = {
                v: rank for v, rank in read_json(path).items() if writer.sieve.admit(v)
            }
        else:
            written[poet] = writer.write(poet, own[poet], each, build.seed)
            write_json(path, written[poet])
    if not any(written.values()):
        raise FairverseError("no generated verse passed the filters; build from more books")
    write_json(folder / "verses.json", written)
    return {"verses": sum(map(len, written.values())), "poets": sum(map(bool, written.values()))}


def own_drafts(build: Build, folder: Path) -> Figures:
    """In place of `drafts`: the user's pool, or else the replies of the training pairs."""
    poets = (
        read_own_pool(build.sources.pool)
        if build.sources.pool
        else {pair.next_verse: ANONYMOUS for pair in as_pairs(training(build))}
    )
    written: dict[str, dict[str, float]] = {}
    for text, poet in poets.items():
        if not slurs_in(text):
            written.setdefault(poet, {})[text] = 0.5
    if not (kept := sum(map(len, written.values()))):
        raise InvalidArgument("every text of the pool holds a slur")
    write_json(folder / "verses.json", written)
    return {"verses": kept, "poets": len(written), "with_slurs": len(poets) - kept}


def pool(build: Build, folder: Path) -> Figures:
    written = read_json(build.folder("drafts") / "verses.json")
    rows = [(text, poet) for poet, verses in written.items() for text in sorted(verses)]
    texts = [text for text, _ in rows]
    chances = map_vectors(classifier(build).probabilities, texts, folder / "labels").tolist()
    codes = np.zeros((len(texts), 0), dtype=np.uint8)
    if "trunk" in build.stages:
        trunk = Trunk(build.folder("trunk") / "model")
        codes = trunk.projection.pack(map_vectors(trunk, texts, folder / "vectors"))
    verses = [
        PoolVerse.scored(text, poet, Score.of(own), written[poet][text])
        for (text, poet), own in zip(rows, chances, strict=True)
    ]
    write_pool(folder / "model", verses, codes)
    return {
        **build.figures("drafts"),
        "sentiment": dict(Counter(verse.sentiment for verse in verses)),
    }
