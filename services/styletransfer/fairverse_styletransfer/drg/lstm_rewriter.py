"""DRG with the LSTM of appendix A.3. As in the paper, no classifier reranks the beam."""

import re
from collections.abc import Sequence
from pathlib import Path

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json
from fairverse.verse.rewrite import DEFAULT_STRENGTH, Rewrite, Trace
from fairverse.verse.sentiment import Label
from fairverse.verse.text import words
from fairverse_models.training import device
from fairverse_styletransfer.drg.delete import OPPOSITE, delete, threshold_for
from fairverse_styletransfer.drg.lstm import Lstm
from fairverse_styletransfer.drg.retrieve import MarkerIndex
from fairverse_styletransfer.drg.rewriter import MARKERS
from fairverse_styletransfer.guards import Guards, is_readable

BEAM, BEAM_AFTER_MENTION = 3, 5


class PaperRewriter:
    def __init__(self, folder: Path, detector: Detector, *, after_mention: bool = False) -> None:
        """`after_mention` selects the wider beam of scenario 1 in section 3.4."""
        self._detector, self._beam = detector, BEAM_AFTER_MENTION if after_mention else BEAM
        stored = read_json(folder / MARKERS)
        self._threshold, self._salience = stored["threshold"], stored["salience"]
        self._indexes = {style: MarkerIndex.load(folder / f"{style}.npz") for style in OPPOSITE}
        self._model = Lstm.load(folder).to(device())

    def rewrite(
        self, verses: Sequence[str], target: Label, strength: float = DEFAULT_STRENGTH, n: int = 1
    ) -> list[Rewrite]:
        """The paper has no neutral target, so that leaves every verse as it is."""
        threshold = threshold_for(self._threshold, strength)
        return [
            self._rewrite(verse, target, threshold, n)
            if target in OPPOSITE and is_readable(verse)
            else Rewrite.unchanged(verse)
            for verse in verses
        ]

    def _rewrite(self, verse: str, target: Label, threshold: float, n: int) -> Rewrite:
        cut = delete(verse, self._salience[OPPOSITE[target]], threshold)
        if not cut.gaps:
            return Rewrite.unchanged(verse)
        retrieved = self._indexes[target].retrieve(cut, self._indexes[OPPOSITE[target]], 1)
        guards = Guards(verse, self._detector, slack=None)
        beam = map(
            _detokenize, self._model.search(self._model.question(cut, retrieved), self._beam)
        )
        found = [t for t in beam if words(t) not in ([], words(verse)) and guards.is_harmless(t)]
        trace = Trace(cut.content, tuple(cut.deleted), tuple(retrieved))
        return Rewrite(found[0] if found else verse, bool(found), trace, tuple(found[1:n]))


def _detokenize(tokens: Sequence[str]) -> str:
    text = re.sub(r" (?=[,;:.!?-])|(?<=-) ", "", " ".join(tokens))
    return re.sub(r"^\W*\w|\b[io]\b", lambda found: found[0].upper(), text)
