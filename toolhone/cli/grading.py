"""grade, pairs and diagnose."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from toolchat.progress import console
from toolhone.api import grading as api
from toolhone.cli.options import JsonOption, OutOption, SetOption, TakesOverrides, config_option
from toolhone.cli.terminal import counted, listed, output, print_json, print_table

if TYPE_CHECKING:
    from reward.grading.diagnosis import Diagnosis

app = typer.Typer()

RowsArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="Rows of id, tools, prompt, reference and reply.")
]
GradingConfigOption = Annotated[Path | None, config_option("grading, judge and pairs sections")]
_SHORTCUTS = {"call": "The side that calls", "length": "The longer side"}
_FAIR_WIN_RATES, _MIN_PAIRS_TO_WARN = (0.4, 0.6), 50


@app.command(cls=TakesOverrides)
def grade(
    source: RowsArgument,
    out: OutOption,
    config: GradingConfigOption = None,
    overrides: SetOption = None,
    checks: Annotated[
        bool,
        typer.Option("--checks", help="Add the checks that need no reference, with each value's source."),
    ] = False,
) -> None:
    """Grade each reply against its reference."""
    diagnosis = api.grade(source, out, config=config, overrides=overrides or (), checks=checks)
    _print_diagnosis(diagnosis, console)
    where = " Each unusable row has its cause under `error`." if diagnosis.unusable else ""
    console.print(f"Wrote {counted(diagnosis.rows, 'row')} to {out}.{where}")


@app.command(cls=TakesOverrides)
def pairs(
    source: RowsArgument, out: OutOption, config: GradingConfigOption = None, overrides: SetOption = None
) -> None:
    """Make preference pairs from logged replies. Rows that share tools and prompt are one case."""
    result = api.pairs(source, out, config=config, overrides=overrides or ())
    console.print(f"Wrote {counted(result.written, 'pair')} from {counted(result.read, 'row')} to {out}.")
    if result.reasons:
        reasons = listed(result.reasons)
        console.print(
            f"The other rows{f', listed in {result.rejects}' if result.rejects else ''}: {reasons}."
        )
    if "none_right" in result.reasons:
        console.print(
            "To pair cases that no reply got right with their references: --set pairs.keep_unsolved=true"
        )
    for shortcut, rate in result.win_rates.items():
        if (
            rate is not None
            and result.written >= _MIN_PAIRS_TO_WARN
            and not _FAIR_WIN_RATES[0] <= rate <= _FAIR_WIN_RATES[1]
        ):
            console.print(
                f"{_SHORTCUTS[shortcut]} wins {rate:.0%} of its pairs. A reward model may learn that alone."
            )


@app.command()
def diagnose(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="What `grade` wrote, or a run folder.")],
    as_json: JsonOption = False,
) -> None:
    """Show faults by stage, and recall and precision for each action."""
    diagnosis = api.diagnose(source)
    if as_json:
        print_json(diagnosis)
    else:
        _print_diagnosis(diagnosis, output)


def _print_diagnosis(diagnosis: "Diagnosis", to: Console) -> None:
    graded = diagnosis.correct + diagnosis.wrong
    share = f" ({diagnosis.correct / graded:.1%} of those graded)" if graded else ""
    others = f"{diagnosis.wrong:,} wrong, {diagnosis.undecided:,} undecided, {diagnosis.unusable:,} unusable"
    to.print(f"{diagnosis.correct:,} correct{share}, {others}.")

    faults = [
        ("" if index else stage, count.fault, f"{count.replies:,}", f"{count.first:,}")
        for stage, counts in groupby(diagnosis.faults, key=lambda count: count.stage)
        for index, count in enumerate(sorted(counts, key=lambda count: -count.replies))
    ]
    caption = "A reply can have several faults, and one earliest."
    print_table(("stage", "fault", "replies", "earliest"), faults, caption, label_columns=2, to=to)

    actions = []
    for count in diagnosis.actions:
        rates = (count.recall, count.precision, count.accuracy)
        cells = ("" if rate is None else f"{rate:.1%}" for rate in rates)
        actions.append((count.action, f"{count.due:,}", f"{count.taken:,}", *cells))
    print_table(("action", "due", "taken", "recall", "precision", "correct"), actions, to=to)
