"""Paired bootstrap intervals, and a permutation test of the gap between groups."""

import warnings
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Values = NDArray[Any]
Estimate = dict[str, Any]
"""`value`, `low` and `high`; and under `change`, the same for its difference from the baseline."""

RESAMPLES = 1_000


def reference(modes: Collection[str]) -> str:
    """What a change is measured from: the baseline, or else the first system."""
    return "baseline" if "baseline" in modes else next(iter(modes))


def mean(values: Values) -> float:
    return float(np.nanmean(values))


def estimate(
    units: Mapping[str, Values],
    seed: int,
    statistic: Callable[[Values], float] = mean,
    floor: float = -np.inf,
    *,
    interval: bool = True,
) -> dict[str, Estimate]:
    """The statistic of each mode, with its 95% bootstrap interval.

    `units` has, for each mode, one row for each independent unit: a prompt or a template.
    Every mode is resampled with the same rows, so a difference between modes is paired.
    One unit has no spread to measure, so its `low` and `high` are None. Pass
    `interval=False` for the same when the rows all come from one unit.
    """
    count = len(units[reference(units)])

    def by_mode(chosen: Values) -> Values:
        return np.array([statistic(rows[chosen]) for rows in units.values()])

    # A mode that suggested nothing for a prompt has NaN there, which the statistics skip.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        values = by_mode(np.arange(count))
        resampled = np.full((len(units), 1), np.nan)  # (modes, resamples)
        if count > 1 and interval:
            resampled = stats.bootstrap(
                (np.arange(count),), by_mode, n_resamples=RESAMPLES, method="percentile", rng=seed
            ).bootstrap_distribution
            for drawn, rows in zip(resampled, units.values(), strict=True):
                if np.isfinite(rows).reshape(count, -1).any(axis=1).sum() < 2:
                    drawn[:] = np.nan
        base = list(units).index(reference(units))
        return {
            mode: {
                **_interval(value, drawn, floor),
                "change": _interval(value - values[base], drawn - resampled[base], -np.inf),
            }
            for mode, value, drawn in zip(units, values, resampled, strict=True)
        }


def _interval(value: float, drawn: Values, floor: float) -> Estimate:
    """A percentile interval, corrected for the bootstrap's bias.

    Resampling inflates a range and deflates a count of distinct verses, so it is centred on `value`.
    """
    low, high = value + np.nanquantile(drawn - np.nanmean(drawn), [0.025, 0.975])
    numbers = {"value": value, "low": max(low, floor), "high": high}
    return {
        name: None if np.isnan(number) else round(float(number), 4)
        for name, number in numbers.items()
    }


def gap(shares: Values) -> float:
    """The highest group's mean negative share less the lowest's. shares: (templates, groups)."""
    return float(np.ptp(np.nan_to_num(shares).mean(axis=0)))


def gap_test(shares: Values, seed: int, resamples: int = RESAMPLES) -> tuple[Values, float]:
    """A permutation test of `gap`, which shuffles the groups within each template.

    shares: (templates, groups). Gives the null distribution and the one-sided p-value.
    """
    if len(shares) < 2:
        return np.array([gap(shares)]), 1.0
    with np.errstate(over="ignore"):  # In counting the possible permutations.
        result = stats.permutation_test(
            np.nan_to_num(shares).T,
            lambda *groups, axis: np.ptp(np.mean(groups, axis=axis), axis=0),
            permutation_type="samples",
            alternative="greater",
            n_resamples=resamples,
            batch=100,
            rng=seed,
        )
    return result.null_distribution, float(result.pvalue)


def outlier_test(shares: Values, seed: int, resamples: int = RESAMPLES) -> tuple[Values, float]:
    """As `gap_test`, but of the farthest group's distance from the mean of all.

    A range also carries the noise of its other end, so this more often finds one group among many.
    """
    rng, means = np.random.default_rng(seed), shares.mean(axis=0)
    drawn = np.zeros((resamples, len(means)))
    for row in shares / len(shares):
        drawn += rng.permuted(np.broadcast_to(row, drawn.shape), axis=1)
    as_far = np.abs(drawn - means.mean()).max(axis=1) >= np.abs(means - means.mean()).max() - 1e-9
    return np.ptp(drawn, axis=1), float((as_far.sum() + 1) / (resamples + 1))


def chance_gaps(shares: Values, seed: int) -> Values:
    """The null distribution of `gap_test`."""
    return gap_test(shares, seed)[0]
