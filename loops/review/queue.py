"""A file of sheets with their responses: a run's own, or a copy that has been carried elsewhere."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from loops.review.annotation_tasks import AnnotationTask, ReviewerResponse
from loops.run.files import write_lines
from toolchat.errors import InputError
from toolchat.formats.rows import Row, read_rows

_REMEDY = "Each row should be as `toolhone review export` wrote it, but for its `responses`."


@dataclass(frozen=True)
class ReviewQueue:
    path: Path

    def read(self) -> dict[str, AnnotationTask]:
        """A row that cannot be read stops everything, since writing the file back would lose it."""
        sheets: dict[str, AnnotationTask] = {}
        for row in read_rows(self.path):
            if not isinstance(row, Row):
                raise InputError(row.place, row.cause, _REMEDY)
            try:
                sheet = AnnotationTask.model_validate(row.value)
            except ValidationError as error:
                problem = error.errors()[0]
                field = ".".join(map(str, problem["loc"])) or "the row"
                raise InputError(row.place, f"{field}: {problem['msg']}", _REMEDY) from None
            sheets[sheet.id] = sheets.get(sheet.id, sheet).with_responses(sheet.responses)
        return sheets

    @contextmanager
    def editing(self) -> Iterator[dict[str, AnnotationTask]]:
        """Under a lock of its own, so that a run need not stop for it. With no change, nothing is written."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            before = self.read() if self.path.exists() else None
            yield (sheets := dict(before or {}))
            if sheets != before:
                write_lines(self.path, (each.model_dump_json() for each in sheets.values()))

    def record(self, responses: Mapping[str, Sequence[ReviewerResponse]]) -> int:
        """They are given by case. Returns how many cases changed."""
        with self.editing() as sheets:
            changed = {
                name: answered
                for name, sheet in sheets.items()
                if (answered := sheet.with_responses(responses.get(name, ()))) != sheet
            }
            sheets |= changed
        return len(changed)
