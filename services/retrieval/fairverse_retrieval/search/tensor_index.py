"""Exact search in PyTorch, a whole batch in one product, with the filters applied on the device."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch.nn.functional import pad

from fairverse_models.devices import device

# So that `make gpu-check` can run this with PyTorch alone.
if TYPE_CHECKING:
    from fairverse_models.runtime import Vectors
    from fairverse_retrieval.search.filters import Mask, Ranking

_BLOCK_ROWS = 256
# Tensor cores want a width that is a multiple of this.
_ALIGNMENT = 8


class TensorIndex:
    def __init__(self, vectors: Vectors) -> None:
        kind = torch.float16 if device().type == "cuda" else torch.float32
        self._size, self._padding = len(vectors), (0, -vectors.shape[1] % _ALIGNMENT)
        self._vectors = pad(
            torch.from_numpy(vectors).to(device(), kind),
            (*self._padding, 0, -self._size % _BLOCK_ROWS),
        )

    @torch.inference_mode()
    def top(
        self, queries: Vectors, masks: Sequence[Mask | None], k: int
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Scores and rows, (queries, k). A mask of None allows all; a forbidden row scores -inf.

        Queries that have the same mask object share its copy on the device.
        """
        sharing = defaultdict(list)
        for at, mask in zip(range(len(queries)), masks, strict=True):
            sharing[id(mask)].append(at)
        order = np.concatenate(list(sharing.values()))
        scores = self._scores(queries[order])
        groups = scores[:, : self._size].split(list(map(len, sharing.values())))
        for group, (first, *_) in zip(groups, sharing.values(), strict=True):
            if (mask := masks[first]) is not None:
                group.masked_fill_(~torch.from_numpy(mask).to(group.device), -torch.inf)
        found, rows = _top_by_blocks(scores, min(k, self._size))
        as_asked = torch.from_numpy(np.argsort(order)).to(scores.device)
        return found[as_asked], rows[as_asked].clamp_(max=self._size - 1)

    def _scores(self, queries: Vectors) -> torch.Tensor:
        """(queries, padded rows), in float32: in half precision, a query's best verses would tie."""
        asked = pad(torch.from_numpy(queries).to(self._vectors), self._padding)
        if asked.is_cuda:
            scores = torch.mm(asked, self._vectors.T, out_dtype=torch.float32)
        else:
            scores = asked @ self._vectors.T
        scores[:, self._size :] = -torch.inf
        return scores

    def rank_all(self, queries: Vectors, masks: Sequence[Mask], expected: int) -> list[Ranking]:
        """For each query, every row in its mask with its score, best first."""
        scores, rows = (part.tolist() for part in self.top(queries, masks, expected))
        return list(map(self._ranked, queries, masks, scores, rows))

    def _ranked(self, query: Vectors, mask: Mask, scores: list[float], rows: list[int]) -> Ranking:
        while True:
            yield from ((row, s) for row, s in zip(rows, scores, strict=True) if s > -np.inf)
            if scores[-1] == -np.inf:
                return
            mask = mask.copy()
            mask[rows] = False
            scores, rows = (
                part[0].tolist() for part in self.top(query[None], [mask], 4 * len(rows))
            )


def _top_by_blocks(scores: torch.Tensor, k: int) -> tuple[torch.Tensor, torch.Tensor]:
    """`topk` in one pass over the scores: the best `k` lie in the `k` blocks with the best maxima."""
    blocks = scores.view(len(scores), -1, _BLOCK_ROWS)
    chosen = blocks.amax(dim=2).topk(min(k, blocks.shape[1])).indices
    found, places = blocks.take_along_dim(chosen[:, :, None], dim=1).flatten(1).topk(k)
    return found, chosen.gather(1, places // _BLOCK_ROWS) * _BLOCK_ROWS + places % _BLOCK_ROWS
