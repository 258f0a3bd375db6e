"""What the reviewers have found, for the terminal."""

from collections.abc import Iterator

from data_cards.record import Rate, ReviewReport


def review_lines(report: ReviewReport) -> Iterator[str]:
    verdicts = ", ".join(f"{count:,} {outcome}" for outcome, count in report.verdicts.items())
    yield f"{report.answered:,} of {report.queued:,} cases have a verdict" + (
        f": {verdicts}." if verdicts else "."
    )
    if report.audit_errors:
        yield f"Wrong labels in the random audit: {_shown(report.audit_errors)}."
    if report.agreement:
        alpha = "" if report.alpha is None else f", with Krippendorff's alpha at {report.alpha:.2f}"
        yield f"Agreement among {report.reviewers:,} reviewers: {_shown(report.agreement)}{alpha}."
    for cases, rates in (("hard cases", report.tiers_on_hard_cases), ("the audit", report.tiers_on_audit)):
        if rates:
            yield f"Agreement with the reviewers on {cases}:"
            yield from (f"  {tier.replace('_', ' '):<14}{_shown(rate)}" for tier, rate in rates.items())
    yield from (f"Not used: {each}." for each in report.refused)


def _shown(rate: Rate) -> str:
    return f"{rate.share:.0%} of {rate.count:,} (95% interval {100 * rate.low:.0f}-{100 * rate.high:.0f})"
