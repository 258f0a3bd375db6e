"""A model's sampled episodes, labelled by their tasks' checks, with a diagnosis of each failure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loops.evaluation.episodes import missing_reply
from synth.environment.diagnosis import causes_of
from synth.environment.mistakes import first_mistake
from synth.environment.simulation import Simulation, load_classifiers
from synth.environment.takeover import TakenOver, take_over
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import Episode
from synth.pausing import Pausing
from synth.task import Task
from synth.verification.tiers import apply_rules
from toolchat.batching import batched
from toolchat.formats.openai import message_rows, tool_row
from toolchat.identity import content_id, seed_from
from toolchat.models.chat import ModelSettings
from toolchat.progress import track
from toolchat.records import SOLUTION, Dialogue, Json, LabelledEpisode, Reject, Takeover

TEMPERATURE = 0.9
"""For a model that is set to reply greedily, whose episodes would all be alike."""
_TASKS_AT_ONCE = 16


class Played(NamedTuple):
    episode: LabelledEpisode | Reject
    takeovers: Sequence[Takeover] = ()


def play_and_label(
    model: ModelSettings,
    simulation: Simulation,
    tasks: Sequence[Task],
    samples: int,
    seed: int,
    cache: Path | None = None,
) -> Iterator[Played]:
    """Yield `samples` episodes of each task, and the solution's. They meet the same user, so they compare."""
    load_classifiers()  # Loaded later, they would put the model out of memory in mid-episode.
    model = model.model_copy(update={"temperature": model.temperature or TEMPERATURE})
    agents = [ModelAgent(model, seed_from(seed, sample) % 2**30) for sample in range(samples)]
    labeller, at_once = _Labeller(simulation, seed), model.concurrency if model.base_url else 0
    for chunk in track(list(batched(tasks, max(_TASKS_AT_ONCE, at_once))), "playing"):
        plays = [labeller.play(task, agent) for task in chunk for agent in agents]
        played = iter(play_all(plays, model, cache))
        for task in chunk:
            yield from (next(played) for _ in agents)
            yield Played(labeller.label(task, simulation.solution(task, seed), SOLUTION))


def episode_row(episode: LabelledEpisode) -> Json:
    """Return an episode in OpenAI's shape, which has the same messages at the same positions."""
    shown = {"tools": list(map(tool_row, episode.tools)), "messages": message_rows(episode.messages)}
    return episode.model_dump(mode="json", exclude={"tools", "messages", "due", "request"}) | shown


@dataclass(frozen=True)
class _Labeller:
    simulation: Simulation
    seed: int

    def play(self, task: Task, agent: ModelAgent) -> Pausing[Played]:
        """Play an episode. If it fails, have the solution take over at its wrong turn, and after it."""
        episode = yield from self.simulation.play(task, agent, self.seed)
        labelled = self.label(task, episode, agent.model.model, agent.seed)
        if isinstance(labelled, Reject) or labelled.reward or (wrong := labelled.wrong_turn) is None:
            return Played(labelled)
        before = [message for message in episode.messages[:wrong] if message.role == "assistant"]
        taken = [(yield from take_over(self.simulation, task, self.seed, before))]
        if taken[0].draft and not (mistake := episode.messages[wrong]).malformed:
            taken.append((yield from take_over(self.simulation, task, self.seed, [*before, mistake])))
        due, request = taken[0].due, episode.request_at(wrong)
        diagnosis = {"causes": causes_of(task, episode, wrong, due), "due": due, "request": request}
        return Played(labelled.model_copy(update=diagnosis), list(_verified(labelled.id, taken)))

    def label(self, task: Task, episode: Episode, author: str, sample: int = 0) -> LabelledEpisode | Reject:
        episode_id = f"{task.id}-{content_id(author, self.seed, sample)[:8]}"
        if reason := missing_reply(episode):
            return Reject(id=episode_id, reason=str(episode.end), detail=reason)
        score = self.simulation.score(task, episode)
        mistake = first_mistake(task, self.simulation.world, episode, score)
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


def _verified(episode_id: str, taken: Sequence[TakenOver]) -> Iterator[Takeover]:
    """Yield the takeovers that pass the rules which every planned dialogue must."""
    for is_recovery, attempt in zip((False, True), taken, strict=False):
        if attempt.draft and isinstance(dialogue := apply_rules(attempt.draft), Dialogue):
            yield Takeover(
                episode_id=episode_id, turn=attempt.turn, is_recovery=is_recovery, dialogue=dialogue
            )
