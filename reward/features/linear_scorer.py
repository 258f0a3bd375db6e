"""Extract a reply's features, and score it by their learned weights."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import field_validator
from scipy.optimize import minimize
from scipy.special import expit

from reward.features.calls import call_features
from reward.features.context import Context
from reward.features.policy import policy_features
from reward.features.table import FEATURES, Feature
from reward.features.words import text_features
from toolchat.records import Message, Record

Floats = NDArray[np.float64]

POINTWISE = 0.5
"""The weight of the pointwise loss, which pushes chosen replies above 0 and rejected ones below."""
L2_TO_PRIOR = 0.02
"""The L2 penalty towards the prior weights. More pairs do not weaken it, as injected ones are alike."""
_PRIOR_PAIRS = 2
_MIN_SHARE_OF_PRIOR = 0.25
"""A fitted weight keeps its prior's sign, and at least this share of its size."""


def reply_features(context: Context, reply: Message) -> list[Feature]:
    own = call_features(context, reply) if reply.attempts_call else text_features(context, reply.content)
    return [feature for feature in (*own, *policy_features(context, reply)) if feature.amount]


def feature_totals(features: Sequence[Feature]) -> dict[str, float]:
    """Return the log of each feature's summed amount, so that a repeat counts for less than the first."""
    amounts: dict[str, float] = defaultdict(float)
    for feature in features:
        amounts[feature.kind] += feature.amount
    return {kind: math.log2(1 + amount) for kind, amount in amounts.items()}


class LinearScorer(Record):
    weights: dict[str, float] = {name: kind.prior_weight for name, kind in FEATURES.items()}
    """By feature name. A feature that was added after a model was trained has no weight in it."""
    bias: float = 0.0

    @field_validator("weights")
    @classmethod
    def _refuse_unknown_features(cls, weights: dict[str, float]) -> dict[str, float]:
        """Raise if a weight is for no known feature, since scores would silently lose it."""
        if unknown := sorted(weights.keys() - FEATURES.keys()):
            raise ValueError(f"it weighs features that this version lacks ({', '.join(unknown)})")
        return weights

    def score(self, features: Sequence[Feature]) -> float:
        totals = feature_totals(features)
        return self.bias + sum(self.weights.get(name, 0) * total for name, total in totals.items())

    def scaled(self, factor: float) -> Self:
        weights = {kind: round(factor * weight, 4) for kind, weight in self.weights.items()}
        return type(self)(weights=weights, bias=round(factor * self.bias, 4))

    def fitted(
        self,
        chosen: Sequence[Sequence[Feature]],
        rejected: Sequence[Sequence[Feature]],
        weights: Sequence[float],
    ) -> Self:
        """Return a scorer fitted to these pairs, regularised towards this one. No weight changes sign."""
        good, bad = _feature_matrix(chosen), _feature_matrix(rejected)
        shares = np.array(weights) / sum(weights)
        rows = np.concatenate([good - bad, good, -bad])
        row_weights = np.concatenate([shares, *[shares * POINTWISE / 2] * 2])
        start = [self.weights.get(name, spec.prior_weight) for name, spec in FEATURES.items()]
        prior = np.array([*start, self.bias])
        penalty = L2_TO_PRIOR + _PRIOR_PAIRS / len(shares)

        def loss(point: Floats) -> tuple[float, Floats]:
            margins, offset = rows @ point, point - prior
            value = row_weights @ np.logaddexp(0, -margins) + penalty * offset @ offset / 2
            return float(value), penalty * offset - rows.T @ (row_weights * expit(-margins))

        floors = (_MIN_SHARE_OF_PRIOR * spec.prior_weight for spec in FEATURES.values())
        bounds = [(floor if floor > 0 else None, floor if floor < 0 else None) for floor in (*floors, 0)]
        *best, bias = minimize(loss, prior, jac=True, bounds=bounds).x.round(4).tolist()
        return type(self)(weights=dict(zip(FEATURES, best, strict=True)), bias=bias)


def _feature_matrix(replies: Sequence[Sequence[Feature]]) -> Floats:
    totals = map(feature_totals, replies)
    return np.array([[*(total.get(name, 0) for name in FEATURES), 1] for total in totals])
