"""The metres as grammars of beats, and the choice of a metre for each line of a poem."""

from collections.abc import Mapping, Sequence
from enum import StrEnum


class Metre(StrEnum):
    IAMBIC = "iambic"
    TROCHAIC = "trochaic"
    ANAPESTIC = "anapestic"
    DACTYLIC = "dactylic"


Moves = dict[str, tuple[tuple[str, float, str], ...]]
"""From a state, which is the last beats: the next beat, its cost and the state that it leads to."""
START = "^"

_DUPLE: Moves = {
    "s": (("w", 0.0, "w"), ("s", 2.0, "ss")),
    "ss": (("w", 0.0, "ssw"),),
    "ssw": (("w", 0.0, "ww"),),
    "w": (("s", 0.0, "s"), ("w", 2.2, "ww")),
    "ww": (("s", 0.0, "s"),),
}
_TRIPLE: Moves = {
    "s": (("w", 0.0, "w"),),
    "w": (("w", 0.0, "ww"), ("s", 1.4, "s")),
    "ww": (("s", 0.0, "s"),),
}
MOVES: dict[Metre, Moves] = {
    # The first foot may be inverted, or an anapest, or lack its weak syllable.
    Metre.IAMBIC: {
        START: (("w", 0.0, "^w"), ("s", 0.7, "^s")),
        "^w": (("s", 0.0, "s"), ("w", 1.8, "ww")),
        "^s": (("w", 0.0, "^sw"),),
        "^sw": (("w", 0.0, "^sww"), ("s", 1.0, "s")),
        "^sww": (("s", 0.0, "^swws"),),
        "^swws": (("w", 0.0, "^swwsw"), ("s", 2.0, "ss")),
        "^swwsw": _DUPLE["w"],
        **_DUPLE,
    },
    Metre.TROCHAIC: {
        START: (("s", 0.2, "s"), ("w", 2.3, "^w")),
        "^w": (("s", 0.0, "s"),),
        **_DUPLE,
    },
    Metre.ANAPESTIC: {
        START: (("w", 0.5, "^w"),),
        "^w": (("w", 0.0, "ww"), ("s", 0.0, "s")),
        **_TRIPLE,
    },
    Metre.DACTYLIC: {START: (("s", 0.4, "s"), ("w", 1.9, "ww")), **_TRIPLE},
}
_RISING = {"w": 0.7, "ww": 1.8, "ssw": 3.0, "ss": 1.0}
CLOSING: dict[Metre, dict[str, float]] = {
    # An inverted foot must be followed by more than one iamb, or the line is plainly dactylic.
    Metre.IAMBIC: _RISING | {"^sw": 0.7, "^sww": 1.8, "^swws": 0.8, "^swwsw": 1.2},
    Metre.TROCHAIC: _RISING | {"w": 0.4},
    Metre.ANAPESTIC: _RISING,
    Metre.DACTYLIC: {"w": 0.4, "ww": 0.4},
}
"""What it costs to end a line in a state."""
RARITY: dict[Metre | None, float] = {
    Metre.IAMBIC: 0.0,
    Metre.TROCHAIC: 0.4,
    Metre.ANAPESTIC: 0.5,
    Metre.DACTYLIC: 0.9,
    None: 0.8,
}
"""What it costs to begin a run of lines in a metre. Most English verse is iambic."""

Costs = Mapping[Metre | None, float]
"""What it costs to read a line in each metre, and with None in no metre."""

_CHANGE = 7.0
# The most that a line can say against a metre: any poem has a rough line, or a word that is misread.
_MOST_EVIDENCE = 3.0
# A line keeps its own metre if it is this regular in it, and this much worse in its neighbours'.
_REGULAR, _MARGIN = 1.2, 3.5
# A trochaic line with a weak syllable before it is just an iambic line.
_IAMBIC_MARGIN = 1.2


def choose_metres(lines: Sequence[Costs]) -> list[Metre | None]:
    """Viterbi over the lines: the metres that cost least in all, with a price on each change."""
    totals, sources = dict(RARITY), []
    for costs in lines:
        leader, worst = cheapest(totals), min(costs.values()) + _MOST_EVIDENCE
        ways = {
            metre: (own, metre) if own <= changed else (changed, leader)
            for metre, own in totals.items()
            for changed in [totals[leader] + _CHANGE + RARITY[metre]]
        }
        sources.append({metre: source for metre, (_, source) in ways.items()})
        totals = {metre: cost + min(costs[metre], worst) for metre, (cost, _) in ways.items()}
    metre, chosen = cheapest(totals), []
    for costs, source in zip(reversed(lines), reversed(sources), strict=True):
        own = cheapest(costs)
        margin = _IAMBIC_MARGIN if (own, metre) == (Metre.IAMBIC, Metre.TROCHAIC) else _MARGIN
        stands_out = costs[own] <= _REGULAR and costs[metre] - costs[own] > margin
        chosen.append(own if stands_out else metre)
        metre = source[metre]
    return chosen[::-1]


def cheapest(costs: Costs) -> Metre | None:
    return min(costs, key=costs.__getitem__)
