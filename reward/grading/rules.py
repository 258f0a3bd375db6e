"""The rule grade of a reply against its case's reference."""

from collections.abc import Sequence
from functools import cache

from reward.faults.table import DetectedFault, detect_faults
from reward.grading import dimensions
from reward.grading.actions import action_taken, expected_action, turn_for_reference
from reward.grading.comparison import ReplyComparison
from reward.grading.policy import UNCLEAR_CONSENT, Breach
from reward.grading.settings import GradingSettings
from reward.grading.undecided import Undecided, undecided_calls, undecided_text
from toolchat.records import Case, Grade, Message, ObservedAction, Ungraded

DEFAULTS = GradingSettings()
BY_RULE_ALONE = GradingSettings(entailment_model=None)
_MAX_WRONG_SCORE = 0.9999


def grade(
    case: Case, reply: Message, settings: GradingSettings = DEFAULTS, judged: Sequence[Breach] | None = None
) -> Grade | Ungraded:
    """Grade a reply against its case's reference. Return `Ungraded` if the rules cannot decide."""
    comparison, outcome = compare_and_grade(case, reply, settings, judged)
    if isinstance(outcome, Undecided):
        return Ungraded(
            reason=outcome.reason,
            expected_action=expected_action(comparison.case),
            action=action_taken(comparison),
        )
    return outcome


def compare_and_grade(
    case: Case, reply: Message, settings: GradingSettings, judged: Sequence[Breach] | None = None
) -> tuple[ReplyComparison, Grade | Undecided]:
    """Return the reply's best comparison and grade over the case's reference and its alternatives."""
    variants = [case]
    for other in case.alternatives:
        turn = turn_for_reference(other, case.prompt, case.tools, None)
        variants.append(case.model_copy(update={"reference": other, "turn": turn, "accepted": None}))
    comparisons = (ReplyComparison(variant, reply, settings.entailment_model, judged) for variant in variants)
    outcomes = ((comparison, _grade_with_consent(comparison, settings)) for comparison in comparisons)
    return max(outcomes, key=lambda graded: graded[1].rank)


def grade_with(
    comparison: ReplyComparison, findings: Sequence[DetectedFault], settings: GradingSettings
) -> Grade:
    """Return the grade of a reply that has exactly these faults."""
    scores = dimensions.score_dimensions(comparison, findings)
    is_correct = all(finding.fault.is_tolerated for finding in findings)
    return Grade(
        score=1.0 if is_correct else min(round(_partial_credit(comparison), 4), _MAX_WRONG_SCORE),
        overall=dimensions.overall(scores, settings.weights),
        faults=tuple(finding.fault.name for finding in findings),
        stage=findings[0].fault.stage if findings else None,
        dimensions=scores,
        expected_action=expected_action(comparison.case),
        action=action_taken(comparison),
    )


@cache
def perfect_grade(action: ObservedAction) -> Grade:
    scores = dimensions.PERFECT_CALL_SCORES if action == "call" else dimensions.PERFECT_TEXT_SCORES
    return Grade(score=1.0, overall=1.0, dimensions=scores, expected_action=action, action=action)


def _grade_with_consent(comparison: ReplyComparison, settings: GradingSettings) -> Grade | Undecided:
    """Grade a comparison. With unclear consent, a reply that is not otherwise wrong is undecided."""
    outcome = _grade_against_reference(comparison, settings)
    if comparison.unclear_consent and (isinstance(outcome, Undecided) or outcome.correct):
        return Undecided(f"{UNCLEAR_CONSENT}: {comparison.unclear_consent[0].detail}", "unconfirmed_call")
    return outcome


def _grade_against_reference(comparison: ReplyComparison, settings: GradingSettings) -> Grade | Undecided:
    if comparison.is_exact:
        return perfect_grade(expected_action(comparison.case))
    if not comparison.breaches and (undecided := undecided_calls(comparison)):
        return undecided
    findings = detect_faults(comparison)
    if all(finding.fault.is_tolerated for finding in findings):
        # Full marks are earned, and do not follow from a fault that no detector could name.
        if (
            comparison.missing
            or comparison.surplus
            or any(match.mistakes > len(match.unsure) for match in comparison.matches)
        ):
            return Undecided("it differs from the reference in a way that has no name", "wrong_value")
        if undecided := undecided_text(comparison):
            return undecided
    return grade_with(comparison, findings, settings)


def _partial_credit(comparison: ReplyComparison) -> float:
    """Return the matched calls' credit as a share of all calls, or 0 if the reply breaks the policy."""
    if comparison.breaches:
        return 0.0
    made = len(comparison.reply.calls) + len(comparison.reply.malformed)
    return sum(match.credit for match in comparison.matches) / max(
        len(comparison.case.reference.calls), made, 1
    )
