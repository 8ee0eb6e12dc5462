"""Chooses between the CPU and CUDA, for CTranslate2 and for PyTorch, which each may lack it.

`FAIRVERSE_DEVICE` is `auto`, `cpu` or `cuda`. Only `cuda` makes a GPU that cannot be used an error.
"""

import ctypes
import logging
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from fairverse.errors import FairverseError, InvalidArgument

if TYPE_CHECKING:
    import torch

_NO_GPU = "no NVIDIA GPU with a working driver was found"
_INSTALL = 'pip install ".[gpu]"'
# CTranslate2's wheels are built for CUDA 12, and PyTorch's bring 13. One process can hold both.
_CUBLAS = ("libcublasLt.so.12", "libcublas.so.12")

log = logging.getLogger(__name__)


def has_cuda() -> bool:
    """Whether CTranslate2 runs on a GPU."""
    return _uses_cuda(_ctranslate2_problem)


def torch_has_cuda() -> bool:
    return _uses_cuda(_torch_problem)


def device() -> "torch.device":
    import torch

    return torch.device("cuda" if torch_has_cuda() else "cpu")


def _uses_cuda(problem_of: Callable[[], str]) -> bool:
    wanted = os.environ.get("FAIRVERSE_DEVICE", "").strip().lower() or "auto"
    if wanted not in ("auto", "cpu", "cuda"):
        raise InvalidArgument("FAIRVERSE_DEVICE must be auto, cpu or cuda")
    if wanted == "cpu":
        return False
    problem = problem_of()
    if problem and wanted == "cuda":
        raise FairverseError(f"FAIRVERSE_DEVICE is cuda, but {problem}")
    if problem not in ("", _NO_GPU):
        _warn_once(problem)
    return not problem


@cache
def _warn_once(problem: str) -> None:
    log.warning("using the CPU, because %s", problem)


@cache
def _ctranslate2_problem() -> str:
    import ctranslate2

    if not ctranslate2.get_cuda_device_count():
        return _NO_GPU
    # It looks for cuBLAS only at its first matrix product, and not among Python's packages.
    wheels = [Path(folder, "nvidia", "cublas", "lib") for folder in sys.path]
    folder = next((str(own) for own in wheels if (own / _CUBLAS[-1]).exists()), "")
    try:
        for name in _CUBLAS:
            ctypes.CDLL(str(Path(folder, name)))
    except OSError:
        return f"CTranslate2 needs cuBLAS 12 for the GPU; to get it: {_INSTALL}"
    return ""


@cache
def _torch_problem() -> str:
    if not find_spec("torch"):
        return f"a search on the GPU needs PyTorch; to get it: {_INSTALL}"
    import torch

    if torch.cuda.is_available():
        return ""
    if not Path("/dev/nvidiactl").exists():
        return _NO_GPU
    if not torch.version.cuda:
        return f"this PyTorch is built without CUDA; to get one with it: {_INSTALL}"
    return f"the driver is too old for PyTorch's CUDA {torch.version.cuda}, or shows it no GPU"
