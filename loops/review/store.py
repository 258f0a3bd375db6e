"""`RUN/review/`: the queued cases, the reviewers' responses, and people's edits. None is regenerated."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from data_cards.record import ReviewReport
from loops.review.agreement import report_of
from loops.review.annotation_tasks import AnnotationTask, annotation_task_of
from loops.review.cases import HardCase
from loops.review.conversations import (
    ConversationReview,
    ConversationTask,
    HardEpisode,
    conversation_review,
    conversation_task_of,
)
from loops.review.edits import EditLog
from loops.review.queue import QueuedTask, ReviewQueue
from loops.review.verdicts import Review, majority_review
from loops.run.files import digest, write_lines
from loops.run.folder import SETUP, RunFolder
from loops.run.stored_secrets import keys_in_catalogue
from loops.run.tables import DIALOGUES, Table
from loops.settings.review import ReviewSettings
from toolchat.secrets.redaction import Redactor

HARD_CASES = Table("evolve", HardCase, "hard_cases")
HARD_EPISODES = Table("evolve", HardEpisode, "hard_episodes")

H = TypeVar("H", HardCase, HardEpisode)


@dataclass(frozen=True)
class ReviewStore:
    folder: RunFolder
    settings: ReviewSettings

    @property
    def queue(self) -> ReviewQueue:
        return ReviewQueue(self.folder.review_queue)

    @property
    def edits(self) -> EditLog:
        return EditLog(self.folder.review_edits)

    def collect(self) -> ReviewQueue:
        """Add the cases of every finished evolve stage to the queue."""
        rounds = range(1, self.folder.last_round_begun() + 1)
        found = (case for number in rounds for case in self.folder.table(number, HARD_CASES))
        episodes = (hard for number in rounds for hard in self.folder.table(number, HARD_EPISODES))
        # A hash of the held-out dialogues survives moving the run.
        return self.add(
            found, f"toolhone-{digest(self.folder.table(SETUP, DIALOGUES).files())[:8]}", episodes
        )

    def add(
        self, found: Iterable[HardCase], dataset: str, episodes: Iterable[HardEpisode] = ()
    ) -> ReviewQueue:
        """Add these hard cases to the queue, and return it. `dataset` is its default name in Argilla."""
        settings = self.settings
        dataset, redact = settings.dataset or dataset, Redactor(keys_in_catalogue(self.folder))
        with self.queue.editing() as tasks:
            cases = _extend(self.folder.review_cases, HardCase, found)
            whole = _extend(self.folder.review_episodes, HardEpisode, episodes)
            shown: list[QueuedTask] = [
                *(
                    annotation_task_of(hard, dataset, settings.reviewers, suggests=settings.suggestions)
                    for hard in cases
                ),
                *(conversation_task_of(hard, dataset, settings.reviewers) for hard in whole),
            ]
            for task in shown:
                tasks[task.id] = redact(task).with_responses(
                    tasks[task.id].responses if task.id in tasks else ()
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

    def conversation_reviews(self) -> list[ConversationReview]:
        """Return the verdict on each whole conversation that enough reviewers have answered."""
        tasks = [task for task in self._tasks() if isinstance(task, ConversationTask)]
        episodes = self.episodes()
        known = (task for task in tasks if task.id in episodes)
        return list(filter(None, (conversation_review(episodes[task.id], task) for task in known)))

    def report(self) -> ReviewReport:
        verdicts = Counter(review.choice or "split" for review in self.conversation_reviews())
        conversations = {"conversations_queued": len(self.episodes()), "conversations": dict(verdicts)}
        return report_of(*self._read()).model_copy(update=conversations)

    def cases(self) -> dict[str, HardCase]:
        return _read_rows(self.folder.review_cases, HardCase)

    def episodes(self) -> dict[str, HardEpisode]:
        return _read_rows(self.folder.review_episodes, HardEpisode)

    def _read(self) -> tuple[dict[str, HardCase], list[AnnotationTask]]:
        """Return the hard cases by id, and their annotation tasks."""
        tasks = [task for task in self._tasks() if isinstance(task, AnnotationTask)]
        cases = self.cases()  # Written before the tasks, so read after them.
        return cases, [task for task in tasks if task.id in cases]

    def _tasks(self) -> list[QueuedTask]:
        """Return the queue's tasks, with the configured number of reviewers."""
        tasks = self.queue.read().values() if self.queue.path.exists() else ()
        return [task.model_copy(update={"reviewers": self.settings.reviewers}) for task in tasks]


def _read_rows(path: Path, kind: type[H]) -> dict[str, H]:
    rows = map(kind.model_validate_json, path.read_bytes().splitlines() if path.exists() else ())
    return {row.id: row for row in rows}


def _extend(path: Path, kind: type[H], found: Iterable[H]) -> list[H]:
    """Add to a file the rows that it lacks, and return all of its rows."""
    rows: dict[str, H] = _read_rows(path, kind)
    new: dict[str, H] = {row.id: row for row in found if row.id not in rows}
    if new:
        write_lines(path, (row.model_dump_json() for row in (rows | new).values()))
    return list((rows | new).values())
