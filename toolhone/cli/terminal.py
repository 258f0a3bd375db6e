"""Where results are printed, and how an import's notes are shown and saved."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console

if TYPE_CHECKING:
    from toolchat.records import Note

output = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)

NotesOption = Annotated[
    Path | None, typer.Option("--notes", metavar="FILE", help="Write all that was skipped or changed here.")
]


def check_notes_file(path: Path | None, others: Sequence[object], catalogues: Sequence[str]) -> None:
    from toolhone.api.outputs import check_output

    if path:
        check_output(path, others, trees=catalogues)


def report(notes: Sequence["Note"], path: Path | None = None) -> None:
    from toolchat.progress import show_notes
    from toolhone.api.outputs import write_rows

    show_notes(notes)
    if path:
        write_rows(path, (note.model_dump() for note in notes))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
