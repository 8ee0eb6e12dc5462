"""Training batches for the trunk: passages of consecutive verses, with mined hard negatives.

In a passage, one encoding of a verse serves as a query, as a positive and as the next one's context.
"""

import random
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from fairverse.fairness.augmentation import Pair

Passage = list[str]

_LONGEST = 5
# Passages this close in the corpus may be from one poem, so they are not mined as negatives.
_SAME_POEM = 50
_SAME_BOOK = 800


def passages_of(pairs: Sequence[Pair]) -> list[Passage]:
    """Joins `pairs`, which are in the order of the books, into passages of two to five verses."""
    passages: list[Passage] = []
    for pair in pairs:
        if passages and passages[-1][-1] == pair.verse and len(passages[-1]) < _LONGEST:
            passages[-1].append(pair.next_verse)
        else:
            passages.append([pair.verse, pair.next_verse])
    return passages


def mined_batches(
    runs: Sequence[Passage], pairs: int, steps: int, seed: int
) -> list[list[Passage]]:
    """`steps` batches of about `pairs` pairs, each in four equal parts.

    Three parts are each from one book, so that a poet's style does not give the answer away. The
    fourth is mined: for each passage of the first, its nearest by TF-IDF from another poem.
    """
    rng = random.Random(seed)
    part = max(1, round(pairs / 4 / np.mean([len(passage) - 1 for passage in runs])))
    drawn: list[int] = []
    while (missing := 3 * part * steps - len(drawn)) > 0:
        epoch = rng.sample(range(len(runs)), min(missing, len(runs)))
        drawn += sorted(epoch, key=lambda at: at + _SAME_BOOK * rng.random())
    parts = [drawn[start : start + part] for start in range(0, len(drawn), part)]
    rng.shuffle(parts)
    tfidf = TfidfVectorizer(stop_words="english").fit_transform(
        " ".join(passage) for passage in runs
    )
    by_word = tfidf.T.tocsr()
    planned = []
    for first, second, third in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        similarity = (tfidf[first] @ by_word).toarray()
        for row, at in zip(similarity, first, strict=True):
            row[max(0, at - _SAME_POEM) : at + _SAME_POEM] = -1
        chosen = dict.fromkeys([*first, *second, *third, *similarity.argmax(axis=1).tolist()])
        planned.append([runs[at] for at in chosen])
    return planned
