"""Decodes several styles in one pass, and reranks the beam by how many of them each has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fairverse.fairness.mentions import Detector
from fairverse.verse.rewrite import Rewrite, Trace
from fairverse.verse.sentiment import Label, Score
from fairverse.verse.text import words
from fairverse_styletransfer.diction.rules import agrees, diction_of, paraphrase
from fairverse_styletransfer.drg.delete import Cut
from fairverse_styletransfer.drg.rewriter import Critic, moved_towards, target_score
from fairverse_styletransfer.guards import Guards, is_readable
from fairverse_styletransfer.seq2seq import Hypotheses, Seq2Seq
from fairverse_styletransfer.stms.edits import align_edits
from fairverse_styletransfer.stms.hints import Embed, PhraseScore, StmsHints
from fairverse_styletransfer.stms.masking import DICTION, SENTIMENT, StyleMasker, Values, question

_BEAM = 6
_SLACK = 2
_MOST_LOST = 2
# With no hints, it will put "love" or "joy" in any gap.
_MIN_PHRASE_SCORE = -7.0
_SENTIMENT_WEIGHT = 4.0
_FILLERS = frozenset("do does did o oh lo".split())


@dataclass(frozen=True)
class _Job:
    verse: str
    own: Values
    """The verse's value of each style that is asked for."""
    content: Cut
    fixed: frozenset[str]
    """Words that masking took out, but that already suit the diction wanted."""


