"""Simulated trial and error: sample a request, try it, read the result, and try again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from loops.student.experience.few_shot_index import FewShotIndex, Prompt, SolvedExample
from reward.grading import rules
from reward.grading.checks import violations
from reward.grading.settings import GradingSettings
from synth.task import Task
from synth.tasks.planning import Planner
from synth.world.state import State
from synth.world.world import World
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.replies import render_reply
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings, Request, whole_reply
from toolchat.models.client import complete_all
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
class _ExplorationState:
    case: Case
    prompt: Prompt
    state: State
    tries: list[Message] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    is_solved: bool = False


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
        episodes = [
            _ExplorationState(case, prompt, self.world.start(task.today, task.state))
            for (case, task), prompt in zip(cases, prompts, strict=True)
        ]
        for number in range(self.tries):
            going = [episode for episode in episodes if not episode.is_solved]
            requests = [
                Request(messages=episode.prompt, tools=episode.case.tools, seed=number) for episode in going
            ]
            for episode, outcome in zip(going, complete_all(self.model, requests, self.cache), strict=True):
                if reply := whole_reply(outcome):
                    self._record_try(episode, reply)
        return [
            Exploration(
                id=episode.case.dialogue_id,
                request=episode.case.prompt[-1].content,
                call=episode.case.reference.calls[0],
                tries=tuple(map(render_reply, episode.tries)),
                mistakes=tuple(episode.mistakes),
                is_solved=episode.is_solved,
            )
            for episode in episodes
        ]

    def _record_try(self, episode: _ExplorationState, reply: Message) -> None:
        """Grade one try, and add the feedback an agent would get: results, errors or the user's objection."""
        grade = rules.grade(episode.case, reply, self.grading)
        episode.tries.append(reply)
        episode.is_solved = isinstance(grade, Grade) and grade.correct
        episode.mistakes += grade.faults[:1] if isinstance(grade, Grade) and not grade.correct else ()
        errors = [violations(call, episode.case.tools) for call in reply.calls]
        results = [
            {"error": error[0].detail} if error else self.world.call(episode.state, call).value
            for call, error in zip(reply.calls, errors, strict=True)
        ]
        heard = [
            Message(role="tool", content=as_text(result), answers=at) for at, result in enumerate(results)
        ]
        episode.prompt += (reply, *heard, *([] if any(errors) else [_OBJECTION]))


def as_solved_example(exploration: Exploration, writer: str) -> SolvedExample:
    return SolvedExample(
        dialogue_id=exploration.id,
        request=exploration.request,
        call=exploration.call,
        writer=writer,
        mistakes=exploration.mistakes,
        is_explored=True,
    )
