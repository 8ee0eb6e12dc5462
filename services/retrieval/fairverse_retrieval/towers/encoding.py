"""Encodes queries and candidates into h_x and h_y, whose dot product is the score (section 2)."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from fairverse.fairness.mentions import Detector
from fairverse.storage.bundle import MANIFEST
from fairverse.storage.files import read_json
from fairverse_models.recent import Recent
from fairverse_models.runtime import Vectors
from fairverse_retrieval.pool import PoolVerse
from fairverse_retrieval.towers.features import Stances, candidate_features, query_features
from fairverse_retrieval.towers.model import PAPER_TOWERS, WIDTH, Codes, Heads, Trunk, blend

# The towers score relevance alone, so a prior for the verse's quality is added to their score.
_POLISH_WEIGHT = 0.16
_ROWS_AT_ONCE = 8_192
_CACHED_LINES = 4_096
_FIRST_INT8_FORMAT = 3


class Towers(Protocol):
    def queries(
        self, variant: str, poems: Sequence[Sequence[str]], stances: Stances | None = None
    ) -> Vectors:
        """(poems, width). Each poem is a verse and then the lines before it, nearest first."""

    def candidates(self, variant: str, texts: Sequence[str], chances: ArrayLike) -> Vectors:
        """(texts, width). chances: (texts, 2), each verse's P(negative) and P(positive)."""

    def pool(self, variant: str, verses: Sequence[PoolVerse], codes: Codes) -> Vectors:
        """(verses, width), from the verses' quantized trunk vectors."""


class SharedTowers:
    """One pretrained encoder (the trunk) for both towers, and each variant's heads over it."""

    def __init__(
        self,
        trunk: Path,
        heads: Path,
        variants: Iterable[str],
        detector: Detector,
        *,
        int8: bool = False,
    ) -> None:
        self._trunk, self._detector = Trunk(trunk, int8=int8), detector
        # A poem's lines come again as the context of its next, and a verse in a second search.
        self._recent = Recent(self._trunk, _CACHED_LINES)
        self._heads = {name: Heads(heads / f"{name}.safetensors") for name in variants}
        self._features: tuple[Sequence[PoolVerse], Vectors] | None = None

    def queries(
        self, variant: str, poems: Sequence[Sequence[str]], stances: Stances | None = None
    ) -> Vectors:
        lines = list({line: None for poem in poems for line in poem})
        found = self._heads[variant](
            "query", self._recent(lines), query_features(lines, self._detector, stances)
        )
        encoded = dict(zip(lines, found, strict=True))
        return np.stack(
            [blend(np.stack([encoded[line] for line in poem]), WIDTH) for poem in poems]
        )

    def candidates(self, variant: str, texts: Sequence[str], chances: ArrayLike) -> Vectors:
        stored = self._trunk.projection.unpack(self._trunk.projection.pack(self._trunk(texts)))
        return self._heads[variant]("candidate", stored, candidate_features(texts, chances))

    def pool(self, variant: str, verses: Sequence[PoolVerse], codes: Codes) -> Vectors:
        if self._features is None or self._features[0] is not verses:
            self._features = (
                verses,
                candidate_features([v.text for v in verses], [v.chances for v in verses]),
            )
        parts = (
            slice(start, start + _ROWS_AT_ONCE) for start in range(0, len(verses), _ROWS_AT_ONCE)
        )
        unpack, features = self._trunk.projection.unpack, self._features[1]
        return np.concatenate(
            [self._heads[variant]("candidate", unpack(codes[p]), features[p]) for p in parts]
        )


def load_towers(folder: Path, variants: Iterable[str], detector: Detector) -> Towers:
    """`folder` is a bundle's `retrieval`.

    In int8 the trunk is as good and far quicker, but changes one of a query's top ten. So a bundle
    of an earlier format keeps float32, and the answers that it gave.
    """
    manifest = folder.parent / MANIFEST
    int8 = manifest.exists() and read_json(manifest)["format"] >= _FIRST_INT8_FORMAT
    return towers_in(folder / "trunk", folder / "heads", variants, detector, int8=int8)


def towers_in(
    trunk: Path, heads: Path, variants: Iterable[str], detector: Detector, *, int8: bool = False
) -> Towers:
    if not (heads / PAPER_TOWERS).exists():
        return SharedTowers(trunk, heads, variants, detector, int8=int8)
    # Only these need PyTorch to serve.
    from fairverse_retrieval.towers.paper import PaperTowers

    return PaperTowers(heads, variants)


def with_polish(candidates: Vectors, verses: Sequence[PoolVerse]) -> Vectors:
    """Appends each verse's quality prior as a column: (verses, width + 1)."""
    return np.hstack([candidates, [[verse.polish - 0.5] for verse in verses]], dtype=np.float32)


def with_polish_weight(queries: Vectors) -> Vectors:
    """Appends the prior's weight, so that one inner product gives the score plus the prior."""
    return np.hstack([queries, np.full((len(queries), 1), _POLISH_WEIGHT)], dtype=np.float32)
