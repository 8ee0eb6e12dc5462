"""Trains the towers with the paper's loss: the trunk once, and then heads for each variant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from fairverse.augmentation import Pair
from fairverse_models import adapters
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Encoder, Tokens, Vectors
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_retrieval.towers import Projection

NO_HARD_NEGATIVE = -1
_SCALE = 20.0
_PROJECTION_SAMPLE = 4_000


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
    """How many ordinary negatives the input itself counts as. The paper's is 1."""
    hard_weight: float = 1.0
    """The same for a hard negative."""
    batch: int = 256
    rate: float = 2e-3
    hidden: int = 384


def next_verse_loss(
    queries: Tensor, positives: Tensor, others: Sequence[tuple[Tensor, Tensor]] = ()
) -> Tensor:
    """Equation 4 of the paper. All vectors are (batch, width) and of unit length.

    Each query's negatives are the other queries' positives, and its own row of each of `others`,
    which comes with a weight for each row: (batch,).
    """
    extra = [
        (_SCALE * (queries * vectors).sum(-1) + weight.log())[:, None] for vectors, weight in others
    ]
    logits = torch.cat([_SCALE * queries @ positives.T, *extra], dim=1)
    return cross_entropy(logits, torch.arange(len(queries), device=queries.device))


def train_trunk(pairs: Sequence[Pair], recipe: TrunkRecipe, seed: int, folder: Path) -> None:
    """One encoder reads both verses, so the input as a negative would only fight itself here."""
    torch.manual_seed(seed)
    model, tokens = adapters.build(recipe.model), Tokens(base_folder(recipe.model.base))

    def loss(batch: list[Pair]) -> Tensor:
        rows = tokens([pair.verse for pair in batch] + [pair.next_verse for pair in batch])
        queries, positives = normalize(adapters.pooled(model, recipe.model, rows)).chunk(2)
        return next_verse_loss(queries, positives)

    planned = batches(pairs, recipe.batch, recipe.steps, seed)
    fit(model, planned, loss, recipe.rate, "trunk", folder.with_suffix(".checkpoint"))
    adapters.save(model, recipe.model, folder)
    sample = pairs[:: math.ceil(len(pairs) / _PROJECTION_SAMPLE)]
    Projection.fit(Encoder(folder)([pair.verse for pair in sample])).save(folder)


def train_heads(
    vectors: Vectors, examples: NDArray[np.int64], recipe: HeadsRecipe, seed: int, path: Path
) -> None:
    """Each example is three rows of `vectors`: the verse, its positive and its hard negative."""
    torch.manual_seed(seed)
    table, rows = torch.from_numpy(vectors).to(device()), torch.from_numpy(examples).to(device())
    heads = nn.ModuleDict(
        {side: _head(vectors.shape[1], recipe.hidden) for side in ("query", "candidate")}
    )

    def encode(side: str, positions: Tensor) -> Tensor:
        return normalize(table[positions] + heads[side](table[positions]))

    def loss(batch: list[int]) -> Tensor:
        verses, positives, hard = rows[batch].T
        others = [
            (encode("candidate", hard), recipe.hard_weight * (hard != NO_HARD_NEGATIVE)),
            (encode("candidate", verses), recipe.self_weight * (verses != positives)),
        ]
        return next_verse_loss(encode("query", verses), encode("candidate", positives), others)

    fit(
        heads,
        batches(range(len(rows)), recipe.batch, recipe.steps, seed),
        loss,
        recipe.rate,
        path.stem,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    adapters.save_tensors(dict(heads.state_dict()), path)


def _head(width: int, hidden: int) -> nn.Module:
    """It starts as nothing, so training starts from the trunk's own ranking."""
    last = nn.Linear(hidden, width)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), last)
