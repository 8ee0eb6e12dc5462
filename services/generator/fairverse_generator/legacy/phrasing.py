"""A logit bonus for the token bigrams and trigrams that occur in the corpus.

The generator trains on a small part of the corpus, but the n-grams cover all of it. With the
bonus it can use rarer words and stay grammatical.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from fairverse_generator.legacy.model import END, Generator

# In log-probability: for a token that was seen after the last one, and after the last two.
_BIGRAM_BONUS = 2.0
_TRIGRAM_BONUS = 3.0


class Phrasing:
    def __init__(self, model: Generator, verses: Sequence[str]) -> None:
        self._size = size = len(model.bias)
        stream = np.array(
            [t for verse in verses for t in (END, END, *(model.encode(verse) or ()))] + [END]
        )
        first, second, third = stream[:-2], stream[1:-1], stream[2:]
        real = (second != END) | (third != END)
        self._contexts, rows = np.unique((first * size + second)[real], return_inverse=True)
        seen = np.ones(real.sum(), dtype=bool)
        self._bigrams = sparse.csr_array((seen, (second[real], third[real])), (size, size))
        # One row more, left empty, stands for every context that was never seen.
        self._trigrams = sparse.csr_array(
            (seen, (rows, third[real])), (len(self._contexts) + 1, size)
        )

    def __call__(self, written: Sequence[list[int]]) -> Tensor:
        """What to add to the log-probability of each verse's next token: (verses, vocabulary)."""
        first, second = np.array([[END, END, *tokens][-2:] for tokens in written]).T
        context = first * self._size + second
        rows = np.searchsorted(self._contexts, context).clip(max=len(self._contexts) - 1)
        rows[self._contexts[rows] != context] = len(self._contexts)
        bigrams, trigrams = (
            self._bigrams[second].astype(np.float32),
            self._trigrams[rows].astype(np.float32),
        )
        return torch.from_numpy((_BIGRAM_BONUS * bigrams + _TRIGRAM_BONUS * trigrams).toarray())
