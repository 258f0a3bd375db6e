"""The folder that `label` writes, and a run's `logs` names."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from loops.logs.records import LabelSummary, Log
from loops.review.edits import EditLog, dropped_rows, latest_edits
from loops.run.folder import PathInFolder, RunFolder, read_versioned
from toolchat.errors import InputError


@dataclass(frozen=True)
class LabelFolder:
    root: Path

    logs = PathInFolder("logs.jsonl")
    """The labelled logs, from which all the other files are made."""
    conversations = PathInFolder("conversations.jsonl")
    rejects = PathInFolder("rejects.jsonl")
    summary = PathInFolder("labels.json")
    overlay = PathInFolder("overlay.yaml")
    response_cache = PathInFolder("models.journal")

    @property
    def as_run(self) -> RunFolder:
        """Return this folder as a run folder, since its lock and review queue are laid out alike."""
        return RunFolder(self.root)

    def check_usable(self) -> None:
        """Raise unless the folder is missing, empty, or a folder of labels."""
        if self.root.exists() and not (
            self.root.is_dir() and (self.response_cache.exists() or not any(self.root.iterdir()))
        ):
            cause = "this exists, and is neither a folder of labels nor an empty one"
            raise InputError(self.root, cause, "Choose another --out.")

    def check_finished(self) -> None:
        """Raise unless `label` has finished here, in a format that this version can read."""
        if not self.summary.is_file():
            remedy = "Name the --out of a `toolhone label`, which reads raw logs."
            raise InputError(self.root, "this is not a folder of labels", remedy)
        read_versioned(LabelSummary, self.summary)

    @property
    def edits(self) -> EditLog:
        return EditLog(self.as_run.review_edits)

    def read(self) -> Iterator[Log]:
        """Yield the labelled logs, as people's edits leave them."""
        edits = latest_edits(self.edits.read())
        dropped_pairs = frozenset(dropped_rows(edits.values(), "pairs"))
        for log in self.read_unedited():
            edit = edits.get(log.dialogue.id)
            if not (edit and edit.is_dropped):
                corrected = log.corrected_to(edit.messages) if edit and edit.messages else log
                yield corrected.model_copy(update={"dropped_pairs": dropped_pairs})

    def read_unedited(self) -> Iterator[Log]:
        with self.logs.open("rb") as lines:
            yield from map(Log.model_validate_json, lines)
