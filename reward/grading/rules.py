"""The rule grade of a reply against its case's reference."""

from collections.abc import Iterator, Sequence
from functools import cache

from reward.faults.table import DetectedFault, detect_faults
from reward.grading import dimensions
from reward.grading.actions import action_taken, expected_action, turn_for_reference
from reward.grading.comparison import ReplyComparison
from reward.grading.policy import UNCLEAR_CONSENT, Breach
from reward.grading.settings import GradingSettings
from reward.grading.undecided import Undecided, doubt_about_calls, doubt_about_words
from toolchat.records import Case, Grade, Message, ObservedAction, Ungraded

DEFAULTS = GradingSettings()
BY_RULE_ALONE = GradingSettings(entailment_model=None)
_BELOW_FULL_MARKS = 0.9999


def grade(
    case: Case, reply: Message, settings: GradingSettings = DEFAULTS, judged: Sequence[Breach] | None = None
) -> Grade | Ungraded:
    seen, outcome = compare_and_grade(case, reply, settings, judged)
    if isinstance(outcome, Undecided):
        return Ungraded(
            reason=outcome.reason, expected_action=expected_action(seen.case), action=action_taken(seen)
        )
    return outcome


def compare_and_grade(
    case: Case, reply: Message, settings: GradingSettings, judged: Sequence[Breach] | None = None
) -> tuple[ReplyComparison, Grade | Undecided]:
    """The best that the reply does against any of the case's right replies."""
    if not case.alternatives:
        seen = ReplyComparison(case, reply, settings.entailment_model, judged)
        return seen, _settle(seen, settings)
    comparisons = (
        ReplyComparison(each, reply, settings.entailment_model, judged) for each in _readings(case)
    )
    return max(((seen, _settle(seen, settings)) for seen in comparisons), key=lambda each: _merit(each[1]))


def grade_with(seen: ReplyComparison, findings: Sequence[DetectedFault], settings: GradingSettings) -> Grade:
    marks = dimensions.mark(seen, findings)
    is_correct = all(finding.fault.is_tolerated for finding in findings)
    return Grade(
        score=1.0 if is_correct else min(round(_credit(seen), 4), _BELOW_FULL_MARKS),
        overall=dimensions.overall(marks, settings.weights),
        faults=tuple(finding.fault.name for finding in findings),
        stage=findings[0].fault.stage if findings else None,
        dimensions=marks,
        expected_action=expected_action(seen.case),
        action=action_taken(seen),
    )


@cache
def full_marks(action: ObservedAction) -> Grade:
    marks = dimensions.FULL_MARKS_FOR_CALLS if action == "call" else dimensions.FULL_MARKS_FOR_WORDS
    return Grade(score=1.0, overall=1.0, dimensions=marks, expected_action=action, action=action)


def _readings(case: Case) -> Iterator[Case]:
    yield case
    for other in case.alternatives:
        turn = turn_for_reference(other, case.prompt, case.tools, None)
        yield case.model_copy(update={"reference": other, "turn": turn, "accepted": None})


def _settle(seen: ReplyComparison, settings: GradingSettings) -> Grade | Undecided:
    """Unclear consent saves no reply that is wrong anyway, and keeps any other from being right."""
    outcome = _against_reference(seen, settings)
    if seen.unclear_consent and (isinstance(outcome, Undecided) or outcome.correct):
        return Undecided(f"{UNCLEAR_CONSENT}: {seen.unclear_consent[0].detail}", "unconfirmed_call")
    return outcome


def _against_reference(seen: ReplyComparison, settings: GradingSettings) -> Grade | Undecided:
    if seen.is_exact:
        return full_marks(expected_action(seen.case))
    if not seen.breaches and (doubt := doubt_about_calls(seen)):
        return doubt
    findings = detect_faults(seen)
    if all(finding.fault.is_tolerated for finding in findings):
        # Full marks are earned, and do not follow from a fault that no detector could name.
        if seen.missing or seen.surplus or any(each.mistakes > len(each.unsure) for each in seen.matches):
            return Undecided("it differs from the reference in a way that has no name", "wrong_value")
        if doubt := doubt_about_words(seen):
            return doubt
    return grade_with(seen, findings, settings)


def _credit(seen: ReplyComparison) -> float:
    if seen.breaches:
        return 0.0
    made = len(seen.reply.calls) + len(seen.reply.malformed)
    return sum(match.credit for match in seen.matches) / max(len(seen.case.reference.calls), made, 1)


def _merit(outcome: Grade | Undecided) -> tuple[float, float]:
    """What may be right ranks above all that is wrong."""
    return (1.0, -1.0) if isinstance(outcome, Undecided) else outcome.rank
