"""Draws verses from the generator."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers import Conv1D

from fairverse_models import adapters
from fairverse_models.training import device
from fairverse_retrieval.generator.model import END, Generator, Prompt

_BATCH = 256
_MOST_TOKENS = 20
_TEMPERATURE = 0.85
_TOP_K = 200
# A token this much less likely than the likeliest is where broken grammar comes from.
_MIN_P = 0.02


@dataclass(frozen=True)
class Draft:
    text: str
    fluency: float
    """The generator's mean log-probability for its tokens."""


class Sampler:
    def __init__(self, model: Generator) -> None:
        """Takes the model over: it can no longer be trained or saved."""
        model.body = adapters.merged(model.body)
        self.model = model.to(device()).eval()
        if device().type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm"):
            _quantize(model)

    def draw(self, prompts: Sequence[Prompt], seed: int) -> list[Draft]:
        """A verse for each prompt, less any that did not end."""
        torch.manual_seed(seed)
        by_length: dict[int, list[Prompt]] = {}
        for prompt in sorted(prompts, key=lambda prompt: prompt.syllables):
            by_length.setdefault(len(prompt.last_word), []).append(prompt)
        return [
            draft
            for alike in by_length.values()
            for start in range(0, len(alike), _BATCH)
            for draft in self._draw(alike[start : start + _BATCH])
        ]

    @torch.inference_mode()
    def _draw(self, prompts: list[Prompt]) -> list[Draft]:
        model = self.model
        columns = [(model.opening(p), p.poet, p.syllables) for p in prompts]
        fed, poets, syllables = (
            torch.tensor(c, device=device()) for c in zip(*columns, strict=True)
        )
        written, likelihood = fed[:, :0], torch.zeros(len(prompts), device=device())
        drafts: list[Draft] = []
        cache = None
        for step in range(1, _MOST_TOKENS + 1):
            output = model.states(fed, poets, syllables, past_key_values=cache, use_cache=True)
            chosen, chance = _choose(model.logits(output.last_hidden_state[:, -1], poets))
            likelihood += chance
            ended = chosen == END
            finished = zip(written[ended].tolist(), likelihood[ended].tolist(), strict=True)
            drafts += [Draft(model.decode(tokens), total / step) for tokens, total in finished]
            going = (~ended).nonzero()[:, 0]
            if not len(going):
                break
            cache = output.past_key_values
            if ended.any():
                cache.batch_select_indices(going)
            fed = chosen[going, None]
            written = torch.cat([written[going], fed], dim=1)
            poets, syllables, likelihood = poets[going], syllables[going], likelihood[going]
        return drafts


def _choose(logits: Tensor) -> tuple[Tensor, Tensor]:
    """logits: (batch, vocabulary). Gives each row's token, and its log-probability."""
    chances, tokens = logits.log_softmax(-1).topk(min(_TOP_K, logits.shape[1]))
    relative = (chances - chances[:, :1]).exp()
    picked = torch.multinomial(relative.pow(1 / _TEMPERATURE) * (relative >= _MIN_P), 1)
    return tokens.gather(1, picked)[:, 0], chances.gather(1, picked)[:, 0]


def _quantize(model: Generator) -> None:
    """int8 for the layers that read normalised input. The others meet outliers that int8 ruins."""
    names = set()
    for name, module in list(model.named_modules()):
        if isinstance(module, Conv1D) and not name.endswith("mlp.c_proj"):
            linear = nn.Linear(*module.weight.shape)
            linear.weight.data, linear.bias.data = (
                module.weight.data.T.contiguous(),
                module.bias.data,
            )
            model.set_submodule(name, linear)
            names.add(name)
    with warnings.catch_warnings(action="ignore"):
        quantization = torch.ao.quantization
        settings = dict.fromkeys(names, quantization.per_channel_dynamic_qconfig)
        quantization.quantize_dynamic(model, settings, inplace=True)  # type: ignore[no-untyped-call]
