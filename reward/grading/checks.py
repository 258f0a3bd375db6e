"""What can be said about a reply with no reference: do its calls fit their schemas, and are any repeated?"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal, NamedTuple

from jsonschema_rs import ValidationError

from toolchat.records import Call, Json, Message, Tool
from toolchat.schema_work import is_cheap_to_explain
from toolchat.validation import validator_of

ViolationKind = Literal[
    "unknown_tool", "missing_argument", "unknown_argument", "wrong_type", "wrong_format", "invalid_value"
]

_KIND_OF_KEYWORD: dict[str, ViolationKind] = {
    "required": "missing_argument",
    "additionalProperties": "unknown_argument",
    "unevaluatedProperties": "unknown_argument",
    "type": "wrong_type",
    "format": "wrong_format",
    "pattern": "wrong_format",
}
_MAX_DETAIL = 160


class Violation(NamedTuple):
    kind: ViolationKind
    argument: str = ""
    """Empty where the arguments only fail together."""
    detail: str = ""


def tool_named(name: str, tools: Iterable[Tool]) -> Tool | None:
    return next((tool for tool in tools if tool.name == name), None)


def violations(call: Call, tools: Iterable[Tool]) -> list[Violation]:
    """Return how a call breaks its tool's schema, or that its tool is not on offer."""
    if not (tool := tool_named(call.name, tools)):
        return [Violation("unknown_tool", detail=f"{call.name} is not on offer")]
    return schema_violations(call.arguments, tool)


def fits_schemas(message: Message, tools: Sequence[Tool]) -> bool:
    return not message.malformed and not any(violations(call, tools) for call in message.calls)


def schema_violations(arguments: Json, tool: Tool) -> list[Violation]:
    """Return the first schema violation of each argument that has one."""
    found: dict[str, Violation] = {}
    schema = tool.parameters
    if undeclared := arguments.keys() - schema.get("properties", {}).keys():
        for name in (name for name in arguments if name in undeclared and not _allows_argument(schema, name)):
            found[name] = Violation("unknown_argument", name, f"{tool.name} has no argument {name}")
    validator = validator_of(schema)
    if validator.is_valid(arguments):
        return list(found.values())
    if not is_cheap_to_explain(schema, arguments):
        return [*found.values(), Violation("invalid_value", detail=f"the arguments do not fit {tool.name}")]
    for error in validator.iter_errors(arguments):
        for violation in _violations_in(error):
            found.setdefault(violation.argument, violation)
    return list(found.values())


def repeated(calls: Sequence[Call]) -> list[int]:
    """Return the positions of the calls that exactly repeat an earlier one."""
    first: dict[str, int] = {}
    keys = (json.dumps([call.name, call.arguments], sort_keys=True) for call in calls)
    return [position for position, key in enumerate(keys) if first.setdefault(key, position) != position]


def _allows_argument(schema: Json, name: str) -> bool:
    """Whether the schema names this argument, or explicitly allows extra ones.

    JSON Schema allows extra keys by default. An API does not, unless it says so."""
    is_open = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
    branches = (branch for key in ("anyOf", "oneOf", "allOf") for branch in schema.get(key, ()))
    is_named = name in schema.get("properties", {}) or name in schema.get("required", ())
    return (
        is_open
        or is_named
        or any(isinstance(branch, dict) and _allows_argument(branch, name) for branch in branches)
    )


def _violations_in(error: ValidationError) -> Iterator[Violation]:
    """Yield a validator error as violations, one for each argument that it concerns."""
    kind, path, facts = _kind_of(error), error.instance_path, error.kind.as_dict()
    message = error.message if len(error.message) <= _MAX_DETAIL else f"…{error.message[-_MAX_DETAIL:]}"
    if path:
        yield Violation(kind, str(path[0]), f"{'.'.join(map(str, path))}: {message}")
    else:
        names: Any = facts.get("unexpected") or [facts.get("property", "")]
        yield from (Violation(kind, name, message) for name in names)


def _kind_of(error: ValidationError) -> ViolationKind:
    """Return the kind of violation that a validator error is.

    A value that fits none of several alternatives is judged by the one that has its type."""
    branches: Any = error.kind.as_dict().get("context")
    if error.kind.name not in ("anyOf", "oneOf") or not branches or not all(branches):
        return _KIND_OF_KEYWORD.get(error.kind.name, "invalid_value")
    by_branch = ({_kind_of(inner) for inner in branch} for branch in branches)
    return next((min(kinds) for kinds in by_branch if "wrong_type" not in kinds), "wrong_type")
