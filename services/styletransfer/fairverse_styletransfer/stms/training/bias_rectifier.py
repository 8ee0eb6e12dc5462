"""The paper's "Bias Rectifier": labels each corpus for the other styles, and oversamples.

If most archaic verses were sad, the decoder would otherwise learn that archaic means sad.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from fairverse_styletransfer.stms.masking import Values

Corpora = Mapping[str, Mapping[str, Sequence[str]]]
"""Texts by style, and then by value. Each style has texts of its own."""
Labeller = Callable[[Sequence[str]], list[str]]


@dataclass(frozen=True)
class Row:
    text: str
    values: Values
    source: "Row | None" = None
    """In parallel data, what the text is a rewrite of."""


def cross_label(corpora: Corpora, labellers: Mapping[str, Labeller]) -> list[Row]:
    """Each text with its own style's value, and the other styles' as their classifiers see them."""
    rows = []
    for style, by_value in corpora.items():
        for value, texts in by_value.items():
            others = {name: label(texts) for name, label in labellers.items() if name != style}
            rows += [
                Row(text, {style: value} | {name: found[at] for name, found in others.items()})
                for at, text in enumerate(texts)
            ]
    return rows


def balance(rows: Sequence[Row], seed: int) -> list[Row]:
    """Duplicates the rows of each combination of values until it has as many as the commonest.

    Only combinations of the same styles are compared.
    """
    cells = defaultdict(list)
    for row in random.Random(seed).sample(rows, len(rows)):
        cells[frozenset(row.values.items())].append(row)
    most = Counter[frozenset[str]]()
    for cell in cells.values():
        most |= Counter({frozenset(cell[0].values): len(cell)})
    return [
        row
        for cell in cells.values()
        for row in islice(cycle(cell), most[frozenset(cell[0].values)])
    ]
