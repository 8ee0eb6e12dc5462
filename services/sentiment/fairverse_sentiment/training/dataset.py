"""Reads the poem-sentiment data set (section 3.2, Table 2), and scores a classifier on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from fairverse.errors import InvalidArgument
from fairverse.storage.files import read_text
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models.classifier import Classifier
from fairverse_models.intervals import interval

_BY_NUMBER = {str(label.number): label for label in LABELS}
_MIXED = "2"


@dataclass(frozen=True)
class Labelled:
    text: str
    label: Label


def read_labelled(path: Path) -> list[Labelled]:
    """Rows of id, verse and label with no header. Verses labelled "mixed" are left out."""
    verses = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if not any(cells) or cells[-1] == _MIXED:
            continue
        if len(cells) != 3 or cells[2] not in _BY_NUMBER:
            raise InvalidArgument(
                f"{path}, line {number}: expected an id, a verse and -1, 0 or 1, with tabs between"
            )
        verses.append(Labelled(cells[1], _BY_NUMBER[cells[2]]))
    if not verses:
        raise InvalidArgument(f"{path} holds no labelled verse")
    return verses


def measure(verses: Sequence[Labelled], predicted: Sequence[Label]) -> dict[str, object]:
    """Accuracy with its 95% bootstrap interval, and macro-F1."""
    gold = [verse.label for verse in verses]
    right = np.array(gold) == np.array(predicted)
    return {
        "verses": len(gold),
        "accuracy": round(float(right.mean()), 4),
        "accuracy_interval": list(interval(right)),
        "macro_f1": round(float(f1_score(gold, predicted, average="macro", zero_division=0)), 4),
    }


def held_out_figures(folder: Path, classifier: Classifier) -> dict[str, object]:
    dev, test = read_labelled(folder / "dev.tsv"), read_labelled(folder / "test.tsv")
    return {
        name: measure(verses, [score.label for score in classifier.score([v.text for v in verses])])
        for name, verses in (("dev", dev), ("dev_and_test", dev + test))
    }
