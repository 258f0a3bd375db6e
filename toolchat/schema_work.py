"""How much work a schema makes for the validator. A few references can multiply it without bound."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from toolchat.formats.documents import follow_pointer, nested_objects
from toolchat.formats.fields import object_at
from toolchat.records import Json

MAX_STEPS = 50_000

_UNEVALUATED = ("unevaluatedProperties", "unevaluatedItems")
_ANCHORS = ("$id", "$anchor", "$dynamicAnchor")
_IN_PLACE = ("allOf", "anyOf", "oneOf", "not", "if", "then", "else")
_OF_ANY_FIELD = ("additionalProperties", "unevaluatedProperties", "propertyNames")
_OF_ANY_ITEM = ("items", "prefixItems", "contains", "unevaluatedItems")


def is_cheap_to_explain(schema: Json, value: Any) -> bool:
    """Return whether all of a value's errors can be listed. That visits each alternative, each time."""
    return not re.search(rb'"\$(?:ref|dynamicRef)"', to_json(schema)) or _is_within_step_limit(
        schema, [(schema, value)]
    )


def is_cheap_to_compile(schema: Json) -> bool:
    """Return whether the `unevaluated` keywords can be afforded. Each looks at its whole schema again."""
    return _is_within_step_limit(
        schema, [(node, None) for node in nested_objects(schema) if node.keys() & _UNEVALUATED]
    )


def _is_within_step_limit(root: Json, pending: list[tuple[Any, Any]]) -> bool:
    """Whether validating these pairs of a schema and a value takes at most `MAX_STEPS`."""
    steps, anchored = 0, [node for node in nested_objects(root) if node.keys() & _ANCHORS]
    while pending and steps + len(pending) <= MAX_STEPS:
        schema, value = pending.pop()
        steps += 1
        if isinstance(schema, list):
            pending += ((part, value) for part in schema)
        elif isinstance(schema, dict):
            passes = 2 if schema.keys() & _UNEVALUATED else 1
            pending += [(part, value) for part in _same_value_schemas(schema, root, anchored)] * passes
            pending += _child_schemas(schema, value)
    return not pending


def _same_value_schemas(schema: Json, root: Json, anchored: list[Json]) -> Iterator[Any]:
    """Yield the schemas, or lists of them, that apply to the same value."""
    yield from (schema[keyword] for keyword in _IN_PLACE if keyword in schema)
    yield from object_at(schema, "dependentSchemas").values()
    for reference in (schema.get("$ref"), schema.get("$dynamicRef")):
        if isinstance(reference, str) and (reference == "#" or reference.startswith("#/")):
            with suppress(LookupError):
                yield follow_pointer(root, reference)
        elif isinstance(reference, str):
            yield anchored  # A reference by name may lead to any schema that has one.


def _child_schemas(schema: Json, value: Any) -> Iterator[tuple[Any, Any]]:
    """Yield each field or item of the value, with the schemas that apply to it."""
    if isinstance(value, dict):
        shared = [schema[keyword] for keyword in _OF_ANY_FIELD if keyword in schema]
        shared += object_at(schema, "patternProperties").values()
        properties = object_at(schema, "properties")
        yield from (([properties.get(name), *shared], field) for name, field in value.items())
    elif isinstance(value, list):
        shared = [schema[keyword] for keyword in _OF_ANY_ITEM if keyword in schema]
        yield from ((shared, item) for item in value)
