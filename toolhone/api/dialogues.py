"""Convert a dialogue file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from toolchat.errors import InputError, Unreadable
from toolchat.formats.opened import tracking_inputs
from toolchat.progress import track
from toolhone.api.inputs import training_source
from toolhone.api.outputs import check_output, write_json_lines
from toolhone.api.tools import import_tools

if TYPE_CHECKING:
    from retrieval.catalogue.sources import CatalogueSource
    from toolchat.formats.dialogues.reading import DialogueRow
    from toolchat.records import Note


@dataclass
class Conversion:
    written: int = 0
    notes: list["Note"] = field(default_factory=list)
    """Among them, one of kind `skipped` for each row that was not written."""
    split: int = 0
    """The dialogues that were written in parts, to keep turns with `weight: 0` out of the loss."""


@tracking_inputs()
def convert(
    source: str | Path,
    to: str,
    out: str | Path,
    *,
    tools: "Sequence[CatalogueSource]" = (),
    safe_names: bool = False,
    strip_reasoning: bool = False,
) -> Conversion:
    """Write dialogues in the format `to`.

    `source` is a file, a folder, a run or a Hub dataset id. `tools` is for the rows that list none.
    """
    from retrieval.catalogue.names import with_accepted_names
    from toolchat.formats.dialogues.segments import chosen_side
    from toolchat.formats.dialogues.sources import read_training_dialogues
    from toolchat.formats.dialogues.views import VIEWS
    from toolchat.formats.dialogues.writing import WRITERS, lines_of
    from toolchat.formats.openai import without_reasoning
    from toolchat.records import Note

    if to not in (formats := [*WRITERS, *VIEWS]):
        raise InputError("--to", f"{to} is not a format", f"Choose one of {', '.join(formats)}.")
    source = training_source(source, "pairs" if to == "trl-preference" else "dialogues")
    check_output(Path(out), [source], trees=tools)
    catalogue, conversion = import_tools(tools).tools if tools else [], Conversion()

    def entries() -> Iterator["DialogueRow"]:
        for entry in track(read_training_dialogues(str(source), catalogue), "converting"):
            if isinstance(entry, Note):
                conversion.notes.append(entry)
                continue
            transcript = with_accepted_names(entry.transcript) if safe_names else entry.transcript
            if strip_reasoning:
                sides = {"messages": transcript.messages, "rejected": transcript.rejected}
                stripped = {key: tuple(without_reasoning(side)) for key, side in sides.items()}
                transcript = transcript.model_copy(update=stripped)
            if transcript.rejected and to != "trl-preference":
                transcript = chosen_side(transcript)
            yield replace(entry, transcript=transcript, row=None)

    def lines() -> Iterator[str]:
        for entry, is_split in _with_split_flags(entries(), to):
            try:
                yield from lines_of(entry.transcript, to, split=is_split)
            except Unreadable as error:
                conversion.notes.append(Note(kind="skipped", place=entry.place, cause=str(error)))
                continue
            conversion.written += 1
            conversion.split += is_split
            conversion.notes += [*entry.notes, *_notes_on_writing(entry, to)]
        if not conversion.written:
            first = conversion.notes[0]
            raise InputError(
                source, f"no row can be written as {to} ({first.place}: {first.cause})", "Try another --to."
            )

    write_json_lines(Path(out), lines())
    return conversion


def _with_split_flags(entries: Iterator["DialogueRow"], to: str) -> Iterator[tuple["DialogueRow", bool]]:
    """Yield each dialogue, and whether to split it at its turns with `weight: 0`.

    TRL takes a data set's shape from its first row, so for TRL one such turn splits every dialogue.
    """
    from toolchat.formats.dialogues.writing import needs_splitting
    from toolchat.spool import temporary_spool

    if to != "trl-sft":
        yield from ((entry, needs_splitting(entry.transcript, to)) for entry in entries)
        return
    with temporary_spool() as buffered:
        for entry in entries:
            buffered.append(entry)
            if needs_splitting(entry.transcript, to):
                yield from zip(chain(buffered, entries), repeat(True))
                return
        yield from zip(buffered, repeat(False))


def _notes_on_writing(entry: "DialogueRow", to: str) -> Iterator["Note"]:
    """Yield a note for each thing in a dialogue that the format `to` loses or may refuse."""
    from toolchat.formats.openai import is_accepted_name
    from toolchat.records import Note

    transcript = entry.transcript
    if transcript.rejected and to != "trl-preference":
        yield Note(kind="simplified", place=entry.place, cause=f"{to} has no place for the rejected reply")
    if any(message.malformed for message in transcript.messages):
        cause = "a malformed call with `weight: 0` was kept as text, and so were its results"
        yield Note(kind="simplified", place=entry.place, cause=cause)
    if to == "openai" and not all(is_accepted_name(tool.name) for tool in transcript.tools):
        cause = "a name that OpenAI would refuse was kept; --safe-names changes it"
        yield Note(kind="warning", place=entry.place, cause=cause)
