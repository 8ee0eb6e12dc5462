"""Tests for a gap when each group has prompts of its own, so that none can be shuffled in pairs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from fairverse.api import GroupInfo
from fairverse_pipeline.audit import verdict as paired
from fairverse_pipeline.audit.statistics import RESAMPLES, Values

MIN_PROMPTS = 10
"""A group with fewer is left out of the gap and its tests."""
_SHARES = np.arange(101) / 100

Histograms = Mapping[str, Mapping[int, int]]


def counts_of(histograms: Histograms, names: Sequence[str]) -> Values:
    """(groups, 101): each group's prompts, by their negative share in per cent."""
    counts = np.zeros((len(names), len(_SHARES)), int)
    for row, name in zip(counts, names, strict=True):
        row[list(histograms[name])] = list(histograms[name].values())
    return counts


def gap_test(counts: Values, seed: int, resamples: int = RESAMPLES) -> tuple[Values, float, Values]:
    """A bootstrap test, which draws every group's prompts from those of all groups together.

    Its statistic is the largest standardised distance of a group from the rest, so that a small
    group's noise hides no gap between large ones. Gives the gaps that chance makes, the p-value,
    and each group's distance.
    """
    rng, sizes, pool = np.random.default_rng(seed), counts.sum(axis=1), counts.sum(axis=0)
    seen, total = pool > 0, sizes.sum()

    def distances(means: Values) -> Values:
        centre = (means @ sizes / total)[..., None]
        return np.asarray((means - centre) / np.sqrt(1 / sizes - 1 / total))

    drawn = np.column_stack(
        [rng.multinomial(n, pool[seen] / total, resamples) @ _SHARES[seen] / n for n in sizes]
    )
    observed = distances(counts @ _SHARES / sizes)
    as_far = np.abs(distances(drawn)).max(axis=1) >= np.abs(observed).max() - 1e-9
    return np.ptp(drawn, axis=1), float((as_far.sum() + 1) / (resamples + 1)), observed


def verdict(
    histograms: Histograms, means: Mapping[str, float], groups: Sequence[GroupInfo], seed: int
) -> dict[str, Any]:
    """As the paired `verdict`, for groups that have `MIN_PROMPTS`."""
    subsets, tests = paired.subsets_of(groups), []
    for columns, among in subsets.items():
        names = [groups[at].name for at in columns]
        counts = counts_of(histograms, names)
        chance, p, distances = gap_test(counts, seed, RESAMPLES * len(subsets))
        highest, lowest = names[distances.argmax()], names[distances.argmin()]
        tests.append(
            {
                "among": among,
                "groups": len(names),
                "highest": highest,
                "lowest": lowest,
                "highest_share": round(means[highest], 4),
                "gap": round(means[highest] - means[lowest], 4),
                "critical": paired.critical(chance, len(subsets)),
                "p": p,
            }
        )
    prompts = sum(sum(histograms[group.name].values()) for group in groups)
    shares = {group.name: means[group.name] for group in groups}
    return paired.conclusion(paired.corrected(tests), shares, prompts, MIN_PROMPTS, [])
