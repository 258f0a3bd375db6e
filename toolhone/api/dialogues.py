"""Convert a dialogue file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError, Unreadable

if TYPE_CHECKING:
    from retrieval.sources import Source
    from toolchat.records import Note


@dataclass
class Conversion:
    written: int = 0
    notes: list["Note"] = field(default_factory=list)
    """Among them, one of kind `skipped` for each row that was not written."""


def convert(
    source: str | Path,
    to: str,
    out: str | Path,
    *,
    tools: "Sequence[Source]" = (),
    safe_names: bool = False,
    strip_reasoning: bool = False,
) -> Conversion:
    """`source` is a file, a folder or a Hub dataset id. `tools` serves the rows that list none."""
    from retrieval.names import with_accepted_names
    from toolchat.formats.dialogues.sources import read_dialogues
    from toolchat.formats.dialogues.views import VIEWS
    from toolchat.formats.dialogues.writing import WRITERS, lines_of
    from toolchat.formats.openai import is_accepted_name, without_reasoning
    from toolchat.progress import track
    from toolchat.records import Note
    from toolhone.api.outputs import check_output, write_json_lines
    from toolhone.api.tools import import_tools

    if to not in (formats := [*WRITERS, *VIEWS]):
        raise InputError("--to", f"{to} is not a format", f"Choose one of {', '.join(formats)}.")
    check_output(Path(out), [source, *tools])
    catalogue, done = import_tools(tools).tools if tools else [], Conversion()

    def lines() -> Iterator[str]:
        for entry in track(read_dialogues(str(source), catalogue), "converting"):
            if isinstance(entry, Note):
                done.notes.append(entry)
                continue
            transcript = with_accepted_names(entry.transcript) if safe_names else entry.transcript
            if strip_reasoning:
                sides = {"messages": transcript.messages, "rejected": transcript.rejected}
                transcript = transcript.model_copy(
                    update={key: tuple(without_reasoning(sides[key])) for key in sides}
                )
            try:
                yield from lines_of(transcript, to)
            except Unreadable as error:
                done.notes.append(Note(kind="skipped", place=entry.place, cause=str(error)))
                continue
            done.written += 1
            done.notes += entry.notes
            if to == "openai" and not all(is_accepted_name(tool.name) for tool in transcript.tools):
                cause = "a name that OpenAI would refuse was kept; --safe-names changes it"
                done.notes.append(Note(kind="warning", place=entry.place, cause=cause))
        if not done.written:
            first = done.notes[0]
            raise InputError(
                source, f"no row can be written as {to} ({first.place}: {first.cause})", "Try another --to."
            )

    write_json_lines(Path(out), lines())
    return done
