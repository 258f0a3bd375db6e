"""Values on either side of a policy's limits."""

from collections.abc import Sequence
from random import Random
from typing import Any

from reward.grading.policy import permits, values_beyond_limit
from synth.tasks.arguments import SamplingError
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value
from toolchat.identity import seeded
from toolchat.records import Json, Rule, Tool
from toolchat.schemas import is_valid, listed_options, mapped_at, schema_at, type_of

_DRAWS = 12


def within_limits(arguments: Json, tool: Tool) -> Json:
    """Return the arguments with values beyond a limit replaced. Equal values get equal replacements."""
    for rule in (rule for rule in tool.rules if rule.argument):
        if beyond := values_beyond_limit(rule, arguments, tool):
            inside = _permitted_values(rule, tool, seeded(rule, beyond[0]))
            arguments = with_value(arguments, rule, _choose_or_raise(inside, seeded(beyond[0])), tool)
    return arguments


def values_around_limit(rule: Rule, tool: Tool, rng: Random) -> tuple[Any, Any]:
    """Return a value that a limit forbids, and one that it permits. Half the time, both are at its edge."""
    schema = _limited_argument_schema(rule, tool)
    bounds = [bound for bound in (rule.min, rule.max) if bound is not None]
    if bounds and not rule.allowed:
        unit = _step_size(schema)
        reach = unit if rng.random() < 0.5 else max(abs(max(bounds)) * rng.uniform(0.05, 2), unit)
        options = [
            _round_to_schema(bound + side * reach, schema, unit) for bound in bounds for side in (-1, 1)
        ]
        inside = [_round_to_schema(bound, schema, unit) for bound in bounds] if reach == unit else []
    else:
        name = (rule.argument or "").rpartition(".")[2]
        drawn = (draw_value(spec, rng) for spec in filter(None, [valid_spec(name, schema)] * _DRAWS))
        options, inside = listed_options(schema) or [value for value in drawn if value is not None], []
    outside = [option for option in options if is_valid(option, schema) and not permits(rule, option)]
    inside = [option for option in inside if is_valid(option, schema)] or _permitted_values(rule, tool, rng)
    return _choose_or_raise(outside, rng), _choose_or_raise(inside, rng)


def with_value(arguments: Json, rule: Rule, value: Any, tool: Tool) -> Json:
    """Return the arguments with the one that the rule limits set to this value."""
    path = rule.argument or ""
    if path in tool.properties and path not in arguments:
        arguments = arguments | {path: [value] if type_of(tool.properties[path]) == "array" else value}
    return dict(mapped_at(arguments, path, lambda _: value))


def _choose_or_raise(options: Sequence[Any], rng: Random) -> Any:
    if not options:
        raise SamplingError("no valid value lies on that side of a limit")
    return rng.choice(options)


def _permitted_values(rule: Rule, tool: Tool, rng: Random) -> list[Any]:
    """Return some values that both the limit and the schema allow."""
    schema = _limited_argument_schema(rule, tool)
    options = list(rule.allowed or listed_options(schema))
    if not options:
        low = rule.min if rule.min is not None else min(0, 2 * (rule.max or 0))
        high = rule.max if rule.max is not None else low + 2 * max(abs(low), 5)
        unit = max(_step_size(schema), 1 if high - low >= 20 and "multipleOf" not in schema else 0)
        shares = (rng.uniform(0.1, 1) for _ in range(_DRAWS))
        options = [_round_to_schema(low + share * (high - low), schema, unit) for share in shares]
    return [option for option in options if is_valid(option, schema) and permits(rule, option)]


def _step_size(schema: Json) -> float:
    """Return the smallest step between a numeric schema's values."""
    unit: float = schema.get("multipleOf", 1 if type_of(schema) == "integer" else 0.01)
    return unit


def _round_to_schema(number: float, schema: Json, unit: float) -> Any:
    """Round a number to a multiple of `unit`, as the schema's type. Some APIs take an amount as text."""
    rounded = round(round(number / unit) * unit, 6)
    number = int(rounded) if rounded == int(rounded) else rounded
    return str(number) if type_of(schema) == "string" else number


def _limited_argument_schema(rule: Rule, tool: Tool) -> Json:
    return schema_at(tool.parameters, rule.argument or "") or {}
