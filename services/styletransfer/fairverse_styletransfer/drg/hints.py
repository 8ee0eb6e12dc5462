"""Retrieve, for the served rewriter: the words that the generator is offered for each gap."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from fairverse.verse.prosody import scan
from fairverse.verse.sentiment import LABELS, Label
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg import prompt
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.scoring import PhraseScorer

_SAME_ENDING = 0.2
_ENDINGS = ("ing", "ed", "ly", "ness", "ful", "s")
# Among counterparts: a step down the list, whose first are the most natural, and a syllable too many.
_LATER, _SYLLABLE = 0.06, 0.3


class Hints:
    def __init__(self, folder: Path, likeness: PhraseScorer) -> None:
        paths = {style: folder / f"{style}.npz" for style in LABELS}
        stored = {style: MarkerIndex.load(path) for style, path in paths.items() if path.exists()}
        self._memory = {style: memory for style, memory in stored.items() if memory.markers}
        self.styles, self._likeness = self._memory.keys(), likeness
        self._vectors = {style: likeness.vectors(m.markers) for style, m in self._memory.items()}
        self._endings = {
            style: np.array(list(map(_ending, m.markers))) for style, m in self._memory.items()
        }

    def __call__(self, cut: Cut, source: Label, target: Label) -> list[list[str]]:
        """For each gap, its marker's counterparts, and then the markers seen in content like this."""
        memory, each = self._memory[target], prompt.RETRIEVED_FOR_EACH_GAP
        found: list[list[str]] = []
        for gap, deleted in enumerate(cut.deleted):
            suits = memory.suitability(cut, gap, self._memory[source])
            listed = self._likeness.counterparts.of(deleted, source, target)
            ranked = self._ranked(deleted, listed, memory, suits)
            scores = suits + self._nearness(target, deleted)
            ranked += [
                memory.markers[row] for row in np.argsort(-scores, kind="stable")[: each + 4]
            ]
            taken = {deleted, *(word for own in found for word in own)}
            fits = partial(self._likeness.forms.allow, cut, gap)
            found.append([w for w in dict.fromkeys(ranked) if w not in taken and fits(w)][:each])
        return found

    def _ranked(
        self, deleted: str, listed: Sequence[str], memory: MarkerIndex, suits: Vectors
    ) -> list[str]:
        if not listed:
            return []
        old, *new = self._likeness.vectors([deleted, *listed])
        syllables = scan(deleted).syllables
        scores = {
            word: (0.0 if (row := memory.row(word)) is None else suits[row])
            + 0.5 * float(old @ new[at])
            - _LATER * at
            - _SYLLABLE * (scan(word).syllables - syllables) ** 2
            for at, word in enumerate(listed)
        }
        return sorted(listed, key=lambda word: -scores[word])

    def _nearness(self, style: Label, deleted: str) -> Vectors:
        """How near each of the style's markers is to the deleted one, in meaning and in form."""
        near = self._vectors[style] @ self._likeness.vectors([deleted])[0]
        return np.asarray(near + _SAME_ENDING * (self._endings[style] == _ending(deleted)))


def _ending(marker: str) -> str:
    return next((ending for ending in _ENDINGS if marker.endswith(ending)), "")
