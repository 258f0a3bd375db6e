"""How far reviewers agree with each other and with each machine tier, and what the audit finds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from data_cards.record import Rate, ReviewReport
from loops.evaluation.robustness import rate_of
from loops.evolution.label_check import LabelCheckTier
from loops.review.annotation_tasks import AnnotationTask, choice_meanings
from loops.review.cases import HardCase
from loops.review.verdicts import Review, flaw_of, read_correction, review_of
from toolchat.errors import Unreadable


def report_of(cases: Mapping[str, HardCase], sheets: Sequence[AnnotationTask]) -> ReviewReport:
    reviews = list(filter(None, (review_of(cases[each.id], each) for each in sheets)))
    decided = [each for each in reviews if each.right]
    audited, hard = ([each for each in decided if each.hard.is_audit == side] for side in (True, False))
    # By meaning, not by letter. The letters are random, and would make chance look like a coin's toss.
    votes = {
        sheet.id: [choice_meanings(sheet.id)[each.choice] for each in sheet.labels if each.choice]
        for sheet in sheets
        if len(sheet.labels) > 1
    }
    return ReviewReport(
        queued=len(sheets),
        verdicts=dict(Counter(map(_outcome, reviews)).most_common()),
        reviewers=len({each.reviewer for sheet in sheets for each in sheet.labels}),
        agreement=rate_of([(cases[name].case, _agreeing(own)) for name, own in votes.items()]),
        alpha=krippendorff_alpha(list(votes.values())),
        tiers_on_hard_cases=_tier_rates(hard),
        tiers_on_audit=_tier_rates(audited),
        audit_errors=rate_of([(each.hard.case, each.overturns_label) for each in audited]),
        refused=[each for sheet in sheets for each in _refusals(cases[sheet.id], sheet)],
    )


def krippendorff_alpha(units: Sequence[Sequence[object]]) -> float | None:
    """For nominal values, two or more to a unit. None if they never vary."""
    values = [value for unit in units for value in unit]
    if len(set(values)) < 2:
        return None
    observed = sum(len(unit) * (1 - _agreeing(unit)) for unit in units) / len(values)
    return round(1 - observed / (1 - _agreeing(values)), 4)


def _agreeing(values: Sequence[object]) -> float:
    """The chance that two of them are equal."""
    return sum(count * (count - 1) for count in Counter(values).values()) / (len(values) * (len(values) - 1))


def _outcome(review: Review) -> str:
    if review.upholds_label:
        return "confirmed" if review.right == "first" else "tie"
    if review.dialogue:
        return "corrected" if review.correction else "flipped"
    return "dropped" if review.right else "split"


def _tier_rates(reviews: Sequence[Review]) -> dict[str, Rate]:
    """The reward model only ranks, so it is tested where people picked one reply."""
    rates = {
        tier: rate_of(
            [
                (each.hard.case, each.hard.opinions[tier] == each.right)
                for each in reviews
                if tier in each.hard.opinions
                and (tier != "reward_model" or each.right in ("first", "second"))
            ]
        )
        for tier in get_args(LabelCheckTier)
    }
    return {tier: rate for tier, rate in rates.items() if rate}


def _refusals(hard: HardCase, sheet: AnnotationTask) -> Iterator[str]:
    for response in sheet.labels:
        try:
            read_correction(response, hard)
        except Unreadable as error:
            yield f"the corrected call for case {hard.id}: {error}"
    review = review_of(hard, sheet)
    if review and review.right == "second" and not review.dialogue:
        yield f"the reply that was picked for case {hard.id}: {flaw_of(hard.rival.message, hard.case)}"
