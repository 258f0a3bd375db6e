"""Measure how often the reward model, each of its two parts and the baselines prefer the chosen reply."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from reward.features.context import Context
from reward.grading.checks import fits_schemas
from reward.grading.grounding.sources import non_assistant_text
from reward.model.accuracy import AnyPair, Breakdown, break_down
from reward.model.calibration import calibration_error
from reward.model.run_evaluation import RunEvaluation, evaluate_runs
from reward.model.scores import Score
from reward.pairs.runs import pair_runs
from reward.preferences import Preference, preferences_of
from reward.reading import RewardData
from reward.runs import Run, RunPair
from toolchat.formats.replies import render_reply
from toolchat.identity import seeded
from toolchat.records import Json, Message, Pair, Record
from toolchat.schemas import typed_leaves

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

PairScores = tuple[Score, Score]
"""The chosen reply's score, and the rejected reply's."""

_PARTS: dict[str, Callable[[Score], float]] = {
    "reward_model": lambda score: score.score,
    "evidence": lambda score: score.evidence,
    "network": lambda score: score.network or 0,
}


Rank = tuple[float, ...]


def _heuristic_rank(context: Context, reply: Message) -> Rank:
    """Rank a reply by schema validity, then by fewest invented values, then by most arguments."""
    told, absent = non_assistant_text(context.prompt).casefold(), 0
    for call in reply.calls:
        tool = context.tool(call.name)
        scalars = typed_leaves(call.arguments, "", tool.parameters if tool else {})
        absent += sum(_is_invented(value, schema, told) for _, value, schema in scalars)
    return fits_schemas(reply, context.tools), -absent, sum(len(call.arguments) for call in reply.calls)


def _is_invented(value: object, schema: Json, conversation: str) -> bool:
    """Whether no word of a value is in the conversation. Flags, enum options and defaults are exempt."""
    if isinstance(value, bool) or value in schema.get("enum", ()) or value == schema.get("default"):
        return False
    return not any(word in conversation for word in re.findall(r"\w+", str(value).casefold()) or [""])


BASELINES: dict[str, Callable[[Context, Message], Rank]] = {
    "length": lambda _, reply: (len(render_reply(reply)),),
    "schema_only": lambda context, reply: (fits_schemas(reply, context.tools),),
    "heuristic": _heuristic_rank,
}
"""Scorers that learn nothing. A reward model is worth running only where it beats them."""


class Evaluation(Record):
    scorers: dict[str, Breakdown]
    threshold_accuracy: float
    """The share of replies that score on the right side of 0: chosen above, and rejected not."""
    calibration_error: float
    shortened_share: float
    """The share of replies whose context was cut."""
    unread: int
    """Replies that were too long for the network."""
    runs: RunEvaluation | None = None
    """For dialogues that have a reward."""


class MarginRow(Record):
    id: str
    margin: float


@dataclass(frozen=True)
class Margin:
    pair: Pair
    value: float
    """The chosen reply's score minus the rejected reply's."""


def score_pairs(model: "RewardModel", pairs: Sequence[AnyPair]) -> list[PairScores]:
    """Return the scores of each pair's two replies, or of its two runs."""
    of_replies = [pair for pair in pairs if isinstance(pair, Preference)]
    groups = [
        (context, [reply])
        for pair in of_replies
        for context, reply in zip(pair.contexts, (pair.chosen, pair.rejected), strict=True)
    ]
    runs = [run for pair in pairs if isinstance(pair, RunPair) for run in (pair.chosen, pair.rejected)]
    scores: dict[type, Iterator[Score]] = {
        Preference: (score for [score] in model.score(groups)),
        RunPair: iter(model.score_runs(runs)),
    }
    return [(next(scores[type(pair)]), next(scores[type(pair)])) for pair in pairs]


def evaluate_model(model: "RewardModel", data: RewardData) -> Evaluation:
    """Measure a model on all of a file. Runs that have a reward are paired as they are for training."""
    pairs: list[AnyPair] = [*data.pairs, *data.run_pairs]
    sides, from_runs = score_pairs(model, pairs), pair_runs(data.runs, seeded(0, "runs"))
    scores = dict(zip(data.runs, model.score_runs(data.runs), strict=True))
    sides += [(scores[pair.chosen], scores[pair.rejected]) for pair in from_runs]
    of_runs = evaluate_runs(data.runs, list(scores.values())) if from_runs else None
    return evaluate([*pairs, *from_runs], sides).model_copy(update={"runs": of_runs})


def margins_of(pairs: Sequence[Pair], sides: Sequence[PairScores]) -> list[Margin]:
    """Return each pair's margin, the chosen score minus the rejected one, from scores already computed."""
    return [
        Margin(pair, round(good.score - bad.score, 4)) for pair, (good, bad) in zip(pairs, sides, strict=True)
    ]


def model_margins(model: "RewardModel", pairs: Sequence[Pair]) -> list[Margin]:
    """Score the pairs, and return each one's chosen score minus its rejected score."""
    return margins_of(pairs, score_pairs(model, preferences_of(pairs)))


def evaluate(pairs: Sequence[AnyPair], sides: Sequence[PairScores]) -> Evaluation:
    """Return the accuracy and calibration of the model's scores on these pairs, beside the baselines."""
    credits = {
        name: [_pair_credit((part(chosen),), (part(rejected),)) for chosen, rejected in sides]
        for name, part in _PARTS.items()
    }
    credits |= {name: baseline_credits(name, pairs) for name in BASELINES}
    chosen, rejected = ([both[side].probability for both in sides] for side in (0, 1))
    scores = [score for both in sides for score in both]
    return Evaluation(
        scorers={name: break_down(pairs, earned) for name, earned in credits.items()},
        threshold_accuracy=round(fmean((good.score > 0) + (bad.score <= 0) for good, bad in sides) / 2, 4),
        calibration_error=calibration_error(chosen, rejected),
        shortened_share=round(fmean(score.lost_tokens > 0 for score in scores), 4),
        unread=sum(score.network is None for score in scores),
    )


def baseline_credits(name: str, pairs: Sequence[AnyPair]) -> list[float]:
    """Return this baseline's credit on each pair: 1 if it prefers the chosen side, 0.5 for a tie, or 0."""
    rank = BASELINES[name]

    def rank_run(run: Run) -> Rank:
        by_turn = (rank(turn.context, turn.reply) for turn in run.turns)
        return (run.length,) if name == "length" else min(by_turn, default=())

    return [
        _pair_credit(rank_run(pair.chosen), rank_run(pair.rejected))
        if isinstance(pair, RunPair)
        else _pair_credit(*map(rank, pair.contexts, (pair.chosen, pair.rejected)))
        for pair in pairs
    ]


def _pair_credit(chosen: Rank, rejected: Rank) -> float:
    """Return 1 if the chosen reply ranks higher, 0.5 for a tie, and otherwise 0."""
    return 0.5 if chosen == rejected else float(chosen > rejected)
