"""LoRA (low-rank adaptation) through PEFT: builds, saves, loads and merges a model's adapter."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, get_peft_model
from safetensors.torch import load_file, save_file

from fairverse.errors import BundleError
from fairverse_models.hub import base_checksum, base_folder, checked_base
from fairverse_models.spec import ADAPTER, ModelSpec

# More rows than this are sorted by length and run in parts, so that little of the work is padding.
_ROWS_AT_ONCE = 64
_CLASSES: dict[str, Any] = {
    "encoder": transformers.AutoModel,
    "seq2seq": transformers.AutoModelForSeq2SeqLM,
    "causal": transformers.AutoModel,
}


def build(spec: ModelSpec, *, dropout: bool = False) -> Any:
    """The frozen base with a new LoRA adapter on every linear layer; with no rank, all trainable.

    Dropout is off unless asked for: it takes a fifth of a CPU's time, and a pass or two over a
    corpus does not overfit an adapter.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = base_folder(spec.base)
    config = transformers.AutoConfig.from_pretrained(folder)
    if spec.layers:
        config.num_hidden_layers = spec.layers
        if spec.kind == "seq2seq":
            config.num_decoder_layers = spec.layers
    for name, value in config.to_dict().items():
        if not dropout and "drop" in name and isinstance(value, float):
            setattr(config, name, 0.0)
    model = _CLASSES[spec.kind].from_pretrained(folder, config=config, dtype=torch.float32)
    if spec.rank:
        return get_peft_model(model, _lora(spec, model))
    model.get_input_embeddings().requires_grad_(spec.embedding_rank is None)
    return model


def _lora(spec: ModelSpec, model: Any) -> LoraConfig:
    assert spec.rank
    kinds = (torch.nn.Linear, transformers.Conv1D)
    targets = [
        name
        for name, module in model.named_modules()
        if isinstance(module, kinds) and not name.startswith(("pooler", "lm_head"))
    ]
    ranks = {"word_embeddings": spec.embedding_rank} if spec.embedding_rank else {}
    return LoraConfig(
        r=spec.rank,
        lora_alpha=spec.rank,
        target_modules=[*targets, *ranks],
        rank_pattern=ranks,
        alpha_pattern=dict.fromkeys(ranks, 1),
        fan_in_fan_out=model.config.model_type == "gpt2",
    )


def _trainable(model: Any) -> dict[str, torch.Tensor]:
    """Named without PEFT's wrappers, so that the file does not depend on how it nests modules."""
    return {
        name.removeprefix("base_model.model.").replace(".default", ""): weight
        for name, weight in model.named_parameters()
        if weight.requires_grad
    }


def save(model: Any, spec: ModelSpec, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    save_tensors(_trainable(model), folder / ADAPTER)
    replace(spec, base_checksum=base_checksum(spec.base)).write(folder)


def save_tensors(tensors: dict[str, torch.Tensor], path: Path) -> None:
    """In half precision, which costs nothing measurable and halves a bundle."""
    save_file({name: t.detach().half().cpu().contiguous() for name, t in tensors.items()}, path)


def load(folder: Path) -> Any:
    """The base with the folder's adapter, or the base as published if the folder has none."""
    spec = ModelSpec.read(folder)
    if not (folder / ADAPTER).exists():
        return build(replace(spec, rank=None)).eval()
    checked_base(folder)
    model = build(spec)
    stored, weights = load_file(folder / ADAPTER), _trainable(model)
    if stored.keys() != weights.keys():
        raise BundleError(f"{folder / ADAPTER} does not fit {spec.base}")
    with torch.no_grad():
        for name, weight in weights.items():
            weight.copy_(stored[name])
    return model.eval()


def merged(model: Any) -> Any:
    """A plain model with the LoRA update merged into its weights."""
    with warnings.catch_warnings(action="ignore"):
        return model.merge_and_unload() if hasattr(model, "merge_and_unload") else model


def pad(rows: list[list[int]], value: int, device: torch.device) -> torch.Tensor:
    """Right-pads to (rows, longest row)."""
    width = max(map(len, rows))
    return torch.tensor([row + [value] * (width - len(row)) for row in rows], device=device)


def pooled(model: Any, spec: ModelSpec, rows: list[list[int]]) -> torch.Tensor:
    """An encoder's vector for each row of token ids: (rows, width)."""
    if len(rows) > _ROWS_AT_ONCE:
        order = sorted(range(len(rows)), key=lambda at: len(rows[at]))
        starts = range(0, len(rows), _ROWS_AT_ONCE)
        parts = [
            pooled(model, spec, [rows[at] for at in order[s : s + _ROWS_AT_ONCE]]) for s in starts
        ]
        return torch.cat(parts)[torch.tensor(order).argsort()]
    device = next(model.parameters()).device
    mask = pad([[1] * len(row) for row in rows], 0, device)
    ids = pad(rows, model.config.pad_token_id, device)
    output = model(input_ids=ids, attention_mask=mask)
    mean = (output.last_hidden_state * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
    vectors: torch.Tensor = mean if spec.pooling == "mean" else output.pooler_output
    return vectors
