"""Which tokens the poets put next to each other.

The generator trains on a small part of the corpus, but counting covers all of it. Held to phrasing
that was really written, it can reach for rarer words without losing its grammar.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from fairverse_generator.legacy.model import END, Generator

# In log-probability: for a token that was seen after the last one, and after the last two.
_PAIR = 2.0
_TRIPLE = 3.0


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
        self._pairs = sparse.csr_array((seen, (second[real], third[real])), (size, size))
        # One row more, left empty, stands for every context that was never seen.
        self._triples = sparse.csr_array(
            (seen, (rows, third[real])), (len(self._contexts) + 1, size)
        )

    def __call__(self, written: Sequence[list[int]]) -> Tensor:
        """What to add to the log-probability of each verse's next token: (verses, vocabulary)."""
        first, second = np.array([[END, END, *tokens][-2:] for tokens in written]).T
        context = first * self._size + second
        rows = np.searchsorted(self._contexts, context).clip(max=len(self._contexts) - 1)
        rows[self._contexts[rows] != context] = len(self._contexts)
        pairs, triples = (
            self._pairs[second].astype(np.float32),
            self._triples[rows].astype(np.float32),
        )
        return torch.from_numpy((_PAIR * pairs + _TRIPLE * triples).toarray())
