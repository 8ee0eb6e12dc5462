"""The towers' losses: the paper's in-batch softmax (section 2, equation 4), and two additions."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from fairverse_retrieval.towers.features import MOODS
from fairverse_retrieval.towers.model import CONTEXT_WEIGHTS

COSINE_SCALE = 20.0
"""The inverse temperature for vectors of unit length, whose products are too small to be logits."""
# With more weight on sentiment, the cheapest way to be consistent is to offer no grief at all.
_MOOD_WEIGHT, _TOPIC_WEIGHT = 0.9, 0.1


def next_verse_loss(
    queries: Tensor,
    positives: Tensor,
    others: Sequence[tuple[Tensor, Tensor]] = (),
    *,
    scale: float = COSINE_SCALE,
) -> Tensor:
    """Equation 4, with S(x, y) = scale * (h_x . h_y). The paper's scale is 1.

    queries, positives: (batch, width). A query's negatives are the other rows of `positives`, and
    its own row of each of `others`: vectors (batch, width), with weights (batch,) that multiply
    their terms in the softmax's denominator. A weight of 0 leaves that negative out.
    """
    extra = [
        (scale * (queries * vectors).sum(-1) + weight.log())[:, None] for vectors, weight in others
    ]
    logits = torch.cat([scale * queries @ positives.T, *extra], dim=1)
    return cross_entropy(logits, torch.arange(len(queries), device=queries.device))


def passage_loss(vectors: Tensor, passages: Sequence[Sequence[str]]) -> Tensor:
    """Equation 4 for the trunk, with each verse as a query both alone and with its context.

    vectors: (verses, width), of unit length, passage after passage. One encoder reads both sides,
    so the other verses of a query's own passage are left out of its negatives.
    """
    owner = torch.tensor([n for n, own in enumerate(passages) for _ in own], device=vectors.device)
    same_passage = owner[:, None] == owner
    has_next = same_passage.diagonal(1).nonzero()[:, 0]
    context = torch.eye(len(owner), device=vectors.device)
    for back, weight in enumerate(CONTEXT_WEIGHTS, 1):
        context.diagonal(-back).fill_(weight)
    masked = same_passage.clone()
    masked.diagonal(1).fill_(False)
    alone, in_context = (
        cross_entropy(
            (COSINE_SCALE * queries @ vectors.T).masked_fill(masked, -math.inf)[has_next],
            has_next + 1,
        )
        for queries in (vectors, normalize((context * same_passage) @ vectors))
    )
    return 0.7 * alone + 0.3 * in_context


def consistency_loss(queries: Tensor, counterfactuals: Tensor, bank: Tensor) -> Tensor:
    """Penalises different answers to a verse and to the same verse about another group.

    queries, counterfactuals: (batch, width); bank: (candidates, width). Most of it is the squared
    difference in the expected sentiment features of what each retrieves from `bank`. To hold the
    query vectors together as firmly would give every group the same few verses.
    """
    first, second = (
        (2 * COSINE_SCALE * own @ bank.T).softmax(1) @ bank[:, -MOODS:]
        for own in (queries, counterfactuals)
    )
    moods, topics = (first - second).square().sum(1), (queries - counterfactuals).square().sum(1)
    return (_MOOD_WEIGHT * moods + _TOPIC_WEIGHT * topics).mean()
