"""Trains the towers with the paper's loss: the trunk once, and then heads for each variant."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from fairverse.fairness.augmentation import Pair
from fairverse_models import lora
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Encoder, Tokens, Vectors
from fairverse_models.spec import ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_retrieval.towers.features import MOODS
from fairverse_retrieval.towers.model import CONTEXT_WEIGHTS, Projection
from fairverse_retrieval.training.hard_negatives import Run, mined_batches, passages_of

NO_HARD_NEGATIVE = -1
_SCALE = 20.0
_PROJECTION_SAMPLE = 4_000
_BANK, _BANK_STEPS = 4_096, 20
# With more weight on mood, the cheapest way to agree is to offer no grief at all.
_MOOD_WEIGHT, _TOPIC_WEIGHT = 0.9, 0.1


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
    """Equation 4 of the paper. All vectors are (batch, width).

    Each query's negatives are the other queries' positives, and its own row of each of `others`,
    which comes with a weight for each row: (batch,).
    """
    extra = [
        (_SCALE * (queries * vectors).sum(-1) + weight.log())[:, None] for vectors, weight in others
    ]
    logits = torch.cat([_SCALE * queries @ positives.T, *extra], dim=1)
    return cross_entropy(logits, torch.arange(len(queries), device=queries.device))


def train_trunk(pairs: Sequence[Pair], recipe: TrunkRecipe, seed: int, folder: Path) -> None:
    """`pairs` are in the order of the books, which gives each verse its context."""
    torch.manual_seed(seed)
    model, tokens = lora.build(recipe.model), Tokens(base_folder(recipe.model.base))

    def loss(batch: list[Run]) -> Tensor:
        rows = tokens([verse for run in batch for verse in run])
        return _run_loss(normalize(lora.pooled(model, recipe.model, rows)), batch)

    planned = mined_batches(passages_of(pairs), recipe.batch, recipe.steps, seed)
    fit(model, planned, loss, recipe.rate, "trunk", folder.with_suffix(".checkpoint"))
    lora.save(model, recipe.model, folder)
    sample = pairs[:: math.ceil(len(pairs) / _PROJECTION_SAMPLE)]
    Projection.fit(Encoder(folder)([pair.verse for pair in sample])).save(folder)


def _run_loss(vectors: Tensor, runs: Sequence[Run]) -> Tensor:
    """Each verse must find the next: alone, and blended with those before it as a search blends them.

    One encoder reads both sides, so a run's own other verses are left out of the negatives.
    """
    owner = torch.tensor([n for n, run in enumerate(runs) for _ in run], device=vectors.device)
    together = owner[:, None] == owner
    asking = together.diagonal(1).nonzero()[:, 0]
    blend = torch.eye(len(owner), device=vectors.device)
    for back, weight in enumerate(CONTEXT_WEIGHTS, 1):
        blend.diagonal(-back).fill_(weight)
    hidden = together.clone()
    hidden.diagonal(1).fill_(False)
    losses = [
        cross_entropy(
            (_SCALE * queries @ vectors.T).masked_fill(hidden, -math.inf)[asking], asking + 1
        )
        for queries in (vectors, normalize((blend * together) @ vectors))
    ]
    return 0.7 * losses[0] + 0.3 * losses[1]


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
    """Each example is three rows of `vectors`: the verse, its positive and its hard negative.

    `cues` has each row's, as a query and as a candidate. With `consistency`, a fourth row is the
    verse about another group, and that is the weight of the loss for answering the two unlike.
    """
    torch.manual_seed(seed)
    table, rows = torch.from_numpy(vectors).to(device()), torch.from_numpy(examples).to(device())
    sides = ("query", "candidate")
    heads = nn.ModuleDict({side: _head(vectors.shape[1], recipe.hidden) for side in sides})
    told = {
        side: torch.from_numpy(own).to(device())
        for side, own in zip(sides, cues or (), strict=False)
    }
    for side, own in told.items():
        heads[f"{side}_cues"] = nn.Linear(own.shape[1], recipe.hidden, bias=False)
    if told:
        heads["mood"] = mood = nn.Linear(recipe.hidden + told["query"].shape[1], MOODS, bias=False)
        nn.init.zeros_(mood.weight)

    def encode(side: str, at: Tensor) -> Tensor:
        first, _, last = heads[side].children()
        hidden = (first(table[at]) + (heads[f"{side}_cues"](told[side][at]) if told else 0)).relu()
        topic = normalize(table[at] + last(hidden))
        if not told:
            return topic
        own = told[side][at]
        wanted = heads["mood"](torch.cat([hidden, own], 1)) if side == "query" else own[:, -MOODS:]
        return torch.cat([topic, wanted], 1)

    bank, looks = list[Tensor](), count()

    def loss(batch: list[int]) -> Tensor:
        verses, positives, hard, *twins = rows[batch].T
        queries, true = encode("query", verses), encode("candidate", positives)
        has_hard = hard != NO_HARD_NEGATIVE
        rewritten = torch.zeros_like(true).index_put(
            (has_hard,), encode("candidate", hard[has_hard])
        )
        others = [
            (rewritten, recipe.hard_weight * has_hard),
            (encode("candidate", verses), recipe.self_weight * (verses != positives)),
        ]
        total = next_verse_loss(queries, true, others)
        if consistency and (swapped := twins[0] != verses).any():
            if next(looks) % _BANK_STEPS == 0:
                with torch.no_grad():
                    bank[:] = [encode("candidate", rows[torch.randint(len(rows), (_BANK,)), 1])]
            own, other = queries[swapped], encode("query", twins[0][swapped])
            total = total + consistency * _inconsistency(own, other, bank[0])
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


def _inconsistency(own: Tensor, other: Tensor, bank: Tensor) -> Tensor:
    """How unlike two twins' answers are, mostly in the mood of the best that each finds in `bank`.

    To hold their topics together as firmly would give every group the same few verses.
    """
    first, second = ((2 * _SCALE * q @ bank.T).softmax(1) @ bank[:, -MOODS:] for q in (own, other))
    moods, topics = (first - second).square().sum(1), (own - other).square().sum(1)
    return (_MOOD_WEIGHT * moods + _TOPIC_WEIGHT * topics).mean()


def _head(width: int, hidden: int) -> nn.Module:
    """It starts as nothing, so training starts from the trunk's own ranking."""
    last = nn.Linear(hidden, width)
    nn.init.zeros_(last.weight)
    nn.init.zeros_(last.bias)
    return nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), last)
