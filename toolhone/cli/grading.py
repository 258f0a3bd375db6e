"""grade, pairs and diagnose."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from toolchat.progress import console
from toolhone.api import grading as api
from toolhone.cli.options import JsonOption, OutOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, listed, output

if TYPE_CHECKING:
    from reward.grading.diagnosis import Diagnosis

app = typer.Typer()

RowsArgument = Annotated[
    Path, typer.Argument(metavar="FILE", help="Rows of id, tools, prompt, reference and reply.")
]
ConfigFile = Annotated[
    Path | None, typer.Option("--config", metavar="CONFIG", help="For its grading, judge and pairs sections.")
]
_CUES = {"call": "The side that calls", "length": "The longer side"}
_FAIR, _MIN_PAIRS_TO_WARN = (0.4, 0.6), 50


@app.command(cls=TakesOverrides)
def grade(
    source: RowsArgument,
    out: OutOption,
    config: ConfigFile = None,
    overrides: SetOption = None,
    checks: Annotated[
        bool,
        typer.Option("--checks", help="Add the checks that need no reference, with each value's source."),
    ] = False,
) -> None:
    """Grade each reply against its reference."""
    diagnosis = api.grade(source, out, config=config, overrides=overrides or (), checks=checks)
    _show(diagnosis, console)
    where = " Each unusable row has its cause under `error`." if diagnosis.unusable else ""
    console.print(f"Wrote {counted(diagnosis.rows, 'row')} to {out}.{where}")


@app.command(cls=TakesOverrides)
def pairs(
    source: RowsArgument, out: OutOption, config: ConfigFile = None, overrides: SetOption = None
) -> None:
    """Make preference pairs from logged replies. Rows that share tools and prompt are one case."""
    done = api.pairs(source, out, config=config, overrides=overrides or ())
    console.print(f"Wrote {counted(done.written, 'pair')} from {counted(done.read, 'row')} to {out}.")
    if done.reasons:
        reasons = listed(done.reasons)
        console.print(f"The other rows{f', listed in {done.rejects}' if done.rejects else ''}: {reasons}.")
    if "none_right" in done.reasons:
        console.print(
            "To pair cases that no reply got right with their references: --set pairs.keep_unsolved=true"
        )
    for cue, rate in done.win_rates.items():
        if rate is not None and done.written >= _MIN_PAIRS_TO_WARN and not _FAIR[0] <= rate <= _FAIR[1]:
            console.print(f"{_CUES[cue]} wins {rate:.0%} of its pairs. A reward model may learn that alone.")


@app.command()
def diagnose(
    source: Annotated[Path, typer.Argument(metavar="FILE", help="What `grade` wrote, or a run folder.")],
    as_json: JsonOption = False,
) -> None:
    """Show faults by stage, and recall and precision for each action."""
    diagnosis = api.diagnose(source)
    if as_json:
        output.print(diagnosis.model_dump_json())
    else:
        _show(diagnosis, output)


def _show(diagnosis: "Diagnosis", screen: Console) -> None:
    from data_cards.diagnosis import actions_table, faults_table, headline

    screen.print(headline(diagnosis))
    for table in (faults_table(diagnosis), actions_table(diagnosis)):
        if table.row_count:
            screen.print(table, soft_wrap=False)
