"""Plans that keep to a policy: values within its limits, and first the calls that must come first."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from reward.grading.policy import has_same_subject, permits, values_beyond_limit
from synth.plans import PlannedCall, UserRequest
from synth.tasks.shapes import Composer, Undrawable
from synth.values.drawing import draw, listed_options
from synth.values.kinds import Scene
from toolchat.identity import seeded
from toolchat.records import Call, Json, Rule, Tool
from toolchat.schemas import is_valid, mapped_at, schema_at, type_of

_DRAWS = 12


def compliant(needs: Sequence[UserRequest], composer: Composer) -> list[UserRequest]:
    tools = composer.catalogue.index.tools
    made: list[Call] = []

    def first_steps(step: PlannedCall) -> Iterator[PlannedCall]:
        for name in (rule.first for rule in tools[step.tool].rules if rule.first):
            if not any(each.name == name and has_same_subject(each, step.call) for each in made):
                first = within_limits(composer.prerequisite(tools[name], step), tools[name])
                yield from first_steps(first)
                made.append(first.call)
                yield first

    kept = []
    for need in needs:
        steps = tuple(within_limits(step, tools[step.tool]) for step in need.steps)
        made += [step.call for step in steps if step.is_look_up]
        goals = [step for step in steps if not step.is_look_up and need.action not in ("refuse", "answer")]
        firsts = tuple(first for step in goals for first in first_steps(step))
        made += [step.call for step in goals]
        kept.append(need.model_copy(update={"steps": steps, "prerequisites": firsts}))
    return kept


def within_limits(step: PlannedCall, tool: Tool) -> PlannedCall:
    """A value is mended the same way wherever it stands, so a follow-up still repeats it."""
    arguments = step.arguments
    for rule in (rule for rule in tool.rules if rule.argument):
        if beyond := values_beyond_limit(rule, arguments, tool):
            inside = _inside(rule, tool, seeded(rule, beyond[0]))
            arguments = with_value(arguments, rule, _one_of(inside, seeded(beyond[0])), tool)
    return step.model_copy(update={"arguments": arguments})


def astride(rule: Rule, tool: Tool, rng: Random) -> tuple[Any, Any]:
    """A value that the limit forbids, and one that it permits. Half are as near to it as can be."""
    schema, bounds = _schema(rule, tool), [each for each in (rule.min, rule.max) if each is not None]
    if bounds and not rule.allowed:
        unit = _grid_of(schema)
        reach = unit if rng.random() < 0.5 else max(abs(max(bounds)) * rng.uniform(0.05, 2), unit)
        options = [_as_typed(bound + side * reach, schema, unit) for bound in bounds for side in (-1, 1)]
        inside = [_as_typed(each, schema, unit) for each in bounds] if reach == unit else []
    else:
        options, inside = listed_options(schema) or _drawn(rule, schema, rng), []
    outside = [each for each in options if is_valid(each, schema) and not permits(rule, each)]
    inside = [each for each in inside if is_valid(each, schema)] or _inside(rule, tool, rng)
    return _one_of(outside, rng), _one_of(inside, rng)


def with_value(arguments: Json, rule: Rule, value: Any, tool: Tool) -> Json:
    path = rule.argument or ""
    if path in tool.properties and path not in arguments:
        arguments = arguments | {path: [value] if type_of(tool.properties[path]) == "array" else value}
    return dict(mapped_at(arguments, path, lambda _: value))


def _one_of(options: Sequence[Any], rng: Random) -> Any:
    if not options:
        raise Undrawable("no valid value lies on that side of a limit")
    return rng.choice(options)


def _inside(rule: Rule, tool: Tool, rng: Random) -> list[Any]:
    schema = _schema(rule, tool)
    options = list(rule.allowed or listed_options(schema))
    if not options:
        low = rule.min if rule.min is not None else min(0, 2 * (rule.max or 0))
        high = rule.max if rule.max is not None else low + 2 * max(abs(low), 5)
        unit = _grid_of(schema)
        shares = (rng.uniform(0.1, 1) for _ in range(_DRAWS))
        options = [_as_typed(low + share * (high - low), schema, unit) for share in shares]
    return [each for each in options if is_valid(each, schema) and permits(rule, each)]


def _drawn(rule: Rule, schema: Json, rng: Random) -> list[Any]:
    name = (rule.argument or "").rpartition(".")[2]
    values = [draw(name, schema, Scene(rng), required=True) for _ in range(_DRAWS)]
    return [each for each in values if each is not None]


def _grid_of(schema: Json) -> float:
    unit: float = schema.get("multipleOf", 1 if type_of(schema) == "integer" else 0.01)
    return unit


def _as_typed(number: float, schema: Json, unit: float) -> Any:
    """On the schema's grid. Some APIs take an amount as text."""
    rounded = round(round(number / unit) * unit, 6)
    number = int(rounded) if rounded == int(rounded) else rounded
    return str(number) if type_of(schema) == "string" else number


def _schema(rule: Rule, tool: Tool) -> Json:
    return schema_at(tool.parameters, rule.argument or "") or {}
