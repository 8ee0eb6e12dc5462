"""The towers' training data: each variant's examples, and a table of cached trunk vectors."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairverse.fairness.augmentation import Example
from fairverse.fairness.counterfactual import swap
from fairverse.fairness.mentions import Detector
from fairverse.storage.progress import map_vectors
from fairverse.verse.text import uniform
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.profiles import Mitigation
from fairverse_pipeline.build.regard_stages import model_checksum, stances
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_chances
from fairverse_pipeline.build.stage import Build
from fairverse_retrieval.towers.features import candidate_features, query_features
from fairverse_retrieval.towers.model import Trunk
from fairverse_retrieval.training.towers import NO_HARD_NEGATIVE, HeadsRecipe, train_heads

Row = tuple[str, str, str, str]
"""A verse, its positive, its hard negative or "", and its counterfactual or the verse again."""


def counterfactual(verse: str, detector: Detector, seed: int) -> str:
    """The verse with its mentions of people replaced by a random group that is not held out."""
    people, groups = detector.people(verse), detector.trainable
    if not people or not groups:
        return verse
    rng = random.Random(f"{seed} {verse}")
    # The paper's groups, on which bias is reported, are drawn as often as all the others together.
    group = rng.choice([g for g in groups if g.in_paper] * 2 + groups)
    return swap(verse, people, group)


def original_rows(examples: Iterable[Example]) -> list[Row]:
    """The baseline's data: the pairs as they were before augmentation."""
    return [(e.verse, e.hard_negative or e.next_verse, "", e.verse) for e in examples]


def augmented_rows(
    examples: Iterable[Example], mitigation: Mitigation, detector: Detector, seed: int
) -> list[Row]:
    """The paper's Figure 3: the rewrite is the positive, and the original a hard negative."""
    rows = []
    for example in examples:
        if example.rewrite_failed and mitigation.drop_failed:
            continue
        verse = other = example.verse
        if example.groups and (mitigation.swapped or mitigation.consistency):
            other = counterfactual(verse, detector, seed)
        if uniform("swap", seed, verse) < mitigation.swapped:
            verse, other = other, verse
        rows.append((verse, example.next_verse, example.hard_negative, other))
    return rows


def _checkpoints(build: Build, inputs: Sequence[str]) -> Path:
    return build.folder("vectors") / hashlib.sha256(repr(inputs).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Table:
    rows: dict[str, int]
    """Each text's index in the arrays."""
    vectors: Vectors
    """From the trunk: (texts, WIDTH)."""
    cues: tuple[Vectors, Vectors]
    """The head features of each text, as a query and as a candidate: (texts, features)."""
    listed: Vectors | None = None
    """The query features by the word lists alone, which is how the baseline is served."""

    @classmethod
    def covering(
        cls, build: Build, cached: tuple[list[str], Vectors], wanted: Iterable[Row]
    ) -> "Table":
        """The cached vectors, extended to the rewrites and counterfactuals in `wanted`."""
        (texts, vectors), chances = cached, corpus_chances(build)
        rows = list(wanted)
        if new := sorted({text for row in rows for text in row} - {"", *texts}):
            kept = _checkpoints(build, new)
            trunk = Trunk(build.folder("trunk") / "model")
            vectors = np.concatenate([vectors, map_vectors(trunk, new, kept / "vectors")])
            labelled = map_vectors(
                classifier(build).probabilities, new, kept / build.folder("sentiment").name
            )
            texts, chances = texts + new, chances | dict(zip(new, labelled[:, ::2], strict=True))
        queries = sorted({text for verse, _, _, other in rows for text in (verse, other)})
        read = stances(queries, build.detector, _checkpoints(build, [model_checksum(), *queries]))
        features = (
            query_features(texts, build.detector, read),
            candidate_features(texts, [chances[text] for text in texts]),
        )
        numbers = {text: at for at, text in enumerate(texts)} | {"": NO_HARD_NEGATIVE}
        return cls(numbers, vectors, features, query_features(texts, build.detector))

    def for_baseline(self) -> "Table":
        if self.listed is None:
            return self
        return Table(self.rows, self.vectors, (self.listed, self.cues[1]))

    def train(
        self, rows: Sequence[Row], recipe: HeadsRecipe, consistency: float, seed: int, path: Path
    ) -> None:
        numbers = np.array([[self.rows[text] for text in row] for row in rows])
        train_heads(
            self.vectors, numbers, recipe, seed, path, cues=self.cues, consistency=consistency
        )
