"""The command line. Exit 0 means complete, 2 bad input, and 1 that the work failed."""

import os
import shlex
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from toolchat.errors import InputError, WorkError
from toolhone import api

if TYPE_CHECKING:
    from data_cards.record import RunRecord

# The libraries' own bars and advice would bury ours. A user who wants them sets these.
_LIBRARY_DEFAULTS = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TRANSFORMERS_VERBOSITY": "error",
    "HF_HUB_VERBOSITY": "error",
    "TQDM_DISABLE": "1",
}

app = typer.Typer(
    help="Turn a tool catalogue into verified dialogues, preference pairs and a reward model.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


@app.command()
def init(
    places: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]", help="Where to write. By default, here.")
    ] = None,
    tools: Annotated[
        list[Path] | None,
        typer.Option(metavar="SOURCE...", help="OpenAPI 3 specs or OpenAI-style tool lists."),
    ] = None,
) -> None:
    """Write a commented toolhone.yaml that runs as it is."""
    # In `--tools a.json b.json` the parser gives the option one value, and the rest arrive as arguments.
    more_tools = [place for place in places or [] if tools and place.is_file()]
    folders = [place for place in places or [] if place not in more_tools]
    if len(folders) > 1:
        raise InputError(
            folders[1], "there is no such catalogue file", "Give one folder, then --tools FILE..."
        )
    config = api.init(folders[0] if folders else ".", [*(tools or []), *more_tools])
    command = shlex.join(["toolhone", "run", str(config), "--out", str(config.parent / "runs" / "first")])
    output.print(f"Wrote {config}. Next:\n  {command}")


@app.command(context_settings={"allow_extra_args": True})
def run(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A YAML config; `toolhone init` writes one.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder. The same command resumes it.")],
    overrides: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE...", help="Override settings. VALUE is YAML: rounds=3"),
    ] = None,
) -> None:
    """Run the loop, or resume it."""
    _show_results(api.run(config, out, [*(overrides or []), *context.args]), out)


@app.command()
def status(run: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    """Show how far a run has come, and its results so far."""
    from data_cards.tables import stages_table
    from loops.folder import RunFolder

    summary, folder = api.status(run), RunFolder(run)
    if summary.next_stage is None:
        output.print(f"Complete: {summary.planned_rounds} of {summary.planned_rounds} rounds.")
    elif folder.is_running():
        output.print(f"Running: {summary.next_stage}.")
    else:
        command = shlex.join(["toolhone", "run", str(folder.config), "--out", str(run)])
        output.print(f"Stopped at {summary.next_stage}. To resume:\n  {command}")
    output.print(stages_table(summary), soft_wrap=False)
    _show_results(summary, run)


def _show_results(summary: "RunRecord", root: Path) -> None:
    from data_cards.tables import results_table
    from loops.folder import RunFolder

    folder = RunFolder(root)
    if summary.best_round:
        output.print(results_table(summary), soft_wrap=False)
        output.print()
    made = {
        "dialogues": folder.data / "dialogues.jsonl",
        "pairs": folder.data / "pairs.jsonl",
        "reward model": folder.model,
        "hard cases": folder.review_queue,
        "summary": folder.summary,
    }
    for name, path in made.items():
        if path.exists():
            output.print(f"{name:<14}{path}")


def main() -> None:
    for name, value in _LIBRARY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    warnings.filterwarnings("ignore", "The 'default' attribute")  # pydantic's remark on distilabel's classes
    try:
        app(prog_name="toolhone")
    except (InputError, WorkError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
