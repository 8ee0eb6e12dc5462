"""Chooses a line's next tokens: min-p sampling among those that its form allows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fairverse_generator.decoding.line import FORBIDDEN, Line
from fairverse_generator.runtime.model import Vectors
from fairverse_generator.voices import Voices

# A line that could only go on with a token this far below the model's own choice is given up.
_REACH = 7.0


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8
    min_p: float = 0.08
    """A token this much less likely than the best allowed one is never chosen."""
    style: float = 0.5
    """The weight of the poet's own word frequencies."""
    topic: float = 2.5
    """What is added to the log-probability of a topic's word."""
    variety: float = 0.25
    """What is taken from it for each other line that has used the word, up to four."""


class TokenChooser:
    def __init__(self, voices: Voices, sampling: Sampling, rng: np.random.Generator) -> None:
        self._voices, self._sampling, self._rng = voices, sampling, rng
        self._used = np.zeros(len(voices.pieces), dtype=np.float32)

    def forget(self) -> None:
        self._used[:] = 0

    def __call__(self, line: Line, log_probabilities: Vectors, count: int = 1) -> list[int]:
        """Up to `count` tokens, drawn without replacement by the Gumbel-top-k trick."""
        sampling, form = self._sampling, line.form
        tokens = np.flatnonzero(log_probabilities > log_probabilities.max() - _REACH)
        wanted = log_probabilities[tokens] + sampling.style * self._voices.bias[form.poet, tokens]
        wanted -= sampling.variety * np.minimum(self._used[tokens], 4)
        if form.topic and form.topic.isdisjoint(line.tokens):
            wanted += sampling.topic * np.isin(tokens, list(form.topic))
        penalties: dict[int, float] = {}

        def best_first(scores: Vectors, among: NDArray[np.intp]) -> Iterator[int]:
            """A penalty costs a call in Python, so it is found only for a token that could win."""
            passed: list[tuple[float, int]] = []
            for at in among[np.argsort(-scores[among])].tolist():
                while passed and -passed[0][0] >= scores[at]:
                    yield heappop(passed)[1]
                if at not in penalties:
                    penalties[at] = line.penalty(self._voices.pieces[tokens[at]])
                if penalties[at] != FORBIDDEN:
                    heappush(passed, (penalties[at] - scores[at], at))
            yield from (at for _, at in sorted(passed))

        if (greedy := next(best_first(wanted, np.arange(len(tokens))), None)) is None:
            return []
        # No first word can break the grammar, and the likeliest few would open every line.
        span = math.log(sampling.min_p) * (1.0 if line.text else 1.5)
        floor = wanted[greedy] - penalties[greedy] + span
        noisy = wanted + sampling.temperature * self._rng.gumbel(size=len(wanted))
        drawn = best_first(noisy, np.flatnonzero(wanted >= floor))
        likely = (int(tokens[at]) for at in drawn if wanted[at] - penalties[at] >= floor)
        chosen = list(islice(likely, count))
        self._used[chosen] += [self._voices.is_content_word[token] for token in chosen]
        return chosen
