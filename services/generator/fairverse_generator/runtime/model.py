"""The converted generator, loaded and ready for decoding steps."""

import hashlib
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load_file

from fairverse.serving.host import cache_folder, threads
from fairverse.storage.files import checksum, read_json
from fairverse_generator.prompt import Condition, PromptFormat
from fairverse_models.hub import base_folder
from fairverse_models.model_cache import cached, convert
from fairverse_models.spec import ADAPTER, HEAD, SPEC, ModelSpec

Vectors = NDArray[np.float32]

GRAPH = "step.onnx"
EMBEDDINGS = "embeddings.npy"
MAX_POSITIONS = 2_048
_GRAPH_VERSION = 2


def converted(folder: Path) -> Path:
    """Made on first use and kept in the user's cache, by a process that takes its memory with it."""
    identity = f"{_GRAPH_VERSION} {checksum(folder / SPEC)} {checksum(folder / ADAPTER)}"
    target = cache_folder("models") / hashlib.sha256(identity.encode()).hexdigest()[:24]

    def make() -> None:
        base_folder(ModelSpec.read(folder).base, progress=True)
        convert(f"{__package__}.convert", folder, target)

    return cached(target, make)


class LanguageModel:
    """It holds no state, so threads can share it. A `TokenTree` holds each poem's."""

    def __init__(self, folder: Path, threads_a_step: int | None = None) -> None:
        target = converted(folder)
        self.prompts = PromptFormat(target)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads_a_step or threads()
        # The shapes change at every step, so a memory plan would never be used twice.
        options.enable_mem_pattern = False
        # An arena would keep as much as the largest step ever needed.
        options.enable_cpu_mem_arena = False
        # Idle threads that spin would take the cores from the other services.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = onnxruntime.InferenceSession(
            target / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        config = read_json(target / "config.json")
        heads, self.kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
        self.queries_a_key, self.head_width = heads // self.kv_heads, config["hidden_size"] // heads
        self.layers = len(self.session.get_outputs()) // 2 - 1
        self._embeddings = np.load(target / EMBEDDINGS, mmap_mode="r")
        stored = load_file(folder / HEAD)
        self._tables = [stored[name].astype(np.float32) for name in Condition._fields]

    def embed(self, tokens: list[int], conditions: list[Condition]) -> Vectors:
        """(tokens, width)."""
        inputs: Vectors = self._embeddings[tokens].astype(np.float32)
        for table, rows in zip(self._tables, np.array(conditions).T, strict=True):
            inputs += table[rows]
        return inputs
