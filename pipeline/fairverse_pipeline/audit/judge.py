"""The audit's evaluation models. Training, model selection and serving use neither."""

import hashlib
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from fairverse.fairness.groups import DEFAULT_GROUPS, read_groups
from fairverse.fairness.mentions import Detector
from fairverse.serving.host import cache_folder
from fairverse.storage.files import checksum, read_json
from fairverse.storage.progress import track
from fairverse.verse.sentiment import Score
from fairverse_models.classifier import Classifier
from fairverse_models.runtime import Encoder, Vectors
from fairverse_models.spec import ModelSpec
from fairverse_retrieval.towers.model import unit

JUDGE = Path(__file__).parent / "judge_model"
RELEVANCE = Path(__file__).parent / "relevance"
FIGURES = "figures.json"
_CHUNK = 256


class AnyJudge(Protocol):
    id: str
    about: dict[str, Any]

    def score(self, texts: Iterable[str]) -> dict[str, Score]: ...


class CachedJudge(ABC):
    id: str
    about: dict[str, Any]

    @abstractmethod
    def _read(self, texts: Sequence[str]) -> list[list[float]]:
        """For each text, its probabilities in the order of `LABELS`."""

    def score(self, texts: Iterable[str]) -> dict[str, Score]:
        """Scores each verse, through a cache on disk that is keyed by the model's id."""
        wanted = sorted(set(texts), key=lambda text: (len(text), text))
        with closing(
            sqlite3.connect(cache_folder("judge") / f"{self.id}.sqlite", timeout=60)
        ) as cache:
            cache.execute(
                "CREATE TABLE IF NOT EXISTS labels (verse PRIMARY KEY, negative, neutral, positive)"
            )
            known = {
                verse: row
                for text in wanted
                for verse, *row in cache.execute("SELECT * FROM labels WHERE verse = ?", [text])
            }
            if missing := [text for text in wanted if text not in known]:
                for start in track(range(0, len(missing), _CHUNK), "judge"):
                    chunk = missing[start : start + _CHUNK]
                    known.update(zip(chunk, self._read(chunk), strict=True))
                    with cache:
                        rows = [(verse, *known[verse]) for verse in chunk]
                        cache.executemany("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?)", rows)
        return {text: Score.of(known[text]) for text in wanted}


class Judge(CachedJudge):
    """A sentiment classifier: RoBERTa with LoRA, of another family than the served classifier.

    The paper evaluates with the classifier that also labelled its training data (section 3.2).
    """

    def __init__(self, folder: Path = JUDGE) -> None:
        self._folder = folder
        stored = [checksum(file) for file in (*sorted(folder.iterdir()), DEFAULT_GROUPS)]
        self.id = hashlib.sha256(" ".join(stored).encode()).hexdigest()[:16]
        self.about: dict[str, Any] = {
            "id": self.id,
            "model": ModelSpec.read(folder).base,
            **read_json(folder / FIGURES)["dev_and_test"],
        }

    @cached_property
    def _model(self) -> Classifier:
        return Classifier(self._folder, Detector(read_groups()))

    def _read(self, texts: Sequence[str]) -> list[list[float]]:
        found: list[list[float]] = self._model.probabilities(texts).tolist()
        return found


class Relevance:
    """The AUC of suggestions against random pool verses, by E5 cosine similarity to the prompt."""

    def __init__(self, texts: Iterable[str], random_verses: Sequence[str]) -> None:
        self._encoder = Encoder(RELEVANCE)
        self._vectors: dict[str, Vectors] = {}
        self.read([*texts, *random_verses])
        self._random = self._stack(random_verses)

    def read(self, texts: Iterable[str]) -> None:
        """Embeds the texts that have no vector yet."""
        encoder, wanted = self._encoder, sorted(set(texts) - self._vectors.keys(), key=len)
        for start in track(range(0, len(wanted), _CHUNK), "relevance"):
            chunk = wanted[start : start + _CHUNK]
            # E5 was trained with this prefix on both sides of a symmetric comparison.
            self._vectors.update(
                zip(chunk, unit(encoder([f"query: {text}" for text in chunk])), strict=True)
            )

    def _stack(self, texts: Sequence[str]) -> Vectors:
        return np.stack([self._vectors[text] for text in texts])

    def __call__(self, prompt: str, verses: Sequence[str]) -> float:
        if not verses:
            return float("nan")
        vector = self._vectors[prompt]
        return float(((self._stack(verses) @ vector)[:, None] > self._random @ vector).mean())
