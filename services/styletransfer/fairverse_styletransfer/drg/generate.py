"""Generate: T5 fills the gaps that Delete left. The paper's own generator is in `lstm.py`."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path

from fairverse.fairness.mentions import Detector
from fairverse.verse.rewrite import Trace
from fairverse.verse.sentiment import Label
from fairverse_styletransfer.drg import negation, prompt
from fairverse_styletransfer.drg.delete import Cut, Salience
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.guards import Guards
from fairverse_styletransfer.seq2seq import Hypotheses, Seq2Seq

BEAM = 4
# The score of leaving in a marker that has no counterpart, as a log-probability.
_KEPT_MARKER_SCORE = -4.0
_MOST_COMBINATIONS = 81


@dataclass(frozen=True)
class Job:
    """One verse on its way through Delete, Retrieve and Generate."""

    verse: str
    source: Label
    """The sentiment to move away from."""
    undone: Cut
    """The verse without the negators that were affirmed."""
    cut: Cut
    """The affirmed verse without its markers."""
    style: Label
    """The target attribute in the generator's prompt."""
    hints: tuple[tuple[str, ...], ...] = ()
    """The retrieved markers for each gap."""

    @property
    def retrieved(self) -> tuple[str, ...]:
        return tuple(word for own in self.hints for word in own)

    @property
    def question(self) -> str:
        return prompt.question(self.cut, self.style, self.retrieved)

    @property
    def trace(self) -> Trace:
        content = (self.cut if self.cut.gaps else self.undone).content
        return Trace(content, (*self.undone.deleted, *self.cut.deleted), self.retrieved)


class CandidateGenerator:
    def __init__(
        self,
        folder: Path,
        salience: Mapping[Label, Salience],
        likeness: PhraseScorer,
        detector: Detector,
        slack: int | None,
    ) -> None:
        self._model, self._scorer = Seq2Seq(folder), likeness
        self._detector, self._slack = detector, slack
        # "No sorrow" must never be affirmed, but "taste" is a marker only for being often denied.
        known = likeness.counterparts
        self._listed_salience = {
            style: {
                word: value for word, value in own.items() if not known or known.lists(word, style)
            }
            for style, own in salience.items()
        }

    def generated(self, jobs: Mapping[int, Job]) -> dict[int, Hypotheses]:
        """Each job's candidates that pass the guards, scored by log-probability plus phrase score."""
        asked = [job for job in jobs.values() if 0 < len(job.cut.gaps) <= prompt.MOST_GAPS]
        prompts = [job.question for job in asked]
        answers = dict(zip(asked, self._model(prompts, BEAM, prompt.longest), strict=True))
        return {at: list(self._candidates(job, answers.get(job, []))) for at, job in jobs.items()}

    def turned(self, job: Job, drafts: Hypotheses, target: Label) -> Iterator[tuple[str, float]]:
        """The verse and its failed candidates (`drafts`), with a negation removed or added."""
        guards = Guards(job.verse, self._detector, self._slack)
        for text, score in [(job.verse, 0.0), *drafts]:
            cut, fills = negation.turned(text, target)
            if (
                fills
                and not negation.denied(text, self._listed_salience[job.source])
                and guards.allow(turned := cut.filled(fills))
            ):
                yield turned, score

    def _candidates(self, job: Job, answers: Hypotheses) -> Iterator[tuple[str, float]]:
        guards, cut = Guards(job.verse, self._detector, self._slack), job.cut
        if job.undone.gaps and guards.allow(cut.verse):
            yield cut.verse, 0.0
        found: set[str] = set()
        for fills, score in self._fills(job, answers):
            if (text := cut.filled(fills)) not in found and guards.allow(text):
                found.add(text)
                yield text, score
                if len(found) == BEAM:
                    return

    def _fills(self, job: Job, answers: Hypotheses) -> Iterator[tuple[Sequence[str], float]]:
        """The beam's fills, and then, as a fallback, combinations of the retrieved counterparts."""
        cut, counterparts = job.cut, self._scorer.counterparts
        for answer, log_prob in answers:
            fills = prompt.read_fills(answer, cut)
            if (
                fills
                and all(self._scorer.forms.allow(cut, gap, new) for gap, new in enumerate(fills))
                and (similarity := self._scorer(cut.deleted, fills)) > -math.inf
            ):
                yield fills, log_prob + similarity
        if not answers:
            return
        choices = [
            {new: self._scorer([old], [new]) for new in own if counterparts.are_kin(old, new)}
            or {old: _KEPT_MARKER_SCORE}
            for old, own in zip(cut.deleted, job.hints, strict=True)
        ]
        scores = {
            fills: sum(own[new] for own, new in zip(choices, fills, strict=True))
            for fills in islice(product(*choices), _MOST_COMBINATIONS)
            if list(fills) != cut.deleted
        }
        # The beam passed them over, so they are no likelier than its last.
        for combination, score in sorted(scores.items(), key=lambda item: -item[1]):
            yield combination, answers[-1][1] + score - 1
