"""When reviewers find a task unfair, or a record absurd, the world bars it, and its data goes."""

from collections.abc import Sequence

from loops.review.conversations import ConversationReview
from loops.review.edits import dropped_rows
from loops.run.files import write_lines
from loops.run.round import Round
from loops.run.tables import DIALOGUES, TASKS
from loops.stages.feedback import review_store
from loops.stages.world import world_of
from synth.tasks.exclusions import Exclusion, read_exclusions, why_excluded
from synth.world.paths import EXCLUDED_FILE


def write_exclusions(round: Round, reviews: Sequence[ConversationReview]) -> None:
    """Bring the world's `excluded.jsonl` up to these verdicts."""
    world = round.folder.world
    if (exclusions := _exclusions_under(round, reviews)) != read_exclusions(world):
        write_lines(world / EXCLUDED_FILE, (row.model_dump_json(exclude_defaults=True) for row in exclusions))


def excluded_tasks(last: Round, reviews: Sequence[ConversationReview]) -> set[str]:
    """Return the ids of the tasks that the world bars, or that a person has dropped."""
    return barred_tasks(last, reviews) | dropped_rows(review_store(last).edits.read(), "tasks")


def barred_tasks(last: Round, reviews: Sequence[ConversationReview]) -> set[str]:
    """Return the ids of the training tasks so far that are barred. The held-out ones never change."""
    if not (exclusions := _exclusions_under(last, reviews)):
        return set()
    world, tasks = (
        world_of(last),
        (task for round in _rounds_up_to(last) for task in round[TASKS] if task.checks),
    )
    return {task.id for task in tasks if why_excluded(task, world, exclusions)}


def excluded_dialogues(last: Round, reviews: Sequence[ConversationReview]) -> set[str]:
    tasks = excluded_tasks(last, reviews)
    rounds = _rounds_up_to(last) if tasks else []
    return {each.id for round in rounds for each in round[DIALOGUES] if each.provenance.plan in tasks}


def _exclusions_under(round: Round, reviews: Sequence[ConversationReview]) -> list[Exclusion]:
    """Return the world's exclusions, with those from this run's verdicts as the verdicts now stand."""
    queued = review_store(round).episodes()
    others = [row for row in read_exclusions(round.folder.world) if row.case not in queued]
    return [*others, *(row for review in reviews for row in review.exclusions)]


def _rounds_up_to(last: Round) -> list[Round]:
    return [last.at(number) for number in range(1, last.number + 1)]
