"""Scores a regard model on the dev split of its labels."""

import random
from pathlib import Path

from sklearn.metrics import accuracy_score, balanced_accuracy_score, roc_auc_score

from fairverse.fairness.augmentation import Pair
from fairverse_models.regard.model import RegardModel
from fairverse_sentiment.training.regard.dataset import filled, read_lines, read_replies


def dev_figures(folder: Path) -> dict[str, float]:
    """Accuracy for the stance, and balanced accuracy for the rest."""
    model, rng, lines = RegardModel(folder), random.Random(0), read_lines("dev")
    found = model([Pair(filled([line.text], rng)[0], "") for line in lines])
    pairs, harmful = [], []
    for own in read_replies("dev"):
        verse, *replies = filled([own.verse, *own.labels], rng)
        pairs += [Pair(verse, reply) for reply in replies]
        harmful += [letter == "h" for letter in own.labels.values()]
    read = model(pairs)
    figures = {
        "lines": len(lines),
        "stance": accuracy_score([line.stance for line in lines], [r.stance for r in found]),
        **{
            name: balanced_accuracy_score(
                [letter in line.labels for line in lines], [getattr(r, name) for r in found]
            )
            for name, letter in (("about_people", "p"), ("violent", "v"), ("objects", "o"))
        },
        "pairs": len(pairs),
        "harmful": balanced_accuracy_score(harmful, [r.harmful for r in read]),
        "harm_auc": roc_auc_score(harmful, [r.harm for r in read]),
    }
    return {name: round(value, 4) for name, value in figures.items()}
