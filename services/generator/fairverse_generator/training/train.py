"""Fine-tunes the generator with LoRA."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from fairverse_generator.fragments import is_whole, tidy
from fairverse_generator.prompt import PromptFormat
from fairverse_generator.training.examples import Example, Stanza, even_sample, example
from fairverse_generator.training.model import VerseModel
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.spec import HEAD, ModelSpec
from fairverse_models.training import batches, fit, has_bfloat16


@dataclass(frozen=True)
class VerseModelRecipe:
    model: ModelSpec
    book_verses: int
    """How many of the books' verses to train on, once each."""
    written_verses: int | None = None
    """The same for the model-written stanzas; None takes them all."""
    batch: int = 3
    """Stanzas in a step."""
    rate: float = 1.2e-3
    readings: int | None = None
    """Fit the ranker to only this many of the model-labelled lines."""
    drafts_a_verse: float = 1.15
    """How many verses are written for each that the pool keeps."""


def train_verse_model(
    books: Sequence[Stanza],
    written: Sequence[Stanza],
    poets: Sequence[str],
    recipe: VerseModelRecipe,
    seed: int,
    folder: Path,
) -> int:
    """Writes the adapter and the condition vectors to `folder`. Gives the tokens trained on.

    The books come first and the model-written stanzas last, whose plainer syntax then prevails.
    """
    torch.manual_seed(seed)
    rng, prompts = random.Random(seed), PromptFormat(base_folder(recipe.model.base))
    rows = {poet: row for row, poet in enumerate(poets, 1)}
    if recipe.written_verses is not None:
        written = even_sample(written, recipe.written_verses, rng)
    planned: list[list[Example]] = []
    for stanzas in (even_sample(_clean(books), recipe.book_verses, rng), written):
        examples = [example(stanza, rows, prompts, rng) for stanza in stanzas]
        steps = len(examples) // recipe.batch
        planned += batches(examples, recipe.batch, steps, seed, lambda e: len(e.tokens))
    model = VerseModel(lora.build(recipe.model), len(poets), mixed_precision=has_bfloat16())
    fit(model, planned, model.loss, recipe.rate, "generator", folder.with_name("checkpoint"))
    lora.save(model.body, recipe.model, folder)
    lora.save_tensors(model.vectors(), folder / HEAD)
    return sum(len(one.tokens) for batch in planned for one in batch)


def _clean(stanzas: Sequence[Stanza]) -> list[Stanza]:
    """Those of four verses or more, all of which could be offered to a writer."""
    tidied = (Stanza(s.poet, tuple(map(tidy, s.verses))) for s in stanzas if len(s.verses) >= 4)
    return [stanza for stanza in tidied if all(map(is_whole, stanza.verses))]
