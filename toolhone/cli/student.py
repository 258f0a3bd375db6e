"""teach and compare."""

from pathlib import Path
from typing import Annotated

import typer

from toolchat.errors import InputError
from toolchat.signals import stopping_on_signals
from toolhone.api import student as api
from toolhone.cli.options import ConfigOption, JsonOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, output

app = typer.Typer()


@app.command(cls=TakesOverrides)
def teach(
    data: Annotated[str, typer.Argument(metavar="DATA", help="Dialogues, pairs for DPO, or a run folder.")],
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
        done = api.teach(data, out, config=config, model=model, overrides=overrides or ())
    if done:
        output.print(
            f"Learnt {counted(done.rows, 'row')} by {done.method.upper()}, in {counted(done.steps, 'step')} "
            f"on {counted(done.ranks, 'rank')}, at a mean loss of {done.mean_loss:.3f}.\n"
            f"Rows that were left out are in {out}.training. To serve it:\n  {serve_command(out)}"
        )


@app.command(cls=TakesOverrides)
def compare(
    source: Annotated[
        Path, typer.Argument(metavar="RUN_OR_CONFIG", help="Its students and teacher take part.")
    ],
    on: Annotated[
        str | None, typer.Option(metavar="FILE", help="Dialogues. By default, the test set.")
    ] = None,
    models: Annotated[
        list[str] | None,
        typer.Option(
            "--model", metavar="MODEL[@URL]", help="One more: a Hub id, a folder or a served model."
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the transcripts. By default, RUN/comparison.")
    ] = None,
    overrides: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Compare models on a frozen set: exact steps, completed tasks, policy breaches and rash calls."""
    from data_cards.comparison import comparison_table

    with stopping_on_signals():
        done = api.compare(source, on=on, models=models or (), out=out, overrides=overrides or ())
    output.print(done.model_dump_json() if as_json else comparison_table(done), soft_wrap=as_json)
