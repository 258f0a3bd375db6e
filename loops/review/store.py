"""`RUN/review/`: the cases that were put to people, and what they said. Nothing here is ever made again."""

from collections.abc import Iterable
from dataclasses import dataclass

from data_cards.record import ReviewReport
from loops.review.agreement import report_of
from loops.review.annotation_tasks import AnnotationTask, annotation_task_of
from loops.review.cases import HardCase
from loops.review.queue import ReviewQueue
from loops.review.verdicts import Review, review_of
from loops.run.files import digest, write_lines
from loops.run.folder import SETUP, RunFolder
from loops.run.stored_secrets import keys_in_catalogue
from loops.settings.review import ReviewSettings
from toolchat.secrets.redaction import Redactor


@dataclass(frozen=True)
class ReviewStore:
    folder: RunFolder
    settings: ReviewSettings

    @property
    def queue(self) -> ReviewQueue:
        return ReviewQueue(self.folder.review_queue)

    def collect(self) -> ReviewQueue:
        """Add the cases of every finished evolve stage to the queue."""
        stages = [self.folder.stage(at + 1, "evolve") for at in range(self.folder.last_round_begun())]
        found = (each for stage in stages for each in stage.rows(HardCase, "hard_cases.jsonl"))
        return self.add(found, self._own_name())

    def add(self, found: Iterable[HardCase], dataset: str) -> ReviewQueue:
        """`dataset` is its name in Argilla, unless the settings give one."""
        with self.queue.editing() as sheets:
            known = self.cases()
            if new := {each.id: each for each in found if each.id not in known}:
                write_lines(
                    self.folder.review_cases, (each.model_dump_json() for each in (known | new).values())
                )
            dataset, redact = self.settings.dataset or dataset, Redactor(keys_in_catalogue(self.folder))
            for name, hard in (known | new).items():
                sheet = annotation_task_of(
                    hard, dataset, self.settings.reviewers, suggests=self.settings.suggestions
                )
                sheets[name] = redact(sheet).with_responses(sheets[name].responses if name in sheets else ())
        return self.queue

    def reviews(self) -> list[Review]:
        cases, sheets = self._read()
        return list(filter(None, (review_of(cases[each.id], each) for each in sheets)))

    def report(self) -> ReviewReport:
        return report_of(*self._read())

    def _read(self) -> tuple[dict[str, HardCase], list[AnnotationTask]]:
        sheets = self.queue.read() if self.queue.path.exists() else {}
        cases = self.cases()  # Written before the sheets, so read after them.
        needs = {"reviewers": self.settings.reviewers}
        return cases, [sheet.model_copy(update=needs) for name, sheet in sheets.items() if name in cases]

    def cases(self) -> dict[str, HardCase]:
        path = self.folder.review_cases
        cases = map(HardCase.model_validate_json, path.read_bytes().splitlines() if path.exists() else ())
        return {each.id: each for each in cases}

    def _own_name(self) -> str:
        """From its held-out dialogues, so that it stays the same when the folder moves."""
        return f"toolhone-{digest(self.folder.stage(SETUP, 'verify').shards())[:8]}"
