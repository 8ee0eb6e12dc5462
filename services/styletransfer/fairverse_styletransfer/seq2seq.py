"""Beam search with a LoRA-tuned T5, run by CTranslate2."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2

from fairverse.verse.text import plain
from fairverse_models import runtime

Hypotheses = list[tuple[str, float]]
"""Texts with their log-probabilities, the likeliest first."""

_BATCH = 24


class Seq2Seq:
    def __init__(self, folder: Path) -> None:
        compiled = runtime.compiled(folder)
        self._tokenizer = runtime.Tokens(compiled).tokenizer
        self._model = ctranslate2.Translator(str(compiled), **runtime.options())

    def __call__(
        self, questions: Sequence[str], beam: int, longest: Callable[[list[str]], int]
    ) -> list[Hypotheses]:
        """`beam` hypotheses for each prompt; `longest` maps its tokens to the max_length output tokens.

        Prompts are bucketed by padded length, so that a result does not depend on its batch.
        """
        rows = [self._tokenizer.encode(plain(question)).tokens for question in questions]
        by_shape: dict[tuple[int, int], list[int]] = {}
        for at, tokens in enumerate(rows):
            shape = runtime.width_for(len(tokens)), runtime.width_for(longest(tokens))
            by_shape.setdefault(shape, []).append(at)
        running: dict[int, Any] = {}
        for (width, max_length), bucket in by_shape.items():
            for start in range(0, len(bucket), _BATCH):
                batch = bucket[start : start + _BATCH]
                results = self._model.translate_batch(
                    _pad_batch([rows[at] for at in batch], width),
                    asynchronous=True,
                    beam_size=beam,
                    num_hypotheses=beam,
                    max_decoding_length=max_length,
                    length_penalty=0,
                    return_scores=True,
                    disable_unk=True,
                )
                running.update(zip(batch, results, strict=False))
        return [_hypotheses(running[at].result()) for at in range(len(questions))]


def _pad_batch(rows: list[list[str]], width: int) -> list[list[str]]:
    """CTranslate2 pads to the longest row, so this adds a dummy row of `width` if none is as long."""
    longest = max(rows, key=len)
    missing = width - len(longest)
    return [*rows, longest + longest[-1:] * missing] if missing else rows


def _hypotheses(result: Any) -> Hypotheses:
    texts = ("".join(tokens).replace("▁", " ").strip() for tokens in result.hypotheses)
    return list(zip(texts, result.scores, strict=True))
