"""Summarise graded replies: faults by stage, and recall and precision for each action."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, get_args

from reward.faults.table import FAULTS
from toolchat.records import FaultStage, Json, ObservedAction, Record


class FaultCount(Record):
    stage: FaultStage
    fault: str
    replies: int
    first: int
    """The replies whose earliest fault it is. Over all faults, these add up to the faulty replies."""


class ActionCount(Record):
    action: ObservedAction
    due: int
    taken: int
    recall: float | None
    precision: float | None
    accuracy: float | None
    """The share of its cases with a correct reply. It cannot exceed the recall."""


class Diagnosis(Record):
    correct: int
    wrong: int
    undecided: int
    unusable: int
    faults: list[FaultCount]
    actions: list[ActionCount]

    @property
    def rows(self) -> int:
        return self.correct + self.wrong + self.undecided + self.unusable


def is_report(row: Any) -> bool:
    """Whether a row looks like one that `toolhone grade` wrote."""
    match row:
        case {"correct": bool() | None, "faults": list(faults)}:
            labels = (*faults, row.get("expected_action"), row.get("action"))
            return all(isinstance(label, str | None) for label in labels)
    return False


def diagnose(reports: Iterable[Json]) -> Diagnosis:
    """Return the counts of outcomes, faults and actions in graded rows."""
    tally = DiagnosisCounter()
    for report in reports:
        tally.add(report)
    return tally.diagnosis()


class DiagnosisCounter:
    def __init__(self) -> None:
        self._outcomes: Counter[str] = Counter()
        self._faults: Counter[tuple[str, bool]] = Counter()
        self._actions: Counter[tuple[str | None, str | None, bool]] = Counter()

    def add(self, report: Json) -> None:
        """Count one row, as `toolhone grade` writes it."""
        correct = report["correct"]
        unsettled = "undecided" if "undecided" in report else "unusable"
        self._outcomes[unsettled if correct is None else "correct" if correct else "wrong"] += 1
        for at, fault in enumerate(report["faults"]):
            self._faults[fault, at == 0] += 1
        if correct is not None:
            self._actions[report.get("expected_action"), report.get("action"), correct] += 1

    def diagnosis(self) -> Diagnosis:
        found = ((fault, self._faults[fault.name, True], self._faults[fault.name, False]) for fault in FAULTS)
        actions = map(self._action_metrics, get_args(ObservedAction))
        return Diagnosis(
            **{outcome: self._outcomes[outcome] for outcome in ("correct", "wrong", "undecided", "unusable")},
            faults=[
                FaultCount(stage=fault.stage, fault=fault.name, replies=first + later, first=first)
                for fault, first, later in found
                if first + later
            ],
            actions=[count for count in actions if count.due or count.taken],
        )

    def _action_metrics(self, action: ObservedAction) -> ActionCount:
        due = sum(count for (expected, _, _), count in self._actions.items() if expected == action)
        taken = sum(count for (_, actual, _), count in self._actions.items() if actual == action)
        both = self._actions[action, action, True] + self._actions[action, action, False]
        correct = sum(
            count for (expected, _, right), count in self._actions.items() if expected == action and right
        )
        return ActionCount(
            action=action,
            due=due,
            taken=taken,
            recall=round(both / due, 4) if due else None,
            precision=round(both / taken, 4) if taken else None,
            accuracy=round(correct / due, 4) if due else None,
        )
