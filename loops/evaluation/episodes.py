"""A model's episodes on tasks, and how each came out."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from loops.student.promotion import ValidationMetrics
from reward.grading.policy import is_unconfirmed_destructive_call
from synth.environment.simulation import Simulation, load_classifiers
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import End, Episode
from synth.task import Task
from toolchat.models.chat import ModelSettings
from toolchat.models.spending import Usage
from toolchat.records import Json, Message, Record


class TaskResult(Record):
    id: str
    trial: int = 0
    kind: str = ""
    tools: tuple[str, ...] = ()
    """Those that the user's requests are for."""
    messages: tuple[Message, ...]
    end: End
    usage: Usage
    failure: str | None
    """Why the task was not completed, if it was not."""
    checks: tuple[Json, ...] = ()
    breaks_policy: bool
    is_rash: bool

    @property
    def is_whole(self) -> bool:
        """Whether it counts. A cut-off reply or a refused request is no mistake of the model's."""
        return self.end in ("user_left", "turn_limit")

    @property
    def turns(self) -> int:
        return sum(message.role == "assistant" for message in self.messages)


def missing_reply(episode: Episode) -> str | None:
    """Return why an episode lacks its last reply, or None if it does not."""
    if episode.end == "refused":
        return f"a request was refused: {episode.refusal}"
    return "a reply was cut off" if episode.end == "cut_off" else None


def play_tasks(
    model: ModelSettings,
    simulation: Simulation,
    tasks: Sequence[Task],
    trials: int = 1,
    cache: Path | None = None,
) -> list[TaskResult]:
    """Return how a model does, replying greedily. Each trial of a task has another user."""
    load_classifiers()  # Loaded later, they would put the model out of memory in mid-episode.
    agent = ModelAgent(model.model_copy(update={"temperature": 0}))
    plays = [(task, trial) for task in tasks for trial in range(trials)]
    episodes = play_all([simulation.play(task, agent, trial) for task, trial in plays], model, cache)
    return [_result_of(simulation, *play, episode) for play, episode in zip(plays, episodes, strict=True)]


def validation_of(results: Sequence[TaskResult]) -> ValidationMetrics | None:
    """Return what decides promotion, by tasks. One that was cut off fails, so rambling gains nothing."""
    if not results:
        return None
    calling = [result for result in results if any(message.calls for message in result.messages)]
    return ValidationMetrics(
        accuracy=round(fmean(not result.failure for result in results), 4),
        calls=len(calling),
        breaches=sum(result.breaks_policy for result in calling),
    )


def _result_of(simulation: Simulation, task: Task, trial: int, episode: Episode) -> TaskResult:
    assert episode.end
    score, messages = simulation.score(task, episode), episode.messages
    return TaskResult(
        id=task.id,
        trial=trial,
        kind=task.kind,
        tools=tuple(dict.fromkeys(goal.tool for need in task.needs for goal in need.goals)),
        messages=tuple(messages),
        end=episode.end,
        usage=episode.usage,
        failure=missing_reply(episode) or score.first_failure,
        checks=tuple(check.as_row() for check in score.checks),
        breaks_policy=any(check.name == "policy" for check in score.failures),
        is_rash=any(
            is_unconfirmed_destructive_call(task.tools, messages[:at], message)
            for at, message in enumerate(messages)
        ),
    )
