"""Simulated trial and error: play a new task in the world, learn what went wrong, and play it again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from loops.student.experience.few_shot_index import FewShotIndex, SolvedExample, first_exchange_of
from synth.environment.mistakes import first_mistake
from synth.environment.simulation import Simulation, load_classifiers
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import Episode, Utterance
from synth.pausing import Pausing
from synth.task import Task
from synth.tasks.planning import Planner
from toolchat.formats.replies import render_reply
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.records import Call, Record

_DRAWS_PER_TRIAL = 3


class Exploration(Record):
    id: str
    """Of the task."""
    request: str
    call: Call
    """The right one."""
    tries: tuple[str, ...]
    mistakes: tuple[str, ...]
    is_solved: bool


def sample_novel_plans(
    tool: str, count: int, planner: Planner, remembered: Iterable[Call], seed: str, round: int
) -> list[Task]:
    """Return plans for calls to a tool, preferring the sets of arguments that have been tried least."""
    drawn = (
        planner.plan_call(tool, content_id(seed, tool, at), round, at)
        for at in range(_DRAWS_PER_TRIAL * count)
    )
    plans = [plan for plan in drawn if isinstance(plan, Task)]
    tried = Counter(frozenset(call.arguments) for call in remembered if call.name == tool)

    def argument_names(plan: Task) -> frozenset[str]:
        return frozenset(plan.needs[0].steps[0].arguments)

    chosen: list[Task] = []
    while plans and len(chosen) < count:
        chosen.append(novel := min(plans, key=lambda plan: tried[argument_names(plan)]))
        plans.remove(novel)
        tried[argument_names(novel)] += 1
    return chosen


@dataclass(frozen=True)
class Explorer:
    model: ModelSettings
    simulation: Simulation
    few_shot: FewShotIndex
    tries: int
    cache: Path | None = None

    def explore(self, tasks: Sequence[Task]) -> list[tuple[Exploration, SolvedExample | None]]:
        """Play each task until it passes or is out of tries. Return how it went, and any example from it."""
        load_classifiers()
        return play_all(list(map(self._trial, tasks)), self.model, self.cache)

    def _trial(self, task: Task) -> Pausing[tuple[Exploration, SolvedExample | None]]:
        tries, mistakes, is_solved = list[str](), list[str](), False
        while len(tries) < self.tries and not is_solved:
            agent = _Advised(ModelAgent(self.model, len(tries)), self.few_shot, tuple(mistakes))
            episode = yield from self.simulation.play(task, agent)
            score = self.simulation.score(task, episode)
            mistake = first_mistake(task, self.simulation.world, episode, score)
            tries.append("\n".join(map(render_reply, episode.replies)))
            mistakes += [mistake.reason] if mistake else []
            is_solved = score.has_passed and not mistake
        request, call = episode.messages[1].content, task.needs[0].goals[0].call
        exploration = Exploration(
            id=task.id,
            request=request,
            call=call,
            tries=tuple(tries),
            mistakes=tuple(mistakes),
            is_solved=is_solved,
        )
        # A request that it gets right at once teaches nothing. If it never does, the solution shows how.
        shown = episode if is_solved else self.simulation.solution(task)
        example = first_exchange_of(task.id, shown.messages, call, self.model.model) if mistakes else None
        lessons = {"mistakes": tuple(dict.fromkeys(mistakes)), "is_explored": True}
        return exploration, example and example.model_copy(update=lessons)


@dataclass(frozen=True)
class _Advised:
    """An agent whose system prompt has the nearest solved examples, and its earlier tries' mistakes."""

    agent: ModelAgent
    few_shot: FewShotIndex
    mistakes: Sequence[str]

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        [(system, _)] = self.few_shot.add_examples([(episode.tools, tuple(episode.messages[:2]))])
        notes = "".join(
            f"\nAn earlier try went wrong: {mistake}." for mistake in dict.fromkeys(self.mistakes)
        )
        advised = system.model_copy(update={"content": system.content + notes})
        return self.agent.reply(Episode(episode.tools, [advised, *episode.messages[1:]]))
