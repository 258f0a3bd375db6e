"""init, preview, run, and the commands that read a run: status, robustness and solve."""

import shlex
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from toolchat.signals import stopping_on_signals
from toolhone.api import runs as api
from toolhone.cli.options import ConfigArgument, JsonOption, OutOption, RunArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import output

if TYPE_CHECKING:
    from data_cards.record import RunRecord

app = typer.Typer()


class _TakesSeveralTools(TyperCommand):
    """The parser gives an option one value, so `--tools a b` becomes `--tools a --tools b`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        start = args.index("--tools") + 2 if "--tools" in args else len(args)
        sources = list(takewhile(lambda word: not word.startswith("-"), args[start:]))
        repeated = [word for source in sources for word in ("--tools", source)]
        return super().parse_args(ctx, [*args[:start], *repeated, *args[start + len(sources) :]])


@app.command(cls=_TakesSeveralTools)
def init(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path(),
    tools: Annotated[
        list[str] | None, typer.Option(metavar="SOURCE...", help="Catalogues, as for `tools import`.")
    ] = None,
) -> None:
    """Write a commented toolhone.yaml that runs as it is."""
    config = api.init(folder, tools or ())
    path = shlex.quote(str(config))
    output.print(f"Wrote {config}. Next:\n  toolhone preview {path}\n  toolhone run {path} --out runs/first")


@app.command(cls=TakesOverrides)
def run(
    config: ConfigArgument,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run folder. The same command resumes it.")],
    overrides: SetOption = None,
) -> None:
    """Run the loop, or resume it."""
    with stopping_on_signals():
        _show_results(api.run(config, out, overrides or ()), out)


@app.command(cls=TakesOverrides)
def preview(
    config: ConfigArgument,
    count: Annotated[int, typer.Option("-n", min=1, max=100, help="How many dialogues to write.")] = 4,
    overrides: SetOption = None,
) -> None:
    """Show a few dialogues, the run's estimated tokens and cost, and the tools that need an overlay."""
    from data_cards.preview import rendered

    for part in rendered(api.preview(config, overrides or (), count)):
        output.print(part, soft_wrap=isinstance(part, str))


@app.command()
def status(run: RunArgument) -> None:
    """Show how far a run has come, and its results so far."""
    from data_cards.tables import stages_table
    from loops.run.folder import RunFolder

    summary, folder = api.status(run), RunFolder(run)
    if summary.next_stage is None:
        output.print(f"Complete: {len(summary.rounds)} of {summary.planned_rounds} rounds.")
    elif folder.is_running():
        output.print(f"Running: {summary.next_stage}.")
    elif folder.slurm_record.exists():
        command = shlex.join(["toolhone", "slurm", "status", str(run)])
        output.print(f"Submitted to Slurm, and next is {summary.next_stage}. For its jobs:\n  {command}")
    else:
        command = shlex.join(["toolhone", "run", str(folder.config), "--out", str(run)])
        output.print(f"Stopped at {summary.next_stage}. To resume:\n  {command}")
    output.print(stages_table(summary), soft_wrap=False)
    _show_results(summary, run)


@app.command()
def robustness(run: RunArgument, as_json: JsonOption = False) -> None:
    """Show the models' accuracy by perturbation site and severity, mixed and alone, and by action."""
    from pydantic_core import to_json

    from data_cards.robustness import LEGEND, robustness_tables

    reports = api.robustness(run)
    if as_json:
        output.print(to_json(reports, indent=1).decode())
        return
    for name, report in reports.items():
        output.print(*robustness_tables(name, report), soft_wrap=False)
    output.print(LEGEND)


@app.command(cls=TakesOverrides)
def solve(
    run: RunArgument,
    source: Annotated[Path, typer.Argument(metavar="FILE", help="Rows of tools and prompt.")],
    out: OutOption,
    overrides: SetOption = None,
) -> None:
    """Have the run's student reply to each row, with its solved examples and a vote among samples."""
    tally = api.solve(run, source, out, overrides or ())
    output.print(f"Replied to {tally.kept:,} of {tally.read:,} rows in {out}")


def _show_results(summary: "RunRecord", root: Path) -> None:
    from data_cards.review import review_lines
    from data_cards.tables import mix_table, results_table, student_table, usage_table
    from loops.run.folder import RunFolder
    from loops.student.serving import serve_command

    folder = RunFolder(root)
    if summary.usage:
        output.print(usage_table(summary.usage), soft_wrap=False)
    if summary.best_round:
        output.print(mix_table(summary), soft_wrap=False)
        output.print(results_table(summary), soft_wrap=False)
        if any(record.exam for record in summary.rounds):
            output.print(student_table(summary), soft_wrap=False)
            if not summary.best_student:
                output.print(
                    "No student was promoted: each is worse on validation. They are in rounds/NN/teach."
                )
        if summary.has_plateaued:
            output.print(
                "Stopped early, as no model is gaining on validation. To go on, raise stop.patience."
            )
        if summary.review.answered:
            output.print("\n".join(review_lines(summary.review)))
        output.print()
    made = {
        "report": folder.report,
        "dialogues": folder.data / "dialogues.jsonl",
        "pairs": folder.data / "pairs.jsonl",
        "tools": folder.data / "tools.jsonl",
        "reward model": folder.model,
        "student": folder.student,
        "examples": folder.experience,
        "ledger": folder.ledger,
        "hard cases": folder.review_queue,
        "summary": folder.summary,
    }
    for name, path in made.items():
        if path.exists():
            output.print(f"{name:<14}{path}")
    if folder.student.exists():
        output.print(f"\nTo serve the student:\n  {serve_command(folder.student)}")
