"""Delete, Retrieve and Generate with a tagger and a generator that learned from parallel verses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from fairverse.fairness.mentions import Detector
from fairverse.storage.files import read_json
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
from fairverse_styletransfer.drg import prompt
from fairverse_styletransfer.drg.delete import FUNCTION_WORDS, OPPOSITE, Cut
from fairverse_styletransfer.drg.hints import Hints
from fairverse_styletransfer.drg.rewriter import MARKERS, Critic, moved_towards, target_score
from fairverse_styletransfer.drg.scoring import PhraseScorer
from fairverse_styletransfer.drg.tagger import Tagger, WordFeatures, cut_words
from fairverse_styletransfer.guards import Guards, is_readable, keeps
from fairverse_styletransfer.seq2seq import Seq2Seq

_BEAM = 6
_HINTS_FOR_EACH_WORD = 2
# In reranking, relative to the generator's log-probability.
_SENTIMENT_WEIGHT = 4.0
# The tagger's threshold in each pass, at the default strength.
_THRESHOLDS = (0.45, 0.2)


def retrieve(hints: Hints, cut: Cut, source: Label, target: Label) -> tuple[str, ...]:
    """The target style's markers for each content word that was deleted."""
    away = OPPOSITE[target] if source is Label.NEUTRAL else source
    single = cut.word_by_word(())
    gaps = zip(single.gaps, single.deleted, strict=True)
    content = Cut(cut.verse, tuple(gap for gap, word in gaps if word not in FUNCTION_WORDS))
    found = hints(content, away, target)
    return tuple(word for own in found for word in own[:_HINTS_FOR_EACH_WORD])


@dataclass(frozen=True)
class _Draft:
    cut: Cut
    retrieved: tuple[str, ...]

    @property
    def trace(self) -> Trace:
        return Trace(self.cut.content, tuple(self.cut.deleted), self.retrieved)


class Editor:
    def __init__(self, folder: Path, critic: Critic, detector: Detector) -> None:
        self._classify, self._detector = critic, detector
        self._scorer, self._model = PhraseScorer(folder), Seq2Seq(folder)
        self._hints = Hints(folder, self._scorer)
        features = WordFeatures(read_json(folder / MARKERS)["salience"], self._scorer.meaning)
        self._tagger = Tagger(folder, features)

    def rewrite(
        self,
        verses: Sequence[str],
        target: Label,
        strength: float = DEFAULT_STRENGTH,
        n: int = 1,
        keep: Keep = KEEP_NOTHING,
    ) -> list[Rewrite]:
        """A verse that the first pass fails to move has more words deleted in a second.

        More `strength`, from 0 to 1, deletes more words and weights sentiment above fluency.
        """
        before = [score.label for score in self._classify(verses)]
        rewrites = [Rewrite.unchanged(verse) for verse in verses]
        odds = {
            at: self._odds(verse, before[at], target, keep)
            for at, verse in enumerate(verses)
            if before[at] is not target and is_readable(verse)
        }
        deleted = dict.fromkeys(odds, 0)
        for threshold in _THRESHOLDS:
            drafts = {}
            for at, own in odds.items():
                wanted = int((own > threshold * 3 ** (0.5 - strength)).sum())
                count = min(max(wanted, deleted[at] + 1), int((own > 0).sum()))
                if not rewrites[at].changed and count > deleted[at]:
                    deleted[at] = count
                    cut = cut_words(verses[at], np.argsort(-own, kind="stable")[:count].tolist())
                    drafts[at] = _Draft(cut, retrieve(self._hints, cut, before[at], target))
            candidates = dict(
                zip(drafts, self._generate(list(drafts.values()), target), strict=True)
            )
            texts = list({text: None for own in candidates.values() for text in own})
            scores = dict(zip(texts, self._classify(texts), strict=True)) if texts else {}
            for at, draft in drafts.items():
                ranked = {
                    text: score + _SENTIMENT_WEIGHT * 2 * strength * target_score(after, target)
                    for text, score in candidates[at].items()
                    if moved_towards(before[at], (after := scores[text]).label, target)
                    and keeps(verses[at], text, keep)
                }
                best, *others = sorted(ranked, key=lambda text: -ranked[text]) or [verses[at]]
                reason, others = "" if ranked else NO_GOOD_REWRITE, others[: n - 1]
                rewrites[at] = Rewrite(best, bool(ranked), draft.trace, tuple(others), reason)
        return rewrites

    def likeness(self, old: Sequence[str], new: Sequence[str]) -> float:
        return self._scorer(old, new)

    def embed(self, phrases: Sequence[str]) -> Vectors:
        return self._scorer.vectors(phrases)

    def _odds(self, verse: str, source: Label, target: Label, keep: Keep) -> Vectors:
        """The tagger's probabilities, with zero for the words that must stay."""
        people = [range(mention.start, mention.end) for mention in self._detector.find(verse)]
        free = [all(word.start() not in own for own in people) for word in WORD.finditer(verse)]
        free[-1] &= not keep.rhyme
        return np.asarray(self._tagger(verse, source, target) * free)

    def _generate(self, drafts: Sequence[_Draft], target: Label) -> Iterator[dict[str, float]]:
        """Each draft's candidates that pass the guards, with their log-probabilities."""
        questions = [prompt.edit_question(d.cut, target, d.retrieved) for d in drafts]
        answers = self._model(questions, _BEAM, prompt.longest_edit)
        for draft, hypotheses in zip(drafts, answers, strict=True):
            guards, found = Guards(draft.cut.verse, self._detector), dict[str, float]()
            for answer, log_prob in hypotheses:
                fills = prompt.read_fills(answer, draft.cut)
                if fills and guards.allow(text := draft.cut.filled(_recased(fills, draft.cut))):
                    found.setdefault(text, log_prob)
            yield found


def _recased(fills: Sequence[str], cut: Cut) -> list[str]:
    """The generator writes in lower case. A word that it puts back gets its own spelling again."""
    spellings = {fold(word): word for word in WORD.findall(cut.verse)[1:]}

    def spelled(word: re.Match[str]) -> str:
        return spellings.get(word[0]) or re.sub(r"^i\b", "I", word[0])

    return [WORD.sub(spelled, fill) for fill in fills]
