"""A reply's score, and which of its calls or arguments look wrong."""

import math
from collections.abc import Sequence

from pydantic import computed_field

from reward.features.linear_scorer import LinearScorer
from reward.features.table import FEATURES, Feature
from toolchat.records import Message, Record

MIN_COST = 0.75
"""A clue that takes less than this off the score is not worth a reader's time."""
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
    """The log-odds that the reply is right."""
    evidence: float
    network: float | None
    """None if the reply is too long to be read whole. Then the evidence alone gives the score."""
    lost_tokens: int
    """Of the context, to the length limit."""
    suspects: tuple[Suspect, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def probability(self) -> float:
        return round((1 + math.tanh(self.score / 2)) / 2, 5)


def suspects(
    reply: Message, clues: Sequence[Feature], ranker: LinearScorer, reward: float
) -> tuple[Suspect, ...]:
    """The costliest first."""
    found = [
        (clue, FEATURES[clue.kind].meaning, -ranker.weights.get(clue.kind, 0) * min(clue.amount, 1))
        for clue in clues
        if FEATURES[clue.kind].prior_weight < 0
    ]
    doubt = Feature("network", call=0 if len(reply.calls) == 1 else None)
    found.append((doubt, "the network doubts that this suits the conversation", -reward))
    return tuple(
        Suspect(
            call=clue.call,
            tool=None if clue.call is None else reply.calls[clue.call].name,
            argument=clue.argument,
            kind=clue.kind,
            reason=f"{meaning}: {clue.detail}" if clue.detail else meaning,
            cost=round(cost, 2),
        )
        for clue, meaning, cost in sorted(found, key=lambda each: -each[2])[:MAX_SUSPECTS]
        if cost >= MIN_COST
    )