class StmsDecoder:
    def __init__(
        self,
        folder: Path,
        critic: Critic,
        detector: Detector,
        likeness: PhraseScore,
        *,
        prose: bool = False,
        embed: Embed | None = None,
    ) -> None:
        self._classify, self._detector, self._scorer = critic, detector, likeness
        self._masker, self._model = StyleMasker.load(folder), Seq2Seq(folder)
        self._hints = StmsHints(self._masker, likeness, embed)
        self._slack = None if prose else _SLACK

    def rewrite(self, verses: Sequence[str], wanted: Values, n: int = 1) -> list[Rewrite]:
        """A rewrite may have only some of the styles; `lacking` says which it has not."""
        scores = self._scores(verses, wanted)
        jobs = {
            at: job
            for at, verse in enumerate(verses)
            if is_readable(verse) and (job := self._prepare(verse, scores.get(verse), wanted))
        }
        prompts = [self._prompt(job, wanted) for job in jobs.values()]
        answers = self._model(prompts, _BEAM, lambda tokens: len(tokens) + 6)
        is_free = self._masker.parallel and wanted.keys() <= {SENTIMENT, DICTION}
        admit = self._edits if is_free else self._candidates
        candidates = {at: list(admit(jobs[at], own)) for at, own in zip(jobs, answers, strict=True)}
        scores |= self._scores([text for own in candidates.values() for text, _, _ in own], wanted)
        rewrites = [Rewrite.unchanged(verse) for verse in verses]
        for at, job in jobs.items():
            ranked = []
            for text, score, trace in candidates[at]:
                if SENTIMENT in wanted:
                    target = Label(wanted[SENTIMENT])
                    score += _SENTIMENT_WEIGHT * target_score(scores[text], target)
                missed = self._lacking(job.own, text, scores.get(text), wanted)
                ranked.append((len(missed), -score, text, trace))
            ranked.sort(key=lambda row: row[:3])
            missed_before = sum(job.own[style] != value for style, value in wanted.items())
            if ranked and ranked[0][0] < missed_before:
                best, *others = dict.fromkeys(row[2] for row in ranked if row[0] == ranked[0][0])
                rewrites[at] = Rewrite(best, True, ranked[0][3], tuple(others[: n - 1]))
        return rewrites

    def lacking(
        self, verses: Sequence[str], rewrites: Sequence[str], wanted: Values
    ) -> list[list[str]]:
        """For each verse, the wanted styles that its rewrite has not got."""
        scores = self._scores([*verses, *rewrites], wanted)
        return [
            self._lacking(
                self._values(verse, scores.get(verse), wanted), text, scores.get(text), wanted
            )
            for verse, text in zip(verses, rewrites, strict=True)
        ]

    def _scores(self, texts: Sequence[str], wanted: Values) -> dict[str, Score]:
        distinct = list(dict.fromkeys(texts)) if SENTIMENT in wanted else []
        return dict(zip(distinct, self._classify(distinct), strict=True)) if distinct else {}

    def _values(self, verse: str, score: Score | None, wanted: Values) -> Values:
        def value_of(style: str) -> str:
            if style == SENTIMENT and score:
                return score.label
            if style == DICTION:
                return diction_of(verse)
            evidence = self._masker.evidence(verse, style)
            # A verse with no marker at all has not got the value that is wanted.
            return max(evidence, key=lambda value: (evidence[value], value != wanted[style]))

        return {style: value_of(style) for style in wanted}

    def _lacking(self, own: Values, text: str, score: Score | None, wanted: Values) -> list[str]:
        return [
            style
            for style, value in self._values(text, score, wanted).items()
            if value != wanted[style]
            and not (
                style == SENTIMENT
                and moved_towards(Label(own[style]), Label(value), Label(wanted[style]))
            )
        ]

    def _prepare(self, verse: str, score: Score | None, wanted: Values) -> _Job | None:
        own = self._values(verse, score, wanted)
        if own == wanted:
            return None
        people = [verse[mention.start : mention.end] for mention in self._detector.find(verse)]
        unwanted = {s: value for s, value in own.items() if s == DICTION or value != wanted[s]}
        content = self._masker(verse, unwanted, people)
        suits = own.get(DICTION) == wanted.get(DICTION)
        fixed = {*words(verse)} - {*words(content.verse)} if suits else set()
        return _Job(verse, own, content, frozenset(fixed))

    def _prompt(self, job: _Job, wanted: Values) -> str:
        unwanted = {style: value for style, value in job.own.items() if value != wanted[style]}
        hints = [self._hints(old, unwanted, wanted) for old in job.content.deleted]
        return question(job.content, wanted, hints)

    def _edits(self, job: _Job, answers: Hypotheses) -> Iterator[tuple[str, float, Trace]]:
        """A parallel decoder chooses what to change, but may lose only a few unmarked words."""
        guards = Guards(job.verse, self._detector, self._slack)
        unmarked = _content_words(" ".join(job.content.pieces))
        for answer, log_prob in answers:
            cut, fills = align_edits(job.verse, answer)
            lost = (unmarked - _content_words(text := cut.filled(fills))).total()
            is_sound = (agrees(text) or not agrees(job.verse)) and guards.allow(text)
            if cut.gaps and lost <= _MOST_LOST * (SENTIMENT in job.own) and is_sound:
                yield text, log_prob, Trace(cut.content, tuple(cut.deleted), tuple(fills))

    def _candidates(self, job: _Job, answers: Hypotheses) -> Iterator[tuple[str, float, Trace]]:
        """The outputs that keep the content words, in any order, and add one word for each gap."""
        guards, content = Guards(job.verse, self._detector, self._slack), job.content
        kept = _content_words(" ".join(content.pieces))
        for answer, log_prob in answers:
            cut, fills = align_edits(job.verse, answer)
            found = _content_words(text := cut.filled(fills))
            added = list((found - kept).elements())
            if not (cut.gaps and kept <= found and len(added) == len(content.gaps)):
                continue
            if not job.fixed <= {*words(text)}:
                continue
            pairs = zip(content.deleted, added, strict=True)
            scores = [self._scorer([old], [new]) for old, new in pairs]
            similar = min(scores, default=0.0) >= _MIN_PHRASE_SCORE
            if similar and (agrees(text) or not agrees(job.verse)) and guards.allow(text):
                trace = Trace(content.content, tuple(cut.deleted), tuple(fills))
                yield text, log_prob + sum(scores), trace


def _content_words(text: str) -> Counter[str]:
    return Counter("a" if w == "an" else w for w in words(paraphrase(text)) if w not in _FILLERS)
