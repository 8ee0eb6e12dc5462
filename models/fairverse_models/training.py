"""One training loop for every model: AdamW, linear warm-up and decay, and atomic checkpoints."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from safetensors.torch import load_file, save_file

from fairverse.storage.files import replacing
from fairverse.storage.progress import track
from fairverse_models.devices import device as device

Item = TypeVar("Item")
Batch = TypeVar("Batch")

_CHECKPOINT_SECONDS = 45


def has_bfloat16() -> bool:
    """Whether the device multiplies bfloat16 natively. Emulated, it is far slower than float32."""
    if device().type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def batches(
    items: Sequence[Item],
    size: int,
    steps: int,
    seed: int,
    length: Callable[[Item], int] | None = None,
) -> list[list[Item]]:
    """Exactly `steps` shuffled batches, epoch after epoch. `length` buckets them, to save padding."""
    rng = random.Random(seed)
    planned: list[list[Item]] = []
    while len(planned) < steps:
        epoch = rng.sample(items, min(len(items), size * (steps - len(planned))))
        if length:
            epoch.sort(key=lambda item: length(item) + 3 * rng.random())
        cut = [epoch[start : start + size] for start in range(0, len(epoch), size)]
        planned += rng.sample(cut, len(cut))
    return planned[:steps]


def fit(
    model: torch.nn.Module,
    planned: Sequence[Batch],
    loss: Callable[[Batch], torch.Tensor],
    rate: float,
    name: str,
    checkpoint: Path | None = None,
    *,
    max_norm: float = 1.0,
) -> None:
    """Takes one step for each planned batch. `rate` is the peak, reached after a tenth of them.

    With a `checkpoint`, a second call resumes where the first stopped, and ends on the same weights.
    It holds only the trainable weights and their optimizer state.
    """
    model.to(device()).train()
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=rate, fused=True)
    done = _restore(checkpoint, weights, optimizer) if checkpoint and checkpoint.exists() else 0
    steps, due = len(planned), time.monotonic() + _CHECKPOINT_SECONDS
    seed = torch.initial_seed()
    # In data-parallel training, every process reads the checkpoint and the first alone writes it.
    writes = not torch.distributed.is_initialized() or torch.distributed.get_rank() == 0
    for step in track(range(done, steps), name, total=steps, done=done):
        torch.manual_seed(seed + step)
        optimizer.param_groups[0]["lr"] = rate * min(
            (step + 1) / (0.1 * steps), (steps - step) / (0.9 * steps), 1
        )
        optimizer.zero_grad()
        loss(planned[step]).backward()
        torch.nn.utils.clip_grad_norm_(weights, max_norm)
        optimizer.step()
        if checkpoint and writes and (now := time.monotonic()) >= due:
            _store(checkpoint, step + 1, weights, optimizer)
            # A large model's checkpoint takes seconds, so it is written less often.
            due = now + _CHECKPOINT_SECONDS * max(1.0, 3 * (time.monotonic() - now))
    torch.manual_seed(seed)
    model.eval()


def _store(
    path: Path, done: int, weights: Sequence[torch.Tensor], optimizer: torch.optim.Optimizer
) -> None:
    tensors = {"done": torch.tensor(done)}
    for number, weight in enumerate(weights):
        state = {"weight": weight.detach(), **optimizer.state[weight]}
        tensors |= {f"{number}.{key}": value.contiguous() for key, value in state.items()}
    with replacing(path) as partial:
        save_file(tensors, partial)


def _restore(path: Path, weights: Sequence[torch.Tensor], optimizer: torch.optim.Optimizer) -> int:
    tensors = load_file(path)
    done = int(tensors.pop("done"))
    for name, value in tensors.items():
        number, key = name.split(".")
        weight = weights[int(number)]
        if key == "weight":
            weight.data.copy_(value)
        else:
            optimizer.state[weight][key] = value.to(weight.device, copy=True)
    return done
