"""compare."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.errors import WorkError
from toolchat.signals import stopping_on_signals
from toolhone.api import comparison as api
from toolhone.cli.options import JsonOption, SetOption, TakesOverrides
from toolhone.cli.terminal import output, print_json, print_table

app = typer.Typer()


@app.command(cls=TakesOverrides)
def compare(
    source: Annotated[Path, typer.Argument(metavar="RUN_OR_CONFIG", help="Its test tasks are played.")],
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model",
            metavar="MODEL[@URL]",
            help="A Hub id, a folder, a served model, or base, tuned or teacher. By default, the config's.",
        ),
    ] = None,
    tasks: Annotated[
        int | None, typer.Option(metavar="N", help="Play this many tasks, and no dialogues.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="K", help="Play each task with K users, for pass^K.")] = 1,
    on: Annotated[str | None, typer.Option(metavar="FILE", help="Dialogues, in the place of tasks.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the transcripts. By default, RUN/comparison.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only estimate the tokens and the cost.")
    ] = False,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare models on the same tasks: success, breaches, turns, tokens and cost."""
    from loops.evaluation.comparison import PAGE
    from loops.evaluation.tables import comparison_tables

    with stopping_on_signals():
        result = api.compare(
            source,
            on=on,
            models=models or (),
            out=out,
            overrides=overrides or (),
            tasks=tasks,
            trials=trials,
            dry_run=dry_run,
        )
    if as_json:
        print_json(result)
    elif not dry_run:
        for table in comparison_tables(result):
            print_table(*table)
        folder = out or (source / "comparison" if source.is_dir() else None)
        output.print(
            f"Each failure is in {folder / PAGE}." if folder else "Add --out DIR to read the failures."
        )
    if result.errors:
        raise WorkError("\n".join(f"{name} has no results. {error}" for name, error in result.errors.items()))
