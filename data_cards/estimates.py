"""A run's test results as shares with intervals, by round and beside their baselines."""

from dataclasses import dataclass
from typing import Literal, Self

from data_cards.record import Rate, RunRecord
from reward.model.accuracy import Accuracy

Measure = Literal["correct", "exact_calls", "no_call", "breaks_policy"]
EstimateRole = Literal["baseline", "earlier", "kept"]
_BASELINES = {"heuristic": "heuristic", "schema_only": "schema check", "length": "longer reply"}


@dataclass(frozen=True)
class Estimate:
    name: str
    share: float
    low: float
    high: float
    count: int
    role: EstimateRole = "baseline"

    @classmethod
    def of(cls, name: str, found: Rate | Accuracy, role: EstimateRole = "baseline") -> Self:
        share, count = (
            (found.share, found.count) if isinstance(found, Rate) else (found.accuracy, found.pairs)
        )
        return cls(name, share, found.low, found.high, count, role)

    def against(self, other: "Estimate") -> int:
        """1 if its interval lies wholly above the other's, -1 if wholly below, and otherwise 0."""
        return (self.low > other.high) - (self.high < other.low)

    def __str__(self) -> str:
        return f"{self.share:.1%} ({100 * self.low:.0f}-{100 * self.high:.0f})"


def reward_model_estimates(run: RunRecord) -> dict[int, Estimate]:
    return {
        each.round: Estimate.of(
            f"round {each.round}",
            each.metrics.reward_model,
            "kept" if each.round == run.best_round else "earlier",
        )
        for each in run.rounds
        if each.metrics
    }


def baseline_estimates(run: RunRecord) -> list[Estimate]:
    metrics = run.rounds[0].metrics
    return [Estimate.of(name, getattr(metrics, key)) for key, name in _BASELINES.items()]


def student_estimates(run: RunRecord, measure: Measure) -> dict[int, Estimate]:
    """Under 0 is the untrained student's."""
    rates = {each.round: getattr(each.exam, measure) for each in (run.setup, *run.rounds) if each.exam}
    return {
        number: Estimate.of(f"round {number}", rate, "kept" if number == run.best_student else "earlier")
        if number
        else Estimate.of("untrained", rate)
        for number, rate in rates.items()
        if rate
    }
