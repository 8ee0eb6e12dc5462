"""Beam search with a stored T5."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from fairverse.text import plain
from fairverse_models import runtime

Hypotheses = list[tuple[str, float]]
"""Texts with their log-probabilities, the likeliest first."""


class Seq2Seq:
    def __init__(self, folder: Path) -> None:
        compiled = runtime.compiled(folder)
        self._tokenizer = runtime.Tokens(compiled).tokenizer
        self._model = ctranslate2.Translator(str(compiled), **runtime.options())

    def __call__(
        self, questions: Sequence[str], beam: int, longest: Callable[[list[str]], int]
    ) -> list[Hypotheses]:
        """`longest` gives the most tokens that an answer may have, from its question's tokens.

        Questions of one length go together: with no padding, the batch cannot sway a result.
        """
        by_shape: dict[tuple[int, int], dict[int, list[str]]] = {}
        for at, question in enumerate(questions):
            tokens = self._tokenizer.encode(plain(question)).tokens
            by_shape.setdefault((len(tokens), longest(tokens)), {})[at] = tokens
        running: dict[int, Any] = {}
        for (_, most), alike in by_shape.items():
            results = self._model.translate_batch(
                list(alike.values()),
                asynchronous=True,
                max_batch_size=32,
                beam_size=beam,
                num_hypotheses=beam,
                max_decoding_length=most,
                length_penalty=0,
                return_scores=True,
                disable_unk=True,
            )
            running.update(zip(alike, results, strict=True))
        return [_hypotheses(running[at].result()) for at in range(len(questions))]


def _hypotheses(result: Any) -> Hypotheses:
    texts = ("".join(tokens).replace("▁", " ").strip() for tokens in result.hypotheses)
    return list(zip(texts, result.scores, strict=True))
