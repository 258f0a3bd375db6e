"""What can be said about a reply with no reference: do its calls fit their schemas, and are any repeated?"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from jsonschema_rs import Draft202012Validator, ValidationError
from pydantic_core import from_json, to_json

from toolchat.errors import Unreadable
from toolchat.formats.keywords import map_subschemas
from toolchat.records import Call, Json, Message, Tool

Kind = Literal[
    "unknown_tool", "missing_argument", "unknown_argument", "wrong_type", "wrong_format", "invalid_value"
]

_KIND_OF_KEYWORD: dict[str, Kind] = {
    "required": "missing_argument",
    "additionalProperties": "unknown_argument",
    "unevaluatedProperties": "unknown_argument",
    "type": "wrong_type",
    "format": "wrong_format",
    "pattern": "wrong_format",
}
_MAX_DETAIL = 160


class Violation(NamedTuple):
    kind: Kind
    argument: str = ""
    """Empty where the arguments only fail together."""
    detail: str = ""


def violations(call: Call, tools: Iterable[Tool]) -> list[Violation]:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    if tool is None:
        return [Violation("unknown_tool", detail=f"{call.name} is not on offer")]
    return schema_violations(call.arguments, tool)


def fits_schemas(message: Message, tools: Sequence[Tool]) -> bool:
    return not message.malformed and not any(violations(call, tools) for call in message.calls)


def schema_violations(arguments: Json, tool: Tool) -> list[Violation]:
    """The first of each argument's."""
    found: dict[str, Violation] = {}
    schema = tool.parameters
    if undeclared := arguments.keys() - schema.get("properties", {}).keys():
        for name in (name for name in arguments if name in undeclared and not _admits(schema, name)):
            found[name] = Violation("unknown_argument", name, f"{tool.name} has no argument {name}")
    validator = validator_of(schema)
    if not validator.is_valid(arguments):
        for error in validator.iter_errors(arguments):
            for violation in _read_error(error):
                found.setdefault(violation.argument, violation)
    return list(found.values())


def repeated(calls: Sequence[Call]) -> list[int]:
    """The positions of calls that say exactly what an earlier one did."""
    first: dict[str, int] = {}
    keys = (json.dumps([call.name, call.arguments], sort_keys=True) for call in calls)
    return [at for at, key in enumerate(keys) if first.setdefault(key, at) != at]


def validator_of(schema: Json) -> Draft202012Validator:
    return _compiled(to_json(schema))


@lru_cache(maxsize=4096)
def _compiled(source: bytes) -> Draft202012Validator:
    schema = from_json(source)
    try:
        return _validator(schema)
    except ValueError:
        pass
    try:
        return _validator(_without_bad_patterns(schema))
    except ValueError as error:
        raise Unreadable(f"a tool's schema is not valid: {str(error).splitlines()[0]}") from error


def _validator(schema: Json) -> Draft202012Validator:
    # RFC 3339 wants an offset on every time. Few APIs do.
    formats = {"date-time": _is_date_time, "time": _is_time}
    return Draft202012Validator(schema, formats=formats, validate_formats=True, offline=True)


def _without_bad_patterns(schema: Any) -> Any:
    """Specs hold patterns in every dialect. One that cannot be read checks nothing."""
    if not isinstance(schema, dict):
        return schema
    kept = {key: value for key, value in schema.items() if key != "$id"}
    for keyword in ("pattern", "patternProperties"):
        try:
            patterns = [kept[keyword]] if keyword == "pattern" else list(kept[keyword])
            _validator({"allOf": [True, *({"pattern": each} for each in patterns)]})
        except (KeyError, ValueError):
            kept.pop(keyword, None)
    return map_subschemas(kept, _without_bad_patterns)


def _is_date_time(text: str) -> bool:
    try:
        return bool(re.match(r"\d{4}-\d\d-\d\d[T ]", text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def _is_time(text: str) -> bool:
    try:
        return bool(":" in text and time.fromisoformat(text))
    except ValueError:
        return False


def _admits(schema: Json, name: str) -> bool:
    """JSON Schema allows extra keys by default. An API does not, unless it says so."""
    is_open = schema.get("additionalProperties", False) is not False or "patternProperties" in schema
    branches = (each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ()))
    is_named = name in schema.get("properties", {}) or name in schema.get("required", ())
    return is_open or is_named or any(isinstance(each, dict) and _admits(each, name) for each in branches)


def _read_error(error: ValidationError) -> Iterator[Violation]:
    kind, path, facts = _kind_of(error), error.instance_path, error.kind.as_dict()
    message = error.message if len(error.message) <= _MAX_DETAIL else f"…{error.message[-_MAX_DETAIL:]}"
    if path:
        yield Violation(kind, str(path[0]), f"{'.'.join(map(str, path))}: {message}")
    else:
        names: Any = facts.get("unexpected") or [facts.get("property", "")]
        yield from (Violation(kind, name, message) for name in names)


def _kind_of(error: ValidationError) -> Kind:
    """A value that fits none of several alternatives is judged by the one that has its type."""
    branches: Any = error.kind.as_dict().get("context")
    if error.kind.name not in ("anyOf", "oneOf") or not branches or not all(branches):
        return _KIND_OF_KEYWORD.get(error.kind.name, "invalid_value")
    kinds = ({_kind_of(each) for each in branch} for branch in branches)
    return next((min(each) for each in kinds if "wrong_type" not in each), "wrong_type")
