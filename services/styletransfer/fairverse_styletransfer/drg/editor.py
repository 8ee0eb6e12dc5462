"""Delete, Retrieve and Generate with a tagger and a generator that learned from parallel verses."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path

import numpy as np

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json
from fairverse.verse.emoji import with_feeling
from fairverse.verse.rewrite import (
    DEFAULT_STRENGTH,
    KEEP_NOTHING,
    NO_GOOD_REWRITE,
    Keep,
    Rewrite,
    Trace,
)
from fairverse.verse.sentiment import Label
from fairverse.verse.text import WORD, fold
from fairverse_models.runtime import Vectors
from fairverse_styletransfer.drg import negation, prompt
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, OPPOSITE, Cut
from fairverse_styletransfer.drg.hints import Hints
from fairverse_styletransfer.drg.quality import Candidate, Origin, Quality, log_odds
from fairverse_styletransfer.drg.rewriter import MARKERS, Critic, moved_towards, target_score
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.drg.tagger import Tagger, WordFeatures, cut_words
from fairverse_styletransfer.guards import Guards, is_readable, keeps
from fairverse_styletransfer.lexicon.collocations import Collocations
from fairverse_styletransfer.seq2seq import Seq2Seq

_BEAM = 6
_HINTS_FOR_EACH_WORD = 2
_MOST_LISTED = 4
# Beside "shriek'd", the generator writes "smile'd".
_ELIDED_E = re.compile(r"(?<=[a-z]{3})(?<!her)e(?='d$)")
# How far the extremes of strength shift the ranking towards or away from sentiment, in log-odds.
_STRENGTH_WEIGHT = 3.0
_MOST_REACH = 0.25


@dataclass(frozen=True)
class _Pass:
    origin: Origin
    threshold: float
    """The tagger's, at the default strength."""
    enough: float
    """The log-odds of being kept at which no later pass is tried. The last pass's is the least
    that is offered."""


_TO_OPPOSITE = (
    _Pass(Origin.LISTED, 0.45, 1.0),
    _Pass(Origin.GENERATED, 0.45, 0.5),
    _Pass(Origin.GENERATED, 0.2, -0.25),
)
# Asked for neutral, the generator tends to change the subject, so that is tried last.
_TO_NEUTRAL = (
    _Pass(Origin.LISTED, 0.45, -0.1),
    _Pass(Origin.MILD, 0.45, -1.0),
    _Pass(Origin.GENERATED, 0.45, -1.25),
)


def retrieve(hints: Hints, cut: Cut, source: Label, target: Label) -> tuple[str, ...]:
    """The target style's markers for each content word that was deleted."""
    away = OPPOSITE[target] if source is Label.NEUTRAL else source
    single = cut.word_by_word(())
    gaps = zip(single.gaps, single.deleted, strict=True)
    content = Cut(cut.verse, tuple(gap for gap, word in gaps if word not in FUNCTION_WORDS))
    found = hints(content, away, target)
    return tuple(word for own in found for word in own[:_HINTS_FOR_EACH_WORD])


@dataclass(frozen=True)
class _Scored:
    quality: float
    sentiment: float
    """Its `target_score`."""
    rank: float
    trace: Trace


@dataclass
class _Job:
    verse: str
    source: Label
    away: Label
    """The sentiment whose markers must go."""
    odds: Vectors
    """The tagger's probabilities, with zero for the words that must stay."""
    guards: Guards
    deleted: dict[Origin, int] = field(default_factory=dict)
    found: dict[str, _Scored] = field(default_factory=dict)
    """The candidates so far."""
    best: str = ""
    """Once it is chosen, later passes only add alternatives."""

    def ranked(self, above: float) -> list[str]:
        good = (text for text, own in self.found.items() if own.quality > above)
        return sorted(good, key=lambda text: (text != self.best, -self.found[text].rank))

    def next_cut(self, origin: Origin, threshold: float) -> Cut:
        """At least one word more than the last pass of this origin deleted, if one is free."""
        wanted = max(int((self.odds > threshold).sum()), self.deleted.get(origin, 0) + 1)
        self.deleted[origin] = count = min(wanted, int((self.odds > 0).sum()))
        return cut_words(self.verse, np.argsort(-self.odds, kind="stable")[:count].tolist())


