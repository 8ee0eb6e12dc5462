"""Learns the markers, and teaches the generator to put a verse's own markers back."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from fairverse.files import replacing, write_json
from fairverse.sentiment import Label
from fairverse.text import words
from fairverse_models import adapters
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Tokens
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_styletransfer import prompt
from fairverse_styletransfer.markers import OPPOSITE, Cut, delete, learn_salience
from fairverse_styletransfer.memory import Memory
from fairverse_styletransfer.rewriter import MARKERS

Example = tuple[list[int], list[int]]

# A generator that always found the right marker among those retrieved would learn only to copy.
_TRUE_MARKER_SHOWN = 0.3
# Augmentation rewrites towards positive, so that direction gets most of the steps.
_SHARES = {Label.POSITIVE: 0.7, Label.NEGATIVE: 0.3}


@dataclass(frozen=True)
class RewriterRecipe:
    model: ModelSpec
    steps: int
    threshold: float = 5.0
    batch: int = 32
    rate: float = 2e-3


def train_rewriter(
    verses: Mapping[Label, Sequence[str]], recipe: RewriterRecipe, seed: int, folder: Path
) -> dict[str, int]:
    """Writes the model to `folder`, and gives each style's number of markers."""
    salience = learn_salience(verses)
    cuts = {
        style: [
            cut
            for cut in (delete(verse, salience[style], recipe.threshold) for verse in verses[style])
            if 0 < len(cut.gaps) <= prompt.MOST_GAPS and len(words(cut.verse)) <= 14
        ]
        for style in OPPOSITE
    }
    memory = {style: Memory.learn(cuts[style]) for style in OPPOSITE}
    rng, tokens = random.Random(seed), Tokens(base_folder(recipe.model.base))
    examples = []
    for style, share in _SHARES.items():
        wanted = min(len(cuts[style]), round(share * recipe.steps * recipe.batch))
        for cut in rng.sample(cuts[style], wanted):
            asked = prompt.question(cut, style, _hints(cut, memory[style], rng))
            source, target = tokens([asked, prompt.answer(cut)])
            examples.append((source, target))
    torch.manual_seed(seed)
    model = adapters.build(recipe.model)

    def loss(batch: list[Example]) -> torch.Tensor:
        sources = adapters.pad([source for source, _ in batch], 0, device())
        targets = adapters.pad([target for _, target in batch], -100, device())
        output = model(
            input_ids=sources, attention_mask=sources != 0, labels=targets, use_cache=False
        )
        value: torch.Tensor = output.loss
        return value

    planned = batches(
        examples, recipe.batch, recipe.steps, seed, lambda e: len(e[0]) + 2 * len(e[1])
    )
    fit(model, planned, loss, recipe.rate, "rewriter", folder.with_suffix(".checkpoint"))
    with replacing(folder) as partial:
        adapters.save(model, recipe.model, partial)
        write_json(partial / MARKERS, {"threshold": recipe.threshold, "salience": salience})
        for style in OPPOSITE:
            memory[style].save(partial / f"{style}.npz")
    return {
        f"{s}_markers": sum(v >= recipe.threshold for v in salience[s].values()) for s in OPPOSITE
    }


def _hints(cut: Cut, memory: Memory, rng: random.Random) -> list[str]:
    hints = memory.retrieve(cut, memory, prompt.RETRIEVED_FOR_EACH_GAP)
    for gap, marker in enumerate(cut.deleted):
        at = gap * prompt.RETRIEVED_FOR_EACH_GAP + rng.randrange(prompt.RETRIEVED_FOR_EACH_GAP)
        if rng.random() < _TRUE_MARKER_SHOWN:
            hints[at : at + 1] = [marker]
    return hints
