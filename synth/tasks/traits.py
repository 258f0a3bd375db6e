"""What may make a request hard: its tools, its user's behaviour, its kinds of value and its rules.

Failures are grouped by these, and a new task that is aimed at a failure keeps them."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from synth.task import PlannedCall, Task, UserRequest
from toolchat.records import Rule, Tool
from toolchat.schemas import is_id_field, listed_options, type_of

Cause = Literal["tool", "kind", "user", "value", "rule"]


def trait(cause: Cause, name: str) -> str:
    return f"{cause}: {name}"


LOOKED_UP, WORKED_OUT = trait("value", "taken from a result"), trait("value", "worked out")
CHANGES_A_VALUE, CALLS_IT_OFF = trait("user", "changes a value"), trait("user", "calls it off")
MISTYPES, FINDS_NOTHING = trait("user", "mistypes an id"), trait("user", "asks for what does not exist")
WANTS_THE_IMPOSSIBLE = trait("user", "asks for what the record's state rules out")


def traits_of_task(task: Task, requests: int | None = None) -> set[str]:
    """Return the traits of a task's first `requests`, or of them all."""
    tools = {tool.name: tool for tool in task.targets}
    found = (name for need in task.needs[:requests] for name in traits_of_request(need, tools))
    return {*found, *traits_of_setting(task)}


def traits_of_setting(task: Task) -> Iterator[str]:
    """Yield the traits that hold for every request of a task."""
    yield trait("kind", task.kind.replace("_", " "))
    for perturbation in task.perturbations:
        if perturbation.site == "intent":
            yield trait("user", f"{perturbation.name.replace('_', ' ')} (perturbed)")


def is_of_the_setting(name: str) -> bool:
    return name.startswith("kind:") or name.endswith("(perturbed)")


def traits_of_request(request: UserRequest, tools: Mapping[str, Tool]) -> set[str]:
    found = {*user_traits(request, tools), *(trait("tool", goal.tool) for goal in request.goals)}
    found |= {value_trait(step, name, tools) for step in request.solution for name in step.arguments}
    return found | set(map(rule_trait, _rules_at_stake(request, tools)))


def user_traits(request: UserRequest, tools: Mapping[str, Tool]) -> list[str]:
    goal, tool = request.goals[0], tools[request.goals[0].tool]
    signs: dict[str, Any] = {
        trait("user", "wants no call"): request.action == "answer",
        trait("user", "asks for what no tool does"): request.action == "refuse" and not request.barred_by,
        trait("user", "asks for what the policy forbids"): request.barred_by,
        trait("user", "holds values back"): request.withheld,
        trait("user", "consents in advance"): request.is_insistent
        or (request.action == "call" and tool.needs_consent and not request.barred_by),
        trait("user", "asks for two things at once"): request.goals[1:],
        trait("user", "asks about the result"): request.questions,
        trait("user", "chooses from what is offered"): any(step.is_offered for step in request.steps),
        CHANGES_A_VALUE: request.first_wanted or request.changes,
        CALLS_IT_OFF: request.is_called_off,
        MISTYPES: request.mistaken,
        FINDS_NOTHING: goal.status == 404,
        WANTS_THE_IMPOSSIBLE: goal.status == 409,
    }
    return [name for name, is_shown in signs.items() if is_shown] or [trait("user", "says it all at once")]


def value_trait(step: PlannedCall, argument: str, tools: Mapping[str, Tool]) -> str:
    """Return where an argument's value is from or, if the user gives it, what sort of value it is."""
    if link := step.links.get(argument):
        return WORKED_OUT if link.share else LOOKED_UP if link.path else trait("value", "said earlier")
    schema = tools[step.tool].properties.get(argument, {})
    signs: dict[str, Any] = {
        "from the system prompt": argument in step.from_context,
        "id": argument in step.nouns or is_id_field(argument),
        "listed option": listed_options(schema),
        "date or time": schema.get("format") in ("date", "time", "date-time"),
        "number": type_of(schema) in ("integer", "number"),
        "flag": type_of(schema) == "boolean",
        "list or object": type_of(schema) in ("array", "object"),
    }
    return trait("value", next((name for name, is_shown in signs.items() if is_shown), "text"))


def rule_trait(rule: Rule) -> str:
    return trait("rule", rule.name)


def _rules_at_stake(request: UserRequest, tools: Mapping[str, Tool]) -> Iterator[Rule]:
    """Yield the rules for which the solution does something: it declines, looks first, or confirms."""
    yield from filter(None, [request.barred_by])
    for goal in request.goals if request.solution or request.is_called_off else ():
        yield from (rule for rule in tools[goal.tool].rules if rule.kind == "before")
        if tools[goal.tool].needs_consent:
            yield Rule(kind="confirm", tool=goal.tool)
