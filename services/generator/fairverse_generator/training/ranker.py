"""Fits the ranker to `readings.tsv`: lines by the generator, with model-labelled answers to the rubric."""

import csv
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import save_file
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from fairverse.storage.progress import track
from fairverse.verse.prosody import Metre
from fairverse_generator.decoding.choice import Sampling
from fairverse_generator.decoding.line import Form
from fairverse_generator.decoding.sampler import Sampler
from fairverse_generator.ranking import QUESTIONS, RANKER, SUMMARIES, features
from fairverse_generator.runtime.model import LanguageModel, Vectors
from fairverse_generator.runtime.token_tree import ROOT, TokenTree
from fairverse_generator.voices import Voices

READINGS = Path(__file__).with_name("readings.tsv")
# The state has far more features than there are lines, so it is regularised harder.
_STATE_SCALE, _INVERSE_PENALTY = 0.08, 0.1

Reading = dict[str, str]


def read_readings(path: Path = READINGS) -> list[Reading]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))


def train_ranker(folder: Path, readings: Sequence[Reading]) -> dict[str, float]:
    """Gives each question's area under the ROC curve, cross-validated over poems."""
    return fit_probe(folder, reading_features(folder, readings), readings)


def reading_features(folder: Path, readings: Sequence[Reading]) -> Vectors:
    """(readings, features), from this folder's model, whichever model first wrote the lines."""
    model = LanguageModel(folder)
    voices, rows = Voices.load(folder, model.prompts), []
    for poem, own in groupby(track(readings, "ranker"), _poem):
        tree = TokenTree(model)
        prefix = tree.add_all(ROOT, model.prompts.poem(poem))
        sampler = Sampler(tree, voices, Sampling(), seed=0)
        for row in own:
            form = Form(
                voices.row(row["poet"]) if row["poet"] in voices.poets else 0,
                int(row["syllables"]),
                Metre(row["metre"]) if row["metre"] else None,
            )
            rows.append(features(sampler.replay(prefix, form, row["line"], row["end_word"]), poem))
            tree.keep([prefix])
    return np.array(rows)


def fit_probe(folder: Path, found: Vectors, readings: Sequence[Reading]) -> dict[str, float]:
    mean, spread = found.mean(axis=0), found.std(axis=0) + 1e-3
    spread[SUMMARIES:] /= _STATE_SCALE
    scaled, poems = (found - mean) / spread, [" ".join(_poem(row)) for row in readings]
    probe = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1_000)
    weights, biases, areas = [], [], {}
    for question in QUESTIONS:
        answers: NDArray[np.bool_] = np.array([row[question] == "1" for row in readings])
        held_out = cross_val_predict(
            probe, scaled, answers, groups=poems, cv=GroupKFold(5), method="decision_function"
        )
        areas[question] = round(float(roc_auc_score(answers, held_out)), 3)
        probe.fit(scaled, answers)
        weights.append(probe.coef_[0] / spread)
        biases.append(probe.intercept_[0] - weights[-1] @ mean)
    save_file({"weight": np.array(weights, "f"), "bias": np.array(biases, "f")}, folder / RANKER)
    return areas


def _poem(reading: Reading) -> list[str]:
    return [line for line in (reading["first"], reading["second"]) if line]
