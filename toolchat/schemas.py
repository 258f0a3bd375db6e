"""Questions about values and their JSON Schemas."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from toolchat.errors import Unreadable
from toolchat.records import Json
from toolchat.text.words import split_words
from toolchat.validation import validator_of

ID_WORDS = frozenset({"id", "ids", "sid", "sids", "uuid", "sku", "uri", "uris"})
_NO_SCALAR = (None, "null", "array")
_OPTIONS_FOLLOW = re.compile(
    r"\b(?:can be|one of|either|(?:valid|possible|allowed) \w+)\b(.{0,200})", re.I | re.S
)
_QUOTED = re.compile(r"[`'\"]([\w.+-]{1,30})[`'\"]")
_UNIT = re.compile(r"\bUnit: ([^.\n]+)\.$")


def is_valid(value: Any, schema: Json) -> bool:
    """Return whether the value fits the schema, `format` included. Nothing fits an invalid schema."""
    try:
        return validator_of(schema).is_valid(value)
    except (Unreadable, ValueError):  # The second is for a value that JSON cannot hold.
        return False


def type_of(schema: Json) -> str:
    """Return a schema's main type: its first apart from null, or what its other keywords imply."""
    declared = schema.get("type", [])
    types = declared if isinstance(declared, list) else [declared]
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return str(next((name for name in types if name != "null"), implied))


def items_of(schema: Json) -> Json:
    """Return the schema of an array's items. A missing or boolean one is given as `{}`."""
    items = schema.get("items")
    return items if isinstance(items, dict) else {}


def listed_options(schema: Json) -> list[Any]:
    """Return the values of an enum, or those that the description lists: "Can be: `daily` or `monthly`"."""
    if "const" in schema or "enum" in schema:
        return [option for option in schema.get("enum", [schema.get("const")]) if option not in (None, "")]
    listing = _OPTIONS_FOLLOW.search(schema.get("description", ""))
    options = _QUOTED.findall(re.split(r"\.\s", listing[1])[0]) if listing else []
    return options if len(options) > 1 and type_of(schema) == "string" else []


def is_id_field(name: str) -> bool:
    return bool(ID_WORDS & set(split_words(name)[-1:]))


def is_free_text(name: str, schema: Json) -> bool:
    """Whether an argument takes any string: it is no id, and has no enum, pattern or format."""
    is_constrained = schema.keys() & {"enum", "const", "pattern", "format"}
    return type_of(schema) == "string" and not (is_constrained or is_id_field(name))


def with_unit(schema: Json, unit: str) -> Json:
    """Return the schema with the unit at the end of its description, where a model will read it."""
    description = _UNIT.sub("", schema.get("description", "")).strip()
    return schema | {"description": f"{description} Unit: {unit}.".strip()}


def unit_of(schema: Json) -> str | None:
    """Return the unit that `with_unit` wrote into the description, or None."""
    found = _UNIT.search(schema.get("description", ""))
    return found[1] if found else None


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every scalar inside a value, with the nearest key above it."""
    if isinstance(value, dict):
        for key, child in value.items():
            yield from leaves(child, key)
    elif isinstance(value, list):
        for child in value:
            yield from leaves(child, name)
    else:
        yield name, value


def map_leaves(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy of a JSON value, with `change` applied to each scalar in it."""
    if isinstance(value, dict):
        return {key: map_leaves(child, change) for key, child in value.items()}
    return [map_leaves(child, change) for child in value] if isinstance(value, list) else change(value)


def typed_leaves(value: Any, name: str, schema: Any) -> Iterator[tuple[str, Any, Json]]:
    """Yield every scalar inside a value, with the nearest key above it and its own schema."""
    schema = schema_for(value, schema)
    if isinstance(value, dict):
        for key, child in value.items():
            yield from typed_leaves(child, key, schema.get("properties", {}).get(key))
    elif isinstance(value, list):
        for child in value:
            yield from typed_leaves(child, name, schema.get("items"))
    else:
        yield name, value, schema


def branches_of(schema: Any) -> Iterator[Json]:
    """Yield the schema, its alternatives and its items' schema, recursively."""
    if isinstance(schema, dict):
        yield schema
        for inner in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), schema.get("items")):
            yield from branches_of(inner)


def fields_of(schema: Json, above: str = "") -> dict[str, Json]:
    """Return the schema of each field at any depth, by dotted path. A list stands for its items."""
    fields: dict[str, Json] = {}
    for branch in branches_of(schema):
        for name, child in branch.get("properties", {}).items():
            child = child if isinstance(child, dict) else {}
            own = next(
                (option for option in branches_of(child) if option.get("type") not in _NO_SCALAR), child
            )
            fields = {above + name: own, **fields_of(child, f"{above}{name}.")} | fields
    return fields


def schema_at(schema: Json, path: str) -> Json | None:
    """Return the schema of the field at a dotted path, or None."""
    return fields_of(schema).get(path)


def values_at(value: Any, path: str) -> list[Any]:
    """Return every value at a dotted path. A list on the way gives one for each item."""
    found: list[Any] = []
    mapped_at(value, path, found.append)
    return found


def mapped_at(value: Any, path: str, change: Callable[[Any], Any]) -> Any:
    """Return a copy of the value, with `change` applied to everything at a dotted path."""
    if isinstance(value, list):
        return [mapped_at(item, path, change) for item in value]
    if not path:
        return change(value)
    if not isinstance(value, dict):
        return value
    name, _, rest = (path, "", "") if path in value else path.partition(".")
    return value | {name: mapped_at(value[name], rest, change)} if name in value else value


def schema_for(value: Any, schema: Any) -> Json:
    """Return the schema, merged with its first `anyOf` or `oneOf` branch of the value's shape.

    The shapes are object, array and scalar.
    """
    if not isinstance(schema, dict):
        return {}
    kind = "object" if isinstance(value, dict) else "array" if isinstance(value, list) else None
    for branch in schema.get("anyOf") or schema.get("oneOf") or ():
        declared = type_of(branch) if isinstance(branch, dict) and branch.get("type") != "null" else "null"
        if declared == kind or (kind is None and declared not in ("object", "array", "null")):
            return dict(branch | schema)
    return schema
