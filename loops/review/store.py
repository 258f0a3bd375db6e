"""`RUN/review/`: the hard cases that were queued, and the reviewers' responses. None of it is regenerated."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from data_cards.record import ReviewReport
from loops.review.agreement import report_of
from loops.review.annotation_tasks import AnnotationTask, annotation_task_of
from loops.review.cases import HardCase
from loops.review.queue import ReviewQueue
from loops.review.verdicts import Review, majority_review
from loops.run.files import digest, write_lines
from loops.run.folder import SETUP, RunFolder
from loops.run.stored_secrets import keys_in_catalogue
from loops.run.tables import DIALOGUES, Table
from loops.settings.review import ReviewSettings
from toolchat.secrets.redaction import Redactor

HARD_CASES = Table("evolve", HardCase, "hard_cases")


@dataclass(frozen=True)
class ReviewStore:
    folder: RunFolder
    settings: ReviewSettings

    @property
    def queue(self) -> ReviewQueue:
        return ReviewQueue(self.folder.review_queue)

    def collect(self) -> ReviewQueue:
        """Add the cases of every finished evolve stage to the queue."""
        rounds = range(1, self.folder.last_round_begun() + 1)
        found = (case for number in rounds for case in self.folder.table(number, HARD_CASES))
        # A hash of the held-out dialogues survives moving the run.
        return self.add(found, f"toolhone-{digest(self.folder.table(SETUP, DIALOGUES).files())[:8]}")

    def add(self, found: Iterable[HardCase], dataset: str) -> ReviewQueue:
        """Add these hard cases to the queue, and return it. `dataset` is its default name in Argilla."""
        with self.queue.editing() as tasks:
            known = self.cases()
            if new := {case.id: case for case in found if case.id not in known}:
                write_lines(
                    self.folder.review_cases, (case.model_dump_json() for case in (known | new).values())
                )
            dataset, redact = self.settings.dataset or dataset, Redactor(keys_in_catalogue(self.folder))
            for case_id, hard in (known | new).items():
                task = annotation_task_of(
                    hard, dataset, self.settings.reviewers, suggests=self.settings.suggestions
                )
                tasks[case_id] = redact(task).with_responses(
                    tasks[case_id].responses if case_id in tasks else ()
                )
        return self.queue

    def adopt(self, cases: Sequence[HardCase], other: "ReviewStore") -> None:
        """Add these cases of another store, with the responses that they have there."""
        if not cases:
            return
        answered = other.queue.read()
        with self.add(cases, answered[cases[0].id].dataset).editing() as tasks:
            tasks |= {case.id: tasks[case.id].with_responses(answered[case.id].responses) for case in cases}

    def reviews(self) -> list[Review]:
        """Return the verdict on each case that enough reviewers have answered."""
        cases, tasks = self._read()
        return list(filter(None, (majority_review(cases[task.id], task) for task in tasks)))

    def report(self) -> ReviewReport:
        return report_of(*self._read())

    def _read(self) -> tuple[dict[str, HardCase], list[AnnotationTask]]:
        """Return the hard cases by id, and their annotation tasks with the configured number of reviewers."""
        tasks = self.queue.read() if self.queue.path.exists() else {}
        cases = self.cases()  # Written before the tasks, so read after them.
        needs = {"reviewers": self.settings.reviewers}
        return cases, [task.model_copy(update=needs) for case_id, task in tasks.items() if case_id in cases]

    def cases(self) -> dict[str, HardCase]:
        path = self.folder.review_cases
        cases = map(HardCase.model_validate_json, path.read_bytes().splitlines() if path.exists() else ())
        return {case.id: case for case in cases}
