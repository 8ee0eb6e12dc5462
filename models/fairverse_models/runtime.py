"""Runs a stored model with CTranslate2: int8 on a CPU, half precision on CUDA.

Activations are quantised row by row, so an answer does not depend on the rest of its batch. It does
depend on the processor: the int8 matrix product differs between AVX2 and AVX-512 with VNNI.
"""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fairverse.serving.host import cache_folder, threads
from fairverse.storage.files import checksum
from fairverse.verse.text import plain
from fairverse_models.devices import has_cuda as has_cuda
from fairverse_models.model_cache import cached, convert
from fairverse_models.spec import ADAPTER, SPEC, ModelSpec

Vectors = NDArray[np.float32]

MAX_TOKENS = 128
_BATCH_TOKENS = {"cpu": 512, "cuda": 4_096}
# Only attention pays for padding, and most verses fit in one step.
_WIDTH_STEP = 16
# Fewer are tokenized sooner than the tokenizer's threads wake.
_PARALLEL_TEXTS = 256


def compiled(folder: Path, cache: Path | None = None) -> Path:
    """The model in CTranslate2's format, exported on first use and kept in the user's cache."""
    stored = [checksum(folder / name) for name in (SPEC, ADAPTER) if (folder / name).exists()]
    identity = " ".join([*stored, ctranslate2.__version__])
    target = (cache or cache_folder("models")) / hashlib.sha256(identity.encode()).hexdigest()[:24]
    return cached(target, lambda: convert("fairverse_models.export", folder, target))


def options(*, int8: bool = True) -> dict[str, Any]:
    """How to load a CTranslate2 model on this machine."""
    if has_cuda():
        # T5's activations overflow float16, and what cannot bear int8 needs its three more bits.
        half = "bfloat16" if int8 else "float16"
        known = half in ctranslate2.get_supported_compute_types("cuda")
        return {"device": "cuda", "compute_type": half if known else "float32"}
    # A verse's matrices are too small to share between threads, so each thread takes a batch.
    return {
        "device": "cpu",
        "compute_type": "int8" if int8 else "float32",
        "inter_threads": threads(),
        "intra_threads": 1,
    }


class Tokens:
    """A tokenizer that is set up once and never changed, so threads can share it."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        if len(texts) < _PARALLEL_TEXTS:
            return [self.tokenizer.encode(plain(text)).ids for text in texts]
        return [own.ids for own in self.tokenizer.encode_batch_fast(list(map(plain, texts)))]


class Encoder:
    """A transformer encoder with mean or CLS pooling."""

    def __init__(self, folder: Path, cache: Path | None = None, *, int8: bool = True) -> None:
        target = compiled(folder, cache)
        self._pooling = ModelSpec.read(folder).pooling
        self._tokens = Tokens(target)
        self._model = ctranslate2.Encoder(str(target), **options(int8=int8))
        self._threads = ThreadPoolExecutor(threads())

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """(texts, hidden). A text is padded by its own length, never to its batch's longest.

        Padding moves a sum's last bit, which int8 quantisation would magnify.
        """
        rows = self._tokens(texts)
        by_width: dict[int, list[int]] = {}
        for position, row in enumerate(rows):
            by_width.setdefault(width_for(len(row)), []).append(position)
        batches = []
        for width, positions in by_width.items():
            size = _BATCH_TOKENS[self._model.device] // width
            batches += [positions[start : start + size] for start in range(0, len(positions), size)]
        run = self._threads.map if len(batches) > 1 else map
        found = run(self._pooled, ([rows[at] for at in batch] for batch in batches))
        return np.concatenate(list(found))[np.argsort(np.concatenate(batches))]

    def _pooled(self, rows: list[list[int]]) -> Vectors:
        width = width_for(len(rows[0]))
        ids = np.array([row + [0] * (width - len(row)) for row in rows], dtype=np.int32)
        lengths = np.array(list(map(len, rows)), dtype=np.int32)
        inputs = [ctranslate2.StorageView.from_array(array) for array in (ids, lengths)]
        if on_device := self._model.device == "cuda":
            inputs = [view.to_device(ctranslate2.Device.cuda) for view in inputs]
        output = self._model.forward_batch(*inputs)
        states = output.last_hidden_state if self._pooling == "mean" else output.pooler_output
        if on_device:
            states = states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        if self._pooling != "mean":
            return np.array(states, dtype=np.float32)
        shares = (np.arange(width) < lengths[:, None]) / lengths[:, None]
        return np.asarray(np.einsum("tpw,tp->tw", np.asarray(states), shares.astype(np.float32)))


def width_for(tokens: int) -> int:
    return -(-tokens // _WIDTH_STEP) * _WIDTH_STEP
