"""Learns the attribute markers, and tunes T5 with LoRA to fill the gaps that Delete leaves."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from fairverse.storage.files import replacing, write_json
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Tokens
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_styletransfer.drg import prompt
from fairverse_styletransfer.drg.delete import (
    OPPOSITE,
    Cut,
    Salience,
    delete,
    delete_any,
    learn_salience,
    plain_words,
)
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.rewriter import MARKERS
from fairverse_styletransfer.drg.training.editor import edit_examples
from fairverse_styletransfer.drg.training.lexicon import learn_counterparts, learn_forms
from fairverse_styletransfer.drg.training.parallel import read_parallel
from fairverse_styletransfer.lexicon.counterparts import Counterparts
from fairverse_styletransfer.lexicon.substitutability import Substitutability

Example = tuple[list[int], list[int]]

# A generator that always found the right marker among those retrieved would learn only to copy.
_TRUE_MARKER_SHOWN, _LISTED_MARKER_SHOWN = 0.45, 0.9
# Augmentation rewrites away from negative, so those directions get most of the steps.
_SHARES = {Label.POSITIVE: 0.45, Label.NEUTRAL: 0.3, Label.NEGATIVE: 0.25}
_MOST_NEUTRAL = 100_000


@dataclass(frozen=True)
class RewriterRecipe:
    model: ModelSpec
    steps: int
    threshold: float = 5.0
    batch: int = 32
    rate: float = 2e-3
    parallel: bool = False
    """Learn from the parallel verses. Otherwise it learns to restore a text's own markers."""


@dataclass(frozen=True)
class Markers:
    """What Delete and Retrieve learn. `memory` is each style's retrieval index."""

    threshold: float
    salience: dict[Label, Salience]
    cuts: dict[Label, list[Cut]]
    memory: dict[Label, MarkerIndex]

    @classmethod
    def learn(
        cls,
        verses: Mapping[Label, Sequence[str]],
        threshold: float,
        counterparts: Counterparts | None = None,
    ) -> "Markers":
        salience = learn_salience(verses)
        if counterparts:
            salience = {s: counterparts.sharpened(own, s) for s, own in salience.items()}
        cuts = {
            style: [
                cut
                for verse in verses[style]
                if _is_trainable(cut := delete(verse, own, threshold).word_by_word(own))
            ]
            for style, own in salience.items()
        }
        return cls(threshold, salience, cuts, {s: MarkerIndex.learn(cuts[s]) for s in OPPOSITE})

    @property
    def counts(self) -> dict[str, int]:
        return {
            f"{style}_markers": sum(value >= self.threshold for value in own.values())
            for style, own in self.salience.items()
        }

    def save(self, folder: Path) -> None:
        write_json(
            folder / MARKERS,
            {"threshold": self.threshold, "word_by_word": True, "salience": self.salience},
        )
        for style, index in self.memory.items():
            index.save(folder / f"{style}.npz")


def train_rewriter(
    verses: Mapping[Label, Sequence[str]], recipe: RewriterRecipe, seed: int, folder: Path
) -> dict[str, int]:
    """Writes the model to `folder`, and gives each style's number of markers."""
    every = [verse for own in verses.values() for verse in own]
    counterparts = learn_counterparts(every)
    markers = Markers.learn(verses, recipe.threshold, counterparts)
    cuts, indexes = markers.cuts, markers.memory
    plain = plain_words(verses[Label.NEUTRAL], markers.salience)
    listed = {word for word in plain if counterparts.lists(word, Label.NEUTRAL)}
    neutral = (
        delete_any(v, listed if listed.intersection(words(v)) else plain)
        for v in verses[Label.NEUTRAL][:: len(verses[Label.NEUTRAL]) // _MOST_NEUTRAL + 1]
    )
    cuts[Label.NEUTRAL] = [cut for cut in neutral if _is_trainable(cut)]
    indexes[Label.NEUTRAL] = MarkerIndex.learn(cuts[Label.NEUTRAL])
    with replacing(folder) as partial:
        partial.mkdir(parents=True, exist_ok=True)
        Substitutability.learn(every).save(partial)
        learn_forms(every).save(partial)
        counterparts.save(partial)
        markers.save(partial)
        if recipe.parallel:
            rows = read_parallel("train")[: recipe.steps * recipe.batch]
            examples = edit_examples(rows, partial, seed)
        else:
            examples = _restoring_examples(markers, counterparts, recipe, seed)
        model = tune(examples, recipe, seed, folder.with_suffix(".checkpoint"))
        lora.save(model, recipe.model, partial)
    return markers.counts


def _restoring_examples(
    markers: Markers, counterparts: Counterparts, recipe: RewriterRecipe, seed: int
) -> list[tuple[str, str]]:
    rng, examples = random.Random(seed), []
    for style, share in _SHARES.items():
        cuts = markers.cuts[style]
        for cut in rng.sample(cuts, min(len(cuts), round(share * recipe.steps * recipe.batch))):
            hints = _hints(cut, style, markers.memory[style], counterparts, rng)
            examples.append((prompt.question(cut, style, hints), prompt.answer(cut)))
    return examples


def tune(
    examples: Sequence[tuple[str, str]], recipe: RewriterRecipe, seed: int, checkpoint: Path
) -> Any:
    """T5, tuned to give each question's answer."""
    tokens = Tokens(base_folder(recipe.model.base))
    encoded = [(source, target) for source, target in map(tokens, examples)]
    torch.manual_seed(seed)
    model = lora.build(recipe.model)

    def loss(batch: list[Example]) -> Tensor:
        return teacher_forced(model, batch)[0]

    planned = batches(
        encoded, recipe.batch, recipe.steps, seed, lambda e: len(e[0]) + 2 * len(e[1])
    )
    fit(model, planned, loss, recipe.rate, "rewriter", checkpoint)
    return model


def teacher_forced(model: Any, batch: Sequence[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """T5's cross-entropy, its logits (batch, time, vocabulary) and the targets' mask (batch, time)."""
    sources = lora.pad([source for source, _ in batch], 0, device())
    targets = lora.pad([target for _, target in batch], -100, device())
    output = model(input_ids=sources, attention_mask=sources != 0, labels=targets, use_cache=False)
    return output.loss, output.logits, targets >= 0


def _is_trainable(cut: Cut) -> bool:
    return 0 < len(cut.gaps) <= prompt.MOST_GAPS and len(words(cut.verse)) <= 14


def _hints(
    cut: Cut, style: Label, index: MarkerIndex, counterparts: Counterparts, rng: random.Random
) -> list[str]:
    """Noisy retrieved markers for training: the true one is mixed in with its synonyms, or absent."""
    each = prompt.RETRIEVED_FOR_EACH_GAP
    hints = index.retrieve(cut, index, each)
    for gap, marker in enumerate(cut.deleted):
        family = counterparts.of(marker, style, style)
        for at, word in enumerate(rng.sample(family, min(each, len(family))), gap * each):
            hints[at : at + 1] = [word]
        at = gap * each + rng.randrange(each)
        if rng.random() < (_LISTED_MARKER_SHOWN if family else _TRUE_MARKER_SHOWN):
            hints[at : at + 1] = [marker]
    return hints
