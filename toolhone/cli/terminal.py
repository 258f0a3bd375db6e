"""How the commands print results: tables, counts, and the notes of an import."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from toolchat.progress import show_notes
from toolhone.api.outputs import write_rows

if TYPE_CHECKING:
    from data_cards.record import Rate
    from reward.model.accuracy import Accuracy
    from toolchat.records import Message, Note

output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
_MAX_RESULT_LENGTH = 160

NotesOption = Annotated[
    Path | None, typer.Option("--notes", metavar="FILE", help="Write all that was skipped or changed here.")
]


def print_table(
    headers: Sequence[str],
    rows: Iterable[Sequence[str]],
    caption: str = "",
    *,
    label_columns: int = 1,
    to: Console = output,
) -> None:
    """Print a table, unless it has no rows. Labels are aligned left, and the figures after them right."""
    table = Table(box=box.SIMPLE_HEAD, caption_justify="left", pad_edge=False, collapse_padding=True)
    table.caption, table.min_width = caption, min(len(caption), 52)
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < label_columns else "right", overflow="fold")
    for row in rows:
        table.add_row(*row)
    if table.row_count:
        to.print(table, soft_wrap=False)


def print_messages(messages: Iterable["Message"]) -> None:
    """Print a conversation with a line for each message. Long results are cut."""
    for message in messages:
        calls = (
            f"{call.name}({', '.join(f'{key}={value!r}' for key, value in call.arguments.items())})"
            for call in message.calls
        )
        text = " ".join(
            " ".join([message.content, *calls, *(call.raw for call in message.malformed)]).split()
        )
        if message.role == "tool" and len(text) > _MAX_RESULT_LENGTH:
            text = f"{text[:_MAX_RESULT_LENGTH]}…"
        output.print(f"{message.role:<10}{''.join(filter(str.isprintable, text))}")


def print_json(value: object, indent: int | None = None) -> None:
    from pydantic_core import to_json

    output.print(to_json(value, indent=indent, inf_nan_mode="null").decode())


def report_notes(notes: Sequence["Note"], path: Path | None = None) -> None:
    show_notes(notes)
    if path:
        write_rows(path, (note.model_dump() for note in notes))


def format_rate(rate: "Rate | Accuracy | None") -> str:
    """Return a rate with its interval, such as "94.1% (73-100)", or an empty cell for None."""
    from data_cards.estimates import Estimate

    return str(Estimate.of("", rate)) if rate else ""


def format_command(*arguments: object) -> str:
    """Return a toolhone command for the user to copy, indented on a line of its own."""
    return f"\n  {shlex.join(['toolhone', *map(str, arguments)])}"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as "1 pair" or "1,200 pairs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(counts: Mapping[Any, int]) -> str:
    """Return counts as a list, such as "3 ask, 12 call"."""
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
