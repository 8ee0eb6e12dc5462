"""Folds a LoRA adapter into a Llama model and writes one decoding step as an int8 ONNX graph.

    python -m fairverse_generator.runtime.convert MODEL_FOLDER TARGET

A few channels of the residual stream are far larger than the rest, which ruins plain int8. So the
stream is rotated by an orthogonal matrix that is folded into the weights (QuaRot, Ashkboos et al.
2024): the function is the same, and no channel stands out. The input of each MLP's last layer
cannot be rotated for free, so the graph rotates it at each step.

The graph takes `n` new tokens, which attend to `slots` cached ones and to each other under a mask:

    inputs (n, width), positions (1, n), mask (n * heads / kv_heads, slots + n), scored (m,),
    and for each layer keys and values (kv_heads, slots, head_width)
    -> log_probabilities (m, vocabulary), states (m, width),
       and for each layer the new keys and values (kv_heads, n, head_width)
"""

import math
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx  # Also teaches NumPy the bfloat16 in which base models are stored.
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file
from scipy.stats import ortho_group

from fairverse.errors import BundleError, FairverseError
from fairverse.storage.files import read_json, replacing
from fairverse_generator.runtime.model import EMBEDDINGS, GRAPH, MAX_POSITIONS, Vectors
from fairverse_models.hub import checked_base
from fairverse_models.spec import ADAPTER, ModelSpec

