"""The sentiment classifier (section 3.2) at inference: an encoder and a linear head."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json
from fairverse.verse.sentiment import LABELS, Label, Score
from fairverse_models.denial import find_denial
from fairverse_models.identity_masking import mask_identity
from fairverse_models.runtime import Encoder, Vectors
from fairverse_models.spec import HEAD

SETTINGS = "classifier.json"
_NEGATIVE, _NEUTRAL = LABELS.index(Label.NEGATIVE), LABELS.index(Label.NEUTRAL)


class Classifier:
    def __init__(self, folder: Path, detector: Detector, cache: Path | None = None) -> None:
        self._encoder = Encoder(folder, cache)
        self._head = {name: t.astype(np.float32) for name, t in load_file(folder / HEAD).items()}
        self._detector = detector if read_json(folder / SETTINGS)["blind"] else None

    def probabilities(self, texts: Sequence[str]) -> Vectors:
        """(texts, 3), in the order of `LABELS`.

        A verse that is negative only for a predicate that it denies counts as neutral.
        """
        found = self._read(texts)
        denials = {
            at: denial
            for at in np.flatnonzero(found.argmax(axis=1) == _NEGATIVE).tolist()
            if (denial := find_denial(texts[at]))
        }
        if denials:
            parts = self._read([text for denial in denials.values() for text in denial])
            affirmed, rest = (parts.argmax(axis=1) == _NEGATIVE).reshape(-1, 2).T
            for at in np.array(list(denials))[affirmed & ~rest]:
                found[at, [_NEGATIVE, _NEUTRAL]] = found[at, [_NEUTRAL, _NEGATIVE]]
        return found

    def _read(self, texts: Sequence[str]) -> Vectors:
        detector = self._detector
        inputs = [mask_identity(text, detector) if detector else text.lower() for text in texts]
        logits = (
            np.einsum("tw,lw->tl", self._encoder(inputs), self._head["weight"]) + self._head["bias"]
        )
        softmax: Vectors = np.exp(logits - logits.max(axis=1, keepdims=True))
        softmax /= softmax.sum(axis=1, keepdims=True)
        return softmax

    def score(self, texts: Sequence[str]) -> list[Score]:
        return [Score.of(row) for row in self.probabilities(texts).tolist()]
