"""One round of a run, through which its tables and artefacts are read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeVar

from loops.run.config import Config
from loops.run.files import digest
from loops.run.folder import SETUP, RunFolder, StoredTable
from loops.run.streams import LazyDialogueIndex
from loops.run.tables import DIALOGUES, STUDENT_MODEL, Artefact, Table
from loops.settings.student import StudentSettings, TrainedStudent
from toolchat.records import Case, Dialogue, Record

R = TypeVar("R", bound=Record)


@dataclass(frozen=True)
class Round:
    config: Config
    folder: RunFolder
    number: int

    def __getitem__(self, table: Table[R]) -> StoredTable[R]:
        return self.folder.table(self.number, table)

    def __str__(self) -> str:
        return "setup" if self.is_setup else f"round {self.number}"

    def path(self, artefact: Artefact) -> Path:
        return self.folder.stage(self.number, artefact.stage).artefact_path(artefact)

    def files(self, output: Table[R] | Artefact) -> list[Path]:
        """Return the paths of a table or an artefact, as far as its stage has finished in this round."""
        if isinstance(output, Table):
            return self[output].files()
        return [self.path(output)] if self.folder.stage(self.number, output.stage).finished_shards() else []

    def at(self, number: int) -> Self:
        return replace(self, number=number)

    @property
    def is_setup(self) -> bool:
        return self.number == SETUP

    @property
    def setup(self) -> Self:
        return self.at(SETUP)

    @property
    def previous(self) -> Self | None:
        """The round before this one. The setup does not count, since it trains no model."""
        return self.at(self.number - 1) if self.number > 1 else None

    @property
    def student(self) -> StudentSettings | None:
        """The student's settings at the end of this round, pointing at its new weights if it is trained."""
        student = self.config.student
        if not (student and student.train) or self.is_setup:
            return student
        weights = self.path(STUDENT_MODEL)
        name = f"{Path(student.model).name}@round-{self.number}"
        trained = {"model": name, "folder": str(weights), "digest": digest([weights])}
        return TrainedStudent.model_validate(dict(student) | trained)

    def dialogues(self) -> Mapping[str, Dialogue]:
        """Return this round's verified dialogues by id, each read from disk when it is asked for."""
        return LazyDialogueIndex(self.files(DIALOGUES))

    def cases(self) -> Iterator[Case]:
        """Yield the cases of this round's verified dialogues."""
        return (case for dialogue in self[DIALOGUES] for case in dialogue.cases())
