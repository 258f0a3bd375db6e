"""Best of N: a reply's reward, and how many of the other samples agree with it."""

import json
import math
from collections import Counter
from collections.abc import Sequence

from reward.features.context import Context
from reward.grading.values import is_default
from reward.model.scores import Score
from toolchat.records import Call, Message, Record

VOTE_WEIGHT = 3.0
"""Twice the votes are worth about 2 in score."""


class BestOfN(Record):
    index: int
    scores: tuple[Score, ...]
    votes: tuple[int, ...]


def votes_of(context: Context, replies: Sequence[Message]) -> list[int]:
    ballots = [ballot_of(context, reply) for reply in replies]
    counts = Counter(ballots)
    return [counts[ballot] for ballot in ballots]


def ballot_of(context: Context, reply: Message) -> tuple[str, ...]:
    """Replies with the same calls agree, in any order or notation. So do all that make none."""
    return (
        *sorted(_canonical(context, call) for call in reply.calls),
        *(each.raw for each in reply.malformed),
    )


def choose(scores: Sequence[Score], votes: Sequence[int], vote_weight: float = VOTE_WEIGHT) -> BestOfN:
    worth = [each.score + vote_weight * math.log(count) for each, count in zip(scores, votes, strict=True)]
    return BestOfN(index=worth.index(max(worth)), scores=tuple(scores), votes=tuple(votes))


def _canonical(context: Context, call: Call) -> str:
    schemas = tool.properties if (tool := context.tool(call.name)) else {}
    given = {
        name: value for name, value in call.arguments.items() if not is_default(value, schemas.get(name))
    }
    whole = json.loads(
        json.dumps(given), parse_float=lambda text: float(text) if float(text) % 1 else int(float(text))
    )
    return call.name + json.dumps(whole, sort_keys=True, ensure_ascii=False).casefold()
