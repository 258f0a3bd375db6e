"""The student's failed episodes, grouped by cause. A failure is in a group for each of its causes."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from data_cards.record import FailureGroup
from loops.evolution.ledger import PRIOR_TRIES
from loops.evolution.played_tasks import PlayedTask
from synth.tasks.traits import traits_of_task
from toolchat.records import LabelledEpisode


def group_failures(played: Sequence[PlayedTask]) -> list[FailureGroup]:
    """Return a group for each trait of these tasks, largest first. One that nothing failed on has size 0."""
    exposed, failures = Counter[str](), defaultdict(list)
    for each in played:
        for episode in each.episodes:
            exposed.update(_traits_met(each, episode))
        for episode in each.failures:
            for cause in episode.causes:
                failures[cause].append(episode)
    groups = (
        FailureGroup(
            cause=cause, failed=len(failures[cause]), played=count, example=_example(failures[cause])
        )
        for cause, count in exposed.items()
    )
    return sorted(groups, key=lambda group: (-group.failed, group.played, group.cause))


def failure_rates(groups: Sequence[FailureGroup]) -> dict[str, float]:
    """Return each cause's failure rate, drawn towards the overall one where it has few episodes."""
    overall = sum(group.failed for group in groups) / (sum(group.played for group in groups) or 1)
    return {
        group.cause: (group.failed + PRIOR_TRIES * overall) / (group.played + PRIOR_TRIES) for group in groups
    }


def _traits_met(played: PlayedTask, episode: LabelledEpisode) -> Iterator[str]:
    """Yield the traits of the requests that an episode came to."""
    yield from traits_of_task(played.task, None if episode.reward else episode.request + 1) | {
        *episode.causes
    }


def _example(failures: Sequence[LabelledEpisode]) -> str | None:
    """Return the id of the shortest failure, among those with the group's commonest mistake."""
    mistakes = Counter(episode.mistake for episode in failures)
    typical = min(failures, key=lambda each: (-mistakes[each.mistake], each.wrong_turn or 0), default=None)
    return typical.id if typical else None
