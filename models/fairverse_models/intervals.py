"""The interval that every figure about a model is given with."""

import numpy as np
from numpy.typing import ArrayLike


def interval(values: ArrayLike) -> tuple[float, float]:
    """The 95% percentile bootstrap of the mean."""
    own = np.asarray(values, dtype=float)
    means = np.random.default_rng(0).choice(own, (2_000, len(own))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    return round(float(low), 4), round(float(high), 4)
