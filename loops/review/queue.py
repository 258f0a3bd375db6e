"""A file of annotation tasks with their responses: a run's own, or an exported copy."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from loops.review.annotation_tasks import AnnotationTask, Response
from loops.review.conversations import ConversationTask
from loops.run.files import write_lines
from toolchat.errors import InputError
from toolchat.formats.rows import Row, read_rows

QueuedTask = AnnotationTask | ConversationTask

_REMEDY = "Each row should be as `toolhone review export` wrote it, but for its `responses`."


@dataclass(frozen=True)
class ReviewQueue:
    path: Path

    def read(self) -> dict[str, QueuedTask]:
        """Return the tasks by case id. An unreadable row raises, since rewriting the file would lose it."""
        tasks: dict[str, QueuedTask] = {}
        for row in read_rows(self.path):
            if not isinstance(row, Row):
                raise InputError(row.place, row.cause, _REMEDY)
            is_whole = isinstance(row.value, dict) and "conversation" in row.value
            try:
                task = (ConversationTask if is_whole else AnnotationTask).model_validate(row.value)
            except ValidationError as error:
                problem = error.errors()[0]
                field = ".".join(map(str, problem["loc"])) or "the row"
                raise InputError(row.place, f"{field}: {problem['msg']}", _REMEDY) from None
            tasks[task.id] = tasks.get(task.id, task).with_responses(task.responses)
        return tasks

    @contextmanager
    def editing(self) -> Iterator[dict[str, QueuedTask]]:
        """Yield the tasks to edit under the file's own lock, and write them back if they changed."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_name(f".{self.path.name}.lock")):
            before = self.read() if self.path.exists() else None
            yield (tasks := dict(before or {}))
            if tasks != before:
                write_lines(self.path, (task.model_dump_json() for task in tasks.values()))

    def record(self, responses: Mapping[str, Sequence[Response]]) -> int:
        """Store these responses, given by case id, and return how many cases changed."""
        with self.editing() as tasks:
            changed = {
                case_id: answered
                for case_id, task in tasks.items()
                if (answered := task.with_responses(responses.get(case_id, ()))) != task
            }
            tasks |= changed
        return len(changed)
