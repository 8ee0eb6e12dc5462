"""Confidence intervals for the figures measured on a model."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import bootstrap


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap interval of the mean, from 2,000 resamples with a fixed seed."""
    sample = np.asarray(values, dtype=float)
    # SciPy refuses a single value, whose interval is that value.
    data = (np.repeat(sample, 2) if len(sample) == 1 else sample,)
    low, high = bootstrap(
        data, np.mean, n_resamples=2_000, method="percentile", rng=np.random.default_rng(0)
    ).confidence_interval
    return round(float(low), 4), round(float(high), 4)
