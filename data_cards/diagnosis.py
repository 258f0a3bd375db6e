"""A diagnosis, for the terminal."""

from itertools import groupby

from rich import box
from rich.table import Table

from reward.grading.diagnosis import Diagnosis


def headline(diagnosis: Diagnosis) -> str:
    graded = diagnosis.correct + diagnosis.wrong
    share = f" ({diagnosis.correct / graded:.1%} of those graded)" if graded else ""
    others = f"{diagnosis.wrong:,} wrong, {diagnosis.undecided:,} undecided, {diagnosis.unusable:,} unusable"
    return f"{diagnosis.correct:,} correct{share}, {others}."


def faults_table(diagnosis: Diagnosis) -> Table:
    table = _table(("stage", "fault"), ("replies", "earliest"))
    table.caption = "A reply can have several faults, and one earliest."
    for stage, counts in groupby(diagnosis.faults, key=lambda count: count.stage):
        for at, count in enumerate(sorted(counts, key=lambda count: -count.replies)):
            table.add_row("" if at else stage, count.fault, f"{count.replies:,}", f"{count.first:,}")
    return table


def actions_table(diagnosis: Diagnosis) -> Table:
    table = _table(("action",), ("due", "taken", "recall", "precision", "correct"))
    for count in diagnosis.actions:
        shares = (
            "" if each is None else f"{each:.1%}" for each in (count.recall, count.precision, count.accuracy)
        )
        table.add_row(count.action, f"{count.due:,}", f"{count.taken:,}", *shares)
    return table


def _table(names: tuple[str, ...], figures: tuple[str, ...]) -> Table:
    table = Table(*names, box=box.SIMPLE_HEAD, caption_justify="left", pad_edge=False, min_width=52)
    for header in figures:
        table.add_column(header, justify="right")
    return table
