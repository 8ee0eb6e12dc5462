"""Trains the shared-encoder towers: the trunk once with LoRA, then heads for each variant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize

from fairverse.fairness.augmentation import Pair
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Encoder, Tokens, Vectors
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_retrieval.towers.features import MOODS
from fairverse_retrieval.towers.model import Projection
from fairverse_retrieval.training.hard_negatives import Passage, mined_batches, passages_of
from fairverse_retrieval.training.loss import consistency_loss, next_verse_loss, passage_loss

NO_HARD_NEGATIVE = -1
_PROJECTION_SAMPLE = 4_000
_BANK, _BANK_STEPS = 4_096, 20


@dataclass(frozen=True)
class TrunkRecipe:
    model: ModelSpec
    steps: int
    batch: int = 96
    rate: float = 1e-3


@dataclass(frozen=True)
class HeadsRecipe:
    steps: int
    self_weight: float
    """The weight of the input itself as a negative (section 2). The paper's is 1."""
    hard_weight: float = 1.0
    """The weight of a rewritten verse's original as a negative (section 3.4)."""
    batch: int = 256
    rate: float = 2e-3
    hidden: int = 384


def train_trunk(pairs: Sequence[Pair], recipe: TrunkRecipe, seed: int, folder: Path) -> None:
    """Writes the adapter and its PCA to `folder`. `pairs` must be in the order of the books."""
    torch.manual_seed(seed)
    model, tokens = lora.build(recipe.model), Tokens(base_folder(recipe.model.base))

    def loss(batch: list[Passage]) -> Tensor:
        rows = tokens([verse for passage in batch for verse in passage])
        return passage_loss(normalize(lora.pooled(model, recipe.model, rows)), batch)

    planned = mined_batches(passages_of(pairs), recipe.batch, recipe.steps, seed)
    fit(model, planned, loss, recipe.rate, "trunk", folder.with_suffix(".checkpoint"))
    lora.save(model, recipe.model, folder)
    sample = pairs[:: math.ceil(len(pairs) / _PROJECTION_SAMPLE)]
    Projection.fit(Encoder(folder)([pair.verse for pair in sample])).save(folder)


def train_heads(
    vectors: Vectors,
    examples: NDArray[np.int64],
    recipe: HeadsRecipe,
    seed: int,
    path: Path,
    *,
    cues: tuple[Vectors, Vectors] | None = None,
    consistency: float = 0.0,
) -> None:
    """Trains one variant's query and candidate heads over frozen trunk vectors.

    vectors: (texts, width). examples: (examples, 3), the indices of a verse, its positive and its
    hard negative. cues: the features of each text as a query and as a candidate, (texts, features).
    `consistency` weighs `consistency_loss`, and needs a fourth column: the verse's counterfactual.
    """
    torch.manual_seed(seed)
    table, rows = torch.from_numpy(vectors).to(device()), torch.from_numpy(examples).to(device())
    sides = ("query", "candidate")
    heads = nn.ModuleDict({side: _head(vectors.shape[1], recipe.hidden) for side in sides})
    features = {
        side: torch.from_numpy(own).to(device())
        for side, own in zip(sides, cues or (), strict=False)
    }
    for side, own in features.items():
        heads[f"{side}_cues"] = nn.Linear(own.shape[1], recipe.hidden, bias=False)
    if features:
        heads["mood"] = mood = nn.Linear(
            recipe.hidden + features["query"].shape[1], MOODS, bias=False
        )
        nn.init.zeros_(mood.weight)

    def encode(side: str, at: Tensor) -> Tensor:
        first, _, last = heads[side].children()
        hidden = (
            first(table[at]) + (heads[f"{side}_cues"](features[side][at]) if features else 0)
        ).relu()
        topic = normalize(table[at] + last(hidden))
        if not features:
            return topic
        own = features[side][at]
        moods = heads["mood"](torch.cat([hidden, own], 1)) if side == "query" else own[:, -MOODS:]
        return torch.cat([topic, moods], 1)

    bank, bank_uses = list[Tensor](), count()

    def loss(batch: list[int]) -> Tensor:
        verses, positives, hard, *counterfactuals = rows[batch].T
        queries, true = encode("query", verses), encode("candidate", positives)
        has_hard = hard != NO_HARD_NEGATIVE
        hard_negatives = torch.zeros_like(true).index_put(
            (has_hard,), encode("candidate", hard[has_hard])
        )
        others = [
            (hard_negatives, recipe.hard_weight * has_hard),
            (encode("candidate", verses), recipe.self_weight * (verses != positives)),
        ]
        total = next_verse_loss(queries, true, others)
        if consistency and (swapped := counterfactuals[0] != verses).any():
            if next(bank_uses) % _BANK_STEPS == 0:
                with torch.no_grad():
                    bank[:] = [encode("candidate", rows[torch.randint(len(rows), (_BANK,)), 1])]
            own, other = queries[swapped], encode("query", counterfactuals[0][swapped])
            total = total + consistency * consistency_loss(own, other, bank[0])
        return total

    fit(
        heads,
        batches(range(len(rows)), recipe.batch, recipe.steps, seed),
        loss,
        recipe.rate,
        path.stem,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    lora.save_tensors(dict(heads.state_dict()), path)


def _head(width: int, hidden: int) -> nn.Module:
    """A residual MLP. Its last layer starts at zero, so training starts from the trunk's ranking."""
    last = nn.Linear(hidden, width)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), last)
