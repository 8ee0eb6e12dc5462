"""Fits the head's reading of single lines again, on the vectors that the served encoder gives.

Joint training leaves that layer short of its optimum, and in float32 where serving is in int8.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file
from sklearn.linear_model import LogisticRegression

from fairverse.fairness.regard import STANCES
from fairverse.storage.files import replacing
from fairverse_models.regard.head import LINE_LABELS
from fairverse_models.runtime import Encoder
from fairverse_models.spec import HEAD
from fairverse_sentiment.training.regard.dataset import Line, filled


def refit_lines(folder: Path, lines: Sequence[Line]) -> None:
    """Replaces the rows for the stance and for `about_people`. Stored reply codes stay valid."""
    rng, weights = random.Random(0), load_file(folder / HEAD)
    vectors = Encoder(folder)([filled([line.text], rng)[0] for line in lines])
    for rows, gold in (
        (slice(len(STANCES)), [STANCES.index(line.stance) for line in lines]),
        ([LINE_LABELS.index("people")], ["p" in line.labels for line in lines]),
    ):
        fitted = LogisticRegression(max_iter=500).fit(vectors, gold)
        for name, values in (("line.weight", fitted.coef_), ("line.bias", fitted.intercept_)):
            weights[name] = np.array(weights[name])
            weights[name][rows] = values
    with replacing(folder / HEAD) as partial:
        save_file(weights, partial)
