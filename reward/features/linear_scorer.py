"""Extract a reply's features, and score it by their learned weights."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import field_validator

from reward.features.calls import call_features
from reward.features.context import Context
from reward.features.fitting import Floats, fit_weights, refuse_unknown_names
from reward.features.policy import policy_features
from reward.features.prose_policy import prose_features
from reward.features.table import FEATURES, WEIGHED_FEATURES, Feature
from reward.features.words import text_features
from toolchat.records import Message, Record


def reply_features(context: Context, reply: Message, *, reads_prose: bool = True) -> list[Feature]:
    """Return a reply's features. Reading a policy in prose takes the consent model."""
    own = call_features(context, reply) if reply.attempts_call else text_features(context, reply.content)
    of_prose = prose_features(context, reply) if reads_prose else ()
    return [feature for feature in (*own, *policy_features(context, reply), *of_prose) if feature.amount]


def feature_totals(features: Sequence[Feature]) -> dict[str, float]:
    """Return the log of each feature's summed amount, so that a repeat counts for less than the first."""
    amounts: dict[str, float] = defaultdict(float)
    for feature in features:
        amounts[feature.kind] += feature.amount
    return {kind: math.log2(1 + amount) for kind, amount in amounts.items()}


class LinearScorer(Record):
    weights: dict[str, float] = {name: kind.prior_weight for name, kind in WEIGHED_FEATURES.items()}
    """By feature name. A feature that was added after a model was trained has no weight in it."""
    bias: float = 0.0

    @field_validator("weights")
    @classmethod
    def _refuse_unknown_features(cls, weights: dict[str, float]) -> dict[str, float]:
        return refuse_unknown_names(weights, FEATURES)

    def features(self, context: Context, reply: Message) -> list[Feature]:
        return reply_features(context, reply, reads_prose="crosses_limit" in self.weights)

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
        fitted, bias = fit_weights(good, bad, weights, self.weights, self.bias, WEIGHED_FEATURES)
        return type(self)(weights=fitted, bias=bias)


def _feature_matrix(replies: Sequence[Sequence[Feature]]) -> Floats:
    totals = map(feature_totals, replies)
    return np.array([[total.get(name, 0) for name in WEIGHED_FEATURES] for total in totals])
