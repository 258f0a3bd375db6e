"""What the browser needs of a run, a folder of labels or a dialogue file."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

from loops.browsing.rows import BrowsedRow
from loops.review.edits import EditLog, RowEdit
from toolchat.errors import Unreadable
from toolchat.identity import content_id
from toolchat.records import Json


class RowSource(ABC):
    def __init__(self, path: Path, edits: EditLog) -> None:
        self.path, self.edits = path, edits

    @abstractmethod
    def files(self) -> Iterable[Path]:
        """Return the files that its rows are read from."""

    @abstractmethod
    def rows(self) -> Iterator[BrowsedRow]:
        """Yield its rows as they were made, before any edit."""

    @abstractmethod
    def corrected(self, row: BrowsedRow, edit: RowEdit, position: int, typed: str) -> RowEdit:
        """Return a row's edit with one more message corrected, or raise `Unreadable` with the cause."""

    @abstractmethod
    def export(self) -> Path:
        """Write the data with the edits so far, and return where it is."""

    def restored(self, row: BrowsedRow) -> RowEdit:
        """Return the edit that takes in a row which a check has left out, or raise `Unreadable`."""
        raise Unreadable("it could not be used as it was, so there is nothing to restore")

    def records(self) -> dict[str, list[Json]]:
        """Return the records of its world by entity, if it has one."""
        return {}

    @property
    def has_world(self) -> bool:
        return False

    @property
    def report(self) -> Path | None:
        return None

    def fingerprint(self) -> str:
        states = ((file.name, file.stat()) for file in self.files() if file.exists())
        return content_id([(name, state.st_size, state.st_mtime_ns) for name, state in states])
