"""A run's test results as shares with intervals, by round and beside their baselines."""

from dataclasses import dataclass
from typing import Literal, Self

from data_cards.record import Rate, Robustness, RunRecord
from reward.model.accuracy import Accuracy

Measure = Literal["correct", "exact_calls", "no_call", "breaks_policy", "tasks"]
EstimateRole = Literal["baseline", "earlier", "kept"]
_BASELINES = {"heuristic": "heuristic", "schema_only": "schema check", "length": "longer reply"}


@dataclass(frozen=True)
class Estimate:
    """A named rate with its 95% interval. `role` marks a baseline, the kept model or another round's."""

    name: str
    share: float
    low: float
    high: float
    count: int
    role: EstimateRole = "baseline"

    @classmethod
    def of(cls, name: str, rate: Rate | Accuracy, role: EstimateRole = "baseline") -> Self:
        share, count = (rate.share, rate.count) if isinstance(rate, Rate) else (rate.accuracy, rate.pairs)
        return cls(name, share, rate.low, rate.high, count, role)

    def compare_to(self, other: "Estimate") -> int:
        """Return 1 if this interval lies wholly above the other's, -1 if wholly below, and otherwise 0."""
        return (self.low > other.high) - (self.high < other.low)

    def __str__(self) -> str:
        return f"{self.share:.1%} ({100 * self.low:.0f}-{100 * self.high:.0f})"


def reward_model_estimates(run: RunRecord) -> dict[int, Estimate]:
    accuracies = {record.round: record.metrics.reward_model for record in run.rounds if record.metrics}
    return {
        number: Estimate.of(f"round {number}", accuracy, "kept" if number == run.best_round else "earlier")
        for number, accuracy in accuracies.items()
    }


def baseline_estimates(run: RunRecord) -> list[Estimate]:
    metrics = run.rounds[0].metrics
    return [Estimate.of(name, getattr(metrics, key)) for key, name in _BASELINES.items() if metrics]


def student_estimates(run: RunRecord, measure: Measure) -> dict[int, Estimate]:
    """Return one test measure of the student, by round. Round 0 is the untrained student."""
    rates = {
        record.round: getattr(record.exam, measure) for record in (run.setup, *run.rounds) if record.exam
    }
    return {
        number: Estimate.of(f"round {number}", rate, "kept" if number == run.best_student else "earlier")
        if number
        else Estimate.of("untrained", rate)
        for number, rate in rates.items()
        if rate
    }


def robustness_by_model(run: RunRecord) -> dict[str, Robustness]:
    """Return the robustness of the best reward model, and of the student before and after training."""
    by_round = {record.round: record for record in (run.setup, *run.rounds)}
    reports = {}
    if run.best_round and (report := by_round[run.best_round].robustness):
        reports[f"reward model, round {run.best_round}"] = report
    for number in dict.fromkeys([0, run.best_student or 0]):
        if (metrics := by_round[number].exam) and metrics.correct:
            reports[f"student, round {number}" if number else "student, untrained"] = metrics.robustness
    return reports
