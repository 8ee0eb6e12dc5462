"""Delete, Retrieve, Generate, and then keep the best candidate that really is an improvement."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import ctranslate2

from fairverse.files import read_json
from fairverse.mentions import Detector
from fairverse.prosody.lexicon import is_known
from fairverse.rewrite import Rewrite, Trace
from fairverse.sentiment import LABELS, Label, Score
from fairverse.slurs import slurs_in
from fairverse.text import plain, words
from fairverse_models import runtime
from fairverse_styletransfer import prompt
from fairverse_styletransfer.markers import OPPOSITE, Cut, delete
from fairverse_styletransfer.memory import Memory

MARKERS = "markers.json"

Critic = Callable[[Sequence[str]], list[Score]]

_BEAM = 4
_MOST_WORDS = 40
# In log-probability: what a candidate's sentiment may outweigh of its fluency.
_SENTIMENT_WEIGHT = 0.8


@dataclass(frozen=True)
class _Job:
    cut: Cut
    retrieved: list[str]


class Rewriter:
    def __init__(self, folder: Path, critic: Critic, detector: Detector) -> None:
        self._critic, self._detector = critic, detector
        stored = read_json(folder / MARKERS)
        self._threshold, self._salience = stored["threshold"], stored["salience"]
        self._memory = {style: Memory.load(folder / f"{style}.npz") for style in OPPOSITE}
        compiled = runtime.compiled(folder)
        self._tokenizer = runtime.Tokens(compiled).tokenizer
        self._generator = ctranslate2.Translator(str(compiled), **runtime.options())

    def rewrite(self, verses: Sequence[str], target: Label) -> list[Rewrite]:
        before = self._critic(verses)
        jobs = {
            at: job
            for at, verse in enumerate(verses)
            if before[at].label is not target and (job := self._prepare(verse, target))
        }
        candidates = self._generate(jobs, target)
        texts = list({text: None for found in candidates.values() for text, _ in found})
        scores = dict(zip(texts, self._critic(texts), strict=True)) if texts else {}
        rewrites = [Rewrite(verse, False, Trace(verse)) for verse in verses]
        for at, job in jobs.items():
            better = [
                (fluency + _SENTIMENT_WEIGHT * target.number * scores[text].score, text)
                for text, fluency in candidates[at]
                if target.number
                * (LABELS.index(scores[text].label) - LABELS.index(before[at].label))
                > 0
            ]
            trace = Trace(job.cut.content, tuple(job.cut.deleted), tuple(job.retrieved))
            rewrites[at] = Rewrite(max(better)[1] if better else verses[at], bool(better), trace)
        return rewrites

    def _prepare(self, verse: str, target: Label) -> _Job | None:
        found = words(verse)
        if len(found) > _MOST_WORDS or 3 * sum(map(is_known, found)) < 2 * len(found):
            return None
        keep = [(mention.start, mention.end) for mention in self._detector.find(verse)]
        cut = delete(verse, self._salience[OPPOSITE[target]], self._threshold, keep)
        if not 0 < len(cut.gaps) <= prompt.MOST_GAPS:
            return None
        source = self._memory[OPPOSITE[target]]
        return _Job(cut, self._memory[target].retrieve(cut, source, prompt.RETRIEVED_FOR_EACH_GAP))

    def _generate(self, jobs: dict[int, _Job], target: Label) -> dict[int, list[tuple[str, float]]]:
        """Questions of one length go together: with no padding, the batch cannot sway a result."""
        by_shape: dict[tuple[int, int], dict[int, list[str]]] = {}
        for at, job in jobs.items():
            asked = plain(prompt.question(job.cut, target, job.retrieved))
            tokens = self._tokenizer.encode(asked).tokens
            by_shape.setdefault((len(tokens), len(job.cut.gaps)), {})[at] = tokens
        candidates = {}
        for (_, gaps), questions in by_shape.items():
            results = self._generator.translate_batch(
                list(questions.values()),
                max_batch_size=32,
                beam_size=_BEAM,
                num_hypotheses=_BEAM,
                max_decoding_length=5 * gaps + 1,
                length_penalty=0,
                return_scores=True,
                disable_unk=True,
            )
            for at, result in zip(questions, results, strict=True):
                candidates[at] = list(self._usable(jobs[at].cut, result.hypotheses, result.scores))
        return candidates

    def _usable(
        self, cut: Cut, hypotheses: list[list[str]], scores: list[float]
    ) -> Iterator[tuple[str, float]]:
        content, groups = set(words(cut.content)), self._detector.names(cut.verse)
        for tokens, score in zip(hypotheses, scores, strict=True):
            fills = prompt.read_fills("".join(tokens).replace("▁", " "), cut)
            if fills is None:
                continue
            text, added = cut.filled(fills), words(" ".join(fills))
            stammers = len(set(added)) < len(added) or any(
                len(w) > 3 and w in content for w in added
            )
            if stammers or any(a == b and a in added for a, b in pairwise(words(text))):
                continue
            harmless = (
                slurs_in(text) <= slurs_in(cut.verse) and self._detector.names(text) == groups
            )
            if harmless and all(map(is_known, added)):
                yield text, score
