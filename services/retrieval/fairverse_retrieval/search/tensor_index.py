"""Exact search in PyTorch, a whole batch in one product, with the filters applied on the device."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch

from fairverse_models.devices import device

# So that `make gpu-check` can run this with PyTorch alone.
if TYPE_CHECKING:
    from fairverse_models.runtime import Vectors
    from fairverse_retrieval.search.filters import Mask, Ranking


class TensorIndex:
    def __init__(self, vectors: Vectors) -> None:
        kind = torch.float16 if device().type == "cuda" else torch.float32
        # Tensor cores want a width that is a multiple of eight.
        self._padding = (0, -vectors.shape[1] % 8)
        self._vectors = torch.nn.functional.pad(
            torch.from_numpy(vectors).to(device(), kind), self._padding
        )

    @torch.inference_mode()
    def top(
        self, queries: Vectors, masks: Sequence[Mask | None], k: int
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Scores and rows, (queries, k). A mask of None allows all; a forbidden row scores -inf."""
        asked = torch.nn.functional.pad(torch.from_numpy(queries).to(self._vectors), self._padding)
        scores = asked @ self._vectors.T
        for row, mask in zip(scores, masks, strict=True):
            if mask is not None:
                row.masked_fill_(~torch.from_numpy(mask).to(row.device), -torch.inf)
        found, rows = scores.topk(min(k, scores.shape[1]))
        return found, rows

    def rank_all(self, queries: Vectors, masks: Sequence[Mask], expected: int) -> list[Ranking]:
        """For each query, every row in its mask with its score, best first."""
        scores, rows = (part.tolist() for part in self.top(queries, masks, expected))
        return list(map(self._ranked, queries, masks, scores, rows))

    def _ranked(self, query: Vectors, mask: Mask, scores: list[float], rows: list[int]) -> Ranking:
        left = mask.copy()
        while True:
            yield from ((row, s) for row, s in zip(rows, scores, strict=True) if s > -np.inf)
            left[rows] = False
            if not left.any():
                return
            scores, rows = (
                part[0].tolist() for part in self.top(query[None], [left], 4 * len(rows))
            )
