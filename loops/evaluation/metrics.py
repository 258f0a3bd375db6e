"""Evaluate a model on held-out cases. A reply that is cut off is in no rate. An ungraded one is wrong."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import fmean

from data_cards.record import Rate, StudentTestMetrics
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
    cache: Path | None = None,
) -> list[GradedAttempt]:
    """Return the model's graded greedy reply to each case, leaving out requests that the server refused."""
    replies = [
        (case, result if isinstance(result, Reply) else None)
        for case, result in zip(cases, greedy_replies(student, cases, cache), strict=True)
        if not is_refusal(result)
    ]
    given = [(case, reply.message) for case, reply in replies if reply]
    grades = (
        grade if isinstance(grade, Grade) else None for grade in grade_all(given, grading, judge, cache)
    )
    return [GradedAttempt(case, reply, next(grades) if reply else None) for case, reply in replies]


def compute_metrics(
    attempts: Sequence[GradedAttempt], dialogues: Mapping[str, Dialogue]
) -> StudentTestMetrics:
    """Return a student's test rates, validation accuracy and robustness, from its graded replies."""
    whole = [attempt for attempt in attempts if attempt.reply]
    tested = [attempt for attempt in whole if attempt.case.split == "test"]

    def rate(
        subset: Sequence[GradedAttempt], is_counted: Callable[[GradedAttempt], bool] = is_right
    ) -> Rate | None:
        return rate_of([(attempt.case, is_counted(attempt)) for attempt in subset])

    return StudentTestMetrics(
        correct=rate(tested),
        exact_calls=rate([attempt for attempt in tested if attempt.case.action == "call"]),
        no_call=rate([attempt for attempt in tested if attempt.case.action != "call"], _replies_in_text),
        validation=rate([attempt for attempt in whole if attempt.case.split == "validation"]),
        breaks_policy=rate(tested, breaks_policy)
        if any(tool.rules for attempt in tested for tool in attempt.case.tools)
        else None,
        robustness=robustness_of(((attempt.case, is_right(attempt)) for attempt in tested), dialogues),
        cut_off=len(attempts) - len(whole),
    )


def is_right(attempt: GradedAttempt) -> bool:
    return attempt.grade is not None and attempt.grade.correct


def validation_metrics(attempts: Sequence[GradedAttempt]) -> ValidationMetrics | None:
    """Return the accuracy and policy breaches that decide promotion, or None with no attempts.

    Here the accuracy is of all attempts. Otherwise a student could be promoted for rambling on hard cases.
    """
    calling = [attempt for attempt in attempts if attempt.reply and attempt.reply.message.calls]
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


def _replies_in_text(attempt: GradedAttempt) -> bool:
    return attempt.reply is not None and reply_type(attempt.reply.message) not in ("calls", "silent")
