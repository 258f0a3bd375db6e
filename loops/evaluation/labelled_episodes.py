"""A model's sampled episodes, labelled by their tasks' checks, for a reward model to learn from."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from loops.evaluation.episodes import missing_reply
from synth.environment.mistakes import first_mistake
from synth.environment.simulation import Simulation, load_classifiers
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import Episode
from synth.task import Task
from toolchat.batching import batched
from toolchat.formats.openai import message_rows, tool_row
from toolchat.identity import content_id, seed_from
from toolchat.models.chat import ModelSettings
from toolchat.progress import track
from toolchat.records import Json, LabelledEpisode, Reject

SOLUTION = "solution"
"""The author of the episode that a task's own solution plays."""
TEMPERATURE = 0.9
"""For a model that is set to reply greedily, whose episodes would all be alike."""
_TASKS_AT_ONCE = 16


def play_and_label(
    model: ModelSettings,
    simulation: Simulation,
    tasks: Sequence[Task],
    samples: int,
    seed: int,
    cache: Path | None = None,
) -> Iterator[LabelledEpisode | Reject]:
    """Yield `samples` episodes of each task, and the solution's. They meet the same user, so they compare."""
    load_classifiers()  # Loaded later, they would put the model out of memory in mid-episode.
    model = model.model_copy(update={"temperature": model.temperature or TEMPERATURE})
    agents = [ModelAgent(model, seed_from(seed, sample) % 2**30) for sample in range(samples)]
    at_once = max(_TASKS_AT_ONCE, model.concurrency if model.base_url else 0)
    for chunk in track(list(batched(tasks, at_once)), "playing"):
        plays = [simulation.play(task, agent, seed) for task in chunk for agent in agents]
        played = iter(play_all(plays, model, cache))
        for task in chunk:
            for sample in range(samples):
                yield _labelled(simulation, task, next(played), model.model, content_id(model.model, sample))
            yield _labelled(simulation, task, simulation.solution(task, seed), SOLUTION, SOLUTION)


def episode_row(episode: LabelledEpisode) -> Json:
    """Return an episode in OpenAI's shape, which has the same messages at the same positions."""
    shown = {"tools": list(map(tool_row, episode.tools)), "messages": message_rows(episode.messages)}
    return episode.model_dump(exclude={"tools", "messages"}) | shown


def _labelled(
    simulation: Simulation, task: Task, episode: Episode, author: str, name: str
) -> LabelledEpisode | Reject:
    episode_id = f"{task.id}-{name[:8]}"
    if reason := missing_reply(episode):
        return Reject(id=episode_id, reason=str(episode.end), detail=reason)
    score = simulation.score(task, episode)
    mistake = first_mistake(task, simulation.world, episode, score)
    return LabelledEpisode(
        id=episode_id,
        task_id=task.id,
        split=task.split,
        author=author,
        tools=task.tools,
        messages=tuple(episode.messages),
        reward=float(score.has_passed),
        wrong_turn=mistake.turn if mistake else None,
        mistake=mistake.reason if mistake else None,
    )
