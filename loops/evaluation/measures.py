"""Rates, means and paired differences, with intervals in which a task or a dialogue counts once."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from data_cards.record import Rate
from toolchat.records import Record
from toolchat.statistics import bootstrap_mean, wilson_interval


class Score(NamedTuple):
    group: str
    """The task or the dialogue."""
    part: str
    """Its trial or step."""
    value: float


class Mean(Record):
    mean: float
    low: float
    high: float


class Difference(Record):
    """A model's measure minus the first model's on the same work, with a 95% interval."""

    points: float
    """For a mean, in its own unit."""
    low: float
    high: float

    @property
    def is_clear(self) -> bool:
        """Whether the interval excludes zero."""
        return self.low > 0 or self.high < 0


def rate_of_scores(scores: Sequence[Score]) -> Rate:
    share = fmean(score.value for score in scores)
    low, high = wilson_interval(share, len({score.group for score in scores}))
    return Rate(share=round(share, 4), low=low, high=high, count=len(scores))


def mean_of(scores: Sequence[Score]) -> Mean:
    mean, (low, high) = bootstrap_mean([score.value for score in scores], [score.group for score in scores])
    return Mean(mean=_rounded(mean), low=_rounded(low), high=_rounded(high))


def differences(
    own: Mapping[str, Sequence[Score]], other: Mapping[str, Sequence[Score]], scale: int
) -> dict[str, Difference]:
    """Return each measure's gap on the work that both models have. Resampled in pairs, it is tighter."""
    found = {}
    for key, scores in own.items():
        theirs = {(group, part): value for group, part, value in other.get(key, ())}
        gaps = [
            Score(group, part, scale * (value - theirs[group, part]))
            for group, part, value in scores
            if (group, part) in theirs
        ]
        if gaps:
            gap = mean_of(gaps)
            found[key] = Difference(points=gap.mean, low=gap.low, high=gap.high)
    return found


def _rounded(value: float) -> float:
    """Keep two decimals, or three digits of a small amount such as a cost."""
    return round(value, 2) if abs(value) >= 1 else float(f"{value:.3g}")
