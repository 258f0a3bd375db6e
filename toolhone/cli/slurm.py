"""slurm: submit, status and cancel."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolchat.signals import stopping_on_signals
from toolhone.api import slurm as api
from toolhone.cli.options import ConfigArgument, JsonOption, RunArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import counted, format_command, output, print_json

if TYPE_CHECKING:
    from loops.executors.slurm.status import JobFailure, StepStatus

app = typer.Typer(help="Run the loop on a Slurm cluster.", no_args_is_help=True)


@app.command(cls=TakesOverrides)
def submit(
    config: ConfigArgument,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder, which every node can reach.")],
    site: Annotated[str, typer.Option(metavar="PROFILE", help="A file, or cpu, gpu or multi-node.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only write the scripts.")] = False,
    overrides: SetOption = None,
) -> None:
    """Queue a whole run as a chain of jobs. The same command queues whatever is still missing."""
    with stopping_on_signals():
        result = api.submit_jobs(config, out, site, overrides or (), dry_run=dry_run)
    if dry_run:
        output.print("\n".join(map(str, result.scripts)))
        output.print(f"Wrote {counted(len(result.scripts), 'script')}, and submitted nothing.")
        return
    for name, job in result.jobs.items():
        output.print(f"{name:<18}job {job}")
    added = (
        f"Submitted {counted(len(result.jobs), 'job')}"
        if result.jobs
        else "Everything is done or queued already"
    )
    output.print(f"{added}. To follow the run:{format_command('slurm', 'status', out)}")


@app.command()
def status(run: RunArgument, as_json: JsonOption = False) -> None:
    """Show each stage's jobs, and a failed job's cause and log."""
    steps = api.job_status(run)
    if as_json:
        print_json(steps, indent=1)
        return
    output.print(f"{'stage':<18}{'state':<12}{'shards':<9}jobs")
    for step in steps:
        notes = [f"{step.running} running"] if step.running and step.shards > 1 else []
        notes += [step.reason] if step.reason not in ("", "None", "Dependency") else []
        shards, jobs = f"{step.done}/{step.shards}", ",".join(step.jobs)
        output.print(f"{step.name:<18}{step.state:<12}{shards:<9}{jobs:<12}{', '.join(notes)}".rstrip())
    for step in steps:
        _print_failures(step)
    output.print(f"\n{_overall_status(steps, run)}")


@app.command()
def cancel(run: RunArgument) -> None:
    """End a run's jobs. Its finished work stays, and submitting again resumes it."""
    jobs = api.cancel_jobs(run)
    output.print(f"Cancelled {counted(len(jobs), 'job')}." if jobs else "The run has no live job.")


def _print_failures(step: "StepStatus") -> None:
    by_cause: dict[str, list[JobFailure]] = defaultdict(list)
    for failure in step.failures:
        by_cause[failure.cause].append(failure)
    for cause, (first, *others) in by_cause.items():
        jobs = f"job {first.job}" + (f" and {len(others):,} more" if others else "")
        output.print(f"\n{step.name}, {jobs}: {cause}" + (f"\n  Log: {first.log}" if first.log else ""))


def _overall_status(steps: Sequence["StepStatus"], run: Path) -> str:
    if all(step.state == "done" for step in steps):
        return f"Complete. For the results:{format_command('status', run)}"
    if any(step.state in ("failed", "not queued") for step in steps):
        return "Submit again to queue what is missing."
    return "Under way."
