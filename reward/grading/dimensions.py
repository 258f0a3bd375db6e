"""A reply's seven dimension scores, after ToolEyes. Each is a measure, capped by the reply's faults."""

from collections.abc import Mapping, Sequence

from reward.faults.table import DetectedFault
from reward.grading.comparison import ReplyComparison
from reward.grading.settings import DimensionWeights
from toolchat.records import Call, Case, Dimension, DimensionScore

DimensionScores = dict[Dimension, DimensionScore]

_NO_CALL_DUE = DimensionScore(score=None, explanation="no call is due")
_NO_CALL_MADE = DimensionScore(score=0, explanation="no call was made")
PERFECT_CALL_SCORES: DimensionScores = {
    "format": DimensionScore(score=1, explanation="well formed"),
    "intent": DimensionScore(score=1, explanation="the right action"),
    "planning": DimensionScore(score=1, explanation="as many calls as are due"),
    "tool_selection": DimensionScore(score=1, explanation="the right tools"),
    "arguments": DimensionScore(score=1, explanation="the right values"),
    "answer": DimensionScore(score=None, explanation="no words are due"),
    "cost": DimensionScore(score=1, explanation="no dearer than the reference"),
}
PERFECT_TEXT_SCORES: DimensionScores = PERFECT_CALL_SCORES | {
    "planning": _NO_CALL_DUE,
    "tool_selection": _NO_CALL_DUE,
    "arguments": _NO_CALL_DUE,
    "answer": DimensionScore(score=1, explanation="says what is due"),
}


def score_dimensions(comparison: ReplyComparison, findings: Sequence[DetectedFault]) -> DimensionScores:
    """Return the reply's score in each dimension, lowered by the severity of its faults."""
    scores = (
        PERFECT_CALL_SCORES | _scores_where_call_is_due(comparison)
        if comparison.case.action == "call"
        else _scores_where_text_is_due(comparison, findings)
    )
    reasons: dict[Dimension, list[str]] = {}
    for fault, explanation in findings:
        # A call that should not have been made has no right tool or value to miss.
        dimension = fault.dimension if scores[fault.dimension].score is not None else "format"
        reasons.setdefault(dimension, []).append(explanation)
        score = min(scores[dimension].score or 0, 1 - fault.severity)
        scores[dimension] = DimensionScore(score=score, explanation="; ".join(reasons[dimension]))
    return scores


def overall(scores: Mapping[Dimension, DimensionScore], weights: DimensionWeights) -> float:
    counted = [
        (getattr(weights, name), part.score) for name, part in scores.items() if part.score is not None
    ]
    total = sum(weight * score for weight, score in counted)
    return round(float(total / sum(weight for weight, _ in counted)), 4)


def _scores_where_call_is_due(comparison: ReplyComparison) -> DimensionScores:
    """Return the dimensions in which the reply's calls fall short of the reference's, with scores."""
    case, reply, matches = comparison.case, comparison.reply, comparison.matches
    if not reply.attempts_call:
        return dict.fromkeys(("planning", "tool_selection", "arguments", "cost"), _NO_CALL_MADE)
    due, made = len(case.reference.calls), len(reply.calls) + len(reply.malformed)
    right, wrong = sum(len(match.right) for match in matches), sum(match.mistakes for match in matches)
    paired = min(due, made)
    budget, spent = _total_tool_cost(case.reference.calls, case), _total_tool_cost(reply.calls, case)
    shares: dict[Dimension, tuple[float, float, str]] = {
        "planning": (paired, max(due, made), f"{made} calls for {due} due"),
        "tool_selection": (len(matches), paired, f"{len(matches)} of {paired} tools are right"),
        "arguments": (right, right + wrong, f"{right} of {right + wrong} arguments are right"),
        "cost": (budget, spent, f"costs {spent:g}, and the reference {budget:g}"),
    }
    scores = {
        name: DimensionScore(score=round(part / whole, 4), explanation=why)
        for name, (part, whole, why) in shares.items()
        if part < whole
    }
    if not matches:
        scores["arguments"] = DimensionScore(score=0, explanation="no call is to the right tool")
    return scores


def _scores_where_text_is_due(
    comparison: ReplyComparison, findings: Sequence[DetectedFault]
) -> DimensionScores:
    """Return the dimension scores of a reply to a case whose right reply is text, before fault caps."""
    scores = dict(PERFECT_TEXT_SCORES)
    if comparison.reply.attempts_call and findings:
        scores["cost"] = DimensionScore(score=0, explanation="a call is paid for, where none is due")
    if any(finding.fault.dimension == "intent" for finding in findings):
        scores["answer"] = DimensionScore(score=0, explanation="does not say what is due")
    return scores


def _total_tool_cost(calls: Sequence[Call], case: Case) -> float:
    return sum(tool.cost if (tool := case.tool(call.name)) else 1 for call in calls)
