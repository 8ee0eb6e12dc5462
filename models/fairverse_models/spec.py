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
    """A model on huggingface.co, perhaps as `NAME@REVISION`, or a folder."""
    kind: Literal["encoder", "seq2seq", "causal"] = "encoder"
    layers: int | None = None
    """Keep only this many of the base's layers, from the bottom."""
    rank: int | None = 16
    """The LoRA rank; None trains and stores every weight."""
    embedding_rank: int | None = 0
    """The LoRA rank of the word embeddings; 0 freezes them, and None trains them whole."""
    pooling: Literal["mean", "first"] = "mean"
    """How an encoder makes one vector: the mean of its last layer, or BERT's pooled first token."""
    base_checksum: str = ""
    """The checksum of the base's weights at training time. An adapter fits no other weights."""

    def write(self, folder: Path) -> None:
        write_json(folder / SPEC, asdict(self))

    @classmethod
    def read(cls, folder: Path) -> "ModelSpec":
        return cls(**read_json(folder / SPEC))
