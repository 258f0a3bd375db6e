"""Fit named weights to pairs by logistic regression, towards where they started."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from reward.features.table import FeatureSpec

Floats = NDArray[np.float64]

POINTWISE = 0.5
"""The weight of the pointwise loss, which pushes chosen replies above 0 and rejected ones below."""
L2_TO_PRIOR = 0.02
"""The L2 penalty towards the prior weights. More pairs do not weaken it, as they are mostly alike."""
_PRIOR_PAIRS = 2
_MIN_SHARE_OF_PRIOR = 0.25
"""A fitted weight keeps its prior's sign, and at least this share of its size."""


def fit_weights(
    chosen: Floats,
    rejected: Floats,
    pair_weights: Sequence[float],
    start: Mapping[str, float],
    start_bias: float,
    specs: Mapping[str, FeatureSpec],
) -> tuple[dict[str, float], float]:
    """Return a weight for each of `specs`, and a bias. A side's rows are pairs, and its columns `specs`."""
    good, bad = (np.column_stack([side, np.ones(len(side))]) for side in (chosen, rejected))
    shares = np.array(pair_weights) / sum(pair_weights)
    rows = np.concatenate([good - bad, good, -bad])
    row_weights = np.concatenate([shares, *[shares * POINTWISE / 2] * 2])
    prior = np.array([*(start.get(name, spec.prior_weight) for name, spec in specs.items()), start_bias])
    penalty = L2_TO_PRIOR + _PRIOR_PAIRS / len(shares)

    def loss(point: Floats) -> tuple[float, Floats]:
        margins, offset = rows @ point, point - prior
        value = row_weights @ np.logaddexp(0, -margins) + penalty * offset @ offset / 2
        return float(value), penalty * offset - rows.T @ (row_weights * expit(-margins))

    floors = (_MIN_SHARE_OF_PRIOR * spec.prior_weight for spec in specs.values())
    bounds = [(floor if floor > 0 else None, floor if floor < 0 else None) for floor in (*floors, 0)]
    *best, bias = minimize(loss, prior, jac=True, bounds=bounds).x.round(4).tolist()
    return dict(zip(specs, best, strict=True)), bias


def refuse_unknown_names(weights: dict[str, float], known: Mapping[str, object]) -> dict[str, float]:
    """Raise if a stored weight is for nothing that is known, since scores would silently lose it."""
    if unknown := sorted(weights.keys() - known.keys()):
        raise ValueError(f"it weighs features that this version lacks ({', '.join(unknown)})")
    return weights
