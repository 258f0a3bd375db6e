"""The command line. Exit 0 means complete, 2 bad input, and 1 that the work failed."""

import gc
import os
import sys
import warnings
from typing import Annotated

import typer

from toolchat.errors import InputError, as_user_error
from toolchat.formats.opened import tracking_inputs
from toolhone.cli import (
    browsing,
    comparison,
    critic,
    dialogues,
    environment,
    grading,
    logs,
    publishing,
    review,
    reward,
    runs,
    slurm,
    stage,
    status,
    student,
    tools,
    world,
)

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
for commands in (
    runs,
    status,
    browsing,
    publishing,
    dialogues,
    grading,
    reward,
    logs,
    student,
    comparison,
    stage,
):
    app.add_typer(commands.app)
app.add_typer(tools.app, name="tools")
app.add_typer(world.app, name="world")
app.add_typer(environment.app, name="env")
app.add_typer(review.app, name="review")
app.add_typer(slurm.app, name="slurm")
app.add_typer(critic.app, name="critic")


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"toolhone {version('toolhone')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


@tracking_inputs()
def main() -> None:
    """Run the command line. An error is printed as one line, and sets the exit code."""
    for name, value in _LIBRARY_DEFAULTS.items():
        os.environ.setdefault(name, value)
    warnings.filterwarnings("ignore", "The 'default' attribute")  # pydantic's, on distilabel's classes
    warnings.filterwarnings("ignore", category=FutureWarning, module="torch|deepspeed")
    gc.set_threshold(20_000)  # The default stops to look for cycles every few rows.
    try:
        app(prog_name="toolhone")
    except Exception as error:
        print(as_user_error(error), file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
