"""One reading of a schema that offers alternatives, for a world that must give one shape of value."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from toolchat.errors import Unreadable
from toolchat.records import Json
from toolchat.schemas import items_of, type_of
from toolchat.validation import validator_of


class SchemaCheck:
    """`is_valid` for a schema that is used again and again, and so is looked up only once."""

    def __init__(self, schema: Json) -> None:
        self._schema = schema

    def accepts(self, value: Any) -> bool:
        try:
            return self._is_valid(value)
        except ValueError:  # JSON cannot hold it.
            return False

    @cached_property
    def _is_valid(self) -> Callable[[Any], bool]:
        try:
            return validator_of(self._schema).is_valid
        except Unreadable:
            return lambda _: False


def alternatives(schema: Any) -> Iterator[Json]:
    """Yield the schemas that a value may fit, apart from null, each with what is said beside it."""
    if not isinstance(schema, dict):
        yield {}
        return
    # Swagger 2 has no `anyOf`, and specs write one as an `items` list with no type.
    key = next((key for key in ("anyOf", "oneOf", "prefixItems") if schema.get(key)), None)
    if not key or "properties" in schema or (key == "prefixItems" and "type" in schema):
        if schema.get("type") != "null":
            yield schema
        return
    beside = {name: value for name, value in schema.items() if name != key}
    for branch in schema[key]:
        yield from (option | beside for option in alternatives(branch))


def simplest(schema: Any) -> Json:
    """Return the first alternative that is a scalar, or else the first. An empty text alone is none."""
    options = [option for option in alternatives(schema) if option.get("enum") != [""]]
    scalars = (option for option in options if type_of(option) not in ("object", "array"))
    return next(scalars, options[0] if options else {"type": "null"})


def richest(schema: Any) -> Json:
    """Return the first alternative that has fields or items, or else the simplest."""
    structured = (option for option in alternatives(schema) if option.get("properties") or "items" in option)
    return next(structured, None) or simplest(schema)


def item_shape(schema: Any) -> Json:
    """Return the simplest alternative or, if that is a list, the simplest of its items."""
    shape = simplest(schema)
    return simplest(items_of(shape)) if is_list(shape) else shape


def properties_of(schema: Json) -> dict[str, Json]:
    """Return each field's schema. A boolean one is given as `{}`."""
    return {
        name: child if isinstance(child, dict) else {} for name, child in schema.get("properties", {}).items()
    }


def is_object(schema: Json) -> bool:
    return type_of(schema) == "object"


def is_list(schema: Json) -> bool:
    return type_of(schema) == "array"


def is_number(schema: Json) -> bool:
    return type_of(schema) in ("integer", "number")


def constant_of(schema: Json) -> Any:
    """Return the one value that a schema allows, or None."""
    options = schema.get("enum", [schema.get("const")])
    return options[0] if len(options) == 1 else None
