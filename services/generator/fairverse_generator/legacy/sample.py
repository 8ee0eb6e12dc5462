"""Top-k and min-p sampling from the generator, with continuous batching and int8 layers."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention
from transformers import Conv1D

from fairverse_generator.legacy.model import END, Generator, Prompt
from fairverse_generator.legacy.phrasing import Phrasing
from fairverse_generator.legacy.steering import Steering
from fairverse_models import lora
from fairverse_models.training import device

_SLOTS = 128
_MOST_POSITIONS = 24
_TEMPERATURE = 0.9
_TOP_K = 128
# A token this much less likely than the likeliest is where broken grammar comes from.
_MIN_P = 0.02
# The pieces of a rare word predict each other, which is no sign of fluency.
_RARE = -8.0
_OUTLIER_FEATURES = 48


@dataclass(frozen=True)
class Draft:
    text: str
    fluency: float
    """SLOR (syntactic log-odds ratio): log-probability less unigram log-probability, per token.
    Unlike likelihood, it does not favour a verse for its common words."""


@dataclass
class _Slot:
    prompt: Prompt
    tokens: list[int]
    opening: int
    position: int = 0
    likelihood: float = 0.0


class Sampler:
    """Runs GPT-2's layers itself, so that a new verse starts in a slot as soon as the last ends.

    The library's key-value cache is copied whole at every step, which for lines this short costs as much as
    the model does.
    """

    def __init__(self, model: Generator, verses: Sequence[str]) -> None:
        """Merges the model's adapter, which ends its training. `verses` give the unigram counts."""
        model.body = lora.merged(model.body)
        self.model = model.to(device()).eval()
        self._layers = _linear_layers(model)
        counts = model.count_tokens(verses[:: len(verses) // 40_000 + 1]).to(device()) + 1
        self._frequencies = (counts / counts.sum()).log()
        self._steering = Steering(model, self._frequencies)
        self._phrasing = Phrasing(model, verses)
        config = model.body.config
        shape = (
            config.n_layer,
            2,
            _SLOTS,
            config.n_head,
            _MOST_POSITIONS,
            config.n_embd // config.n_head,
        )
        self._cache = torch.zeros(shape, device=device())

    @torch.inference_mode()
    def draw(self, prompts: Sequence[Prompt], seed: int) -> list[Draft]:
        """A verse for each prompt, less any that did not end."""
        torch.manual_seed(seed)
        waiting = [_Slot(p, opening := Generator.opening(p), len(opening)) for p in prompts]
        slots = [waiting.pop() for _ in range(min(_SLOTS, len(waiting)))]
        finished = []
        while slots:
            tokens, log_probs = self._choose(slots)
            for at in reversed(range(len(slots))):
                slot = slots[at]
                slot.position += 1
                if slot.position >= slot.opening:
                    slot.tokens.append(tokens[at])
                    slot.likelihood += log_probs[at]
                ended = slot.position >= slot.opening and tokens[at] == END
                if ended:
                    finished.append(slot)
                if ended or slot.position == _MOST_POSITIONS:
                    self._refill(slots, at, waiting)
        prompted = [slot for slot in finished if slot.prompt.last_word]
        for start in range(0, len(prompted), _SLOTS):
            self._rescore(prompted[start : start + _SLOTS])
        return list(map(self._draft, finished))

    def _rescore(self, slots: list[_Slot]) -> None:
        """Rescores without the last word in the prompt, which makes it certain however ill it fits."""
        slots.sort(key=lambda slot: slot.opening - len(slot.tokens))
        for slot in slots:
            slot.tokens, slot.opening = slot.tokens[slot.opening - 1 :], 1
            slot.position, slot.likelihood = 0, 0.0
        while slots := [slot for slot in slots if slot.position + 1 < len(slot.tokens)]:
            for slot, log_probs in zip(slots, self.next_logits(slots).log_softmax(-1), strict=True):
                slot.position += 1
                slot.likelihood += float(log_probs[slot.tokens[slot.position]])

    def _choose(self, slots: list[_Slot]) -> tuple[list[int], list[float]]:
        """Each slot's next token, and its log-probability before any steering."""
        log_probs = self.next_logits(slots).log_softmax(-1)
        written = [slot.tokens[slot.opening :] for slot in slots]
        wanted, tokens = (log_probs + self._phrasing(written).to(device())).topk(
            min(_TOP_K, log_probs.shape[1])
        )
        wanted += self._steering(tokens, [slot.prompt for slot in slots], written)
        relative = (wanted - wanted.amax(1, keepdim=True)).exp()
        # No first word can break the grammar.
        least = torch.tensor([[_MIN_P if own else 0.0] for own in written], device=device())
        picked = tokens.gather(
            1, torch.multinomial(relative.pow(1 / _TEMPERATURE) * (relative >= least), 1)
        )
        return picked[:, 0].tolist(), log_probs.gather(1, picked)[:, 0].tolist()

    def _draft(self, slot: _Slot) -> Draft:
        written = slot.tokens[slot.opening : -1]
        gain = slot.likelihood - float(self._frequencies[written].clamp(min=_RARE).sum())
        return Draft(self.model.decode(written), gain / max(len(written), 1))

    def _refill(self, slots: list[_Slot], at: int, waiting: list[_Slot]) -> None:
        if waiting:
            slots[at] = waiting.pop()
            return
        self._cache[:, :, at] = self._cache[:, :, len(slots) - 1]
        slots[at] = slots[-1]
        slots.pop()

    def next_logits(self, slots: Sequence[_Slot]) -> Tensor:
        """Feeds each slot its token, and gives (slots, vocabulary)."""
        model, body, count = self.model, self.model.body, len(slots)
        columns = [
            (s.tokens[s.position], s.position, s.prompt.poet, s.prompt.syllables) for s in slots
        ]
        tokens, positions, poets, syllables = torch.tensor(columns, device=device()).T
        state = model.table[tokens] + model.condition(poets, syllables) + body.wpe(positions)
        reach, rows = int(positions.max()) + 1, torch.arange(count, device=device())
        visible = (torch.arange(reach, device=device()) <= positions[:, None])[:, None, None]
        for number, (block, cache) in enumerate(zip(body.h, self._cache, strict=True)):
            qkv, attention_out, mlp_in, mlp_out = self._layers[4 * number : 4 * number + 4]
            query, key, value = qkv(block.ln_1(state)).view(count, 3, cache.shape[2], -1).unbind(1)
            cache[0, rows, :, positions], cache[1, rows, :, positions] = key, value
            keys, values = cache[:, :count, :, :reach]
            attended = scaled_dot_product_attention(query[:, :, None], keys, values, visible)
            state = state + attention_out(attended.reshape(count, -1))
            state = state + mlp_out(gelu(mlp_in(block.ln_2(state)), approximate="tanh"))
        logits: Tensor = self._layers[-1](body.ln_f(state))
        return logits + model.bias + model.favourites[poets]


class _RowScaled(nn.Module):
    """An int8 layer has one scale for its whole input, so one row's outlier would ruin the rest."""

    def __init__(self, weight: Tensor, bias: Tensor | float) -> None:
        super().__init__()
        self.linear, self.bias = nn.Linear(weight.shape[1], weight.shape[0], bias=False), bias
        self.linear.weight.data = weight.contiguous()

    def forward(self, rows: Tensor) -> Tensor:
        scale = rows.abs().amax(1, keepdim=True)
        product: Tensor = self.linear(rows / scale)
        return product.mul_(scale).add_(self.bias)


class _Output(nn.Module):
    """The output layer in int8, with the outlier features in fp32 so that the rest keep precision."""

    def __init__(self, table: Tensor) -> None:
        super().__init__()
        self.rest, self.columns = _RowScaled(table, 0.0), table.T.contiguous()

    def forward(self, rows: Tensor) -> Tensor:
        outliers = rows.abs().amax(0).topk(_OUTLIER_FEATURES).indices
        small: Tensor = self.rest(rows.index_fill(1, outliers, 0.0))
        return small.addmm_(rows[:, outliers], self.columns[outliers])


def _linear_layers(model: Generator) -> list[nn.Module]:
    """Each block's four linear layers, and then the output layer; in int8 on x86."""
    found = [module for module in model.body.modules() if isinstance(module, Conv1D)]
    layers = nn.ModuleList(_RowScaled(module.weight.data.T, module.bias.data) for module in found)
    layers.append(_Output(model.table))
    if device().type == "cpu" and torch.backends.quantized.engine in ("x86", "fbgemm"):
        with warnings.catch_warnings(action="ignore"):
            quantization = torch.ao.quantization
            quantization.quantize_dynamic(
                layers, {nn.Linear: quantization.per_channel_dynamic_qconfig}, inplace=True
            )
    return list(layers)
