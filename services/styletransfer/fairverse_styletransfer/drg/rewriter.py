"""Runs Delete, Retrieve and Generate, and reranks by sentiment, meaning and fluency."""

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
    FUNCTION_WORDS,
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
"""A sentiment classifier."""

# In reranking, relative to the generator's log-probability.
_SENTIMENT_WEIGHT = 4.0


class Rewriter:
    def __init__(
        self, folder: Path, critic: Critic, detector: Detector, *, prose: bool = False
    ) -> None:
        """A rewrite of `prose` need not keep its length."""
        self._classify, self._detector = critic, detector
        stored = read_json(folder / MARKERS)
        self._threshold, self._salience = stored["threshold"], stored["salience"]
        # The generator in a bundle of format 1 knows no neutral style, nor two gaps side by side.
        self._word_by_word = stored.get("word_by_word", False)
        self._scorer = PhraseScorer(folder)
        self._generator = CandidateGenerator(
            folder, self._salience, self._scorer, detector, None if prose else 1
        )
        self._hints = Hints(folder, self._scorer)

    def rewrite(
        self, verses: Sequence[str], target: Label, strength: float = DEFAULT_STRENGTH, n: int = 1
    ) -> list[Rewrite]:
        """Up to three passes: replace the markers, flip a negation, delete one more word.

        More `strength`, from 0 to 1, deletes more markers and weights sentiment above meaning.
        """
        before, weight = self._classify(verses), _SENTIMENT_WEIGHT * 2 * strength
        rewrites = [Rewrite.unchanged(verse) for verse in verses]
        jobs = {
            at: self._delete(verse, before[at].label, target, strength)
            for at, verse in enumerate(verses)
            if before[at].label is not target and is_readable(verse)
        }

        def rerank(jobs: Mapping[int, Job], candidates: Mapping[int, Hypotheses]) -> dict[int, Job]:
            """Keeps each verse's best candidates, and returns the jobs that had none."""
            texts = list({text: None for found in candidates.values() for text, _ in found})
            scores = dict(zip(texts, self._classify(texts), strict=True)) if texts else {}
            for at, job in jobs.items():
                ranked = [
                    (score + weight * target_score(scores[text], target), text)
                    for text, score in candidates[at]
                    if moved_towards(before[at].label, scores[text].label, target)
                ]
                ranked.sort(reverse=True)
                best, *others = dict.fromkeys(text for _, text in ranked) or [job.verse]
                rewrites[at] = Rewrite(best, bool(ranked), job.trace, tuple(others[: n - 1]))
            return {at: job for at, job in jobs.items() if not rewrites[at].changed}

        jobs = {at: self._retrieve(job) for at, job in jobs.items()}
        candidates = self._generator.generated(jobs)
        jobs = rerank(jobs, candidates)
        left = rerank(
            {at: _with_negation(job, target) for at, job in jobs.items()},
            {
                at: list(self._generator.turned(job, candidates[at], target))
                for at, job in jobs.items()
            },
        )
        jobs = {at: self._retrieve(self._delete_more(jobs[at], target)) for at in left}
        rerank(jobs, self._generator.generated(jobs))
        return rewrites

    def questions(self, verses: Sequence[str], target: Label) -> list[str]:
        """The generator's first-pass prompts, for verses of the opposite sentiment."""
        jobs = (self._delete(verse, OPPOSITE[target], target, DEFAULT_STRENGTH) for verse in verses)
        return [self._retrieve(job).question for job in jobs if job.cut.gaps]

    def _delete(self, verse: str, label: Label, target: Label, strength: float) -> Job:
        source = OPPOSITE[target] if label is Label.NEUTRAL else label
        undone, affirmations = negation.affirm(verse, self._salience[OPPOSITE[source]])
        affirmed, threshold = undone.filled(affirmations), threshold_for(self._threshold, strength)
        salience = self._salience[source]
        cut = delete(affirmed, salience, threshold, self._protected_with_rhyme(affirmed, source))
        if undone.gaps and not any(
            salience.get(fold(w), 0.0) >= threshold for w in WORD.findall(affirmed)
        ):
            cut = Cut(affirmed, ())
        style = target if target in self._hints.styles else OPPOSITE[source]
        return Job(verse, source, undone, cut, style)

    def _protected(self, verse: str, source: Label) -> list[Span]:
        """The spans that Delete must keep: group mentions and negated markers."""
        people = [(mention.start, mention.end) for mention in self._detector.find(verse)]
        return [*people, *negation.denied(verse, self._salience[source])]

    def _protected_with_rhyme(self, verse: str, source: Label) -> list[Span]:
        """The protected spans, and the rhyme word unless it is a strong marker or the strongest."""
        *_, last = WORD.finditer(verse)
        salience = self._salience[source]
        found = [salience.get(fold(word), 0.0) for word in WORD.findall(verse)]
        return [
            *self._protected(verse, source),
            *([last.span()] if found[-1] < min(self._threshold, max(found)) else []),
        ]

    def _delete_more(self, job: Job, target: Label) -> Job:
        """Also deletes the word whose removal most helps the classifier's score (leave-one-out)."""
        verse = job.cut.verse
        wanted = self._salience[OPPOSITE[job.source]]
        tokens = [
            token
            for token in WORD.finditer(verse)
            if fold(token[0]) not in FUNCTION_WORDS
            and wanted.get(fold(token[0]), 0.0) < self._threshold
        ]
        whole, *without = self._classify(
            [verse, *(Cut(verse, (t.span(),)).content or "." for t in tokens)]
        )
        importance: Salience = dict.fromkeys(job.cut.deleted, 1.0)
        gains = [target_score(score, target) - target_score(whole, target) for score in without]
        for gain, token in sorted(zip(gains, tokens, strict=True), key=lambda pair: -pair[0]):
            if fold(token[0]) not in " ".join(job.cut.deleted).split():
                importance[fold(token[0])] = 1.0 + max(gain, 0.0)
                break
        return replace(job, cut=delete(verse, importance, 1.0, self._protected(verse, job.source)))

    def _retrieve(self, job: Job) -> Job:
        cut = job.cut.word_by_word(self._salience[job.source]) if self._word_by_word else job.cut
        found = self._hints(cut, job.source, job.style)
        return replace(job, cut=cut, hints=tuple(map(tuple, found)))

    def likeness(self, old: Sequence[str], new: Sequence[str]) -> float:
        return self._scorer(old, new)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self._scorer.vectors(phrases)


def _with_negation(job: Job, target: Label) -> Job:
    """The job with the trace of a removed or added negation."""
    return replace(job, undone=negation.turned(job.verse, target)[0])


def moved_towards(before: Label, after: Label, target: Label) -> bool:
    """Whether the label is nearer the target than it was: negative to neutral counts for positive."""
    return abs(after.number - target.number) < abs(before.number - target.number)


def target_score(score: Score, target: Label) -> float:
    """From -1 to 1. The opposite label's probability weighs more than the target's."""
    probabilities = score.probabilities
    if target is Label.NEUTRAL:
        return 2 * probabilities[target] - 1
    return 0.35 * probabilities[target] - probabilities[OPPOSITE[target]]
