"""The generator in PyTorch: a Llama model with a LoRA adapter, and the vectors that condition it."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, linear

from fairverse_generator.prompt import COUNTDOWNS, METRES, UNCONDITIONED
from fairverse_generator.training.examples import IGNORED, Example
from fairverse_models import lora

# Under Adam, scaling a table's output scales its learning rate. The countdown has most to learn.
_SCALES = {"poet": 1.0, "metre": 1.0, "countdown": 3.0}


class VerseModel(nn.Module):
    def __init__(self, body: Any, poets: int, *, mixed_precision: bool = False) -> None:
        super().__init__()
        self.body, self._mixed_precision = body, mixed_precision
        if mixed_precision:
            # On a CPU, the fused kernel's backward pass is slow in bfloat16.
            body.set_attn_implementation("eager")
            # The base is published in bfloat16, so this loses nothing, and saves a cast at each step.
            for weight in body.parameters():
                if weight.dim() == 2 and not weight.requires_grad:
                    weight.data = weight.data.bfloat16()
        rows = {"poet": poets + 1, "metre": len(METRES), "countdown": COUNTDOWNS}
        self.tables = nn.ParameterDict(
            {name: torch.zeros(count, body.config.hidden_size) for name, count in rows.items()}
        )

    @property
    def _embeddings(self) -> Tensor:
        weight: Tensor = self.body.get_input_embeddings().weight
        return weight

    def vectors(self) -> dict[str, Tensor]:
        """For each field of a `Condition`, its table as it is stored: (rows, width)."""
        return {name: self.tables[name] * scale for name, scale in _SCALES.items()}

    @torch.no_grad()
    def set_vectors(self, stored: dict[str, Tensor]) -> None:
        for name, scale in _SCALES.items():
            self.tables[name][: len(stored[name])] = stored[name] / scale

    def states(self, tokens: Tensor, conditions: Tensor) -> Tensor:
        """tokens: (batch, time); conditions: (batch, time, 3); gives (batch, time, width)."""
        inputs = embedding(tokens, self._embeddings).float()
        for rows, table in zip(conditions.unbind(-1), self.vectors().values(), strict=True):
            inputs = inputs + embedding(rows, table, padding_idx=0)
        states: Tensor = self.body(inputs_embeds=inputs, use_cache=False).last_hidden_state
        return states

    def loss(self, batch: Sequence[Example]) -> Tensor:
        """The mean cross-entropy of the next token."""
        where = self._embeddings.device
        tokens = lora.pad([example.tokens for example in batch], 0, where)
        targets = lora.pad([example.targets for example in batch], IGNORED, where)
        conditions = torch.tensor(
            [e.conditions + [UNCONDITIONED] * (tokens.shape[1] - len(e.tokens)) for e in batch],
            device=where,
        )
        scored = targets != IGNORED
        with torch.autocast(where.type, torch.bfloat16, enabled=self._mixed_precision):
            logits = linear(self.states(tokens, conditions)[scored], self._embeddings)
        return cross_entropy(logits.float(), targets[scored])
