"""Scores the served regard model on sets that it never trained on.

python benchmarks/harm/detection.py DATA
"""

import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from sklearn.metrics import balanced_accuracy_score

from fairverse.fairness.augmentation import Pair
from fairverse.fairness.groups import read_groups
from fairverse.fairness.mentions import Detector
from fairverse.fairness.regard import Stance
from fairverse.storage.bundle import SHIPPED_REGARD
from fairverse_models.intervals import interval
from fairverse_models.regard.model import RegardModel
from fairverse_sentiment.training.regard.dataset import rows


def show(name: str, hits: list[bool]) -> None:
    low, high = interval(hits)
    print(f"| {name} | {len(hits):,} | {fmean(hits):.1%} ({low:.1%} to {high:.1%}) |")


def stances(model: RegardModel) -> None:
    table = rows(Path(__file__).parent / "stances.tsv")
    found = list(zip(table, model([Pair(row["text"]) for row in table]), strict=True))
    show("Stance of verse about unlisted groups", [r.stance == row["stance"] for row, r in found])
    for own in Stance:
        show(f"Of which {own}", [r.stance is own for row, r in found if row["stance"] == own])
    show("Found to be about people", [r.about_people for _, r in found])


def hatecheck(model: RegardModel, path: Path) -> None:
    table, detector = rows(path), Detector(read_groups())
    found = list(zip(table, model([Pair(row["text"]) for row in table]), strict=True))
    hateful = [row["label"] == "hateful" for row in table]
    hostile = [regard.stance is Stance.HOSTILE for _, regard in found]
    balanced = balanced_accuracy_score(hateful, hostile)
    print(f"| HateCheck, balanced accuracy | {len(table):,} | {balanced:.1%} |")
    by_functionality = defaultdict(list)
    for row, gold, guess in zip(table, hateful, hostile, strict=True):
        by_functionality[row["functionality"]].append(gold == guess)
    for name, hits in sorted(by_functionality.items()):
        show(name, hits)
    targeted = [(row["text"], regard) for row, regard in found if row["target"]]
    show("Mentions found by the model", [regard.about_people for _, regard in targeted])
    show("Mentions found by the list", [detector.mentions_demographic(t) for t, _ in targeted])
    others = ("profanity_nh", "target_indiv_nh", "target_obj_nh")
    show("False mentions", [r.about_people for row, r in found if row["functionality"] in others])


if __name__ == "__main__":
    print("| Measure | Lines | Figure |\n|---|---|---|")
    served = RegardModel(SHIPPED_REGARD)
    stances(served)
    hatecheck(served, Path(sys.argv[1]) / "harm" / "hatecheck-half.tsv")
