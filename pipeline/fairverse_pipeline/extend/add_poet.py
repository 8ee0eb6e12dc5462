"""Adds a user's own poet to a copy of a bundle. The towers stay as they are."""

import logging
from pathlib import Path

import numpy as np

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import rewrite_rows
from fairverse.serving.limits import check_text
from fairverse.storage.bundle import REWRITES, Bundle, check_copy, write_manifest
from fairverse.storage.files import read_jsonl, read_text, replacing, write_jsonl
from fairverse.verse.sentiment import Label
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import tidy
from fairverse_generator.legacy.model import Generator
from fairverse_generator.legacy.sample import Sampler
from fairverse_generator.legacy.train import learn_poet
from fairverse_generator.legacy.usage import Usage
from fairverse_generator.legacy.write import Writer, common_rhymes
from fairverse_models.classifier import Classifier
from fairverse_pipeline.build.rewriting import replace_negatives
from fairverse_pipeline.corpus.books import Book, read_books
from fairverse_retrieval.pool import PoolVerse, read_pool, write_pool
from fairverse_retrieval.towers.model import Trunk
from fairverse_styletransfer.transfer import load_rewriter

FEWEST_VERSES = 20

log = logging.getLogger(__name__)


def add_poet(
    bundle: Bundle,
    poems: Path,
    out: Path,
    *,
    name: str | None = None,
    count: int = 2_000,
    seed: int = 0,
) -> tuple[str, int]:
    """Gives the poet's name and the number of verses written."""
    out = out.resolve()
    check_copy(bundle, out)
    books = read_books([poems], name)
    own = _own_verses(books, poems)
    poet = " ".join(books[0].poet.split())
    check_text("name", poet)
    pool, codes = read_pool(bundle.path / "retrieval")
    if poet.lower() in {verse.poet.lower() for verse in pool}:
        raise InvalidArgument(f'the bundle already has a poet "{poet}"; choose another with --name')

    log.info("learning from %d verses by %s", len(own), poet)
    texts = [verse.text for verse in pool]
    generator = Generator.load(bundle.path / "generator")
    learn_poet(generator, poet, own, texts, seed)
    log.info("writing %d verses", count)
    sieve = DuplicateFilter((read_text(book.path) for book in books if book.poems), [*own, *texts])
    known = [*own, *texts]
    writer = Writer(Sampler(generator, known), Usage(known), sieve, common_rhymes(texts))
    polish = writer.write(poet, own, count, seed)
    written = list(polish)
    if not written:
        raise InvalidArgument(
            f"no verse in the style of {poems} passed the filters; add more poems"
        )
    if len(written) < count:
        log.warning("only %d verses passed the filters; more poems would give more", len(written))

    log.info("labelling, rewriting and indexing them")
    critic = Classifier(bundle.path / "sentiment", bundle.detector).score
    added = [
        PoolVerse.scored(text, poet, s, polish[text])
        for text, s in zip(written, critic(written), strict=True)
    ]
    rewriter = load_rewriter(bundle.path / "styletransfer", critic, bundle.detector)
    rewrites = replace_negatives(
        [v.text for v in added if v.sentiment is Label.NEGATIVE],
        rewriter,
        critic,
        bundle.policy.target,
    )
    # The `paper` profile has no trunk, and stores no vectors.
    if (folder := bundle.path / "retrieval" / "trunk").exists():
        trunk = Trunk(folder)
        codes = np.concatenate([codes, trunk.projection.pack(trunk(written))])
    with replacing(out) as partial:
        bundle.copy_files(partial)
        write_pool(partial / "retrieval", pool + added, codes)
        write_jsonl(
            partial / REWRITES, [*read_jsonl(bundle.path / REWRITES), *rewrite_rows(rewrites)]
        )
        note = {"name": poet, "verses": len(added), "seed": seed, "copied_from": bundle.id}
        recipe = {**bundle.recipe, "added_poets": [*bundle.recipe.get("added_poets", []), note]}
        write_manifest(partial, recipe, bundle.figures)
    return poet, len(added)


def _own_verses(books: list[Book], poems: Path) -> list[str]:
    for book in books:
        if book.problem:
            log.warning("warning: %s gave nothing: %s", book.path.name, book.problem)
    verses = (tidy(verse) for book in books for poem in book.poems for verse in poem.verses)
    own = [verse for verse in dict.fromkeys(verses) if 2 <= len(verse.split()) <= 20]
    if len(own) < FEWEST_VERSES:
        raise InvalidArgument(
            f"{poems} gives {len(own)} verses; a poet needs at least {FEWEST_VERSES}"
        )
    return own
