"""Accuracy on the test set by perturbation site and severity, and of mixed ones beside their parts."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, get_args

from data_cards.record import Mixture, Rate, Robustness, SiteRates
from loops.evaluation.measures import Score, rate_of_scores
from loops.evolution.ledger import has_result, perturbations_affecting
from toolchat.records import ACTIONS, Case, Dialogue, PerturbationSite


class _ScoredCase(NamedTuple):
    case: Case
    score: float
    severities: dict[PerturbationSite, int]


def rate_of(scores: Sequence[tuple[Case, float]]) -> Rate | None:
    """Return the mean score with its 95% interval, or None with no cases.

    The interval counts each dialogue once, since its turns are not independent.
    """
    return (
        rate_of_scores([Score(case.dialogue_id, case.id, score) for case, score in scores])
        if scores
        else None
    )


def robustness_of(scores: Iterable[tuple[Case, float]], dialogues: Mapping[str, Dialogue]) -> Robustness:
    """Return accuracy by perturbation site and severity, for each mix of sites, and by action."""
    results = [
        _ScoredCase(
            case,
            score,
            {
                change.site: change.severity
                for change in perturbations_affecting(case, dialogues[case.dialogue_id])
            },
        )
        for case, score in scores
    ]
    clean = [result for result in results if not result.severities]

    def site_rates(site: PerturbationSite) -> SiteRates:
        """Return accuracy with only this site perturbed, and on the clean cases that it could affect."""
        alone = [result for result in results if [*result.severities] == [site]]
        levels = {
            level: _accuracy_of([result for result in alone if result.severities[site] == level])
            for level in (1, 2, 3)
        }
        needs_result = site in ("output", "runtime")
        return SiteRates(
            clean=_accuracy_of([result for result in clean if has_result(result.case) or not needs_result]),
            alone=_accuracy_of(alone),
            by_severity={level: rate for level, rate in levels.items() if rate},
        )

    def mixture(parts: tuple[PerturbationSite, ...]) -> Mixture:
        """Return accuracy with exactly these sites perturbed, and what their separate effects predict."""
        together = _accuracy_of([result for result in results if result.severities.keys() == set(parts)])
        assert together
        return Mixture(
            sites=parts, together=together, expected=_expected_if_independent([sites[part] for part in parts])
        )

    sites = {site: site_rates(site) for site in get_args(PerturbationSite)}
    mixes = {tuple(site for site in sites if site in result.severities) for result in results}
    by_action = {
        action: _accuracy_of([result for result in results if result.case.action == action])
        for action in ACTIONS
    }
    return Robustness(
        sites=sites,
        mixed=[mixture(parts) for parts in sorted(mixes) if len(parts) > 1],
        by_action={action: rate for action, rate in by_action.items() if rate},
    )


def _accuracy_of(results: Iterable[_ScoredCase]) -> Rate | None:
    return rate_of([(result.case, result.score) for result in results])


def _expected_if_independent(parts: Sequence[SiteRates]) -> float | None:
    """Return the accuracy expected of a mix, if each part cost the same share as it does alone."""
    known = [
        (part.alone.share, part.clean.share)
        for part in parts
        if part.alone and part.clean and part.clean.share
    ]
    if len(known) < len(parts):
        return None
    return round(min(known[-1][1] * math.prod(alone / clean for alone, clean in known), 1), 4)
