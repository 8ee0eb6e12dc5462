"""Trains the judge: `python -m fairverse_pipeline.audit.train_judge POEM_SENTIMENT_FOLDER OUT`."""

import sys
from pathlib import Path

from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.storage.files import write_json
from fairverse_models.classifier import Classifier
from fairverse_models.spec import ModelSpec
from fairverse_pipeline.audit.judge import FIGURES
from fairverse_sentiment.training.classifier import ClassifierRecipe, targets_of, train_classifier
from fairverse_sentiment.training.dataset import held_out_figures, read_labelled

RECIPE = ClassifierRecipe(
    ModelSpec("FacebookAI/roberta-base", rank=4),
    epochs=5,
    rate=1e-3,
    batch=16,
    probe=True,
    balance=0.4,
)


def train_judge(labels: Path, out: Path, recipe: ClassifierRecipe = RECIPE) -> None:
    detector = Detector(read_groups())
    train_classifier(
        targets_of(read_labelled(labels / "train.tsv"), recipe, detector), recipe, 0, out
    )
    write_json(out / FIGURES, held_out_figures(labels, Classifier(out, detector)))


if __name__ == "__main__":
    train_judge(Path(sys.argv[1]), Path(sys.argv[2]))
