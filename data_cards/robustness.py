"""The robustness report, for the terminal."""

from collections.abc import Iterator

from rich import box
from rich.table import Table

from data_cards.record import Rate, Robustness, RunRecord

LEGEND = "Percent right on the test set, its 95% interval, and (in brackets) how many were tried."


def reports_of(run: RunRecord) -> dict[str, Robustness]:
    """Of the best reward model, and of the student before and after training."""
    by_round = {record.round: record for record in (run.setup, *run.rounds)}
    found = {}
    if run.best_round and (own := by_round[run.best_round].robustness):
        found[f"reward model, round {run.best_round}"] = own
    for number in dict.fromkeys([0, run.best_student or 0]):
        if (exam := by_round[number].exam) and exam.correct:
            found[f"student, round {number}" if number else "student, untrained"] = exam.robustness
    return found


def robustness_tables(name: str, report: Robustness) -> Iterator[Table]:
    sites = _table(name.capitalize(), "clean", "severity 1", "severity 2", "severity 3")
    for site, rates in report.sites.items():
        sites.add_row(site, _cell(rates.clean), *(_cell(rates.by_severity.get(level)) for level in (1, 2, 3)))
    yield sites
    if report.mixed:
        mixed = _table("mixed", "together", "each alone", "if independent")
        for each in report.mixed:
            alone = (report.sites[site].alone for site in each.sites)
            parts = " + ".join(_percent(rate.share if rate else None) for rate in alone)
            mixed.add_row(" + ".join(each.sites), _cell(each.together), parts, _percent(each.expected))
        yield mixed
    actions = _table("action", "right")
    for action, rate in report.by_action.items():
        actions.add_row(action, _cell(rate))
    yield actions


def _cell(rate: Rate | None) -> str:
    return (
        f"{100 * rate.share:.0f} {100 * rate.low:.0f}-{100 * rate.high:.0f} ({rate.count})" if rate else "-"
    )


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.0f}"


def _table(title: str, *headers: str) -> Table:
    table = Table(title, box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, justify="right", no_wrap=True)
    return table
