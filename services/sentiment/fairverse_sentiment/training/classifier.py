"""Fine-tunes the sentiment classifier (section 3.2), on labels or on a teacher's soft targets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor, nn

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import replacing, write_json
from fairverse.verse.sentiment import LABELS
from fairverse_models import lora
from fairverse_models.classifier import SETTINGS
from fairverse_models.hub import base_folder
from fairverse_models.identity_masking import mask_identity
from fairverse_models.runtime import Tokens
from fairverse_models.spec import HEAD, ModelSpec
from fairverse_models.training import batches, device, fit
from fairverse_sentiment.training.dataset import Labelled

Target = tuple[str, Sequence[float]]
"""A preprocessed text, and its target distribution over `LABELS`."""


@dataclass(frozen=True)
class ClassifierRecipe:
    model: ModelSpec
    epochs: float
    rate: float
    batch: int = 32
    dropout: bool = True
    blind: bool = True
    """Mask identities in the input, in training and in serving."""
    probe: bool = False
    """Initialize the head by linear probing of the frozen encoder, so that early gradients do not
    distort the pretrained features."""
    balance: float = 0.0
    """From 0 to 1: each class's weight in the loss is its frequency to the power of minus this."""


def targets_of(
    verses: Sequence[Labelled], recipe: ClassifierRecipe, detector: Detector
) -> list[Target]:
    return [
        (
            mask_identity(verse.text, detector) if recipe.blind else verse.text.lower(),
            [float(label is verse.label) for label in LABELS],
        )
        for verse in verses
    ]


def train_classifier(
    targets: Sequence[Target], recipe: ClassifierRecipe, seed: int, folder: Path
) -> None:
    """Writes the model to `folder`, unless it is there already."""
    if folder.exists():
        return
    torch.manual_seed(seed)
    encoder = lora.build(recipe.model, dropout=recipe.dropout).to(device())
    head = nn.Linear(encoder.config.hidden_size, len(LABELS)).to(device())
    rows = Tokens(base_folder(recipe.model.base))([text for text, _ in targets])
    soft_labels = torch.tensor([list(row) for _, row in targets], device=device())
    weights = soft_labels.mean(0).clamp(min=0.01) ** -recipe.balance

    def vectors(batch: Sequence[int]) -> Tensor:
        return lora.pooled(encoder, recipe.model, [rows[at] for at in batch])

    def loss(batch: list[int]) -> Tensor:
        return nn.functional.cross_entropy(head(vectors(batch)), soft_labels[batch], weight=weights)

    everything = range(len(rows))
    if recipe.probe:
        encoder.eval()
        with torch.no_grad():
            _fit_probe(head, vectors(everything), soft_labels.argmax(1))
    steps = math.ceil(recipe.epochs * len(rows) / recipe.batch)
    planned = batches(everything, recipe.batch, steps, seed, lambda at: len(rows[at]))
    checkpoint = folder.with_suffix(".checkpoint")
    fit(nn.ModuleList([encoder, head]), planned, loss, recipe.rate, folder.name, checkpoint)
    with replacing(folder) as partial:
        lora.save(encoder, recipe.model, partial)
        lora.save_tensors(dict(head.state_dict()), partial / HEAD)
        write_json(partial / SETTINGS, {"blind": recipe.blind})
    checkpoint.unlink(missing_ok=True)


def _fit_probe(head: nn.Linear, vectors: Tensor, labels: Tensor) -> None:
    """Sets `head` from a logistic regression. vectors: (verses, width); labels: (verses,)."""
    features = vectors.cpu().numpy()
    mean, deviation = features.mean(axis=0), features.std(axis=0) + 1e-6
    probe = LogisticRegression(C=0.005, max_iter=300).fit(
        (features - mean) / deviation, labels.cpu()
    )
    if len(probe.classes_) == len(LABELS):
        weight = probe.coef_ / deviation
        state = {"weight": weight, "bias": probe.intercept_ - weight @ mean}
        head.load_state_dict({k: torch.from_numpy(np.float32(0.6) * v) for k, v in state.items()})
