"""A reward model's or a critic's accuracy, for the terminal."""

from collections.abc import Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from reward.model.accuracy import Accuracy, Breakdown
from reward.model.evaluation import Evaluation


def accuracy_table(scorers: Mapping[str, Breakdown]) -> Table:
    """The first scorer's intervals are shown. The others' are in the JSON."""
    first, *others = scorers.values()
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0, caption_justify="left")
    table.add_column("", overflow="fold")
    for header in ("pairs", *scorers):
        table.add_column(header.replace("_", "\n"), justify="right", no_wrap=True)

    def add(label: str, main: Accuracy, *rest: Accuracy) -> None:
        interval = f"{100 * main.accuracy:.1f} {100 * main.low:3.0f}-{100 * main.high:<3.0f}"
        table.add_row(
            Text(label), f"{main.pairs:,}", interval, *(f"{100 * each.accuracy:.1f}" for each in rest)
        )

    add("all", first.overall, *(each.overall for each in others))
    add("mean of kinds", first.mean_of_kinds, *(each.mean_of_kinds for each in others))
    for field, suffix in (("by_kind", ""), ("by_action", " is due")):
        table.add_section()
        for name in getattr(first, field):
            add(name + suffix, *(getattr(each, field)[name] for each in scorers.values()))
    table.caption = "Percent of pairs ranked rightly, with the first column's 95% interval."
    return table


def calibration_line(evaluation: Evaluation) -> str:
    return (
        f"Judged alone at a threshold of 0, {evaluation.threshold_accuracy:.1%} of replies are "
        f"classed rightly, with a calibration error of {evaluation.calibration_error:.3f}. "
        f"Context was shortened for {evaluation.shortened_share:.0%}, "
        f"and {evaluation.unread:,} were too long for the network."
    )
