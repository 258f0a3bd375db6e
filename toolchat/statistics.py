"""95% confidence intervals. SciPy is imported on use, since loading it would slow every command's start."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple

CONFIDENCE = 0.95
BOOTSTRAP_SAMPLES = 1000
_CELLS_AT_ONCE = 2**20


class Interval(NamedTuple):
    low: float
    high: float


def wilson_interval(share: float, size: int) -> Interval:
    """Return Wilson's interval for a share of `size` trials, to four decimals.

    `scipy.stats.binomtest` needs a whole number of successes, and here a tie earns half.
    """
    from scipy.special import ndtri

    z = float(ndtri((1 + CONFIDENCE) / 2))
    centre = (share + z**2 / (2 * size)) / (1 + z**2 / size)
    margin = z * math.sqrt(share * (1 - share) / size + (z / (2 * size)) ** 2) / (1 + z**2 / size)
    return Interval(round(abs(centre - margin), 4), round(centre + margin, 4))


def mean_interval(values: Sequence[float]) -> Interval:
    """Return Student's interval for the mean of two or more independent values."""
    from scipy.stats import sem, t

    margin = float(t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * sem(values))
    return Interval(fmean(values) - margin, fmean(values) + margin)


def bootstrap_mean(
    values: Sequence[float], groups: Sequence[str], classes: Sequence[str] | None = None
) -> tuple[float, Interval]:
    """Return the mean and its percentile bootstrap interval. Each group is resampled whole.

    With `classes`, it is the mean of the classes' means, so a rare class counts as much as a common one.
    """
    import numpy as np
    from scipy.stats import bootstrap

    rows = np.unique(groups, return_inverse=True)[1]
    columns = np.unique(classes or [""] * len(values), return_inverse=True)[1]
    totals, counts = np.zeros((2, rows.max() + 1, columns.max() + 1))
    np.add.at(totals, (rows, columns), values)
    np.add.at(counts, (rows, columns), 1)

    def mean_of(drawn: Any, axis: int = -1) -> Any:
        with np.errstate(invalid="ignore"):  # A draw may miss a rare class.
            return np.nanmean(totals[drawn].sum(axis - 1) / counts[drawn].sum(axis - 1), axis=-1)

    mean = float(mean_of(all_groups := np.arange(len(counts))))
    if len(counts) == 1:
        return mean, Interval(mean, mean)
    resampled = bootstrap(
        [all_groups],
        mean_of,
        n_resamples=BOOTSTRAP_SAMPLES,
        batch=1 + _CELLS_AT_ONCE // counts.size,
        confidence_level=CONFIDENCE,
        method="percentile",
        rng=0,
    )
    return mean, Interval(*map(float, resampled.confidence_interval))


def resample_groups(groups: Sequence[str], statistic: Callable[[Any], float]) -> Interval | None:
    """Return the percentile bootstrap interval of a statistic of some rows' positions.

    Each group is resampled whole. A draw that gives NaN is left out, and with only those it is None."""
    import numpy as np

    numbers = np.unique(groups, return_inverse=True)[1]
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    rng = np.random.default_rng(0)
    draws = (rng.integers(len(members), size=len(members)) for _ in range(BOOTSTRAP_SAMPLES))
    values = np.array([statistic(np.concatenate([members[at] for at in drawn])) for drawn in draws])
    if np.isnan(values).all():
        return None
    return Interval(*map(float, np.nanquantile(values, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])))
