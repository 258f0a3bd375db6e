"""Grades in tiers: rules first, and a judge for the replies that rules leave undecided."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from reward.faults.table import FAULT_NAMED, DetectedFault
from reward.grading import rules
from reward.grading.policy import Breach
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.grading.undecided import Undecided
from reward.judging.cascade import Decided, PassedOn, Tier, TierCosts, run_cascade
from reward.judging.consent import ReplyInContext, judge_breaches
from reward.judging.judge import compare
from toolchat.records import Case, DimensionScore, Grade, Message, Ungraded, Verdict


@dataclass
class _ReplyToGrade:
    """A reply, with what the tiers have found out about it."""

    case: Case
    reply: Message
    breaches: Sequence[Breach] = ()
    ungraded: Ungraded = Ungraded(reason="")  # noqa: RUF009


def grade_all(
    replies: Sequence[tuple[Case, Message]],
    settings: GradingSettings,
    judge: JudgeSettings | None,
    cache: Path | None = None,
    costs: TierCosts | None = None,
) -> list[Grade | Ungraded]:
    """Return each reply's grade against its case. The judge compares only what rules leave undecided."""
    items = [_ReplyToGrade(case, reply) for case, reply in replies]
    tiers: list[Tier[_ReplyToGrade, Grade] | None] = [
        Tier("policy", partial(_find_breaches, judge, cache)),
        Tier("rules", partial(_grade_by_rules, settings)),
        # Where consent is still unclear, no likeness to the reference could make the reply right.
        Tier("judge", partial(_grade_by_judge, settings, judge, cache), lambda item: not item.breaches)
        if judge
        else None,
    ]
    return [
        history.result
        if history.tier
        else item.ungraded.model_copy(update={"reason": "; ".join(history.reasons)})
        for item, history in zip(items, run_cascade(items, tiers, costs), strict=True)
    ]


def _find_breaches(
    judge: JudgeSettings | None, cache: Path | None, items: Sequence[_ReplyToGrade]
) -> Iterator[PassedOn]:
    """Note each reply's breaches of the policy for the later tiers, and decide nothing."""
    replies = [ReplyInContext(item.case.tools, item.case.prompt, item.reply) for item in items]
    for item, breaches in zip(items, judge_breaches(replies, judge, cache), strict=True):
        item.breaches = breaches
        yield PassedOn()


def _grade_by_rules(
    settings: GradingSettings, items: Sequence[_ReplyToGrade]
) -> Iterator[Decided[Grade] | PassedOn]:
    for item in items:
        grade = rules.grade(item.case, item.reply, settings, item.breaches)
        if isinstance(grade, Grade):
            yield Decided(grade)
        else:
            item.ungraded = grade
            yield PassedOn(grade.reason)


def _grade_by_judge(
    settings: GradingSettings, judge: JudgeSettings, cache: Path | None, items: Sequence[_ReplyToGrade]
) -> Iterator[Decided[Grade] | PassedOn]:
    comparisons = [(item.case, item.reply, item.case.reference) for item in items]
    for item, verdict in zip(items, compare(comparisons, judge, cache), strict=True):
        if isinstance(verdict, Ungraded):
            yield PassedOn(verdict.reason)
        elif verdict.right == "neither":
            yield PassedOn("the judge finds the reference wrong too")
        else:
            yield Decided(_grade_from_verdict(item.case, item.reply, verdict, settings))


def _grade_from_verdict(case: Case, reply: Message, verdict: Verdict, settings: GradingSettings) -> Grade:
    """Return full marks if the judge finds the reply right, or else the fault that rules suspected."""
    comparison, undecided = rules.compare_and_grade(case, reply, settings, judged=())
    assert isinstance(undecided, Undecided)
    fault, explanation = FAULT_NAMED[undecided.suspected], f"judge: {verdict.explanation}"
    if verdict.right == "second":
        grade = rules.grade_with(comparison, [DetectedFault(fault, explanation)], settings)
    else:
        grade = rules.perfect_grade(comparison.case.action)
        dimensions = grade.dimensions | {fault.dimension: DimensionScore(score=1, explanation=explanation)}
        grade = grade.model_copy(update={"dimensions": dimensions})
        if reply.attempts_call:  # Then a call was due after all.
            grade = grade.model_copy(update={"action": "call", "expected_action": "call"})
    return grade.model_copy(update={"grader": "judge"})
