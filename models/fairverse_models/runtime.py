"""Runs a stored model with CTranslate2: int8 on a CPU, half precision on CUDA.

CTranslate2 scales activations row by row, so an answer does not depend on the rest of its batch.
"""

import hashlib
import logging
import os
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Tokenizer

from fairverse.errors import BundleError
from fairverse.files import checksum
from fairverse.host import cache_folder, threads
from fairverse.text import plain
from fairverse_models.spec import ADAPTER, SPEC, ModelSpec

Vectors = NDArray[np.float32]

MAX_TOKENS = 128
_BATCH_TOKENS = 512

log = logging.getLogger(__name__)


def compiled(folder: Path, cache: Path | None = None) -> Path:
    """The model in the runtime's format, made on first use and kept in the user's cache."""
    stored = [checksum(folder / name) for name in (SPEC, ADAPTER) if (folder / name).exists()]
    identity = " ".join([*stored, ctranslate2.__version__])
    target = (cache or cache_folder("models")) / hashlib.sha256(identity.encode()).hexdigest()[:24]
    # An image comes with its models made, on a file system that has no room for a lock.
    if target.exists():
        return target
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            log.info("preparing %s for its first use", ModelSpec.read(folder).base)
            command = [sys.executable, "-m", "fairverse_models.export", str(folder), str(target)]
            ran = subprocess.run(command, capture_output=True, text=True, check=False)
            if ran.returncode:
                raise BundleError(
                    ran.stderr.strip().rpartition("\n")[2] or f"cannot prepare {folder}"
                )
    return target


def has_cuda() -> bool:
    return os.environ.get("FAIRVERSE_DEVICE") != "cpu" and ctranslate2.get_cuda_device_count() > 0


def options(*, int8: bool = True) -> dict[str, Any]:
    """How to load a CTranslate2 model on this machine."""
    if has_cuda():
        # T5's activations overflow float16, so a GPU that has bfloat16 gets that.
        wide = "bfloat16" in ctranslate2.get_supported_compute_types("cuda")
        return {"device": "cuda", "compute_type": "bfloat16" if wide else "auto"}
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
        return [self.tokenizer.encode(plain(text)).ids for text in texts]


class Encoder:
    """Texts to vectors."""

    def __init__(self, folder: Path, cache: Path | None = None, *, int8: bool = True) -> None:
        target = compiled(folder, cache)
        self._pooling = ModelSpec.read(folder).pooling
        self._tokens = Tokens(target)
        self._model = ctranslate2.Encoder(str(target), **options(int8=int8))
        self._threads = ThreadPoolExecutor(threads())

    def __call__(self, texts: Sequence[str]) -> Vectors:
        rows = self._tokens(texts)
        by_length: dict[int, list[int]] = {}
        for position, row in enumerate(rows):
            by_length.setdefault(len(row), []).append(position)
        batches = []
        for length, positions in by_length.items():
            size = max(1, _BATCH_TOKENS // length)
            batches += [positions[start : start + size] for start in range(0, len(positions), size)]
        run = self._threads.map if len(batches) > 1 else map
        vectors: dict[int, Vectors] = {}
        found = run(self._pooled, ([rows[at] for at in batch] for batch in batches))
        for batch, own in zip(batches, found, strict=True):
            vectors.update(zip(batch, own, strict=True))
        return np.stack([vectors[position] for position in range(len(rows))])

    def _pooled(self, rows: list[list[int]]) -> Vectors:
        output = self._model.forward_batch(rows)
        states = output.last_hidden_state if self._pooling == "mean" else output.pooler_output
        if self._model.device == "cuda":
            states = states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu)
        vectors = np.array(states, dtype=np.float32)
        return np.asarray(vectors.mean(axis=1)) if self._pooling == "mean" else vectors
