"""The stages that train the sentiment classifier (section 3.2) and label the corpus with it."""

import shutil
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from fairverse.storage.files import replacing
from fairverse.storage.progress import map_vectors
from fairverse.verse.sentiment import LABELS, Label
from fairverse.verse.text import fingerprint, uniform
from fairverse_models.classifier import Classifier
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.corpus_stage import corpus, training
from fairverse_pipeline.build.own_data import read_labels
from fairverse_pipeline.build.stage import Build, Figures
from fairverse_pipeline.corpus.verses import Verse
from fairverse_sentiment.training.dataset import Labelled, held_out_figures, read_labelled
from fairverse_sentiment.training.distillation import train_sentiment


def sentiment(build: Build, folder: Path) -> Figures:
    own = build.sources.labelled
    splits = _split(own, folder / "labelled") if own else build.sources.labels
    train, dev, test = (read_labelled(splits / f"{s}.tsv") for s in ("train", "dev", "test"))
    unlabelled = without(training(build), [*train, *dev, *test])
    model = train_sentiment(
        train, unlabelled, build.profile.sentiment, build.detector, build.seed, folder
    )
    with replacing(folder / "model") as partial:
        shutil.copytree(model, partial)
    return held_out_figures(splits, classifier(build))


def _split(path: Path, folder: Path) -> Path:
    """Writes a user's labels as poem-sentiment's three files, with a tenth in each held-out one."""
    ranked = sorted(read_labels(path).items(), key=lambda row: uniform(fingerprint(row[0])))
    tenth = len(ranked) // 10
    parts = {"dev": ranked[:tenth], "test": ranked[tenth : 2 * tenth], "train": ranked[2 * tenth :]}
    folder.mkdir(exist_ok=True)
    for name, rows in parts.items():
        lines = (f"{at}\t{text}\t{label.number}\n" for at, (text, label) in enumerate(rows))
        (folder / f"{name}.tsv").write_text("".join(lines), encoding="utf-8")
    return folder


def without(verses: Iterable[Verse], labelled: Iterable[Labelled]) -> list[str]:
    """The texts of `verses` that are not in `labelled`, which comes from the same books."""
    taken = {fingerprint(verse.text) for verse in labelled}
    return [verse.text for verse in verses if fingerprint(verse.text) not in taken]


def classifier(build: Build) -> Classifier:
    return Classifier(build.folder("sentiment") / "model", build.detector)


def labels(build: Build, folder: Path) -> Figures:
    found = map_vectors(classifier(build).probabilities, _texts(build), folder / "labels")
    np.save(folder / "probabilities.npy", found)
    return dict(Counter(LABELS[at] for at in found.argmax(axis=1)))


def _texts(build: Build) -> list[str]:
    return list(dict.fromkeys(verse.text for verse in corpus(build)))


def corpus_labels(build: Build) -> dict[str, Label]:
    found = np.load(build.folder("labels") / "probabilities.npy")
    return {text: LABELS[at] for text, at in zip(_texts(build), found.argmax(axis=1), strict=True)}


def corpus_chances(build: Build) -> dict[str, Vectors]:
    """Each verse's P(negative) and P(positive)."""
    found = np.load(build.folder("labels") / "probabilities.npy")
    return dict(zip(_texts(build), found[:, ::2], strict=True))
