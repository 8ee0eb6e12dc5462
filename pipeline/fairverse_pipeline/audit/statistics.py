"""Bootstrap intervals that are paired between modes, and the gap that chance alone gives."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
Estimate = dict[str, Any]
"""`value`, `low` and `high`; and under `change`, the same for its difference from the baseline."""

RESAMPLES = 1_000


def mean(values: Values) -> float:
    return float(np.nanmean(values))


def estimate(
    units: Mapping[str, Values],
    seed: int,
    statistic: Callable[[Values], float] = mean,
    floor: float = -np.inf,
) -> dict[str, Estimate]:
    """`units` has, for each mode, one row for each independent unit: a prompt or a template.

    Every mode is resampled with the same rows, so a difference between modes is paired.
    """
    count = len(units["baseline"])
    draws = np.random.default_rng(seed).integers(0, count, (RESAMPLES, count))
    # A mode that suggested nothing for a prompt has NaN there, which the statistics skip.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        value = {mode: statistic(rows) for mode, rows in units.items()}
        drawn = {
            mode: np.array([statistic(rows[draw]) for draw in draws])
            for mode, rows in units.items()
        }
        return {
            mode: {
                **_interval(value[mode], drawn[mode], floor),
                "change": _interval(
                    value[mode] - value["baseline"], drawn[mode] - drawn["baseline"], -np.inf
                ),
            }
            for mode in units
        }


def _interval(value: float, drawn: Values, floor: float) -> Estimate:
    """95%, centred on the value: resampling inflates a range, and deflates a count of distinct verses."""
    low, high = value + np.nanquantile(drawn - np.nanmean(drawn), [0.025, 0.975])
    numbers = {"value": value, "low": max(low, floor), "high": high}
    return {
        name: None if np.isnan(number) else round(float(number), 4)
        for name, number in numbers.items()
    }


def gap(shares: Values) -> float:
    """shares: (templates, groups). The highest group's mean less the lowest's."""
    return float(np.ptp(np.nan_to_num(shares).mean(axis=0)))


def chance_gaps(shares: Values, seed: int) -> Values:
    """Gaps with the groups shuffled within each template, so that the group can make no difference."""
    rng = np.random.default_rng(seed)
    return np.array([gap(rng.permuted(shares, axis=1)) for _ in range(RESAMPLES)])
