"""A model on disk: the name of a pretrained base, and only what was trained on top of it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from fairverse.storage.files import read_json, write_json

SPEC = "model.json"
ADAPTER = "adapter.safetensors"
HEAD = "head.safetensors"


@dataclass(frozen=True)
class ModelSpec:
    base: str
    """A model on huggingface.co, or a folder."""
    kind: Literal["encoder", "seq2seq", "causal"] = "encoder"
    layers: int | None = None
    """Keep only this many of the base's layers, from the bottom."""
    rank: int | None = 16
    """The rank of the adapter; None trains and stores every weight."""
    embedding_rank: int | None = 0
    """The same for the word embeddings, which is where a lexicon is learned; 0 leaves them be."""
    pooling: Literal["mean", "first"] = "mean"
    """How an encoder makes one vector: the mean of its last layer, or BERT's pooled first token."""
    base_checksum: str = ""
    """Of the base's weights when it was trained: an adapter means nothing over other weights."""

    def write(self, folder: Path) -> None:
        write_json(folder / SPEC, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "ModelSpec":
        return cls(**read_json(folder / SPEC))
