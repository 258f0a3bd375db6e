"""browse, show, drop and restore."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from toolhone.api import browsing as api
from toolhone.cli.terminal import output, print_json, print_messages

app = typer.Typer()

SourceArgument = Annotated[
    Path, typer.Argument(metavar="RUN", help="A run, a folder of labels or a dialogue file.")
]
IdsArgument = Annotated[
    list[str], typer.Argument(metavar="ID...", help="As the data files or the browser have them.")
]


@app.command()
def browse(
    source: SourceArgument,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8600,
    opens: Annotated[
        bool, typer.Option("--open/--no-open", help="Show it in the default web browser.")
    ] = True,
) -> None:
    """Read, search and correct the data on a local page."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that `kill` exports the changes too.
    api.browse(source, port, opens=opens)


@app.command()
def show(
    source: SourceArgument,
    row_id: Annotated[str, typer.Argument(metavar="ID")],
    as_json: Annotated[bool, typer.Option("--json", help="Print the row as JSON.")] = False,
) -> None:
    """Print one dialogue, pair, episode, reject or task."""
    row = api.show_row(source, row_id)
    if as_json:
        print_json(row.model_dump(mode="json", exclude={"record"}), indent=1)
        return
    output.print(f"── {row.kind.removesuffix('s')} {row.id}: {row.state}")
    print_messages(row.messages[: row.shared])
    for side in row.sides:
        output.print(f"── {side.title}")
        print_messages(side.messages)
    remarks = {f"message {position}": remark for position, remark in row.remarks.items()}
    facts = remarks | {name: ", ".join(values) for name, values in row.facets.items()} | row.facts
    lines = (" ".join(f"{name}: {value}".split()) for name, value in facts.items() if value)
    output.print("\n".join(["", *("".join(filter(str.isprintable, line)) for line in lines)]))


@app.command()
def drop(source: SourceArgument, row_ids: IdsArgument) -> None:
    """Leave rows out of the data and of later rounds."""
    api.drop_rows(source, row_ids)


@app.command()
def restore(source: SourceArgument, row_ids: IdsArgument) -> None:
    """Undo a drop or a correction, or take in a row that a check left out."""
    api.restore_rows(source, row_ids)
