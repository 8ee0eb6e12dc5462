"""Ranks drafts by a linear probe: logistic regression on what the generator computed anyway.

It is fitted to model-labelled readings of the generator's own lines, and costs no further step.
"""

import re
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
SUMMARIES = 13
"""How many features come before the state."""
_LONE_LAST_WORD = re.compile(r"[,;:!?] (?:and )?[\w']+\W*$")


def features(draft: Draft, poem: Sequence[str]) -> Vectors:
    """(summaries + width,): summaries of the tokens' likelihoods and of the words, then the state."""
    line, chances = draft.line, draft.log_probabilities
    own, before = words(line.text), set(words(" ".join(poem[-2:])))
    ending, closing = chances[draft.last_word :], 1 + (not line.text[-1].isalpha())
    summaries = [
        chances.mean(),
        chances.sum(),
        chances.min(),
        chances[0],
        np.sort(chances)[:3].sum(),
        ending[:-closing].sum(),
        ending[-closing:].sum(),
        ending.sum() * bool(line.end_word),
        bool(line.end_word),
        bool(_LONE_LAST_WORD.search(line.text)),
        sum(word in before and len(word) > 3 for word in own),
        sum(mark in ",;:.!?" for mark in line.text[:-1]),
        len(own),
    ]
    return np.concatenate(
        [np.array(summaries, np.float32), draft.states[1:].mean(axis=0), draft.states[-1]]
    )


class Ranker:
    def __init__(self, folder: Path) -> None:
        self._probe = load_file(folder / RANKER)

    def __call__(self, draft: Draft, poem: Sequence[str]) -> dict[str, float]:
        """The chance of a yes to each of `QUESTIONS`."""
        chances = expit(self._probe["weight"] @ features(draft, poem) + self._probe["bias"])
        return dict(zip(QUESTIONS, chances.tolist(), strict=True))
