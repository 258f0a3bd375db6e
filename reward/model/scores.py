"""A reply's score, and which of its calls or arguments look wrong."""

import math
from collections.abc import Sequence

from pydantic import computed_field

from reward.features.linear_scorer import LinearScorer
from reward.features.table import FEATURES, Feature
from toolchat.records import Message, Record

MIN_COST = 0.75
"""A feature that takes less than this off the score is not reported."""
MAX_SUSPECTS = 5


class Suspect(Record):
    call: int | None
    """Its position in the reply. None where the reply as a whole looks wrong."""
    tool: str | None
    argument: str | None
    kind: str
    reason: str
    cost: float


class Score(Record):
    score: float
    """The calibrated logit that the reply is right."""
    evidence: float
    network: float | None
    """None if the reply is too long to be read whole. Then the evidence alone gives the score."""
    lost_tokens: int
    """The tokens of context that were cut to fit the length limit."""
    suspects: tuple[Suspect, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def probability(self) -> float:
        """The probability that the reply is right: the sigmoid of the score."""
        return round((1 + math.tanh(self.score / 2)) / 2, 5)


class TurnScore(Record):
    turn: int
    """Its position among the run's messages."""
    score: float


class RunScore(Score):
    """`evidence` is the score that the run would get without the network, and `network` the rest."""

    wrong_turn: int | None
    """The position of the message at which it seems to go wrong. None unless the score is below 0."""
    turns: tuple[TurnScore, ...]


def top_suspects(
    reply: Message, features: Sequence[Feature], linear_scorer: LinearScorer, reward: float
) -> tuple[Suspect, ...]:
    """Return the features that lower a reply's score the most, costliest first."""
    found = [
        (
            feature,
            FEATURES[feature.kind].meaning,
            -linear_scorer.weights.get(feature.kind, 0) * min(feature.amount, 1),
        )
        for feature in features
        if FEATURES[feature.kind].prior_weight < 0
    ]
    from_network = Feature("network", call=0 if len(reply.calls) == 1 else None)
    found.append((from_network, "the network doubts that this suits the conversation", -reward))
    return tuple(
        Suspect(
            call=feature.call,
            tool=None if feature.call is None else reply.calls[feature.call].name,
            argument=feature.argument,
            kind=feature.kind,
            reason=f"{meaning}: {feature.detail}" if feature.detail else meaning,
            cost=round(cost, 2),
        )
        for feature, meaning, cost in sorted(found, key=lambda suspect: -suspect[2])[:MAX_SUSPECTS]
        if cost >= MIN_COST
    )
