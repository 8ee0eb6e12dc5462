"""The stages that train the generator and write the pool's verses with it."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from fairverse.errors import FairverseError
from fairverse.fairness.mentions import Detector
from fairverse.storage.files import write_json
from fairverse_generator.duplicates import DuplicateFilter
from fairverse_generator.fragments import is_dialect, is_whole, tidy
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.training.drafting import draft_pool
from fairverse_generator.training.examples import Stanza, model_written_stanzas
from fairverse_generator.training.pool import best_verses
from fairverse_generator.training.ranker import read_readings, train_ranker
from fairverse_generator.training.statistics import write_statistics
from fairverse_generator.training.train import train_verse_model
from fairverse_models.hub import base_folder
from fairverse_models.spec import HEAD
from fairverse_pipeline.build.corpus_stage import corpus, poems_of, training
from fairverse_pipeline.build.stage import Build, Figures

# Of the pool's contexts, the share that are model-written. These bring in modern subjects.
_WRITTEN_CONTEXTS = 0.4


def _stanzas(build: Build) -> tuple[list[Stanza], list[Stanza]]:
    """The books' and the model-written ones, less dialect and any mention of a held-out group."""
    books = []
    for _, found in groupby(training(build), lambda verse: verse.poem):
        poem = list(found)
        if not is_dialect([verse.text for verse in poem]):
            stanzas = groupby(poem, lambda verse: verse.stanza)
            books += [Stanza(poem[0].poet, tuple(v.text for v in own)) for _, own in stanzas]
    held_out = Detector(build.held_out)
    return books, [s for s in model_written_stanzas() if not any(map(held_out.find, s.verses))]


def generator(build: Build, folder: Path) -> Figures:
    recipe, model = build.profile.verse_model, folder / "model"
    assert recipe
    books, written = _stanzas(build)
    poets = sorted({stanza.poet for stanza in books})
    if not (model / HEAD).exists():
        train_verse_model(books, written, poets, recipe, build.seed, model)
    sources = [verses for _, verses in poems_of(corpus(build))]
    prompts = PromptFormat(base_folder(recipe.model.base))
    write_statistics(model, books, written, poets, sources, prompts)
    areas = train_ranker(model, read_readings()[: recipe.readings])
    return {"poets": len(poets), "ranker_auc": areas}


def drafts(build: Build, folder: Path) -> Figures:
    recipe = build.profile.verse_model
    assert recipe
    books, written = _stanzas(build)
    contexts = {
        poet: _contexts(
            [s for s in books if s.poet == poet], [s for s in written if s.poet == poet]
        )
        for poet in sorted({stanza.poet for stanza in books})
    }
    each = math.ceil(build.profile.pool / len(contexts))
    model, wanted = build.folder("generator") / "model", math.ceil(each * recipe.drafts_a_verse)
    drafted = draft_pool(model, contexts, wanted, build.seed, folder / "chunks")
    duplicates = DuplicateFilter([], (verse.text for verse in corpus(build)))
    kept = {poet: best_verses(own, each, duplicates) for poet, own in drafted.items()}
    if not any(kept.values()):
        raise FairverseError("no generated verse passed the filters; build from more books")
    write_json(folder / "verses.json", kept)
    return {
        "drafts": sum(map(len, drafted.values())),
        "verses": sum(map(len, kept.values())),
        "poets": sum(map(bool, kept.values())),
    }


def _contexts(books: Sequence[Stanza], written: Sequence[Stanza]) -> list[Stanza]:
    """One poet's, with the model-written stanzas repeated up to their share."""
    step = len(books) // 1_000 + 1
    tidied = (
        Stanza(s.poet, tuple(filter(is_whole, map(tidy, s.verses[:8])))) for s in books[::step]
    )
    own = [stanza for stanza in tidied if stanza.verses] or list(books)
    wanted = len(own) * _WRITTEN_CONTEXTS / (1 - _WRITTEN_CONTEXTS)
    return [*own, *list(written) * math.ceil(wanted / max(len(written), 1))]
