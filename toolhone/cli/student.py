"""teach and compare."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolchat.errors import InputError
from toolchat.signals import stopping_on_signals
from toolhone.api import student as api
from toolhone.cli.options import ConfigOption, JsonOption, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, format_rate, output, print_json, print_table

if TYPE_CHECKING:
    from loops.evaluation.comparison import Comparison, ModelResult

app = typer.Typer()

_MEASURES = {
    "exact_steps": "exact steps",
    "exact_calls": "  where a call is due",
    "calls_when_due": "calls at all when due",
    "steps_breaking_policy": "steps that break the policy",
    "rash_steps": "unconfirmed destructive steps",
    "tasks_completed": "tasks completed",
    "tasks_breaking_policy": "tasks that break the policy",
    "rash_tasks": "unconfirmed destructive tasks",
}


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
        result = api.teach(data, out, config=config, model=model, overrides=overrides or ())
    if result:
        output.print(
            f"Trained on {counted(result.rows, 'row')} by {result.method.upper()}, "
            f"in {counted(result.steps, 'step')} on {counted(result.ranks, 'rank')}, "
            f"at a mean loss of {result.mean_loss:.3f}.\n"
            f"Rows that were left out are in {out}.training. To serve it:\n  {serve_command(out)}"
        )


@app.command(cls=TakesOverrides)
def compare(
    source: Annotated[
        Path, typer.Argument(metavar="RUN_OR_CONFIG", help="Its students and teacher are compared.")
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
    """Compare models on the same dialogues: exact steps, completed tasks and unsafe calls."""
    with stopping_on_signals():
        result = api.compare(source, on=on, models=models or (), out=out, overrides=overrides or ())
    if as_json:
        print_json(result)
    else:
        _print_comparison(result)


def _print_comparison(comparison: "Comparison") -> None:
    results = comparison.results.values()
    rows = [
        (label, *(_comparison_cell(result, measure) for result in results))
        for measure, label in _MEASURES.items()
        if any(measure in result.rates for result in results)
    ]
    counts = {"steps left ungraded": "ungraded"}
    if any(result.no_reply or result.cut_off_tasks for result in results):
        counts |= {"steps cut off, left out": "no_reply", "tasks cut off, left out": "cut_off_tasks"}
    if any(result.refused_steps or result.refused_tasks for result in results):
        counts |= {"steps refused, left out": "refused_steps", "tasks refused, left out": "refused_tasks"}
    rows += [(label, *(f"{getattr(result, key):,} " for result in results)) for label, key in counts.items()]
    caption = (
        f"{comparison.steps:,} steps of {comparison.dialogues:,} tasks, with 95% intervals. "
        f"* Differs from {next(iter(comparison.results))} on the same tasks."
    )
    print_table(("", *comparison.results), rows, caption)


def _comparison_cell(result: "ModelResult", measure: str) -> str:
    """Return a model's rate, with a star if it differs significantly from the first model's."""
    difference = result.differences.get(measure)
    return format_rate(result.rates.get(measure)) + ("*" if difference and difference.is_clear else " ")
