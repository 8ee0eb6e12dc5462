"""What heads train on: examples as rows of a table of cached trunk vectors."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairverse.fairness.augmentation import Example
from fairverse.fairness.mentions import Detector, replace
from fairverse.storage.progress import map_vectors
from fairverse.verse.text import uniform
from fairverse_models.runtime import Vectors
from fairverse_pipeline.build.profiles import Mitigation
from fairverse_pipeline.build.sentiment_stages import classifier, corpus_chances
from fairverse_pipeline.build.stage import Build
from fairverse_retrieval.towers.features import candidate_features, query_features
from fairverse_retrieval.towers.model import Trunk
from fairverse_retrieval.training.towers import NO_HARD_NEGATIVE, HeadsRecipe, train_heads

Row = tuple[str, str, str, str]
"""A verse, its positive, its hard negative or nothing, and its twin, which may be the verse itself."""


def counterfactual(verse: str, detector: Detector, seed: int) -> str:
    """The verse about another group of people, drawn from those that training may see."""
    people, groups = detector.people(verse), detector.trainable
    if not people or not groups:
        return verse
    rng = random.Random(f"{seed} {verse}")
    # The paper's groups, on which bias is reported, are drawn as often as all the others together.
    group = rng.choice([g for g in groups if g.in_paper] * 2 + groups)
    return replace(verse, people, group.singular, group.plural)


def original_rows(examples: Iterable[Example]) -> list[Row]:
    return [(e.verse, e.hard_negative or e.next_verse, "", e.verse) for e in examples]


def augmented_rows(
    examples: Iterable[Example], mitigation: Mitigation, detector: Detector, seed: int
) -> list[Row]:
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


@dataclass(frozen=True)
class Table:
    rows: dict[str, int]
    vectors: Vectors
    cues: tuple[Vectors, Vectors]

    @classmethod
    def covering(
        cls, build: Build, cached: tuple[list[str], Vectors], wanted: Iterable[Row]
    ) -> "Table":
        """The cached vectors, and those of the rewrites and twins, which are then cached beside them."""
        (texts, vectors), chances = cached, corpus_chances(build)
        if new := sorted({text for row in wanted for text in row} - {"", *texts}):
            kept = build.folder("vectors") / hashlib.sha256(repr(new).encode()).hexdigest()[:10]
            trunk = Trunk(build.folder("trunk") / "model")
            vectors = np.concatenate([vectors, map_vectors(trunk, new, kept / "vectors")])
            labelled = map_vectors(
                classifier(build).probabilities, new, kept / build.folder("sentiment").name
            )
            texts, chances = texts + new, chances | dict(zip(new, labelled[:, ::2], strict=True))
        cues = (
            query_features(texts, build.detector),
            candidate_features(texts, [chances[text] for text in texts]),
        )
        return cls(
            {text: at for at, text in enumerate(texts)} | {"": NO_HARD_NEGATIVE}, vectors, cues
        )

    def train(
        self, rows: Sequence[Row], recipe: HeadsRecipe, consistency: float, seed: int, path: Path
    ) -> None:
        numbers = np.array([[self.rows[text] for text in row] for row in rows])
        train_heads(
            self.vectors, numbers, recipe, seed, path, cues=self.cues, consistency=consistency
        )
