"""Retrieve: the target style's attribute markers that appear in contexts like this verse's.

The paper searches the training verses themselves. A bundle may not quote them, so each marker
keeps instead a profile: a hashed TF-IDF vector of the contexts that it was seen in.
"""

import math
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from fairverse.verse.text import words
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg.delete import Cut

_FEATURES = 1 << 16
_PROFILE_SIZE = 48
_NEIGHBOUR_WEIGHT = 3.0
_MIN_COUNT = 3


def _context(cut: Cut, gap: int) -> Counter[int]:
    """Hashed features: the content's words, the gap's two neighbours and the marker's suffix."""
    before, after = cut.pieces[gap], cut.pieces[gap + 1]
    left = (before.split() or ["^"])[-1].lower()
    right = (after.split() or ["$"])[0].lower()
    ending = next(
        (end for end in ("ing", "ed", "ly", "ss", "s") if cut.deleted[gap].endswith(end)), ""
    )
    features = Counter(_hash(word) for word in words(cut.content) if len(word) > 3)
    for feature in (f"<{left}", f">{right}", f"-{ending}"):
        features[_hash(feature)] += int(_NEIGHBOUR_WEIGHT)
    return features


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode(errors="replace")) % _FEATURES


def _unit(weights: dict[int, float]) -> dict[int, float]:
    norm = math.hypot(*weights.values()) or 1.0
    return {feature: weight / norm for feature, weight in weights.items()}


class MarkerIndex:
    def __init__(self, markers: Sequence[str], profiles: sparse.csr_array) -> None:
        """profiles: (markers, features)."""
        self.markers = list(markers)
        self._rows = {marker: row for row, marker in enumerate(self.markers)}
        self._profiles = profiles
        self._columns = profiles.tocsc()

    @classmethod
    def learn(cls, cuts: Iterable[Cut]) -> "MarkerIndex":
        seen: dict[str, Counter[int]] = defaultdict(Counter)
        counts: Counter[str] = Counter()
        for cut in cuts:
            for gap, marker in enumerate(cut.deleted):
                seen[marker].update(_context(cut, gap))
                counts[marker] += 1
        markers = sorted(marker for marker, count in counts.items() if count >= _MIN_COUNT)
        frequency = Counter(feature for marker in markers for feature in seen[marker])
        profiles = sparse.dok_array((len(markers), _FEATURES), dtype=np.float32)
        for row, marker in enumerate(markers):
            weights = {
                feature: math.sqrt(count) * math.log(2 + len(markers) / frequency[feature]) ** 0.5
                for feature, count in seen[marker].most_common(_PROFILE_SIZE)
            }
            # A marker seen three times has a profile that is mostly chance.
            shrinkage = counts[marker] / (counts[marker] + 10)
            for feature, weight in _unit(weights).items():
                profiles[row, feature] = weight * shrinkage
        return cls(markers, profiles.tocsr())

    def row(self, marker: str) -> int | None:
        return self._rows.get(marker)

    def profile(self, marker: str) -> dict[int, float]:
        if marker not in self._rows:
            return {}
        start, end = self._profiles.indptr[self._rows[marker] :][:2]
        features, weights = self._profiles.indices[start:end], self._profiles.data[start:end]
        return dict(zip(features.tolist(), weights.tolist(), strict=True))

    def suitability(self, cut: Cut, gap: int, source: "MarkerIndex") -> Vectors:
        """(markers,): each profile's dot product with the gap's context plus its old marker's profile."""
        query = _unit(dict(_context(cut, gap)))
        for feature, weight in source.profile(cut.deleted[gap]).items():
            query[feature] = query.get(feature, 0.0) + weight
        return np.asarray(self._columns[:, list(query)] @ np.array(list(query.values())))

    def retrieve(
        self,
        cut: Cut,
        source: "MarkerIndex",
        each: int,
        bonus: Callable[[str], Vectors] | None = None,
    ) -> list[str]:
        """The `each` markers of highest `suitability` for each gap, in one flat list.

        `bonus` gives, for a deleted marker, something to add to the score of each of `markers`.
        """
        found: list[str] = []
        for gap, deleted in enumerate(cut.deleted):
            scores = self.suitability(cut, gap, source)
            if bonus:
                scores = scores + bonus(deleted)
            ranked = (self.markers[row] for row in np.argsort(-scores, kind="stable")[: each + 4])
            found += [marker for marker in ranked if marker not in (deleted, *found)][:each]
        return found

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            markers=np.array(self.markers, dtype=str),
            weights=self._profiles.data.astype(np.float16),
            features=self._profiles.indices.astype(np.uint16),
            starts=self._profiles.indptr,
        )

    @classmethod
    def load(cls, path: Path) -> "MarkerIndex":
        with np.load(path) as stored:
            parts = stored["weights"].astype(np.float32), stored["features"], stored["starts"]
            markers = stored["markers"].tolist()
        return cls(markers, sparse.csr_array(parts, shape=(len(markers), _FEATURES)))
