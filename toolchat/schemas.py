"""Questions about values and their JSON Schemas."""

import re
from collections.abc import Iterator
from typing import Any

from toolchat.records import Json

_UNIT = re.compile(r"\bUnit: ([^.\n]+)\.$")


def is_valid(value: Any, schema: Json) -> bool:
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema).is_valid(value)


def type_of(schema: Json) -> str:
    """The main type of a schema: its first apart from null, or what its other keywords imply."""
    declared = schema.get("type", [])
    types = declared if isinstance(declared, list) else [declared]
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return str(next((name for name in types if name != "null"), implied))


def with_unit(schema: Json, unit: str) -> Json:
    """A model reads descriptions, so that is where a unit is kept."""
    description = _UNIT.sub("", schema.get("description", "")).strip()
    return schema | {"description": f"{description} Unit: {unit}.".strip()}


def unit_of(schema: Json) -> str | None:
    found = _UNIT.search(schema.get("description", ""))
    return found[1] if found else None


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar inside a value, with the nearest key above it."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, key)
    elif isinstance(value, list):
        for child in value:
            yield from leaves(child, name)
    else:
        yield name, value


def typed_leaves(value: Any, name: str, schema: Any) -> Iterator[tuple[str, Any, Json]]:
    """As `leaves`, each with its own part of the schema."""
    schema = schema_for(value, schema)
    if isinstance(value, dict):
        for key, child in value.items():
            yield from typed_leaves(child, key, schema.get("properties", {}).get(key))
    elif isinstance(value, list):
        for child in value:
            yield from typed_leaves(child, name, schema.get("items"))
    else:
        yield name, value, schema


def schema_for(value: Any, schema: Any) -> Json:
    """The schema, joined with the first of its alternatives that is for this kind of value."""
    if not isinstance(schema, dict):
        return {}
    kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
    for branch in schema.get("anyOf") or schema.get("oneOf") or ():
        declared = type_of(branch) if isinstance(branch, dict) and branch.get("type") != "null" else "null"
        if declared == kind or (kind is None and declared not in ("object", "array", "null")):
            return dict(branch | schema)
    return schema