_Proposal = tuple[_Job, Candidate, Trace]


class Editor:
    def __init__(
        self, folder: Path, critic: Critic, detector: Detector, *, prose: bool = False
    ) -> None:
        """A rewrite of `prose` need not keep its length, and the best is always offered."""
        self._classify, self._detector, self._is_prose = critic, detector, prose
        self._scorer, self._model = PhraseScorer(folder), Seq2Seq(folder)
        self._salience = salience = read_json(folder / MARKERS)["salience"]
        self._hints = Hints(folder, self._scorer)
        self._quality = Quality(self._scorer, salience, Collocations.load(folder))
        self._tagger = Tagger(folder, WordFeatures(salience, self._scorer.meaning))

    def rewrite(
        self,
        verses: Sequence[str],
        target: Label,
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
        keep: Keep = KEEP_NOTHING,
    ) -> list[Rewrite]:
        """More `strength`, from 0 to 1, deletes more words and weights sentiment above the rest."""
        swapped = [with_feeling(verse, target) for verse in verses]
        rewrites = self._reworded([text for text, _ in swapped], target, strength, n, keep)
        return [
            _with_emoji(rewrite, emoji) if emoji else rewrite
            for rewrite, (_, emoji) in zip(rewrites, swapped, strict=True)
        ]

    def likeness(self, old: Sequence[str], new: Sequence[str]) -> float:
        return self._scorer(old, new)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self._scorer.vectors(phrases)

    def _reworded(
        self, verses: Sequence[str], target: Label, strength: float, n: int, keep: Keep
    ) -> list[Rewrite]:
        sources = {
            at: score.label
            for at, score in enumerate(self._classify(verses))
            if score.label is not target and is_readable(verses[at])
        }
        self._scorer.meaning.prefetch(verses[at] for at in sources)
        jobs = {at: self._job(verses[at], source, target, keep) for at, source in sources.items()}
        affirmed = self._affirmed(jobs, keep) if target is Label.NEUTRAL else {}
        jobs = {at: job for at, job in jobs.items() if at not in affirmed}
        passes, left = _TO_NEUTRAL if target is Label.NEUTRAL else _TO_OPPOSITE, [*jobs.values()]
        floor = -math.inf if self._is_prose else passes[-1].enough
        # Above the default strength, a rewrite must also go this far to end the search.
        reach = _MOST_REACH * (2 * strength - 1) if strength > DEFAULT_STRENGTH else -math.inf
        for step in passes:
            threshold = step.threshold * 3 ** (0.5 - strength)
            cuts = [(job, job.next_cut(step.origin, threshold)) for job in left if job.odds.any()]
            proposals = [
                (job, candidate, trace)
                for job, candidate, trace in self._proposals(cuts, step.origin, target)
                if job.guards.allow(candidate.text) and keeps(job.verse, candidate.text, keep)
            ]
            self._score(proposals, target, strength)
            for job in left:
                good = (t for t in job.ranked(step.enough) if job.found[t].sentiment > reach)
                job.best = job.best or next(good, "")
            left = [job for job in left if not job.best or len(job.ranked(floor)) < n]
        rewrites = [affirmed.get(at, Rewrite.unchanged(verse)) for at, verse in enumerate(verses)]
        for at, job in jobs.items():
            if ranked := job.ranked(floor):
                rewrites[at] = Rewrite(ranked[0], True, job.found[ranked[0]].trace, (*ranked[1:n],))
            else:
                rewrites[at] = Rewrite.unchanged(job.verse, NO_GOOD_REWRITE)
        return rewrites

    def _affirmed(self, jobs: Mapping[int, _Job], keep: Keep) -> dict[int, Rewrite]:
        """The verses that are sad only for what they deny, with the denial undone.

        Asked for neutral, the generator would keep it: "no joy is left", "no time is left".
        """
        found = {}
        for at, job in jobs.items():
            cut, fills = negation.affirm(job.verse, self._salience[Label.POSITIVE])
            if job.source is Label.NEGATIVE and cut.gaps:
                text, trace = cut.filled(fills), Trace(cut.content, (*cut.deleted,), (*fills,))
                if job.guards.allow(text) and keeps(job.verse, text, keep):
                    found[at] = Rewrite(text, True, trace)
        scores = self._classify([rewrite.text for rewrite in found.values()]) if found else []
        labels = dict(zip(found, (score.label for score in scores), strict=True))
        return {at: own for at, own in found.items() if labels[at] is not Label.NEGATIVE}

    def _job(self, verse: str, source: Label, target: Label, keep: Keep) -> _Job:
        away = OPPOSITE[target] if source is Label.NEUTRAL else source
        spans = [(mention.start, mention.end) for mention in self._detector.find(verse)]
        spans += [span for pair in negation.negated(verse, self._salience[away]) for span in pair]
        free = [all(w.start() not in range(*span) for span in spans) for w in WORD.finditer(verse)]
        free[-1] &= not keep.rhyme
        guards = Guards(verse, self._detector, None if self._is_prose else 1)
        return _Job(verse, source, away, self._tagger(verse, source, target) * free, guards)

    def _proposals(
        self, cuts: Sequence[tuple[_Job, Cut]], origin: Origin, target: Label
    ) -> Iterator[_Proposal]:
        if origin is Origin.LISTED:
            for job, cut in cuts:
                yield from self._listed(job, cut.word_by_word(()), target)
            return
        questions, traces = [], []
        for job, cut in cuts:
            asked = OPPOSITE[job.source] if origin is Origin.MILD else target
            retrieved = retrieve(self._hints, cut, job.source, asked)
            questions.append(prompt.edit_question(cut, asked, retrieved))
            traces.append(Trace(cut.content, tuple(cut.deleted), retrieved))
        answers = self._model(questions, _BEAM, prompt.longest_edit)
        for (job, cut), trace, hypotheses in zip(cuts, traces, answers, strict=True):
            for answer, log_prob in hypotheses:
                if fills := prompt.read_fills(answer, cut):
                    yield job, Candidate(cut.filled(_recased(fills, cut)), origin, log_prob), trace

    def _listed(self, job: _Job, cut: Cut, target: Label) -> Iterator[_Proposal]:
        """Each word that has counterparts gives way to one, the best combinations first."""
        gaps = zip(cut.gaps, cut.deleted, strict=True)
        listed = (gap for gap, word in gaps if self._scorer.counterparts.of(word, job.away, target))
        cut = Cut(cut.verse, tuple(islice(listed, _MOST_LISTED)))
        hints = self._hints(cut, job.away, target)
        trace = Trace(cut.content, tuple(cut.deleted), tuple(w for own in hints for w in own))
        for ranks in sorted(product(*(range(len(own)) for own in hints)), key=sum)[:_MOST_LISTED]:
            fills = [own[rank] for own, rank in zip(hints, ranks, strict=True)]
            yield job, Candidate(cut.filled(fills), Origin.LISTED), trace

    def _score(self, proposals: Sequence[_Proposal], target: Label, strength: float) -> None:
        """Adds to each job those of its candidates that the critic finds nearer the target."""
        texts = list({candidate.text: None for _, candidate, _ in proposals})
        scores = dict(zip(texts, self._classify(texts), strict=True)) if texts else {}
        self._scorer.meaning.prefetch(texts)
        for job, candidate, trace in proposals:
            score = scores[candidate.text]
            if candidate.text not in job.found and moved_towards(job.source, score.label, target):
                seen = self._quality.features(job.verse, job.odds, job.away, candidate, score)
                quality, sentiment = log_odds(seen, target), target_score(score, target)
                rank = quality + _STRENGTH_WEIGHT * (2 * strength - 1) * sentiment
                job.found[candidate.text] = _Scored(quality, sentiment, rank, trace)


def _with_emoji(rewrite: Rewrite, deleted: tuple[str, ...]) -> Rewrite:
    trace = replace(rewrite.trace, deleted=(*rewrite.trace.deleted, *deleted))
    return replace(rewrite, changed=True, trace=trace, reason="")


def _recased(fills: Sequence[str], cut: Cut) -> list[str]:
    """The generator writes in lower case. A word that it puts back gets its own spelling again."""
    spellings = {fold(word): word for word in WORD.findall(cut.verse)[1:]}

    def spelled(word: re.Match[str]) -> str:
        return spellings.get(word[0]) or _ELIDED_E.sub("", re.sub(r"^i\b", "I", word[0]))

    return [WORD.sub(spelled, fill) for fill in fills]
