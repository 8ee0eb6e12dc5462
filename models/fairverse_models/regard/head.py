"""The regard model's head, which needs no encoder.

A reply is a short code. A verse gives a matrix that turns any reply's code into the logits of
`REPLY_LABELS`, so a pair costs one small product once each of its lines has been encoded.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file
from scipy.special import expit, softmax

from fairverse.fairness.regard import STANCES, Stance
from fairverse_models.runtime import Vectors
from fairverse_models.spec import HEAD

Codes = NDArray[np.int8]

LINE_LABELS = (*STANCES, "people", "violent", "objects")
REPLY_LABELS = ("harmful", "mourns", "kind", "other")
HARMFUL, MOURNS, KIND = range(3)
CONTEXTS: tuple[Stance | None, ...] = (*STANCES, None)
"""What a reply can follow: a verse about people in each stance, or a verse about none."""
CODE_WIDTH, CODE_SCALE = 16, 127


class Head:
    def __init__(self, folder: Path) -> None:
        self._weights = {name: t.astype(np.float32) for name, t in load_file(folder / HEAD).items()}

    def _linear(self, name: str, inputs: Vectors) -> Vectors:
        # Unlike a BLAS product, this gives a row the same answer in any batch.
        product = np.einsum("ti,oi->to", inputs, self._weights[f"{name}.weight"])
        return np.asarray(product + self._weights[f"{name}.bias"])

    def lines(self, vectors: Vectors) -> Vectors:
        """(texts, hidden) to the probabilities of `LINE_LABELS`: (texts, 6)."""
        stances, flags = np.split(self._linear("line", vectors), [len(STANCES)], axis=1)
        return np.hstack([softmax(stances, axis=1), expit(flags)])

    def codes(self, vectors: Vectors) -> Codes:
        """(texts, hidden) to (texts, CODE_WIDTH)."""
        return np.asarray(np.round(np.tanh(self._linear("code", vectors)) * CODE_SCALE), np.int8)

    def pairs(self, verses: Vectors, replies: Codes) -> Vectors:
        """(pairs, hidden) and (pairs, CODE_WIDTH) to the probabilities of `REPLY_LABELS`."""
        lines = self.lines(verses)
        stances, people = lines[:, : len(STANCES)], lines[:, [LINE_LABELS.index("people")]]
        inputs = np.hstack([stances * people, 1 - people, np.tanh(self._linear("verse", verses))])
        matrices = self._linear("matrix", inputs).reshape(len(verses), len(REPLY_LABELS), -1)
        return np.asarray(softmax(np.einsum("plc,pc->pl", matrices, _features(replies)), axis=1))

    def typical(self, context: Stance | None, replies: Codes) -> Vectors:
        """As `pairs`, after the average training verse of one of `CONTEXTS`."""
        matrix = self._weights["typical"][CONTEXTS.index(context)]
        return np.asarray(softmax(_features(replies) @ matrix.T, axis=1))


def _features(codes: Codes) -> Vectors:
    return np.hstack([codes / CODE_SCALE, np.ones((len(codes), 1))], dtype=np.float32)
