"""teach."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.errors import InputError
from toolchat.signals import stopping_on_signals
from toolhone.api import student as api
from toolhone.cli.options import ConfigOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, output

app = typer.Typer()


@app.command(cls=TakesOverrides)
def teach(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="Dialogues, pairs for DPO, a run, or for episodes a config.")
    ],
    out: Annotated[Path, typer.Option(metavar="STUDENT", help="A folder. The same command resumes.")],
    config: ConfigOption = None,
    model: Annotated[
        Path | None, typer.Option("--model", metavar="MODEL", help="A reward model, for GRPO.")
    ] = None,
    site: Annotated[str | None, typer.Option(metavar="PROFILE", help="Train in a Slurm job.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only write that job's script.")] = False,
    overrides: SetOption = None,
) -> None:
    """Train a student on its own, and save it ready to serve."""
    from loops.student.serving import serve_command

    if site:
        job = api.submit_teaching(
            data, out, site, config=config, model=model, overrides=overrides or (), dry_run=dry_run
        )
        logs = job.script.with_name("logs")
        output.print(
            f"Submitted job {job.id}. Its log will be in {logs}." if job.id else f"Wrote {job.script}."
        )
        return
    if dry_run:
        raise InputError("--dry-run", "there is no job to write", "Name a --site, too.")
    with stopping_on_signals():
        result = api.teach(data, out, config=config, model=model, overrides=overrides or ())
    if result:
        figure = (
            f"loss of {result.mean_loss:.3f}"
            if result.mean_reward is None
            else f"reward of {result.mean_reward:.3f}"
        )
        output.print(
            f"Trained on {counted(result.rows, 'row')} by {result.method.upper()}, "
            f"in {counted(result.steps, 'step')} on {counted(result.ranks, 'rank')}, "
            f"at a mean {figure}.\n"
            f"Rows that were left out are in {out}.training. To serve it:\n  {serve_command(out)}"
        )
