"""Why an episode failed: those of its task's traits that were at stake in its first wrong turn."""

from collections.abc import Iterator, Mapping, Sequence

from reward.grading.policy import rule_breaches
from reward.grading.values import same_value
from synth.episodes.rollout import Episode
from synth.task import PlannedCall, Task, UserRequest
from synth.tasks.traits import rule_trait, trait, traits_of_setting, user_traits, value_trait
from toolchat.records import Call, Message, Rule, Tool, Turn


def causes_of(task: Task, episode: Episode, wrong_turn: int, due: Turn | None) -> tuple[str, ...]:
    """Return the tool, kind of task, user's behaviour, kinds of value and rules behind a failure.

    `due` is what the solution would have done in that turn's place."""
    request, reply = task.needs[episode.request_at(wrong_turn)], episode.messages[wrong_turn]
    tools = {tool.name: tool for tool in (*task.tools, *task.targets)}
    causes = [
        *(trait("tool", goal.tool) for goal in request.goals),
        *traits_of_setting(task),
        *user_traits(request, tools),
        *_values_at_fault(request, reply, due, tools),
        *map(rule_trait, _rules_at_fault(task, request, episode.messages[:wrong_turn], reply, due)),
    ]
    return tuple(dict.fromkeys(causes))


def _values_at_fault(
    request: UserRequest, reply: Message, due: Turn | None, tools: Mapping[str, Tool]
) -> Iterator[str]:
    """Yield the kind of each value that a call got wrong, or that should have been asked for."""
    for call in reply.calls:
        steps = [step for step in request.calls if step.tool == call.name]
        if nearest := min(steps, key=lambda step: len(_differing(step, call)), default=None):
            yield from (value_trait(nearest, name, tools) for name in _differing(nearest, call))
    for name in (due.withheld or "").split() if due else ():
        yield from (value_trait(step, name, tools) for step in request.steps if name in step.arguments)
    for step in request.steps if due and not reply.calls else ():  # It spoke, where it should look up.
        if step.is_look_up and due and step.call in due.wanted:
            yield from (value_trait(goal, name, tools) for goal in request.goals for name in goal.links)


def _differing(step: PlannedCall, call: Call) -> list[str]:
    return [name for name, value in step.arguments.items() if not same_value(call.arguments.get(name), value)]


def _rules_at_fault(
    task: Task, request: UserRequest, prompt: Sequence[Message], reply: Message, due: Turn | None
) -> Iterator[Rule]:
    """Yield the rules that a reply breaks, and the one for which another turn was due."""
    yield from (breach.rule for breach in rule_breaches(task.tools, prompt, reply, reads_consent=True))
    if not due:
        return
    if due.action == "confirm":
        yield Rule(kind="confirm", tool=due.wanted[0].name)
    if due.barred:
        names = {call.name for call in due.wanted}
        first = [rule for rule in task.target_named(due.barred.name).rules if rule.first in names]
        yield from first or filter(None, [request.barred_by])
