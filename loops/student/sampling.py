"""The cheaper way to learn from episodes: sample them once, and keep what the checks make of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from loops.settings.student import StudentSettings
from synth.environment.simulation import Simulation, load_classifiers
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import Episode
from synth.task import Task
from toolchat.identity import content_id, seed_from
from toolchat.models.client import unload_chat_model
from toolchat.records import Message, Reject, Tool


class SampledEpisode(NamedTuple):
    """One that passed and, for a pair, one that failed with the same user."""

    id: str
    tools: Sequence[Tool]
    passed: Sequence[Message]
    failed: Sequence[Message] = ()


def sample_episodes(
    student: StudentSettings, simulation: Simulation, tasks: Sequence[Task], seed: int, cache: Path
) -> list[SampledEpisode | Reject]:
    """Play each task several times, and return the episodes or pairs that the training method takes."""
    assert student.train
    count = student.train.generations
    load_classifiers()
    plays = [
        simulation.play(task, ModelAgent(student, seed_from(seed, task.id, number)), seed)
        for task in tasks
        for number in range(count)
    ]
    cache.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(cache.with_suffix(".sampling")):  # One rank samples, and the others read its replies.
        episodes = play_all(plays, student, cache)
    unload_chat_model()
    return [
        kept
        for at, task in enumerate(tasks)
        for kept in _kept_of(task, episodes[at * count : (at + 1) * count], simulation, student.train.method)
    ]


def _kept_of(
    task: Task, episodes: Sequence[Episode], simulation: Simulation, method: str
) -> Iterator[SampledEpisode | Reject]:
    """Yield each distinct episode that passed. One that was cut off is on neither side."""
    whole = {
        content_id(episode.messages): episode
        for episode in episodes
        if episode.end in ("user_left", "turn_limit")
    }
    passed = {key: episode for key, episode in whole.items() if simulation.score(task, episode).has_passed}
    failed = [episode for key, episode in whole.items() if key not in passed]
    # One that has passed after a broken call would teach that call too.
    clean = {
        key: episode
        for key, episode in passed.items()
        if not any(reply.malformed for reply in episode.replies)
    }
    if not clean or (method == "dpo" and not failed):
        yield Reject(id=task.id, reason="none_failed" if clean else "none_passed")
        return
    for at, (key, episode) in enumerate(clean.items()):
        yield SampledEpisode(
            key, task.tools, episode.messages, failed[at % len(failed)].messages if method == "dpo" else ()
        )
