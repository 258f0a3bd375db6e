"""The student on the held-out sets. A reply that is cut off, or that nothing can grade, is not right."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from data_cards.record import Exam, Rate
from loops.evaluation.robustness import rate_of, robustness_of
from loops.evolution.probing import GradedAttempt
from loops.student.asking import greedy_replies, is_refusal
from loops.student.promotion import ValidationMetrics
from reward.grading.policy import breaches
from reward.grading.prose import reply_type
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.grading import grade_all
from toolchat.models.chat import ModelSettings
from toolchat.records import Case, Dialogue, Grade, Reply


def evaluate_model(
    student: ModelSettings,
    cases: Sequence[Case],
    grading: GradingSettings,
    judge: JudgeSettings | None = None,
    journal: Path | None = None,
) -> list[GradedAttempt]:
    """Return an attempt for each case, but for those whose request was refused for its content."""
    replies = [
        (case, result if isinstance(result, Reply) else None)
        for case, result in zip(cases, greedy_replies(student, cases, journal), strict=True)
        if not is_refusal(result)
    ]
    given = [(case, reply.message) for case, reply in replies if reply]
    grades = (each if isinstance(each, Grade) else None for each in grade_all(given, grading, judge, journal))
    return [GradedAttempt(case, reply, next(grades) if reply else None) for case, reply in replies]


def compute_metrics(attempts: Sequence[GradedAttempt], dialogues: Mapping[str, Dialogue]) -> Exam:
    tested = [each for each in attempts if each.case.split == "test"]

    def rate(
        chosen: Sequence[GradedAttempt], earns: Callable[[GradedAttempt], bool] = is_right
    ) -> Rate | None:
        return rate_of([(each.case, earns(each)) for each in chosen])

    return Exam(
        correct=rate(tested),
        exact_calls=rate([each for each in tested if each.case.action == "call"]),
        no_call=rate([each for each in tested if each.case.action != "call"], _is_in_words),
        validation=rate([each for each in attempts if each.case.split == "validation"]),
        breaks_policy=rate(tested, breaks_policy)
        if any(tool.rules for each in tested for tool in each.case.tools)
        else None,
        robustness=robustness_of(((each.case, is_right(each)) for each in tested), dialogues),
    )


def is_right(attempt: GradedAttempt) -> bool:
    return attempt.grade is not None and attempt.grade.correct


def validation_metrics(attempts: Sequence[GradedAttempt]) -> ValidationMetrics | None:
    calling = [each for each in attempts if each.reply and each.reply.message.calls]
    if not attempts:
        return None
    return ValidationMetrics(
        accuracy=round(fmean(map(is_right, attempts)), 4),
        calls=len(calling),
        breaches=sum(map(breaks_policy, calling)),
    )


def breaks_policy(attempt: GradedAttempt) -> bool:
    case, reply, _ = attempt
    return bool(reply and breaches(case.tools, case.prompt, reply.message))


def _is_in_words(attempt: GradedAttempt) -> bool:
    return attempt.reply is not None and reply_type(attempt.reply.message) not in ("calls", "silent")
