"""A reply's clues, and the weight that pairs have given to each kind."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from reward.features.calls import call_features
from reward.features.context import Context
from reward.features.policy import policy_clues
from reward.features.table import FEATURES, Feature
from reward.features.words import word_clues
from toolchat.records import Message, Record

Floats = NDArray[np.float64]

POINTWISE = 0.5
"""The weight of a second loss, by which a chosen reply scores above 0 and a rejected one below."""
L2_TO_PRIOR = 0.02
"""Towards each kind's lean. It does not fade with more pairs, since injected ones are all alike."""
_PRIOR_PAIRS = 2
_LEAST_SHARE_OF_LEAN = 0.25


def reply_features(context: Context, reply: Message) -> list[Feature]:
    found = call_features(context, reply) if reply.attempts_call else word_clues(context, reply.content)
    return [clue for clue in (*found, *policy_clues(context, reply)) if clue.amount]


def strengths(clues: Sequence[Feature]) -> dict[str, float]:
    """By kind. The second clue of a kind tells less than the first."""
    amounts: dict[str, float] = defaultdict(float)
    for clue in clues:
        amounts[clue.kind] += clue.amount
    return {kind: math.log2(1 + amount) for kind, amount in amounts.items()}


class LinearScorer(Record):
    weights: dict[str, float] = {name: kind.prior_weight for name, kind in FEATURES.items()}
    """A kind that a stored model does not list weighs nothing."""
    bias: float = 0.0

    def score(self, clues: Sequence[Feature]) -> float:
        return self.bias + sum(self.weights.get(kind, 0) * each for kind, each in strengths(clues).items())

    def scaled(self, factor: float) -> Self:
        weights = {kind: round(factor * weight, 4) for kind, weight in self.weights.items()}
        return type(self)(weights=weights, bias=round(factor * self.bias, 4))

    def fitted(
        self,
        chosen: Sequence[Sequence[Feature]],
        rejected: Sequence[Sequence[Feature]],
        weights: Sequence[float],
    ) -> Self:
        """Logistic regression, pulled towards this ranker. No clue may point against its lean."""
        good, bad, shares = _matrix(chosen), _matrix(rejected), np.array(weights) / sum(weights)
        rows = np.concatenate([good - bad, good, -bad])
        row_weights = np.concatenate([shares, *[shares * POINTWISE / 2] * 2])
        prior = np.array(
            [*(self.weights.get(name, kind.prior_weight) for name, kind in FEATURES.items()), self.bias]
        )
        pull = L2_TO_PRIOR + _PRIOR_PAIRS / len(shares)

        def loss(point: Floats) -> tuple[float, Floats]:
            margins, offset = rows @ point, point - prior
            value = row_weights @ np.logaddexp(0, -margins) + pull * offset @ offset / 2
            return float(value), pull * offset - rows.T @ (row_weights * expit(-margins))

        bounds = [*(_bounds(kind.prior_weight) for kind in FEATURES.values()), (None, None)]
        *best, bias = minimize(loss, prior, jac=True, bounds=bounds).x.round(4).tolist()
        return type(self)(weights=dict(zip(FEATURES, best, strict=True)), bias=bias)


def _matrix(replies: Sequence[Sequence[Feature]]) -> Floats:
    return np.array([[*(found.get(kind, 0) for kind in FEATURES), 1] for found in map(strengths, replies)])


def _bounds(lean: float) -> tuple[float | None, float | None]:
    least = _LEAST_SHARE_OF_LEAN * lean
    return least if lean > 0 else None, least if lean < 0 else None
