"""A source with its index: find rows, and drop, restore or correct them."""

from collections.abc import Callable

from filelock import FileLock

from loops.browsing.index import RowIndex
from loops.browsing.rows import EXPORTED, BrowsedRow
from loops.browsing.source import RowSource
from loops.review.edits import RowEdit
from toolchat.errors import InputError, Unreadable
from toolchat.progress import track


class ChangedMeanwhile(Unreadable):
    """The row was edited elsewhere after it was shown."""


class Browser:
    def __init__(self, source: RowSource) -> None:
        """Open a source, and index it if it is new or has changed."""
        self.source, folder = source, source.edits.path.parent
        self._index = RowIndex(folder / ".index.sqlite")
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / ".index.lock"):
                if not self._index.is_of(fingerprint := source.fingerprint(), source.edits):
                    self._index.build(track(source.rows(), "indexing"), fingerprint)
        except PermissionError as error:
            raise InputError(
                folder, "the index cannot be written here", "Browse a copy elsewhere."
            ) from error

    @property
    def index(self) -> RowIndex:
        """The index, with every edit so far."""
        self._index.catch_up(self.source.edits)
        return self._index

    def row(self, row_id: str) -> BrowsedRow:
        if not (row := self.index.find(row_id)):
            raise InputError(
                self.source.path, f"no row has the id {row_id:.80}", "Search with `toolhone browse`."
            )
        return row

    def drop(self, row_id: str, version: int | None = None) -> None:
        def decide(shown: BrowsedRow, _: BrowsedRow, edit: RowEdit) -> RowEdit:
            if shown.state not in EXPORTED:
                raise Unreadable(f"it is {shown.state} already")
            return edit.model_copy(update={"is_dropped": True})

        self._edit(row_id, version, decide)

    def restore(self, row_id: str, version: int | None = None) -> None:
        """Undo a drop, or else a row's corrections, or else take in a row that a check has left out."""

        def decide(shown: BrowsedRow, made: BrowsedRow, edit: RowEdit) -> RowEdit:
            if edit.is_dropped:
                return edit.model_copy(update={"is_dropped": False})
            self._check_parent(shown)
            if shown.state == "corrected":
                return RowEdit(row_id=made.id, kind=made.kind)
            if shown.state != "left out":
                raise Unreadable("it is not dropped, corrected or left out")
            return self.source.restored(made)

        self._edit(row_id, version, decide)

    def correct(self, row_id: str, position: int, typed: str, version: int | None = None) -> None:
        def decide(shown: BrowsedRow, made: BrowsedRow, edit: RowEdit) -> RowEdit:
            self._check_parent(shown)
            return self.source.corrected(made, edit, position, typed)

        self._edit(row_id, version, decide)

    def _edit(
        self, row_id: str, version: int | None, decide: Callable[[BrowsedRow, BrowsedRow, RowEdit], RowEdit]
    ) -> None:
        """Store an edit if the row is still at the version that was shown, or raise `Unreadable`."""

        def checked() -> RowEdit:
            shown = self.row(row_id)
            if version not in (None, shown.version):
                raise ChangedMeanwhile(
                    "it was changed elsewhere while you had it open, and this is how it now stands"
                )
            if shown.split != "train":
                raise Unreadable("held-out rows never change, so that every round is measured alike")
            made = self._index.find(shown.id, as_made=True)
            assert made
            return decide(
                shown, made, self._index.edit_of(made.id) or RowEdit(row_id=made.id, kind=made.kind)
            )

        self.source.edits.append(checked)

    def _check_parent(self, row: BrowsedRow) -> None:
        parent = self._index.find(row.parent) if row.parent else None
        if parent and parent.state not in ("kept", "restored"):
            raise Unreadable(f"it goes with {parent.id}, which is {parent.state}")
