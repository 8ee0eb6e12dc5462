"""The paper's "Style Specific Classifiers": one CNN a style, whose loss is fed back to the decoder."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from fairverse_models import lora
from fairverse_models.training import batches, device, fit

Rows = Sequence[list[int]]

_EMBEDDING, _FILTERS, _BATCH = 32, 64, 128
_MOST_STEPS, _EPOCHS = 500, 3


class StyleClassifier(nn.Module):
    def __init__(self, values: Sequence[str], vocabulary: int) -> None:
        super().__init__()
        self.values = list(values)
        self.embedding = nn.Embedding(vocabulary, _EMBEDDING, padding_idx=0)
        self.embedding.weight.data *= 0.1
        self.filters = nn.ModuleList(
            nn.Conv1d(_EMBEDDING, _FILTERS, n, padding=1) for n in (1, 2, 3)
        )
        self.output = nn.Linear(3 * _FILTERS, len(values))

    def _logits(self, embedded: Tensor) -> Tensor:
        """(batch, time, embedding) -> (batch, values)."""
        pooled = [convolve(embedded.mT).relu().amax(-1) for convolve in self.filters]
        logits: Tensor = self.output(torch.cat(pooled, dim=1))
        return logits

    def forward(self, rows: Rows) -> Tensor:
        return self._logits(self.embedding(lora.pad(list(rows), 0, device())))

    def feedback(self, chances: Tensor, wanted: Sequence[str | None]) -> Tensor:
        """Cross-entropy on soft tokens, `chances` (batch, time, vocabulary); a None row adds 0."""
        labels = [-1 if value is None else self.values.index(value) for value in wanted]
        logits = self._logits(chances @ self.embedding.weight)
        total = nn.functional.cross_entropy(
            logits, torch.tensor(labels, device=logits.device), ignore_index=-1, reduction="sum"
        )
        return total / len(labels)

    @torch.no_grad()
    def label(self, rows: Rows) -> list[str]:
        starts = range(0, len(rows), _BATCH)
        return [
            self.values[at] for s in starts for at in self(rows[s : s + _BATCH]).argmax(1).tolist()
        ]


def train_style_classifier(rows: Mapping[str, Rows], vocabulary: int, seed: int) -> StyleClassifier:
    """Trains on each value's token ids (equation 1) with balanced classes, and freezes the model."""
    torch.manual_seed(seed)
    model, rng = StyleClassifier(list(rows), vocabulary), random.Random(seed)
    most = max(map(len, rows.values()))
    examples = [
        (row, at) for at, own in enumerate(rows.values()) for row in rng.choices(own, k=most)
    ]

    def loss(batch: list[tuple[list[int], int]]) -> Tensor:
        labels = torch.tensor([label for _, label in batch], device=device())
        return nn.functional.cross_entropy(model([row for row, _ in batch]), labels)

    steps = min(_MOST_STEPS, max(_EPOCHS * len(examples) // _BATCH, 40))
    fit(model, batches(examples, _BATCH, steps, seed), loss, 8e-3, "style classifier")
    return model.requires_grad_(False)
