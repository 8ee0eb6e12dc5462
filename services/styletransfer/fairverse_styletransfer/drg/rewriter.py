"""Delete, Retrieve, Generate, and then choose by sentiment, meaning and fluency."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json
from fairverse.verse.rewrite import DEFAULT_STRENGTH, Rewrite
from fairverse.verse.sentiment import Label, Score
from fairverse.verse.text import WORD, fold
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg import negation
from fairverse_styletransfer.drg.delete import (
    LIGHT,
    OPPOSITE,
    Cut,
    Salience,
    Span,
    delete,
    threshold_for,
)
from fairverse_styletransfer.drg.generate import BEAM as BEAM
from fairverse_styletransfer.drg.generate import CandidateGenerator, Job
from fairverse_styletransfer.drg.hints import Hints
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.guards import is_readable
from fairverse_styletransfer.seq2seq import Hypotheses

MARKERS = "markers.json"

Critic = Callable[[Sequence[str]], list[Score]]

# What it counts for in the choice, against one unit of the generator's log-probability.
_SENTIMENT_WEIGHT = 4.0


class Rewriter:
    def __init__(
        self, folder: Path, critic: Critic, detector: Detector, *, prose: bool = False
    ) -> None:
        """A rewrite of `prose` need not keep its length."""
        self._critic, self._detector = critic, detector
        stored = read_json(folder / MARKERS)
        self._threshold, self._salience = stored["threshold"], stored["salience"]
        # The generator in a bundle of format 1 knows no neutral style, nor two gaps side by side.
        self._word_by_word = stored.get("word_by_word", False)
        self._likeness = PhraseScorer(folder)
        self._drafts = CandidateGenerator(
            folder, self._salience, self._likeness, detector, None if prose else 1
        )
        self._hints = Hints(folder, self._likeness)

    def rewrite(
        self, verses: Sequence[str], target: Label, strength: float = DEFAULT_STRENGTH, n: int = 1
    ) -> list[Rewrite]:
        """More `strength`, from 0 to 1, cuts more markers and prizes sentiment above meaning."""
        before = self._critic(verses)
        rewrites = [Rewrite.unchanged(verse) for verse in verses]
        jobs = {
            at: self._delete(verse, before[at].label, target, strength)
            for at, verse in enumerate(verses)
            if before[at].label is not target and is_readable(verse)
        }

        def choose(jobs: Mapping[int, Job], drafts: Mapping[int, Hypotheses]) -> dict[int, Job]:
            """Keeps each verse's best drafts, and gives the jobs that had none."""
            texts = list({text: None for found in drafts.values() for text, _ in found})
            scores = dict(zip(texts, self._critic(texts), strict=True)) if texts else {}
            for at, job in jobs.items():
                ranked = sorted(
                    (
                        (merit + _SENTIMENT_WEIGHT * 2 * strength * fit(scores[text], target), text)
                        for text, merit in drafts[at]
                        if moved(before[at].label, scores[text].label, target)
                    ),
                    reverse=True,
                )
                best, *others = dict.fromkeys(text for _, text in ranked) or [job.verse]
                rewrites[at] = Rewrite(best, bool(ranked), job.trace, tuple(others[: n - 1]))
            return {at: job for at, job in jobs.items() if not rewrites[at].changed}

        jobs = {at: self._retrieve(job) for at, job in jobs.items()}
        drafts = self._drafts.generated(jobs)
        jobs = choose(jobs, drafts)
        left = choose(
            {at: _denial(job, target) for at, job in jobs.items()},
            {at: list(self._drafts.turned(job, drafts[at], target)) for at, job in jobs.items()},
        )
        jobs = {at: self._retrieve(self._widen(jobs[at], target)) for at in left}
        choose(jobs, self._drafts.generated(jobs))
        return rewrites

    def questions(self, verses: Sequence[str], target: Label) -> list[str]:
        """What the generator is first asked, for verses of the opposite sentiment."""
        jobs = (self._delete(verse, OPPOSITE[target], target, DEFAULT_STRENGTH) for verse in verses)
        return [self._retrieve(job).question for job in jobs if job.cut.gaps]

    def _delete(self, verse: str, label: Label, target: Label, strength: float) -> Job:
        source = OPPOSITE[target] if label is Label.NEUTRAL else label
        undone, affirmations = negation.affirm(verse, self._salience[OPPOSITE[source]])
        affirmed, threshold = undone.filled(affirmations), threshold_for(self._threshold, strength)
        salience = self._salience[source]
        cut = delete(affirmed, salience, threshold, self._kept(affirmed, source))
        if undone.gaps and not any(
            salience.get(fold(w), 0.0) >= threshold for w in WORD.findall(affirmed)
        ):
            cut = Cut(affirmed, ())
        style = target if target in self._hints.styles else OPPOSITE[source]
        return Job(verse, source, undone, cut, style)

    def _untouchable(self, verse: str, source: Label) -> list[Span]:
        """Its people, and what it denies."""
        people = [(mention.start, mention.end) for mention in self._detector.find(verse)]
        return [*people, *negation.denied(verse, self._salience[source])]

    def _kept(self, verse: str, source: Label) -> list[Span]:
        """Its last word too, unless that is a marker of some weight."""
        *_, last = WORD.finditer(verse)
        salience = self._salience[source]
        found = [salience.get(fold(word), 0.0) for word in WORD.findall(verse)]
        return [
            *self._untouchable(verse, source),
            *([last.span()] if found[-1] < min(self._threshold, max(found)) else []),
        ]

    def _widen(self, job: Job, target: Label) -> Job:
        """For a verse whose markers were not enough: cuts the words that the classifier reacts to."""
        verse = job.cut.verse
        wanted = self._salience[OPPOSITE[job.source]]
        tokens = [
            token
            for token in WORD.finditer(verse)
            if fold(token[0]) not in LIGHT and wanted.get(fold(token[0]), 0.0) < self._threshold
        ]
        whole, *without = self._critic(
            [verse, *(Cut(verse, (t.span(),)).content or "." for t in tokens)]
        )
        blame: Salience = dict.fromkeys(job.cut.deleted, 1.0)
        gains = [fit(score, target) - fit(whole, target) for score in without]
        for gain, token in sorted(zip(gains, tokens, strict=True), key=lambda pair: -pair[0]):
            if fold(token[0]) not in " ".join(job.cut.deleted).split():
                blame[fold(token[0])] = 1.0 + max(gain, 0.0)
                break
        return replace(job, cut=delete(verse, blame, 1.0, self._untouchable(verse, job.source)))

    def _retrieve(self, job: Job) -> Job:
        cut = job.cut.word_by_word(self._salience[job.source]) if self._word_by_word else job.cut
        found = self._hints(cut, job.source, job.style)
        return replace(job, cut=cut, hints=tuple(map(tuple, found)))

    def likeness(self, old: Sequence[str], new: Sequence[str]) -> float:
        return self._likeness(old, new)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self._likeness.vectors(phrases)


def _denial(job: Job, target: Label) -> Job:
    """The job as its trace should read if a denial is undone or added."""
    return replace(job, undone=negation.turned(job.verse, target)[0])


def moved(before: Label, after: Label, target: Label) -> bool:
    """Nearer the target than it was: a negative verse that comes out neutral has got brighter."""
    return abs(after.number - target.number) < abs(before.number - target.number)


def fit(score: Score, target: Label) -> float:
    """From -1 to 1. The opposite sentiment counts against a verse more than the target does for it."""
    chances = score.probabilities
    if target is Label.NEUTRAL:
        return 2 * chances[target] - 1
    return 0.35 * chances[target] - chances[OPPOSITE[target]]
