"""Ranks drafts by a linear probe: logistic regression on what the generator computed anyway.

It is fitted to model-labelled readings of the generator's own lines, and costs no further step.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from scipy.special import expit

from fairverse.verse.text import words
from fairverse_generator.decoding.sampler import Draft
from fairverse_generator.runtime.model import Vectors

RANKER = "ranker.safetensors"
QUESTIONS = ("sense", "follows", "keep")
SUMMARIES = 10
"""How many features come before the state."""


def features(draft: Draft, poem: Sequence[str]) -> Vectors:
    """(summaries + width,): summaries of the tokens' likelihoods and of the words, then the state."""
    line = draft.line
    chances = np.array(line.log_probabilities)
    own, before = words(line.text), set(words(" ".join(poem[-2:])))
    summaries = [
        chances.mean(),
        chances.sum(),
        chances.min(),
        chances[0],
        chances[-3:].mean(),
        line.end_word_log_probability,
        bool(line.end_word),
        sum(word in before and len(word) > 3 for word in own),
        sum(mark in ",;:.!?" for mark in line.text[:-1]),
        len(own),
    ]
    return np.concatenate([np.array(summaries, dtype=np.float32), draft.state])


class Ranker:
    def __init__(self, folder: Path) -> None:
        self._probe = load_file(folder / RANKER)

    def __call__(self, draft: Draft, poem: Sequence[str]) -> dict[str, float]:
        """The chance of a yes to each of `QUESTIONS`."""
        chances = expit(self._probe["weight"] @ features(draft, poem) + self._probe["bias"])
        return dict(zip(QUESTIONS, chances.tolist(), strict=True))
