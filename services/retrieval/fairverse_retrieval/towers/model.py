"""The dual encoder as it is served: one trunk, and for each variant a head on either side."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from fairverse_models.runtime import Encoder, Vectors
from fairverse_retrieval.towers.features import MOODS

Side = Literal["query", "candidate"]
Codes = NDArray[np.uint8]

WIDTH = 256
# The lines before the verse, nearest first, weigh this much beside it.
CONTEXT_WEIGHTS = (0.4, 0.25, 0.15, 0.1)
PROJECTION = "projection.safetensors"
PAPER_TOWERS = "pieces.model"
"""The file by which the `paper` profile's towers are known."""
# Sixteen even steps over 2.7 standard deviations either way lose the least of a bell curve.
_LEVELS, _REACH = 16, 2.7


def unit(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def blend(lines: Vectors, width: int) -> Vectors:
    """The topic, in the first `width` columns, is the poem's. The mood wanted is the verse's alone."""
    weights = np.array([1.0, *CONTEXT_WEIGHTS][: len(lines)], dtype=np.float32)
    return np.concatenate([unit(weights @ lines[:, :width]), lines[0, width:]])


@dataclass(frozen=True)
class Projection:
    """Onto the trunk's main directions, where four bits each store a verse in 128 bytes."""

    mean: Vectors
    directions: Vectors
    spread: Vectors

    @classmethod
    def fit(cls, vectors: Vectors) -> "Projection":
        normal = unit(vectors)
        variances, directions = np.linalg.eigh(np.cov(normal.T))
        spread = np.sqrt(np.maximum(variances[::-1][:WIDTH], 1e-12))
        parts = normal.mean(axis=0), directions[:, ::-1][:, :WIDTH], spread
        return cls(*(np.ascontiguousarray(part, dtype=np.float32) for part in parts))

    def __call__(self, vectors: Vectors) -> Vectors:
        return (unit(vectors) - self.mean) @ self.directions

    def pack(self, projected: Vectors) -> Codes:
        steps = np.floor(projected / self._step + _LEVELS / 2).clip(0, _LEVELS - 1).astype(np.uint8)
        return np.asarray(steps[:, ::2] << 4 | steps[:, 1::2])

    def unpack(self, codes: Codes) -> Vectors:
        steps = np.stack([codes >> 4, codes & 15], axis=-1).reshape(len(codes), -1)
        return np.asarray((steps.astype(np.float32) - (_LEVELS - 1) / 2) * self._step)

    @property
    def _step(self) -> Vectors:
        return self.spread * (2 * _REACH / _LEVELS)

    def save(self, folder: Path) -> None:
        save_file(vars(self), folder / PROJECTION)

    @classmethod
    def load(cls, folder: Path) -> "Projection":
        return cls(**load_file(folder / PROJECTION))


class Trunk:
    def __init__(self, folder: Path, *, int8: bool = True) -> None:
        self._encoder = Encoder(folder, int8=int8)
        self.projection = Projection.load(folder)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        return self.projection(self._encoder(texts))


class Heads:
    """One variant's two residual heads."""

    def __init__(self, path: Path) -> None:
        self._weights = {name: t.astype(np.float32) for name, t in load_file(path).items()}

    def __call__(self, side: Side, vectors: Vectors, cues: Vectors | None = None) -> Vectors:
        """The topic, of unit length; and with `cues`, the mood after it. Format 1's heads take none."""
        weights = self._weights
        hidden = vectors @ weights[f"{side}.0.weight"].T + weights[f"{side}.0.bias"]
        if "mood.weight" not in weights:
            cues = None
        if cues is not None:
            hidden += cues @ weights[f"{side}_cues.weight"].T
        hidden = np.maximum(hidden, 0)
        topic = unit(vectors + hidden @ weights[f"{side}.2.weight"].T + weights[f"{side}.2.bias"])
        if cues is None:
            return topic
        if side == "candidate":
            return np.hstack([topic, cues[:, -MOODS:]])
        return np.hstack([topic, np.hstack([hidden, cues]) @ weights["mood.weight"].T])