_CONTRIB = "com.microsoft"
_BLOCK = 64
# Seven bits, because a processor without VNNI overflows on sums of 8-bit products.
_LARGEST_WEIGHT = 63


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def op(self, kind: str, *inputs: Any, outputs: int = 1, **attributes: Any) -> Any:
        """An input is the name of an earlier output, or a constant."""
        names = [f"node{len(self.nodes)}.{number}" for number in range(outputs)]
        given = [name if isinstance(name, str) else self.constant(name) for name in inputs]
        self.nodes.append(helper.make_node(kind, given, names, **attributes))
        return names[0] if outputs == 1 else names

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.ascontiguousarray(value), name))
        return name

    def linear(self, rows: str, weight: Vectors) -> Any:
        """weight: (outputs, inputs), with a scale for each output."""
        scales = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT + 1e-12
        quantized = np.rint(weight / scales[:, None]).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", rows, quantized.T, scales, domain=_CONTRIB)

    def rotated_linear(self, rows: str, weight: Vectors) -> Any:
        """The same, for rows that have outliers. Each is rotated and brought to unit length first.

        The rotation is a Kronecker product, so it costs two small matrix products.
        """
        outputs, inputs = weight.shape
        shape = [-1, inputs // (block := math.gcd(inputs, _BLOCK)), block]
        left, right = map(_rotation, shape[1:])
        grids = self.op("MatMul", left, self.op("MatMul", self.op("Reshape", rows, shape), right))
        turned = self.op("Reshape", grids, [-1, inputs])
        lengths = self.op("Add", self.op("ReduceL2", turned, [1]), np.float32(1e-12))
        weight = (left @ weight.reshape(shape) @ right).reshape(outputs, inputs)
        return self.op("Mul", self.linear(self.op("Div", turned, lengths), weight), lengths)


def _rotation(size: int) -> Vectors:
    return np.asarray(ortho_group.rvs(size, random_state=0), dtype=np.float32)


class _Llama:
    def __init__(self, base: Path, adapter: dict[str, Any]) -> None:
        self.graph, self._adapter = _Graph(), adapter
        self._base: Any = safe_open(base / "model.safetensors", "np")
        self.config = config = read_json(base / "config.json")
        self._heads, self._kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
        self._head_width = width = config["hidden_size"] // self._heads
        self._rotation, self._value_rotation = map(_rotation, (config["hidden_size"], width))
        frequencies = config["rope_theta"] ** -(np.arange(0, width, 2) / width)
        angles = np.outer(np.arange(MAX_POSITIONS), frequencies).astype(np.float32)
        self._rope = [self.graph.constant(part(angles)) for part in (np.cos, np.sin)]

    def weight(self, name: str) -> Vectors:
        """With the adapter's B @ A added. Its alpha equals its rank, so there is no factor."""
        weight: Vectors = self._base.get_tensor(f"model.{name}.weight").astype(np.float32)
        if f"{name}.lora_A.weight" in self._adapter:
            down, up = (self._adapter[f"{name}.lora_{s}.weight"].astype(np.float32) for s in "AB")
            weight += up @ down
        return weight

    def build(self, layers: int) -> list[str]:
        """Gives the names of the outputs."""
        op, cached = self.graph.op, []
        stream = op("MatMul", "inputs", self._rotation)
        for layer in range(layers):
            heard, keys, values = self._attention(self._normalized(stream), layer)
            stream = op("Add", stream, heard)
            stream = op("Add", stream, self._mlp(self._normalized(stream), layer))
            cached += [keys, values]
        states = self._normalized(op("Gather", stream, "scored"))
        head = self.weight("embed_tokens")
        # Softmax ignores what all rows of the head share, which would only use up precision.
        logits = self.graph.linear(states, self._reading(head - head.mean(axis=0), "norm"))
        return [op("LogSoftmax", logits), states, *cached]

    def _normalized(self, stream: str) -> Any:
        """RMSNorm without its gain, which `_reading` folds into the next weights."""
        ones, epsilon = np.ones(len(self._rotation), np.float32), self.config["rms_norm_eps"]
        return self.graph.op("SimplifiedLayerNormalization", stream, ones, epsilon=epsilon)

    def _reading(self, weight: Vectors, norm: str) -> Vectors:
        return (weight * self.weight(norm)) @ self._rotation

    def _attention(self, rows: str, layer: int) -> tuple[str, str, str]:
        op, width, kv_heads = self.graph.op, self._head_width, self._kv_heads
        query, key, value, out = (self.weight(f"layers.{layer}.self_attn.{s}_proj") for s in "qkvo")
        value = (self._value_rotation.T @ value.reshape(kv_heads, width, -1)).reshape(value.shape)
        out = (out.reshape(-1, width) @ self._value_rotation).reshape(out.shape)
        joined = self._reading(np.vstack([query, key, value]), f"layers.{layer}.input_layernorm")
        sizes = [len(query), len(key), len(value)]
        parts = op("Split", self.graph.linear(rows, joined), sizes, axis=1, outputs=3)
        for at in (0, 1):
            batch = op("Unsqueeze", parts[at], [0])
            parts[at] = op("RotaryEmbedding", batch, "positions", *self._rope, domain=_CONTRIB)
        queries, keys, values = (
            op("Transpose", op("Reshape", part, [-1, kv_heads, size // kv_heads]), perm=[1, 0, 2])
            for part, size in zip(parts, sizes, strict=True)
        )
        scores = op(
            "FusedMatMul",
            op("Reshape", queries, [kv_heads, -1, width]),
            op("Concat", f"keys{layer}", keys, axis=1),
            transB=1,
            alpha=width**-0.5,
            domain=_CONTRIB,
        )
        attention = op("Softmax", op("Add", scores, "mask"))
        heard = op("MatMul", attention, op("Concat", f"values{layer}", values, axis=1))
        heard = op("Reshape", heard, [kv_heads, -1, len(query) // kv_heads])
        heard = op("Reshape", op("Transpose", heard, perm=[1, 0, 2]), [-1, len(query)])
        return self.graph.linear(heard, self._rotation.T @ out), keys, values

    def _mlp(self, rows: str, layer: int) -> Any:
        op, norm = self.graph.op, f"layers.{layer}.post_attention_layernorm"
        gate, up, down = (
            self.weight(f"layers.{layer}.mlp.{s}_proj") for s in ("gate", "up", "down")
        )
        both = self.graph.linear(rows, self._reading(np.vstack([gate, up]), norm))
        gates, ups = op("Split", both, axis=1, num_outputs=2, outputs=2)
        hidden = op("Mul", op("QuickGelu", gates, alpha=1.0, domain=_CONTRIB), ups)
        return self.graph.rotated_linear(hidden, self._rotation.T @ down)


def convert(source: Path, target: Path) -> None:
    spec, base = ModelSpec.read(source), checked_base(source)
    config = read_json(base / "config.json")
    if config["model_type"] != "llama" or not config["tie_word_embeddings"] or not spec.rank:
        raise BundleError(f"{spec.base} is not a Llama model with tied embeddings and an adapter")
    model = _Llama(base, load_file(source / ADAPTER))
    layers = spec.layers or config["num_hidden_layers"]
    outputs = model.build(layers)
    floats = ["inputs", "mask", *(f"{k}{n}" for n in range(layers) for k in ("keys", "values"))]
    kinds = dict.fromkeys(floats, TensorProto.FLOAT)
    kinds |= dict.fromkeys(("positions", "scored"), TensorProto.INT64)
    graph = helper.make_graph(
        model.graph.nodes,
        "step",
        [helper.make_tensor_value_info(name, kind, None) for name, kind in kinds.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        model.graph.constants,
    )
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_CONTRIB, 1)]
    with replacing(target) as partial:
        partial.mkdir()
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), partial / GRAPH)
        np.save(partial / EMBEDDINGS, model.weight("embed_tokens").astype(np.float16))
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(base / name, partial / name)


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except FairverseError as error:
        sys.exit(str(error))
