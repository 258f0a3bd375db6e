"""How any agent plays a task, and what it earns. Nothing here holds an episode's state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from reward.grading.consent.model import load_consent_model
from synth.episodes.listening_user import ListeningUser
from synth.episodes.planned import new_episode, play_solution, solution_agent, users_wishes
from synth.episodes.rollout import Agent, Episode, Utterance, play
from synth.episodes.solution import Solution
from synth.episodes.user import UserVoice
from synth.execution.executor import WORLD
from synth.execution.real import RealResult
from synth.lines import Line, Lines
from synth.listening.acts import load_listener
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.settings import EnvironmentSettings
from synth.task import Task
from synth.tasks.scoring import TaskScore, call_in_task, score_episode
from synth.wording.phrasebook import Phrasebook, Voice
from synth.wording.spoken import ENGLISH
from synth.world.world import World
from synth.writers.voices import ModelVoice, stored_text
from synth.writers.whole import Style
from toolchat.errors import InputError
from toolchat.identity import seeded
from toolchat.models.chat import ModelSettings
from toolchat.records import Call, Message, Split

_SPARE_TURNS = 6
"""By default an agent may take twice the turns of the solution, and this many more."""


class WorldTools:
    """Runs one episode's calls in its own state of the world."""

    def __init__(self, world: World, task: Task) -> None:
        self._world, self._task, self._state = world, task, world.start(task.today, task.state)

    def run(self, calls: Sequence[Call]) -> Pausing[list[RealResult]]:
        yield from ()
        results = (call_in_task(self._task, self._world, self._state, call) for call in calls)
        return [RealResult(result.value, WORLD) for result in results]


@dataclass(frozen=True)
class Simulation:
    world: World
    tasks: Mapping[str, Task]
    system_prompt: str = ""
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    settings: EnvironmentSettings = field(default_factory=EnvironmentSettings)

    def task(self, task_id: object) -> Task:
        if isinstance(task_id, str) and task_id in self.tasks:
            return self.tasks[task_id]
        raise InputError(
            f"task {task_id!r:.60}", "there is no such task", "Take an `id` from the list of tasks."
        )

    def tasks_of(self, split: Split) -> list[Task]:
        return [task for task in self.tasks.values() if task.split == split]

    def start(self, task: Task) -> Episode:
        return new_episode(task, self.system_prompt)

    def play(
        self, task: Task, agent: Agent, seed: int = 0, episode: Episode | None = None
    ) -> Pausing[Episode]:
        """Play a task with the user of this `seed`. It waits only for `Ask`s, and for the agent's jobs."""
        return self._play(task, episode or self.start(task), agent, seed, self.settings.voice)

    def score(self, task: Task, episode: Episode) -> TaskScore:
        return score_episode(task, self.world, episode.messages)

    def reward(self, score: TaskScore) -> float:
        return score.partial_credit if self.settings.credit == "partial" else float(score.has_passed)

    def solution(self, task: Task, seed: int = 0) -> Episode:
        """Return the solution's episode, in the phrasebook's words unless they are misheard."""
        episode = self.play_solution(task, seed, self.phrasebook)
        if self.phrasebook.wordings and not self.score(task, episode).has_passed:
            return self.play_solution(task, seed, Phrasebook())
        return episode

    def play_solution(self, task: Task, seed: int, wording: Phrasebook) -> Episode:
        """Play a task's solution against the user, who hears only its words, as they do any agent's."""
        agent = _Worded(self.solution_agent(task), replace(self.voice_of_solution(task, seed), book=wording))
        [episode] = run_in_step([self._play(task, self.start(task), agent, seed, None)], list)
        return episode

    def solution_agent(self, task: Task, first: int = 0) -> Solution:
        """Return the agent that knows a task's solution, from the request at position `first` on."""
        wishes = users_wishes(task, task.seed, self._language(task))
        return solution_agent(wishes, Perturber((), task.seed), first)

    def voice_of_solution(self, task: Task, seed: int) -> Voice:
        def is_fixed(_: Line) -> bool:
            return task.has_one_voice

        return Voice(self.phrasebook, seeded(task.seed, "solution", seed), self._language(task), "", is_fixed)

    def planned_messages(self, task: Task) -> Sequence[Message]:
        """Return a task's dialogue in plain words, which takes no model. It shows how long an episode is."""
        return play_solution(task, self.system_prompt, Perturber((), task.seed)).dialogue.messages

    def _play(
        self, task: Task, episode: Episode, agent: Agent, seed: int, speaker: ModelSettings | None
    ) -> Pausing[Episode]:
        users_seed, language = f"{task.seed}/{seed}", self._language(task)
        of_the_request = [
            perturbation for perturbation in task.perturbations if perturbation.site == "intent"
        ]
        user = ListeningUser(
            users_wishes(task, users_seed, language),
            Perturber(of_the_request, task.seed),
            seeded(users_seed, "user"),
            self._voice(users_seed, language, speaker),
            episode.calls,
        )
        planned_turns = sum(message.role == "assistant" for message in self.planned_messages(task))
        max_turns = self.settings.max_turns or 2 * planned_turns + _SPARE_TURNS
        return play(episode, user, agent, WorldTools(self.world, task), max_turns)

    def _voice(self, seed: str, language: str, speaker: ModelSettings | None) -> UserVoice:
        stored = Voice(self.phrasebook, seeded(seed, "words"), language)
        model = speaker and ModelVoice(speaker, Style(language, "natural", "in touch with support"), seed)

        def say(lines: Lines, episode: Episode) -> Pausing[str]:
            reworded = (yield from model.reword(lines, episode)) if model else None
            return reworded or stored_text(stored, lines)

        return say

    def _language(self, task: Task) -> str:
        return seeded(task.seed, "language").choice(self._languages)

    @cached_property
    def _languages(self) -> list[str]:
        return sorted({wording.language for wording in self.phrasebook.wordings}) or [ENGLISH]


@dataclass(frozen=True)
class _Worded:
    agent: Agent
    voice: Voice

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        said = yield from self.agent.reply(episode)
        if not said.lines:
            return said._replace(message=Message(role="assistant", calls=said.message.calls))
        return said._replace(message=Message(role="assistant", content=stored_text(self.voice, said.lines)))


def load_classifiers() -> None:
    """Load the listener and the consent model now, and not when an episode first needs them."""
    load_listener()
    load_consent_model()


def playable_tasks(tasks: Sequence[Task], world: World) -> dict[str, Task]:
    """Return by id those tasks whose every call the world answers, with a user who keeps to the agenda."""
    return {
        task.id: task.model_copy(update={"situation": None})
        for task in tasks
        if task.checks and all(world.models(step.tool) for step in task.solution)
    }
