"""Questions about values and their JSON Schemas."""

import re
from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator

from toolchat.records import Json

_UNIT = re.compile(r"\bUnit: ([^.\n]+)\.$")


def is_valid(value: Any, schema: Json) -> bool:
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
