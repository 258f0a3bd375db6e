"""Seven marks for a reply, after ToolEyes. Each is the lower of its measure and what its faults leave."""

from collections.abc import Mapping, Sequence

from reward.faults.table import DetectedFault
from reward.grading.comparison import ReplyComparison
from reward.grading.settings import DimensionWeights
from toolchat.records import Call, Case, Dimension, DimensionScore

Marks = dict[Dimension, DimensionScore]

_NO_CALL_DUE = DimensionScore(score=None, explanation="no call is due")
_NO_CALL_MADE = DimensionScore(score=0, explanation="no call was made")
FULL_MARKS_FOR_CALLS: Marks = {
    "format": DimensionScore(score=1, explanation="well formed"),
    "intent": DimensionScore(score=1, explanation="the right action"),
    "planning": DimensionScore(score=1, explanation="as many calls as are due"),
    "tool_selection": DimensionScore(score=1, explanation="the right tools"),
    "arguments": DimensionScore(score=1, explanation="the right values"),
    "answer": DimensionScore(score=None, explanation="no words are due"),
    "cost": DimensionScore(score=1, explanation="no dearer than the reference"),
}
FULL_MARKS_FOR_WORDS: Marks = FULL_MARKS_FOR_CALLS | {
    "planning": _NO_CALL_DUE,
    "tool_selection": _NO_CALL_DUE,
    "arguments": _NO_CALL_DUE,
    "answer": DimensionScore(score=1, explanation="says what is due"),
}


def mark(seen: ReplyComparison, findings: Sequence[DetectedFault]) -> Marks:
    marks = (
        FULL_MARKS_FOR_CALLS | _of_calls(seen) if seen.case.action == "call" else _of_words(seen, findings)
    )
    reasons: dict[Dimension, list[str]] = {}
    for fault, explanation in findings:
        # A call that should not have been made has no right tool or value to miss.
        dimension = fault.dimension if marks[fault.dimension].score is not None else "format"
        reasons.setdefault(dimension, []).append(explanation)
        score = min(marks[dimension].score or 0, 1 - fault.severity)
        marks[dimension] = DimensionScore(score=score, explanation="; ".join(reasons[dimension]))
    return marks


def overall(marks: Mapping[Dimension, DimensionScore], weights: DimensionWeights) -> float:
    counted = [(getattr(weights, name), each.score) for name, each in marks.items() if each.score is not None]
    return round(
        float(sum(weight * score for weight, score in counted) / sum(weight for weight, _ in counted)), 4
    )


def _of_calls(seen: ReplyComparison) -> Marks:
    case, reply, matches = seen.case, seen.reply, seen.matches
    if not reply.attempts_call:
        return dict.fromkeys(("planning", "tool_selection", "arguments", "cost"), _NO_CALL_MADE)
    due, made = len(case.reference.calls), len(reply.calls) + len(reply.malformed)
    right, wrong = sum(len(each.right) for each in matches), sum(each.mistakes for each in matches)
    budget, spent = _cost(case.reference.calls, case), _cost(reply.calls, case)
    shares: dict[Dimension, tuple[float, float, str]] = {
        "planning": (min(due, made), max(due, made), f"{made} calls for {due} due"),
        "tool_selection": (
            len(matches),
            min(due, made),
            f"{len(matches)} of {min(due, made)} tools are right",
        ),
        "arguments": (right, right + wrong, f"{right} of {right + wrong} arguments are right"),
        "cost": (budget, spent, f"costs {spent:g}, and the reference {budget:g}"),
    }
    marks = {
        name: DimensionScore(score=round(part / whole, 4), explanation=why)
        for name, (part, whole, why) in shares.items()
        if part < whole
    }
    return (
        marks
        if matches
        else marks | {"arguments": DimensionScore(score=0, explanation="no call is to the right tool")}
    )


def _of_words(seen: ReplyComparison, findings: Sequence[DetectedFault]) -> Marks:
    marks = dict(FULL_MARKS_FOR_WORDS)
    if seen.reply.attempts_call and findings:
        marks["cost"] = DimensionScore(score=0, explanation="a call is paid for, where none is due")
    if any(finding.fault.dimension == "intent" for finding in findings):
        marks["answer"] = DimensionScore(score=0, explanation="does not say what is due")
    return marks


def _cost(calls: Sequence[Call], case: Case) -> float:
    return sum(tool.cost if (tool := case.tool(call.name)) else 1 for call in calls)
