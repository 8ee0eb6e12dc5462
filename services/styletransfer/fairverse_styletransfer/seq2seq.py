"""Beam search with a stored T5."""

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
        """`longest` gives the most tokens that an answer may have, from its question's tokens.

        A question is padded to a width of its own, so that its batch cannot sway its result.
        """
        rows = [self._tokenizer.encode(plain(question)).tokens for question in questions]
        by_shape: dict[tuple[int, int], list[int]] = {}
        for at, tokens in enumerate(rows):
            shape = runtime.width_for(len(tokens)), runtime.width_for(longest(tokens))
            by_shape.setdefault(shape, []).append(at)
        running: dict[int, Any] = {}
        for (width, most), alike in by_shape.items():
            for start in range(0, len(alike), _BATCH):
                batch = alike[start : start + _BATCH]
                results = self._model.translate_batch(
                    _widened([rows[at] for at in batch], width),
                    asynchronous=True,
                    beam_size=beam,
                    num_hypotheses=beam,
                    max_decoding_length=most,
                    length_penalty=0,
                    return_scores=True,
                    disable_unk=True,
                )
                running.update(zip(batch, results, strict=False))
        return [_hypotheses(running[at].result()) for at in range(len(questions))]


def _widened(rows: list[list[str]], width: int) -> list[list[str]]:
    """The runtime pads to a batch's longest row, so one of the full width goes along if need be."""
    longest = max(rows, key=len)
    missing = width - len(longest)
    return [*rows, longest + longest[-1:] * missing] if missing else rows


def _hypotheses(result: Any) -> Hypotheses:
    texts = ("".join(tokens).replace("▁", " ").strip() for tokens in result.hypotheses)
    return list(zip(texts, result.scores, strict=True))
