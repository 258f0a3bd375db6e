"""The one JSON Schema validator. It fetches nothing, and runs patterns in bounded time."""

import re
from contextlib import suppress
from datetime import datetime, time
from functools import lru_cache
from typing import Any

from jsonschema_rs import Draft202012Validator
from pydantic_core import from_json, to_json

from toolchat.errors import Unreadable
from toolchat.formats.keywords import map_subschemas
from toolchat.records import Json
from toolchat.schema_work import is_cheap_to_compile
from toolchat.text.patterns import SCHEMA_ENGINE, schema_pattern


def validator_of(schema: Json) -> Draft202012Validator:
    """Return the schema's validator, or raise `Unreadable` if the schema is not valid."""
    return _compile(to_json(schema))


@lru_cache(maxsize=4096)
def _compile(source: bytes) -> Draft202012Validator:
    """Return the cached validator for a schema's JSON, or raise `Unreadable`."""

    def build(schema: Json) -> Draft202012Validator:
        return Draft202012Validator(
            schema,
            # RFC 3339 wants an offset on every time. Few APIs do.
            formats={"date-time": _is_date_time, "time": _is_time},
            validate_formats=True,
            pattern_options=SCHEMA_ENGINE,
            offline=True,
        )

    schema = _with_runnable_patterns(from_json(source)) if b'"pattern' in source else from_json(source)
    if b'"unevaluated' in source and not is_cheap_to_compile(schema):
        raise Unreadable("a tool's schema nests too many `unevaluated` keywords to be checked")
    with suppress(ValueError):
        return build(schema)
    try:
        return build(_without_ids(schema))
    except ValueError as error:
        raise Unreadable(f"a tool's schema is not valid: {str(error).splitlines()[0]}") from error


def _without_ids(schema: Any) -> Any:
    """Drop each `$id`. Older drafts allowed ones, such as `#/properties/name`, that this draft refuses."""
    if not isinstance(schema, dict):
        return schema
    return map_subschemas({key: value for key, value in schema.items() if key != "$id"}, _without_ids)


def _with_runnable_patterns(node: Any, key: str = "") -> Any:
    """Respell each pattern for the engine. Specs use every dialect, and one that cannot run checks nothing.

    Every key is walked, since a `$ref` can lead to a schema under any of them."""
    if isinstance(node, list):
        return [_with_runnable_patterns(item) for item in node]
    if not isinstance(node, dict):
        return node
    literals = () if key == "properties" else ("const", "enum")
    schema = {
        name: child if name in literals else _with_runnable_patterns(child, name)
        for name, child in node.items()
    }
    if isinstance(pattern := schema.get("pattern"), str):
        schema["pattern"] = schema_pattern(pattern) or ""
    if isinstance(by_pattern := schema.get("patternProperties"), dict):
        runnable = {schema_pattern(pattern): child for pattern, child in by_pattern.items()}
        schema["patternProperties"] = {"": True} if None in runnable else runnable
    return schema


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
