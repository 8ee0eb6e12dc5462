"""A key-value cache shaped as a tree, in which each token attends to its ancestors.

Candidates branch from the poem, so its prefix is computed and stored once for all of them.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from fairverse_generator.prompt import UNCONDITIONED, Condition
from fairverse_generator.runtime.model import LanguageModel, Vectors

ROOT = -1
# Attention pays for every slot, used or not, so the cache grows a little at a time.
_GROWTH = 48


class TokenTree:
    """A node is the number of its slot in the cache."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model
        self.tokens_computed = 0
        self._cache = np.zeros((2 * model.layers, model.kv_heads, 0, model.head_width), np.float32)
        self._sees = np.zeros((0, 0), dtype=bool)
        """Row `n` marks node `n` and its ancestors."""
        self._free: list[int] = []
        self._pending: dict[tuple[int, int, Condition], int] = {}

    def add(self, parent: int, token: int, condition: Condition = UNCONDITIONED) -> int:
        """A new node, which the next `step` computes. Equal requests before then share one."""
        if (key := (parent, token, condition)) not in self._pending:
            if not self._free:
                self._grow()
            node = self._pending[key] = self._free.pop()
            self._sees[node] = self._sees[parent] if parent != ROOT else False
            self._sees[node, node] = True
        return self._pending[key]

    def add_all(self, parent: int, tokens: Iterable[int]) -> int:
        for token in tokens:
            parent = self.add(parent, token)
        return parent

    def step(self, scored: Sequence[int]) -> tuple[Vectors, Vectors]:
        """Computes every new node. For those that are `scored`, gives the next token's
        log-probabilities (scored, vocabulary) and the last layer's states (scored, width)."""
        pending, self._pending = self._pending, {}
        nodes = list(pending.values())
        sees = self._sees[nodes]
        visible = np.hstack([sees, sees[:, nodes]])
        visible[:, nodes] = False
        mask = np.where(visible, np.float32(0), np.float32(-1e9))
        feed = {
            "inputs": self.model.embed([key[1] for key in pending], [key[2] for key in pending]),
            "positions": sees.sum(axis=1, dtype=np.int64)[None] - 1,
            "mask": mask.repeat(self.model.queries_a_key, axis=0),
            "scored": np.array(list(map(nodes.index, scored)), dtype=np.int64),
        }
        for layer in range(self.model.layers):
            feed[f"keys{layer}"], feed[f"values{layer}"] = self._cache[2 * layer : 2 * layer + 2]
        log_probabilities, states, *cached = self.model.session.run(None, feed)
        self._cache[:, :, nodes] = cached
        self.tokens_computed += len(nodes)
        return log_probabilities, states

    def keep(self, nodes: Iterable[int]) -> None:
        """Frees all but these nodes, those that wait for a step, and their ancestors."""
        needed = self._sees[[*nodes, *self._pending.values()]].any(axis=0)
        self._free = np.flatnonzero(~needed).tolist()

    def _grow(self) -> None:
        slots = len(self._sees)
        self._cache = np.pad(self._cache, ((0, 0), (0, 0), (0, _GROWTH), (0, 0)))
        self._sees = np.pad(self._sees, (0, _GROWTH))
        self._free = list(range(slots, slots + _GROWTH))
