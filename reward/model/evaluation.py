"""How often the reward model prefers the chosen reply, beside its two halves and the baselines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from reward.model.accuracy import Breakdown, break_down
from reward.model.baselines import BASELINES, Rank
from reward.model.calibration import calibration_error
from reward.model.scores import Score
from reward.preferences import Preference, preferences_of
from toolchat.records import Pair, Record

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

PairScores = tuple[Score, Score]
"""Chosen, and rejected."""

_PARTS: dict[str, Callable[[Score], float]] = {
    "reward_model": lambda score: score.score,
    "evidence": lambda score: score.evidence,
    "network": lambda score: score.network or 0,
}


class Evaluation(Record):
    scorers: dict[str, Breakdown]
    threshold_accuracy: float
    """The share of replies on their own side of 0, each judged alone."""
    calibration_error: float
    shortened_share: float
    """Of the replies, those whose context was cut."""
    unread: int
    """Replies that were too long for the network."""


class MarginRow(Record):
    id: str
    margin: float


@dataclass(frozen=True)
class Margin:
    pair: Pair
    value: float
    """The chosen reply's score less the rejected reply's."""

    def row(self) -> MarginRow:
        return MarginRow(id=self.pair.id, margin=self.value)


def score_pairs(model: "RewardModel", pairs: Sequence[Preference]) -> list[PairScores]:
    scores = model.score([(pair.context, (pair.chosen, pair.rejected)) for pair in pairs])
    return [(chosen, rejected) for chosen, rejected in scores]


def margins_of(pairs: Sequence[Pair], sides: Sequence[PairScores]) -> list[Margin]:
    return [
        Margin(pair, round(good.score - bad.score, 4)) for pair, (good, bad) in zip(pairs, sides, strict=True)
    ]


def model_margins(model: "RewardModel", pairs: Sequence[Pair]) -> list[Margin]:
    return margins_of(pairs, score_pairs(model, preferences_of(pairs)))


def evaluate(pairs: Sequence[Preference], sides: Sequence[PairScores]) -> Evaluation:
    credits = {
        name: [_credit((part(chosen),), (part(rejected),)) for chosen, rejected in sides]
        for name, part in _PARTS.items()
    }
    credits |= {name: baseline_credits(name, pairs) for name in BASELINES}
    chosen, rejected = ([each[side].probability for each in sides] for side in (0, 1))
    scores = [score for both in sides for score in both]
    return Evaluation(
        scorers={name: break_down(pairs, earned) for name, earned in credits.items()},
        threshold_accuracy=round(fmean((good.score > 0) + (bad.score <= 0) for good, bad in sides) / 2, 4),
        calibration_error=calibration_error(chosen, rejected),
        shortened_share=round(fmean(score.lost_tokens > 0 for score in scores), 4),
        unread=sum(score.network is None for score in scores),
    )


def baseline_credits(name: str, pairs: Sequence[Preference]) -> list[float]:
    rank = BASELINES[name]
    return [_credit(rank(pair.context, pair.chosen), rank(pair.context, pair.rejected)) for pair in pairs]


def _credit(chosen: Rank, rejected: Rank) -> float:
    return 0.5 if chosen == rejected else float(chosen > rejected)
