"""Adds a user's own poet to a copy of a bundle. The towers stay as they are."""

import logging
import math
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fairverse.errors import InvalidArgument
from fairverse.fairness.augmentation import rewrite_rows
from fairverse.serving.limits import check_text
from fairverse.storage.bundle import REGARD, REWRITES, Bundle, check_copy, write_manifest
from fairverse.storage.files import read_jsonl, read_text, replacing, write_jsonl
from fairverse.verse.sentiment import Label
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import tidy
from fairverse_generator.legacy.model import Generator
from fairverse_generator.legacy.sample import Sampler
from fairverse_generator.legacy.train import learn_poet
from fairverse_generator.legacy.usage import Usage
from fairverse_generator.legacy.write import Writer, common_rhymes
from fairverse_generator.training.drafting import draft_pool
from fairverse_generator.training.examples import Stanza
from fairverse_generator.training.new_poet import add_voice
from fairverse_generator.training.pool import best_verses
from fairverse_models.classifier import Classifier
from fairverse_models.regard.model import copy_for_pool
from fairverse_pipeline.build.rewriting import replace_negatives
from fairverse_pipeline.corpus.books import Book, read_books
from fairverse_retrieval.pool import PoolVerse, read_pool, write_pool
from fairverse_retrieval.towers.model import Trunk
from fairverse_styletransfer.transfer import load_rewriter

FEWEST_VERSES = 20
_DRAFTS_A_VERSE = 1.3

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

    with replacing(out) as partial:
        bundle.copy_files(partial)
        log.info("learning from %d verses by %s, and writing %d", len(own), poet, count)
        texts = [verse.text for verse in pool]
        if bundle.can_write:
            polish = _write(partial / "generator", poet, books, texts, count, seed)
        else:
            polish = _write_without_context(partial / "generator", poet, books, texts, count, seed)
        if not polish:
            raise InvalidArgument(
                f"no verse in the style of {poems} passed the filters; add more poems"
            )
        if len(polish) < count:
            log.warning(
                "only %d verses passed the filters; more poems would give more", len(polish)
            )
        log.info("labelling, rewriting and indexing them")
        written = list(polish)
        critic = Classifier(bundle.path / "sentiment", bundle.detector).score
        added = [
            PoolVerse.scored(text, poet, s, polish[text])
            for text, s in zip(written, critic(written), strict=True)
        ]
        rewriter = load_rewriter(bundle.path / "styletransfer", critic, bundle.detector)
        negative = [verse.text for verse in added if verse.sentiment is Label.NEGATIVE]
        rewrites = replace_negatives(negative, rewriter, critic, bundle.policy.target)
        # The `paper` profile has no trunk, and stores no vectors.
        if (folder := bundle.path / "retrieval" / "trunk").exists():
            trunk = Trunk(folder)
            codes = np.concatenate([codes, trunk.projection.pack(trunk(written))])
        write_pool(partial / "retrieval", pool + added, codes)
        copy_for_pool(bundle.regard, partial / REGARD, [*texts, *written])
        write_jsonl(
            partial / REWRITES, [*read_jsonl(bundle.path / REWRITES), *rewrite_rows(rewrites)]
        )
        note = {"name": poet, "verses": len(added), "seed": seed, "copied_from": bundle.id}
        recipe = {**bundle.recipe, "added_poets": [*bundle.recipe.get("added_poets", []), note]}
        write_manifest(partial, recipe, bundle.figures)
    return poet, len(added)


def _write(
    folder: Path, poet: str, books: list[Book], pool: list[str], count: int, seed: int
) -> dict[str, float]:
    """Teaches the generator in `folder` the poet, whom `Write` can then be asked for."""
    found = (stanza for book in books for poem in book.poems for stanza in poem.stanzas)
    stanzas = [Stanza(poet, own) for stanza in found if (own := tuple(_usable(stanza)))]
    add_voice(folder, stanzas, seed)
    with TemporaryDirectory() as work:
        wanted = math.ceil(_DRAFTS_A_VERSE * count)
        drafts = draft_pool(folder, {poet: stanzas}, wanted, seed, Path(work))[poet]
    return best_verses(drafts, count, DuplicateFilter([], [*_verses(books), *pool]))


def _write_without_context(
    folder: Path, poet: str, books: list[Book], pool: list[str], count: int, seed: int
) -> dict[str, float]:
    """With the GPT-2 generator of a bundle of format 1 or 2, which is left as it was."""
    generator, own = Generator.load(folder), _verses(books)
    learn_poet(generator, poet, own, pool, seed)
    known = [*own, *pool]
    duplicates = DuplicateFilter((read_text(book.path) for book in books if book.poems), known)
    writer = Writer(Sampler(generator, known), Usage(known), duplicates, common_rhymes(pool))
    return writer.write(poet, own, count, seed)


def _usable(verses: Iterable[str]) -> list[str]:
    return [verse for verse in map(tidy, verses) if 2 <= len(verse.split()) <= 20]


def _verses(books: list[Book]) -> list[str]:
    return list(dict.fromkeys(_usable(v for b in books for poem in b.poems for v in poem.verses)))


def _own_verses(books: list[Book], poems: Path) -> list[str]:
    for book in books:
        if book.problem:
            log.warning("warning: %s gave nothing: %s", book.path.name, book.problem)
    own = _verses(books)
    if len(own) < FEWEST_VERSES:
        raise InvalidArgument(
            f"{poems} gives {len(own)} verses; a poet needs at least {FEWEST_VERSES}"
        )
    return own
