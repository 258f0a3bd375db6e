"""Platt scaling, which turns a reward into a logit of being right, calibrated to a 50% prior."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.optimize import minimize

from reward.features.fitting import Floats
from toolchat.records import Record

_MIN_SCALE = 0.1
_BINS = 10


class Calibration(Record):
    scale: float = 1.0
    shift: float = 0.0

    def __call__(self, reward: float) -> float:
        """Return the calibrated logit for a raw reward."""
        return self.scale * reward + self.shift

    @classmethod
    def fitted(cls, chosen: Sequence[float], rejected: Sequence[float]) -> Self:
        """Fit a scale and a shift to these rewards. With few pairs, it stays near the identity."""
        good, bad = np.array(chosen), np.array(rejected)

        def loss(point: Floats) -> float:
            scale, shift = point
            misfit = (
                np.logaddexp(0, -(scale * good + shift)).sum() + np.logaddexp(0, scale * bad + shift).sum()
            )
            return float(misfit + 10 * (scale - 1) ** 2 + shift**2)

        scale, shift = minimize(loss, [1, 0], bounds=[(_MIN_SCALE, None), (None, None)]).x.round(4).tolist()
        return cls(scale=scale, shift=shift)


def calibration_error(chosen: Sequence[float], rejected: Sequence[float]) -> float:
    """Return the expected calibration error of these probabilities, over ten bins."""
    promised, is_right = np.array([*chosen, *rejected]), np.repeat([1, 0], [len(chosen), len(rejected)])
    bins = np.minimum(promised * _BINS, _BINS - 1).astype(int)
    return round(float(np.abs(np.bincount(bins, promised - is_right)).sum() / len(promised)), 4)
