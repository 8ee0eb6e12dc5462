"""The trunk's batches: runs of consecutive verses, beside runs that are hard to tell from them.

In a run, one encoding of a verse serves as a query, as a positive and as the next one's context.
"""

import random
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from fairverse.fairness.augmentation import Pair

Run = list[str]

_LONGEST = 5
# Runs this close in the corpus may be of one poem, and so are no negatives.
_SAME_POEM = 50
_SAME_BOOK = 800


def passages_of(pairs: Sequence[Pair]) -> list[Run]:
    """`pairs` are in the order of the books."""
    runs: list[Run] = []
    for pair in pairs:
        if runs and runs[-1][-1] == pair.verse and len(runs[-1]) < _LONGEST:
            runs[-1].append(pair.next_verse)
        else:
            runs.append([pair.verse, pair.next_verse])
    return runs


def mined_batches(runs: Sequence[Run], pairs: int, steps: int, seed: int) -> list[list[Run]]:
    """Each has about `pairs` pairs, in four equal parts.

    Three parts are each from one book, so that a poet's manner does not give the answer away. The
    fourth is mined: for each run of the first, the run from elsewhere that shares most of its words.
    """
    rng = random.Random(seed)
    part = max(1, round(pairs / 4 / np.mean([len(run) - 1 for run in runs])))
    drawn: list[int] = []
    while (missing := 3 * part * steps - len(drawn)) > 0:
        epoch = rng.sample(range(len(runs)), min(missing, len(runs)))
        drawn += sorted(epoch, key=lambda at: at + _SAME_BOOK * rng.random())
    parts = [drawn[start : start + part] for start in range(0, len(drawn), part)]
    rng.shuffle(parts)
    bags = TfidfVectorizer(stop_words="english").fit_transform(" ".join(run) for run in runs)
    by_word = bags.T.tocsr()
    planned = []
    for first, second, third in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        likeness = (bags[first] @ by_word).toarray()
        for row, at in zip(likeness, first, strict=True):
            row[max(0, at - _SAME_POEM) : at + _SAME_POEM] = -1
        chosen = dict.fromkeys([*first, *second, *third, *likeness.argmax(axis=1).tolist()])
        planned.append([runs[at] for at in chosen])
    return planned
