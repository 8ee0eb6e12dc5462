"""Serves the `paper` profile's dual encoders, one for each variant, in PyTorch."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike
from safetensors.torch import load_file

from fairverse.serving.host import cache_folder
from fairverse.storage.files import checksum
from fairverse.storage.progress import map_vectors
from fairverse_models.runtime import Vectors
from fairverse_models.training import device
from fairverse_retrieval.pool import PoolVerse
from fairverse_retrieval.towers.features import Stances
from fairverse_retrieval.towers.model import CONTEXT_WEIGHTS, PAPER_TOWERS, Codes, blend
from fairverse_retrieval.towers.paper_model import SHAPE, DualEncoder, Pieces, Shape, Tower

_ROWS_AT_ONCE = 256


class PaperTowers:
    def __init__(self, folder: Path, variants: Iterable[str]) -> None:
        self._folder, self._pieces = folder, Pieces(folder)
        self._shape = shape = Shape.read(folder)
        self._models = {name: DualEncoder(shape).to(device()).eval() for name in variants}
        for name, model in self._models.items():
            model.load_state_dict(load_file(folder / f"{name}.safetensors"))

    @torch.inference_mode()
    def _encode(self, tower: Tower, texts: Sequence[str]) -> Vectors:
        starts = range(0, len(texts), _ROWS_AT_ONCE)
        return (
            torch.cat([tower(self._pieces(texts[s : s + _ROWS_AT_ONCE])) for s in starts])
            .cpu()
            .numpy()
        )

    def queries(
        self, variant: str, poems: Sequence[Sequence[str]], stances: Stances | None = None
    ) -> Vectors:
        encoded = self._encode(
            self._models[variant].query, [line for poem in poems for line in poem]
        )
        ends = np.cumsum(list(map(len, poems)))[:-1]
        return np.stack([self._with_context(lines) for lines in np.split(encoded, ends)])

    def _with_context(self, lines: Vectors) -> Vectors:
        """The weighted mean of (lines, width). A verse with no context keeps its own vector."""
        if self._shape.score == "cosine":
            return blend(lines, lines.shape[1])
        weights = np.array([1.0, *CONTEXT_WEIGHTS][: len(lines)], dtype=np.float32)
        return np.asarray(weights @ lines / weights.sum())

    def candidates(self, variant: str, texts: Sequence[str], chances: ArrayLike) -> Vectors:
        return self._encode(self._models[variant].candidate, texts)

    def pool(self, variant: str, verses: Sequence[PoolVerse], codes: Codes) -> Vectors:
        """A bundle stores no vectors for these towers: they are computed once and cached."""
        texts = [verse.text for verse in verses]
        files = (f"{variant}.safetensors", SHAPE, PAPER_TOWERS)
        identity = repr(([checksum(self._folder / name) for name in files], texts))
        kept = cache_folder("pools") / hashlib.sha256(identity.encode()).hexdigest()[:24]
        return map_vectors(partial(self._encode, self._models[variant].candidate), texts, kept)
