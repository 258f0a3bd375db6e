"""The tables and lines of a run that both the terminal and the report show."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from data_cards.record import Rate, ReviewReport, RunRecord
from toolchat.models.spending import Usage
from toolchat.records import ORIGINS


class TextTable(NamedTuple):
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""


def mix_table(run: RunRecord) -> TextTable:
    """Return a row for each round: its dialogues by origin, its wrong labels and its diversity.

    Columns of zeros are left out, so that it fits a terminal."""
    rows = []
    for record in run.rounds:
        if diversity := record.diversity:
            outcomes = ("label_wrong", "both_wrong", "doubted")
            checks = (record.label_checks.get(outcome, {}) for outcome in outcomes)
            counts = [*(record.mix[origin] for origin in ORIGINS), *(sum(tiers.values()) for tiers in checks)]
            spread = (f"{diversity.effective_tools:,.0f}", f"{diversity.distinct_phrases:.0%}")
            rows.append([str(record.round), *(f"{count:,}" for count in counts), *spread])
    caption = "Dialogues by origin, the effective number of tools used, and the share of distinct phrases."
    headers = ["round", *ORIGINS, "repaired", "dropped", "aside", "tools", "phrases"]
    used = [at for at in range(len(headers)) if any(row[at] != "0" for row in rows)]
    return TextTable([headers[at] for at in used], [[row[at] for at in used] for row in rows], caption)


def usage_table(usage: Mapping[str, Usage]) -> TextTable:
    rows = [[model, *usage_cells(used)] for model, used in usage.items()]
    return TextTable(["model", "requests", "tokens in", "tokens out", "cost"], rows)


def usage_cells(used: Usage) -> list[str]:
    counts = (f"{count:,}" for count in (used.requests, used.input_tokens, used.output_tokens))
    return [*counts, f"{used.cost:,.{2 if used.cost >= 1 else 4}f}" if used.cost else ""]


def review_lines(report: ReviewReport) -> Iterator[str]:
    """Yield sentences on the reviewers' verdicts, the audit's error rate and the agreement rates."""
    verdicts = ", ".join(f"{count:,} {outcome}" for outcome, count in report.verdicts.items())
    yield f"{report.answered:,} of {report.queued:,} cases have a verdict{verdicts and ': '}{verdicts}."
    if report.conversations_queued:
        found = ", ".join(f"{count:,} {outcome}" for outcome, count in report.conversations.items())
        answered = f"{sum(report.conversations.values()):,} of {report.conversations_queued:,}"
        yield f"{answered} whole conversations have a verdict{found and ': '}{found}."
    if report.audit_errors:
        yield f"Wrong labels in the random audit: {_format_rate(report.audit_errors)}."
    if report.agreement:
        alpha = "" if report.alpha is None else f", with Krippendorff's alpha at {report.alpha:.2f}"
        yield f"Agreement among {report.reviewers:,} reviewers: {_format_rate(report.agreement)}{alpha}."
    for cases, rates in (("hard cases", report.tiers_on_hard_cases), ("the audit", report.tiers_on_audit)):
        if rates:
            yield f"Agreement with the reviewers on {cases}:"
            yield from (f"  {tier.replace('_', ' '):<14}{_format_rate(rate)}" for tier, rate in rates.items())
    yield from (f"Not used: {reply}." for reply in report.refused)


def _format_rate(rate: Rate) -> str:
    return f"{rate.share:.0%} of {rate.count:,} (95% interval {100 * rate.low:.0f}-{100 * rate.high:.0f})"
