"""How far reviewers agree with each other and with each machine tier, and what the audit finds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from data_cards.record import Rate, ReviewReport
from loops.evaluation.robustness import rate_of
from loops.evolution.label_check import LabelCheckTier
from loops.review.annotation_tasks import AnnotationTask, choice_meanings
from loops.review.cases import HardCase
from loops.review.verdicts import Review, certain_flaw, majority_review, read_correction
from toolchat.errors import Unreadable


def report_of(cases: Mapping[str, HardCase], tasks: Sequence[AnnotationTask]) -> ReviewReport:
    """Return the review's summary: verdicts by outcome, rates of agreement, and the audit's error rate."""
    reviews = list(filter(None, (majority_review(cases[task.id], task) for task in tasks)))
    decided = [review for review in reviews if review.right]
    audited, hard = ([review for review in decided if review.hard.is_audit == side] for side in (True, False))
    # Compare meanings: the letters A and B are assigned at random, which would distort chance agreement.
    votes = {
        task.id: [choice_meanings(task.id)[response.choice] for response in task.labels if response.choice]
        for task in tasks
        if len(task.labels) > 1
    }
    return ReviewReport(
        queued=len(tasks),
        verdicts=dict(Counter(map(_outcome, reviews)).most_common()),
        reviewers=len({response.reviewer for task in tasks for response in task.labels}),
        agreement=rate_of(
            [(cases[case_id].case, _pairwise_agreement(choices)) for case_id, choices in votes.items()]
        ),
        alpha=krippendorff_alpha(list(votes.values())),
        tiers_on_hard_cases=_tier_agreement(hard),
        tiers_on_audit=_tier_agreement(audited),
        audit_errors=rate_of([(review.hard.case, review.overturns_label) for review in audited]),
        refused=[problem for task in tasks for problem in _unusable_answers(cases[task.id], task)],
    )


def krippendorff_alpha(units: Sequence[Sequence[object]]) -> float | None:
    """Return Krippendorff's alpha for nominal values, two or more to a unit, or None if they never vary."""
    values = [value for unit in units for value in unit]
    if len(set(values)) < 2:
        return None
    observed = sum(len(unit) * (1 - _pairwise_agreement(unit)) for unit in units) / len(values)
    return round(1 - observed / (1 - _pairwise_agreement(values)), 4)


def _pairwise_agreement(values: Sequence[object]) -> float:
    """Return the chance that two of the values, drawn without replacement, are equal."""
    return sum(count * (count - 1) for count in Counter(values).values()) / (len(values) * (len(values) - 1))


def _outcome(review: Review) -> str:
    if review.upholds_label:
        return "confirmed" if review.right == "first" else "tie"
    if review.dialogue:
        return "corrected" if review.correction else "flipped"
    return "dropped" if review.right else "split"


def _tier_agreement(reviews: Sequence[Review]) -> dict[str, Rate]:
    """Return how often each machine tier agreed with the reviewers.

    The reward model only ranks, so it is measured only where reviewers picked one reply.
    """
    rates = {
        tier: rate_of(
            [
                (review.hard.case, review.hard.opinions[tier] == review.right)
                for review in reviews
                if tier in review.hard.opinions
                and (tier != "reward_model" or review.right in ("first", "second"))
            ]
        )
        for tier in get_args(LabelCheckTier)
    }
    return {tier: rate for tier, rate in rates.items() if rate}


def _unusable_answers(hard: HardCase, task: AnnotationTask) -> Iterator[str]:
    """Yield why each correction or picked reply of a case could not become a label."""
    for response in task.labels:
        try:
            read_correction(response, hard)
        except Unreadable as error:
            yield f"the corrected call for case {hard.id}: {error}"
    review = majority_review(hard, task)
    if review and review.right == "second" and not review.dialogue:
        yield f"the reply that was picked for case {hard.id}: {certain_flaw(hard.rival.message, hard.case)}"
