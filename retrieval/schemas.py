"""A catalogue's schema, in whichever dialect, as one valid and self-contained JSON Schema."""

from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from jsonschema import Draft202012Validator, SchemaError
from pydantic_core import from_json

from toolchat.records import Json
from toolchat.schemas import type_of

MAX_NODES = 20_000
MAX_DEPTH = 40
TIMES_UNROLLED = 2
"""A schema that contains itself is written out this many times, and accepts anything below that."""

_TEXT = {"type", "title", "description", "format", "pattern", "enum", "const", "required"}
_NUMBERS_AND_FLAGS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "deprecated"),
    *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "minProperties", "maxProperties"),
}


class Unreadable(Exception):
    """This one tool cannot be imported. The rest of the catalogue can."""


def unquoted(value: Any) -> Any:
    """Converted specs often quote every scalar: `"required": "false"`, `"maximum": "50"`."""
    if isinstance(value, str):
        with suppress(ValueError):
            return from_json(value, allow_inf_nan=False)
    return value


def mapping(node: Any, what: str) -> Json:
    if not isinstance(node, dict):
        raise Unreadable(f"{what} is not an object")
    return node


def sequence(node: Any, what: str) -> list[Any]:
    if not isinstance(node, list):
        raise Unreadable(f"{what} is not a list")
    return node


def checked(parameters: Json) -> Json:
    try:
        Draft202012Validator.check_schema(parameters)
    except SchemaError as error:
        raise Unreadable(f"invalid schema at {error.json_path}: {error.message[:200]}") from error
    return parameters


class SchemaReader:
    """Reads the schemas of one tool, within one node budget."""

    def __init__(self, document: Json) -> None:
        self.document = document
        self.nodes = 0

    def follow(self, node: Any, what: str) -> Json:
        """The object that `node` is, or refers to. Keys beside a `$ref` override its target's."""
        for _ in range(MAX_DEPTH):
            if "$ref" not in mapping(node, what):
                return dict(node)
            node = self._target(node)
        raise Unreadable(f"{what} refers to itself")

    def read(self, node: Any, trail: tuple[str, ...] = ()) -> Json:
        """`trail` has one entry for each level above: the reference followed there, or nothing."""
        self.nodes += 1
        if self.nodes > MAX_NODES or len(trail) > MAX_DEPTH:
            raise Unreadable(f"the schema expands past {MAX_NODES:,} nodes or {MAX_DEPTH} levels")
        if isinstance(unquoted(node), bool):
            return {} if unquoted(node) else {"not": {}}
        if "$ref" in mapping(node, "a schema"):
            if trail.count(node["$ref"]) >= TIMES_UNROLLED:
                return {}
            return self.read(self._target(node), (*trail, node["$ref"]))

        below = (*trail, "")
        schema = _own_keywords(node) | self._subschemas(node, below)
        for part in sequence(node.get("allOf", []), "allOf"):
            schema = _merge(schema, self.read(part, below))
        return _with_nullable(_with_typed_values(schema, node), node)

    def _subschemas(self, node: Json, trail: tuple[str, ...]) -> Json:
        schema: Json = {}
        if node.get("properties") is not None:
            properties = mapping(node["properties"], "properties")
            sent = {name: child for name, child in properties.items() if not self._is_read_only(child)}
            schema["properties"] = {name: self.read(child, trail) for name, child in sent.items()}
            if isinstance(node.get("required"), list):
                unsent = [name for name in properties if name not in sent]
                schema["required"] = [name for name in node["required"] if name not in unsent]
        if isinstance(node.get("items"), dict):
            schema["items"] = self.read(node["items"], trail)
        if "additionalProperties" in node:
            extra = unquoted(node["additionalProperties"])
            schema["additionalProperties"] = extra if isinstance(extra, bool) else self.read(extra, trail)
        # Without OpenAPI's discriminator, the branches of a oneOf often overlap and would accept nothing.
        if branches := node.get("anyOf") or node.get("oneOf"):
            schema["anyOf"] = [self.read(branch, trail) for branch in sequence(branches, "anyOf")]
        return schema

    def _is_read_only(self, node: Any) -> bool:
        return isinstance(node, dict) and unquoted(self.follow(node, "a schema").get("readOnly")) is True

    def _target(self, node: Json) -> Json:
        reference = node["$ref"]
        if not isinstance(reference, str) or not reference.startswith("#"):
            raise Unreadable(f"{reference} is outside this file; bundle the spec into one file")
        target: Any = self.document
        try:
            for step in reference.split("/")[1:]:
                key = unquote(step).replace("~1", "/").replace("~0", "~")
                target = target[int(key) if isinstance(target, list) else key]
        except (LookupError, TypeError, ValueError) as error:
            raise Unreadable(f"{reference} does not exist") from error
        return mapping(target, reference) | {key: value for key, value in node.items() if key != "$ref"}


def _own_keywords(node: Json) -> Json:
    schema = {
        key: unquoted(value) if key in _NUMBERS_AND_FLAGS else value
        for key, value in node.items()
        if key in _TEXT | _NUMBERS_AND_FLAGS and value is not None
    }
    if not isinstance(schema.get("required", []), list):
        del schema["required"]
    # OpenAPI 3.0 marks a bound as exclusive with a flag beside it.
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    return schema


def _merge(schema: Json, part: Json) -> Json:
    merged = part | schema
    if "properties" in merged:
        ours, theirs = schema.get("properties", {}), part.get("properties", {})
        merged["properties"] = {name: theirs.get(name, {}) | ours.get(name, {}) for name in ours | theirs}
    if "required" in merged:
        merged["required"] = list(dict.fromkeys([*schema.get("required", []), *part.get("required", [])]))
    return merged


def _with_typed_values(schema: Json, node: Json) -> Json:
    def typed(value: Any) -> Any:
        return value if type_of(schema) == "string" else unquoted(value)

    examples = node.get("examples") if isinstance(node.get("examples"), list) else []
    if examples := examples or ([node["example"]] if "example" in node else []):
        schema["examples"] = [typed(example) for example in examples]
    if "default" in node:
        schema["default"] = typed(node["default"])
    if isinstance(schema.get("enum"), list):
        schema["enum"] = [typed(option) for option in schema["enum"]]
    return schema


def _with_nullable(schema: Json, node: Json) -> Json:
    if unquoted(node.get("nullable")) is True and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
        if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
            schema["enum"] = [*schema["enum"], None]
    return schema
