"""The first turn at which an episode went wrong, from what the world, the checks and the user know."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reward.grading.values import same_value
from synth.episodes.rollout import Episode, MadeCall
from synth.task import PlannedCall, Task
from synth.tasks.scoring import TaskScore, score_episode
from synth.world.world import World
from toolchat.records import Call

_IRREVERSIBLE = ("policy", "stray_write")
"""The checks that one call can fail for good."""


class Mistake(NamedTuple):
    turn: int
    """Its position among the episode's messages."""
    reason: str


def first_mistake(task: Task, world: World, episode: Episode, score: TaskScore) -> Mistake | None:
    """Return an episode's first mistake. One that passed may have recovered from it, or have none.

    Where a check has failed and no turn is to blame, the agent has left something out, so it is the last."""
    found = [
        *_irreversible_calls(task, world, episode, score),
        *_wrong_calls(task, episode, has_passed=score.has_passed),
        *(Mistake(turn, complaint) for turn, complaint in episode.complaints.items()),
    ]
    turns = [at for at, message in enumerate(episode.messages) if message.role == "assistant"]
    if score.first_failure and turns:
        found.append(Mistake(turns[-1], score.first_failure))
    return min(found, key=lambda mistake: mistake.turn, default=None)


def _irreversible_calls(task: Task, world: World, episode: Episode, score: TaskScore) -> Iterator[Mistake]:
    failed = {check.name for check in score.failures if check.name in _IRREVERSIBLE}
    for at, message in enumerate(episode.messages if failed else ()):
        if message.calls:
            so_far = score_episode(task, world, episode.messages[: at + 1])
            yield from (Mistake(at, check.detail) for check in so_far.failures if check.name in failed)


def _wrong_calls(task: Task, episode: Episode, *, has_passed: bool) -> Iterator[Mistake]:
    """Yield the turns whose calls fail unplanned, or stand in for a planned call that was never made."""
    planned = [step for need in task.needs for step in need.calls]
    planned += [need.mistaken for need in task.needs if need.mistaken]
    unmade = {
        step.tool for step in task.solution if not any(_is_made_by(step, made) for made in episode.calls)
    }
    made_calls = iter(episode.calls)
    for at, message in enumerate(episode.messages):
        if message.malformed:
            yield Mistake(at, "a call cannot be read")
        for made in (next(made_calls) for _ in message.calls):
            if made.has_failed and not _is_planned_to_fail(made, planned):
                yield Mistake(at, f"{made.call.name} fails")
            elif (
                not has_passed
                and made.call.name in unmade
                and not any(_is_made_by(step, made) for step in planned)
            ):
                yield Mistake(at, f"{made.call.name} has other values than the user wants")


def _is_made_by(step: PlannedCall, made: MadeCall) -> bool:
    """Whether a call is the planned one, or as good as it, since it has the same result."""
    return is_same_call(step.call, made.call) or (made.call.name, made.result) == (
        step.tool,
        step.world_result,
    )


def is_same_call(wanted: Call, made: Call) -> bool:
    return made.name == wanted.name and same_value(made.arguments, wanted.arguments)


def _is_planned_to_fail(made: MadeCall, planned: Sequence[PlannedCall]) -> bool:
    return any(step.status != 200 and _is_made_by(step, made) for step in planned)
