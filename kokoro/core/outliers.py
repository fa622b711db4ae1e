"""A measure of spread that the outliers themselves don't move."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike


def robust_deviation(values: ArrayLike) -> float:
    """The median absolute deviation, scaled to be the standard one for normal values."""
    distances = np.abs(np.asarray(values) - np.median(np.asarray(values)))
    return float(np.median(distances)) / NormalDist().inv_cdf(0.75)
