"""Simulated trial and error: sample a request, try it, read the result, and try again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from loops.student.experience.few_shot_index import FewShotIndex, Prompt, SolvedExample
from reward.grading import rules
from reward.grading.checks import violations
from reward.grading.settings import GradingSettings
from synth.environment.simulation import WorldTools
from synth.episodes.model_agent import ModelAgent, play_all
from synth.episodes.rollout import Episode, Utterance, play
from synth.pausing import Pausing
from synth.task import Task
from synth.tasks.planning import Planner
from synth.world.world import World
from toolchat.formats.replies import render_reply
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.records import Call, Case, Grade, Message, Record

_DRAWS_PER_TRIAL = 3
_OBJECTION = Message(role="user", content="That is not what I asked for. Please try again.")


class Exploration(Record):
    id: str
    """Of the dialogue."""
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


@dataclass
class _ObjectingUser:
    """Grades each try, and leaves at a right one. A wrong one that has no error gets an objection."""

    case: Case
    grading: GradingSettings
    prompt_length: int
    tries: list[Message] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    is_solved: bool = False

    def reply(self, episode: Episode) -> Pausing[list[Utterance] | None]:
        yield from ()
        if len(episode.messages) == self.prompt_length:
            return []
        self.tries.append(reply := episode.replies[-1])
        grade = rules.grade(self.case, reply, self.grading)
        self.is_solved = isinstance(grade, Grade) and grade.correct
        if self.is_solved:
            return None
        self.mistakes += grade.faults[:1] if isinstance(grade, Grade) else ()
        has_errors = reply.malformed or any(violations(call, self.case.tools) for call in reply.calls)
        return [] if has_errors else [Utterance(_OBJECTION)]


@dataclass(frozen=True)
class Explorer:
    model: ModelSettings
    world: World
    grading: GradingSettings
    tries: int
    cache: Path | None = None

    def explore(self, cases: Sequence[tuple[Case, Task]], few_shot: FewShotIndex) -> list[Exploration]:
        """Have the model try each case until it is right or out of tries, and return how each went."""
        prompts = few_shot.add_examples([(case.tools, case.prompt) for case, _ in cases])
        trials = [
            self._trial(case, task, prompt) for (case, task), prompt in zip(cases, prompts, strict=True)
        ]
        return play_all(trials, self.model, self.cache)

    def _trial(self, case: Case, task: Task, prompt: Prompt) -> Pausing[Exploration]:
        user, tools = _ObjectingUser(case, self.grading, len(prompt)), WorldTools(self.world, task)
        yield from play(Episode(case.tools, list(prompt)), user, ModelAgent(self.model), tools, self.tries)
        return Exploration(
            id=case.dialogue_id,
            request=case.prompt[-1].content,
            call=case.reference.calls[0],
            tries=tuple(map(render_reply, user.tries)),
            mistakes=tuple(user.mistakes),
            is_solved=user.is_solved,
        )


def as_solved_example(exploration: Exploration, writer: str) -> SolvedExample:
    return SolvedExample(
        dialogue_id=exploration.id,
        request=exploration.request,
        call=exploration.call,
        writer=writer,
        mistakes=exploration.mistakes,
        is_explored=True,
    )
