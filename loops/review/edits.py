"""A person's verdicts on single rows: dropped, restored or corrected. They are only ever added to."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock
from pydantic import ValidationError

from toolchat.errors import InputError
from toolchat.records import Dialogue, Message, Pair, Record

RowKind = Literal["dialogues", "pairs", "episodes", "rejects", "tasks"]


class RowEdit(Record):
    """All that holds for a row from now on. It replaces the row's earlier edits."""

    format_version: Literal[1] = 1
    row_id: str
    kind: RowKind
    is_dropped: bool = False
    messages: tuple[Message, ...] | None = None
    """The corrected conversation, or for a pair its corrected rejected side."""
    turn: int | None = None
    """The position of the assistant's turn that was last given another action or other calls."""
    dialogue: Dialogue | None = None
    """What a run trains on in the row's place, if that is not what it would by itself."""
    pairs: tuple[Pair, ...] = ()
    """Likewise."""

    @property
    def is_rewording(self) -> bool:
        """Whether it changes only a dialogue's words, so that the dialogue's pairs still hold."""
        return self.kind == "dialogues" and bool(self.dialogue and self.messages) and self.turn is None


@dataclass(frozen=True)
class EditLog:
    path: Path

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def is_exported(self) -> bool:
        return str(self.size) == (self._stamp.read_text(encoding="ascii") if self._stamp.exists() else "0")

    def mark_exported(self, size: int) -> None:
        """Note that the exports have the edits up to this size of the file."""
        if size:
            self._stamp.write_text(str(size), encoding="ascii")

    def read(self) -> list[RowEdit]:
        return self.read_from(0)[0]

    def read_from(self, offset: int) -> tuple[list[RowEdit], int]:
        """Return the edits from a position in the file, and where they end. A torn last line is no edit."""
        if self.size <= offset:
            return [], offset
        with self.path.open("rb") as file:
            file.seek(offset)
            *lines, torn = file.read().split(b"\n")
            try:
                return list(map(RowEdit.model_validate_json, filter(None, lines))), file.tell() - len(torn)
            except ValidationError as error:
                cause = "a line is damaged, or was written by a newer toolhone"
                raise InputError(self.path, cause, "Upgrade toolhone, or mend that line.") from error

    def append(self, decide: Callable[[], RowEdit]) -> RowEdit:
        """Store the edit that `decide` returns. Meanwhile, no other can be stored."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")), self.path.open("a+b") as file:
            edit = decide()
            file.seek(max(self.size - 1, 0))
            if file.read() not in (b"", b"\n"):
                file.truncate(self.read_from(0)[1])
            file.write(f"{edit.model_dump_json()}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        return edit

    @property
    def _stamp(self) -> Path:
        return self.path.with_name(f".{self.path.name}.exported")


def latest_edits(edits: Iterable[RowEdit]) -> dict[str, RowEdit]:
    """Return the edit that holds for each row, by the row's id."""
    return {edit.row_id: edit for edit in edits}


def dropped_rows(edits: Iterable[RowEdit], kind: RowKind) -> set[str]:
    return {name for name, edit in latest_edits(edits).items() if edit.is_dropped and edit.kind == kind}
