"""The dual encoder at inference: a shared trunk, its PCA, and each variant's two heads."""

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
# The weights of the lines before the verse, nearest first. The verse's own is 1.
CONTEXT_WEIGHTS = (0.4, 0.25, 0.15, 0.1)
PROJECTION = "projection.safetensors"
PAPER_TOWERS = "pieces.model"
"""The SentencePiece model, whose presence marks the `paper` profile's towers."""
# The uniform 4-bit quantizer with the least squared error on a Gaussian spans 2.7 deviations each way.
_LEVELS, _REACH = 16, 2.7


def unit(vectors: NDArray[np.floating]) -> Vectors:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))


def blend(lines: Vectors, width: int) -> Vectors:
    """Pools a verse and its context, (lines, columns), into one query: (columns,).

    The first `width` columns are a weighted sum, normalized. The rest, which are the sentiment
    weights, are the verse's alone.
    """
    weights = np.array([1.0, *CONTEXT_WEIGHTS][: len(lines)], dtype=np.float32)
    return np.concatenate([unit(weights @ lines[:, :width]), lines[0, width:]])


@dataclass(frozen=True)
class Projection:
    """PCA to `WIDTH` dimensions, and 4-bit scalar quantization, which stores a verse in 128 bytes."""

    mean: Vectors
    directions: Vectors
    """The principal components: (encoder width, WIDTH)."""
    spread: Vectors
    """The standard deviation along each: (WIDTH,)."""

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
        """Quantizes (verses, WIDTH) to (verses, WIDTH / 2) bytes."""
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
    """The LoRA-tuned encoder followed by PCA: texts to (texts, WIDTH)."""

    def __init__(self, folder: Path, *, int8: bool = True) -> None:
        self._encoder = Encoder(folder, int8=int8)
        self.projection = Projection.load(folder)

    def __call__(self, texts: Sequence[str]) -> Vectors:
        return self.projection(self._encoder(texts))


class Heads:
    """One variant's residual MLPs, one for queries and one for candidates."""

    def __init__(self, path: Path) -> None:
        self._weights = {name: t.astype(np.float32) for name, t in load_file(path).items()}

    def __call__(self, side: Side, vectors: Vectors, cues: Vectors | None = None) -> Vectors:
        """vectors: (texts, WIDTH); cues: (texts, features); gives (texts, WIDTH + MOODS).

        The first `WIDTH` columns have unit length, and are all that is given without `cues`, or by
        the heads of a format 1 bundle.
        """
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
