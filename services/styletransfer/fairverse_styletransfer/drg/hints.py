"""Retrieve, for T5: reranks the target style's markers by meaning, word form and syllables."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fairverse.verse.prosody.lexicon import syllables_in
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg import prompt
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.scoring import PhraseScorer

_SUFFIX_BONUS = 0.2
_SUFFIXES = ("ing", "ed", "ly", "ness", "ful", "s")
# Counterparts are listed most natural first, so their rank counts.
_RANK_PENALTY, _SYLLABLE_PENALTY = 0.06, 0.3


class Hints:
    def __init__(self, folder: Path, likeness: PhraseScorer) -> None:
        paths = {style: folder / f"{style}.npz" for style in LABELS}
        stored = {style: MarkerIndex.load(path) for style, path in paths.items() if path.exists()}
        self._indexes = {style: index for style, index in stored.items() if index.markers}
        self.styles, self._scorer = self._indexes.keys(), likeness
        self._vectors = {style: likeness.vectors(m.markers) for style, m in self._indexes.items()}
        self._suffixes = {
            style: np.array(list(map(_suffix, m.markers))) for style, m in self._indexes.items()
        }

    def __call__(self, cut: Cut, source: Label, target: Label) -> list[list[str]]:
        """For each gap, its marker's counterparts, and then the markers seen in content like this."""
        index, each = self._indexes[target], prompt.RETRIEVED_FOR_EACH_GAP
        found: list[list[str]] = []
        for gap, deleted in enumerate(cut.deleted):
            context_scores = index.suitability(cut, gap, self._indexes[source])
            listed = self._scorer.counterparts.of(deleted, source, target)
            ranked = self._ranked(deleted, listed, index, context_scores)
            scores = context_scores + self._similarity(target, deleted)
            ranked += [index.markers[row] for row in np.argsort(-scores, kind="stable")[: each + 4]]
            taken = {deleted, *(word for own in found for word in own)}
            fits = partial(self._scorer.forms.allow, cut, gap)
            found.append([w for w in dict.fromkeys(ranked) if w not in taken and fits(w)][:each])
        return found

    def _ranked(
        self, deleted: str, listed: Sequence[str], index: MarkerIndex, context_scores: Vectors
    ) -> list[str]:
        if not listed:
            return []
        old, *new = self._scorer.vectors([deleted, *listed])
        syllables = syllables_in(deleted)
        scores = {
            word: (0.0 if (row := index.row(word)) is None else context_scores[row])
            + 0.5 * float(old @ new[at])
            - _RANK_PENALTY * at
            - _SYLLABLE_PENALTY * (syllables_in(word) - syllables) ** 2
            for at, word in enumerate(listed)
        }
        return sorted(listed, key=lambda word: -scores[word])

    def _similarity(self, style: Label, deleted: str) -> Vectors:
        """(markers,): the similarity of each to the deleted one, with a bonus for the same suffix."""
        near = self._vectors[style] @ self._scorer.vectors([deleted])[0]
        return np.asarray(near + _SUFFIX_BONUS * (self._suffixes[style] == _suffix(deleted)))


def _suffix(marker: str) -> str:
    return next((suffix for suffix in _SUFFIXES if marker.endswith(suffix)), "")
