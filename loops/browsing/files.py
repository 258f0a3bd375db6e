"""Any dialogue file in the browser. It is never changed: a folder beside it gets the edits, and a copy."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from loops.browsing.correcting import read_correction, read_message
from loops.browsing.rows import BrowsedRow, Side, called_tools, score_band, with_unique_ids
from loops.browsing.source import RowSource
from loops.review.edits import EditLog, RowEdit, latest_edits
from loops.run.edits import OutputWriter
from reward.grading.prose import reply_type
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.formats.dialogues.sources import read_transcripts
from toolchat.formats.openai import message_rows, preference_sides, tool_row
from toolchat.formats.outcomes import ratings_in, reward_in
from toolchat.formats.unread import is_metadata
from toolchat.identity import content_id
from toolchat.records import Json, Note

_ACTIONS = {"calls": "call", "asks": "ask", "declines": "refuse", "states": "answer"}


class FileSource(RowSource):
    def __init__(self, path: Path) -> None:
        self._folder = path.with_name(f"{path.name}.review")
        super().__init__(path, EditLog(self._folder / "edits.jsonl"))

    def files(self) -> Iterable[Path]:
        return [self.path]

    def rows(self) -> Iterator[BrowsedRow]:
        entries = read_transcripts(self.path)
        return with_unique_ids(
            _unread_row(each) if isinstance(each, Note) else _row_of(each) for each in entries
        )

    def corrected(self, row: BrowsedRow, edit: RowEdit, position: int, typed: str) -> RowEdit:
        if row.kind != "pairs":
            messages = edit.messages or row.messages
            corrected = read_correction(row.tools, messages, position, typed).applied_to(messages)
            return RowEdit(row_id=row.id, kind=row.kind, messages=corrected)
        [first, *rest] = edit.messages or row.sides[1].messages
        if rest:
            raise Unreadable("its rejected side has several messages")
        return RowEdit(row_id=row.id, kind=row.kind, messages=(read_message(row.tools, first, typed),))

    def export(self) -> Path:
        """Write the rows that are left as they were, and the corrected ones in OpenAI's shape."""
        size, edits, copy = self.edits.size, latest_edits(self.edits.read()), self._folder / "dialogues.jsonl"

        def rows() -> Iterator[object]:
            entries = (entry for entry in read_transcripts(self.path) if not isinstance(entry, Note))
            shown = (row for row in self.rows() if row.kind != "rejects")
            for entry, row in zip(entries, shown, strict=True):
                edit = edits.get(row.id) or RowEdit(row_id=row.id, kind=row.kind)
                if not edit.is_dropped:
                    yield entry.row if edit.messages is None else _corrected_row(entry, row.after(edit, 0))

        OutputWriter(self._folder).write_rows(copy, rows())
        self.edits.mark_exported(size)
        return copy


def _row_of(entry: DialogueRow) -> BrowsedRow:
    transcript, columns = entry.transcript, entry.row if isinstance(entry.row, dict) else {}
    messages, fork = transcript.messages, transcript.prompt_length
    score = (
        columns["score"] if isinstance(columns.get("score"), int | float) else reward_in(ratings_in(columns))
    )
    replies = (reply_type(message) for message in messages if message.is_target)
    faults = columns.get("faults")
    row = BrowsedRow(
        id=content_id(transcript),
        kind="dialogues",
        alias=str(columns.get("id") or ""),
        facets={
            "tool": called_tools((*messages, *transcript.rejected)),
            "action": list(dict.fromkeys(_ACTIONS[kind] for kind in replies if kind in _ACTIONS)),
            "fault": list(map(str, faults)) if isinstance(faults, list) else [],
            "source": [source] if isinstance(source := columns.get("source"), str) else [],
            "score": score_band(score),
        },
        tools=transcript.tools,
        messages=messages[:fork],
        facts={"place": entry.place},
    )
    sides = (
        Side(title="chosen", messages=messages[fork:]),
        Side(title="rejected", messages=transcript.rejected),
    )
    return row if fork is None else row.model_copy(update={"kind": "pairs", "sides": sides})


def _unread_row(note: Note) -> BrowsedRow:
    facts = {"place": note.place, "because": note.cause}
    facets = {"fault": ["unreadable"]}
    return BrowsedRow(
        id=content_id(facts), kind="rejects", state="left out", facets=facets, title=note.cause, facts=facts
    )


def _corrected_row(entry: DialogueRow, row: BrowsedRow) -> Json:
    columns = entry.row if isinstance(entry.row, dict) else {}
    kept = {key: value for key, value in columns.items() if is_metadata(key) or key == "split"}
    said = (
        preference_sides(row.messages, *(side.messages for side in row.sides))
        if row.sides
        else {"messages": message_rows(row.messages)}
    )
    return kept | {"tools": list(map(tool_row, row.tools))} | said
