"""Trains the LSTM of appendix A.3 to reconstruct a verse from its content and its markers."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from fairverse.storage.files import replacing
from fairverse.verse.sentiment import Label
from fairverse_models import lora
from fairverse_models.training import batches, device, fit
from fairverse_styletransfer.drg.lstm import EDGE, PAD, Lstm, tokens
from fairverse_styletransfer.drg.training.generator import Markers

Example = tuple[list[int], list[int]]

# Denoising: markers are swapped for similar ones this often, or the model would only learn to copy.
_NOISE = 0.1
_MAX_NORM = 3.0


@dataclass(frozen=True)
class PaperRecipe:
    steps: int
    threshold: float = 10.0
    vocabulary: int = 8_000
    batch: int = 64
    rate: float = 1e-4


def train_paper_rewriter(
    verses: Mapping[Label, Sequence[str]], recipe: PaperRecipe, seed: int, folder: Path
) -> dict[str, int]:
    """Writes the model to `folder`, and gives each style's number of markers."""
    markers, rng = Markers.learn(verses, recipe.threshold), random.Random(seed)
    counts = Counter(t for cuts in markers.cuts.values() for cut in cuts for t in tokens(cut.verse))
    torch.manual_seed(seed)
    model = Lstm([word for word, _ in counts.most_common(recipe.vocabulary)])
    examples: list[Example] = []
    for style, cuts in markers.cuts.items():
        index = markers.memory[style]
        for cut in cuts:
            given = index.retrieve(cut, index, 1) if rng.random() < _NOISE else cut.deleted
            examples.append((model.question(cut, given), [EDGE, *model.ids(cut.verse), EDGE]))

    def loss(batch: list[Example]) -> torch.Tensor:
        wanted = lora.pad([verse for _, verse in batch], PAD, device())
        logits, _ = model.decode(wanted[:, :-1], *model.encode([asked for asked, _ in batch]))
        return torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), wanted[:, 1:].flatten(), ignore_index=PAD
        )

    planned = batches(examples, recipe.batch, recipe.steps, seed, lambda e: 3 * len(e[1]))
    checkpoint = folder.with_suffix(".checkpoint")
    fit(model, planned, loss, recipe.rate, "rewriter", checkpoint, max_norm=_MAX_NORM)
    with replacing(folder) as partial:
        model.save(partial)
        markers.save(partial)
    return markers.counts
