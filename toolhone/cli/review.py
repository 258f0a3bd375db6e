"""review push, pull, export, import and status."""

from pathlib import Path
from typing import Annotated

import typer

from toolhone.api import review as api
from toolhone.cli.options import JsonOption, RunArgument
from toolhone.cli.terminal import counted, format_command, output

app = typer.Typer(
    help="Have people review hard cases, in the Argilla that ARGILLA_API_URL and ARGILLA_API_KEY name.",
    no_args_is_help=True,
)

RunOrQueueArgument = Annotated[
    Path, typer.Argument(metavar="RUN", help="A run folder, or a file from `review export`.")
]
WorkspaceOption = Annotated[str | None, typer.Option(metavar="NAME", help="Overrides review.workspace.")]


@app.command()
def push(source: RunOrQueueArgument, workspace: WorkspaceOption = None) -> None:
    """Send Argilla the cases that it does not have yet."""
    sent, address = api.push_review(source, workspace)
    output.print(
        f"Sent {counted(sent, 'new case')}. Review at {address}" if address else "No case is queued yet."
    )


@app.command()
def pull(source: RunOrQueueArgument, workspace: WorkspaceOption = None) -> None:
    """Fetch the reviewers' responses."""
    _print_next_step(api.pull_review(source, workspace), source)


@app.command()
def export(run: RunArgument, out: Annotated[Path, typer.Option(metavar="FILE", help="JSON Lines.")]) -> None:
    """Write the queue to a file, to push and pull on another machine."""
    output.print(f"Wrote {counted(api.export_review(run, out), 'case')} to {out}")


@app.command("import")
def import_(run: RunArgument, source: Annotated[Path, typer.Argument(metavar="FILE")]) -> None:
    """Take the responses from an exported file."""
    _print_next_step(api.import_review(run, source), run)


@app.command()
def status(run: RunArgument, as_json: JsonOption = False) -> None:
    """Show the verdicts, the audit's error rate, and how far reviewers and machines agree."""
    from data_cards.tables import review_lines

    report = api.review_status(run)
    output.print(report.model_dump_json(indent=1) if as_json else "\n".join(review_lines(report)))


def _print_next_step(count: int, source: Path) -> None:
    """Print how many cases have new responses, and the command that applies them."""
    from loops.logs.folder import LabelFolder
    from loops.run.folder import RunFolder

    output.print(f"New or changed responses: {counted(count, 'case')}.")
    if source.is_file():
        output.print(f"Next, beside the run:{format_command('review', 'import', 'RUN', source.name)}")
        return
    if LabelFolder(source).summary.is_file():
        output.print("To apply them, run the same `toolhone label` command again.")
        return
    status(source)
    if count and not (folder := RunFolder(source)).is_running():
        command = format_command("run", folder.config, "--out", source)
        output.print(
            f"To apply them to the exports, or with a higher --set rounds=N to a new round:{command}"
        )
