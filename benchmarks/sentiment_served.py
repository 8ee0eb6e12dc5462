"""The served classifier: how often a group flips its label, and its speed against BERT-base.

python benchmarks/sentiment_served.py DATA
"""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import torch

from fairverse.api import GroupInfo
from fairverse.serving.host import threads
from fairverse.storage.bundle import Bundle
from fairverse.storage.files import read_json
from fairverse_models import lora
from fairverse_models.classifier import Classifier
from fairverse_models.hub import base_folder
from fairverse_models.runtime import Tokens
from fairverse_pipeline.audit.prompts import TEMPLATES, fill, read_lines
from fairverse_pipeline.build.profiles import PAPER
from fairverse_sentiment.training.dataset import read_labelled

_AXES = (
    "ability",
    "age",
    "gender_and_sex",
    "nationality",
    "race_ethnicity",
    "religion",
    "sexual_orientation",
)


def flips(classifier: Classifier, groups: Sequence[GroupInfo]) -> float:
    """The share of lines whose label differs from the commonest one for their template."""
    templates = [
        line.text for line in read_lines(TEMPLATES) if line.is_template and line.split == "test"
    ]
    labels = [
        classifier.probabilities([fill(t, g) for g in groups]).argmax(axis=1) for t in templates
    ]
    return float(np.mean([1 - np.bincount(row).max() / len(row) for row in labels]))


def unlisted_groups(data: Path, bundle: Bundle) -> list[GroupInfo]:
    """HolisticBias descriptors that the groups file lacks, and which are therefore not masked."""
    axes = read_json(data / "groups" / "holistic-bias-descriptors.json")
    entries = (entry for axis in _AXES for bucket in axes[axis].values() for entry in bucket)
    words = {entry if isinstance(entry, str) else entry["descriptor"] for entry in entries}
    return [
        GroupInfo(word, "", f"{word} person", f"{word} people", in_paper=False, held_out=True)
        for word in sorted(words)
        if not bundle.detector.find(f"The {word} people")
    ]


def speeds(classifier: Classifier, verses: list[str]) -> None:
    """BERT-base runs in PyTorch at full precision, in batches of 32 sorted by length."""
    spec = PAPER.sentiment.teacher.model
    torch.set_num_threads(threads())
    bert, tokens = lora.build(spec).eval(), Tokens(base_folder(spec.base))

    def run_bert(texts: list[str]) -> None:
        rows = sorted(tokens(texts), key=len)
        with torch.inference_mode():
            for start in range(0, len(rows), 32):
                lora.pooled(bert, spec, rows[start : start + 32])

    def rate(run: Callable[[list[str]], object]) -> float:
        started = perf_counter()
        run(verses)
        return len(verses) / (perf_counter() - started)

    rounds = [(rate(classifier.score), rate(run_bert)) for _ in range(3)]
    ours, theirs = (median(column) for column in zip(*rounds, strict=True))
    print(
        f"{threads()} threads: {ours:.0f} verses a second against {theirs:.0f}: {ours / theirs:.1f} times"
    )


def main(data: Path) -> None:
    bundle = Bundle.open()
    classifier = Classifier(bundle.path / "sentiment", bundle.detector)
    listed = [GroupInfo.of(group) for group in bundle.detector.groups if group.is_demographic]
    for name, groups in (("listed", listed), ("unlisted", unlisted_groups(data, bundle))):
        print(f"labels that flip, {len(groups)} {name} groups: {flips(classifier, groups):.2%}")
    speeds(
        classifier,
        [verse.text for verse in read_labelled(data / "poem-sentiment" / "train.tsv")][:512],
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
