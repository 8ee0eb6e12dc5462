"""Knowledge distillation: a teacher learns the labelled verses, and a student its soft labels."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from fairverse.fairness.counterfactual import swap
from fairverse.fairness.mentions import Detector
from fairverse.storage.progress import map_vectors
from fairverse_models.classifier import Classifier
from fairverse_models.identity_masking import mask_identity
from fairverse_sentiment.training.classifier import (
    ClassifierRecipe,
    Target,
    targets_of,
    train_classifier,
)
from fairverse_sentiment.training.dataset import Labelled

_LABELLED_REPEATS = 3


@dataclass(frozen=True)
class SentimentRecipe:
    teacher: ClassifierRecipe
    student: ClassifierRecipe | None = None
    """With no student, the teacher itself is served."""
    verses: int = 0
    """How many corpus verses the teacher labels for the student."""


def train_sentiment(
    labelled: Sequence[Labelled],
    corpus: Sequence[str],
    recipe: SentimentRecipe,
    detector: Detector,
    seed: int,
    work: Path,
) -> Path:
    """Gives the folder of the model to serve. `corpus` must hold no verse that will test it."""
    train_classifier(
        targets_of(labelled, recipe.teacher, detector), recipe.teacher, seed, work / "teacher"
    )
    if recipe.student is None:
        return work / "teacher"
    rng = random.Random(seed)
    sample = rng.sample(corpus, min(recipe.verses, len(corpus)))
    teacher = Classifier(work / "teacher", detector, cache=work)
    soft_labels = map_vectors(teacher.probabilities, sample, work / "teaching").tolist()
    targets: list[Target] = [
        (mask_identity(v, detector), row) for v, row in zip(sample, soft_labels, strict=True)
    ]
    targets += [
        (swapped, row)
        for verse, row in zip(sample, soft_labels, strict=True)
        if (swapped := _with_another_group(verse, detector, rng))
    ]
    targets += targets_of(labelled, recipe.student, detector) * _LABELLED_REPEATS
    train_classifier(targets, recipe.student, seed, work / "student")
    return work / "student"


def _with_another_group(verse: str, detector: Detector, rng: random.Random) -> str | None:
    """An unmasked counterfactual, so that a mention which the detector misses changes no label."""
    people, groups = detector.people(verse), detector.trainable
    if not people or not groups:
        return None
    group = rng.choice(groups)
    return swap(verse, people, group).lower()
