"""The paper's dual encoder (appendix A.4): SentencePiece, a Transformer, ReLU and SoftSign."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from sentencepiece import SentencePieceProcessor
from torch import Tensor, nn

from fairverse.storage.files import read_json
from fairverse.verse.text import plain
from fairverse_models import lora
from fairverse_models.training import device
from fairverse_retrieval.towers.model import PAPER_TOWERS

SHAPE = "shape.json"
PAD = 0
_LONGEST = 64


@dataclass(frozen=True)
class Shape:
    pieces: int = 16_000
    """The size of the SentencePiece vocabulary."""
    layers: int = 4
    heads: int = 4
    hidden: int = 1_024
    output: int = 500
    dropout: float = 0.1
    score: Literal["dot", "cosine"] = "dot"
    """The scoring function S(x, y). The paper's is the dot product (section 2)."""

    @classmethod
    def read(cls, folder: Path) -> "Shape":
        """Towers stored with no `score` were trained with the cosine."""
        return cls(**{"score": "cosine"} | read_json(folder / SHAPE))


class Pieces:
    def __init__(self, folder: Path) -> None:
        self._model = SentencePieceProcessor(model_file=str(folder / PAPER_TOWERS))

    def __call__(self, texts: Sequence[str]) -> Tensor:
        """Padded token ids: (texts, time)."""
        rows = self._model.encode(list(map(plain, texts)), add_bos=True, num_threads=1)
        return lora.pad([row[:_LONGEST] for row in rows], PAD, device())


class Tower(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._normalize = shape.score == "cosine"
        self.pieces = nn.Embedding(shape.pieces, shape.hidden)
        self.positions = nn.Embedding(_LONGEST, shape.hidden)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                shape.hidden,
                shape.heads,
                shape.hidden,
                shape.dropout,
                batch_first=True,
                norm_first=True,
            )
            for _ in range(shape.layers)
        )
        self.top = nn.Sequential(
            nn.LayerNorm(shape.hidden),
            nn.Linear(shape.hidden, shape.output),
            nn.ReLU(),
            nn.Linear(shape.output, shape.output),
            nn.Softsign(),
        )

    def forward(self, ids: Tensor) -> Tensor:
        """ids: (batch, time); gives (batch, output), by mean pooling. In bfloat16 on CUDA."""
        with torch.autocast("cuda", torch.bfloat16, enabled=ids.is_cuda):
            states = self.pieces(ids) + self.positions.weight[: ids.shape[1]]
            for layer in self.layers:
                states = layer(states, src_key_padding_mask=ids == PAD)
            real = (ids != PAD)[..., None]
            vectors = self.top(states.masked_fill(~real, 0.0).sum(1) / real.sum(1))
        return nn.functional.normalize(vectors.float()) if self._normalize else vectors.float()


class DualEncoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.query, self.candidate = Tower(shape), Tower(shape)

    def forward(self, verses: Tensor, candidates: Tensor) -> tuple[Tensor, Tensor]:
        return self.query(verses), self.candidate(candidates)
