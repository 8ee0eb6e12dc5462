"""A stored model's weights in NumPy, with its adapter merged into its base."""

import re
from pathlib import Path
from typing import Any, cast

import ml_dtypes  # noqa: F401  # Teaches NumPy the bfloat16 in which some bases are stored.
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

from fairverse.errors import BundleError
from fairverse_models.spec import ADAPTER, ModelSpec

Tensor = NDArray[np.float32]

# A checkpoint with a task's head nests the encoder under its family's name.
_FAMILY = re.compile(r"^(?:bert|roberta)\.")


def _current_name(stored: str) -> str:
    """BERT's first checkpoints keep TensorFlow's names for a layer norm's weights."""
    return _FAMILY.sub("", stored).replace(".gamma", ".weight").replace(".beta", ".bias")


class Weights:
    """Tensors go by their names in `transformers`, and come in float32."""

    def __init__(self, base: Path, folder: Path) -> None:
        self.spec, self._folder = ModelSpec.read(folder), folder
        self._base = cast(Any, safe_open(base / "model.safetensors", "np"))
        stored = self._base.keys()
        self._names = {_current_name(name): name for name in stored}
        self._adapter = load_file(folder / ADAPTER) if (folder / ADAPTER).exists() else {}
        self._unused = set(self._adapter)

    def __contains__(self, name: str) -> bool:
        return name in self._adapter or name in self._names

    def __getitem__(self, name: str) -> Tensor:
        """The trained tensor, or else the base's."""
        if name not in self:
            raise self._misfit(f"neither has {name}")
        self._unused.discard(name)
        if name in self._adapter:
            return np.asarray(self._adapter[name], dtype=np.float32)
        return np.asarray(self._base.get_tensor(self._names[name]), dtype=np.float32)

    def linear(self, *layers: str) -> Tensor:
        """The layers' W + BA, stacked: (outputs, inputs). LoRA's alpha is its rank, so no factor."""
        merged = [self[f"{layer}.weight"] for layer in layers]
        if self._adapter and self.spec.rank:
            for at, layer in enumerate(layers):
                update = self[f"{layer}.lora_B.weight"] @ self[f"{layer}.lora_A.weight"]
                merged[at] = self._added(layer, merged[at], update)
        return np.concatenate(merged)

    def embeddings(self, layer: str) -> Tensor:
        """(tokens, width). Here LoRA's alpha is one, so the update is divided by its rank."""
        table = self[f"{layer}.weight"]
        if f"{layer}.lora_embedding_A" not in self:
            return table
        down, up = self[f"{layer}.lora_embedding_A"], self[f"{layer}.lora_embedding_B"]
        return self._added(layer, table, (up @ down).T * np.float32(1 / len(down)))

    def check_all_used(self) -> None:
        if self._unused:
            raise self._misfit(f"the model has no place for {min(self._unused)}")

    def _added(self, layer: str, weight: Tensor, update: Tensor) -> Tensor:
        if weight.shape != update.shape:
            raise self._misfit(f"their shapes differ at {layer}")
        return weight + update

    def _misfit(self, reason: str) -> BundleError:
        return BundleError(f"{self._folder / ADAPTER} does not fit {self.spec.base}: {reason}")
