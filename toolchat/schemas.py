"""Questions about values and their JSON Schemas."""

from collections.abc import Iterator
from typing import Any

from jsonschema import Draft202012Validator

from toolchat.records import Json


def is_valid(value: Any, schema: Json) -> bool:
    return Draft202012Validator(schema).is_valid(value)


def type_of(schema: Json) -> str:
    """The main type of a schema: its first apart from null, or what its other keywords imply."""
    declared = schema.get("type", [])
    types = declared if isinstance(declared, list) else [declared]
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return str(next((name for name in types if name != "null"), implied))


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
