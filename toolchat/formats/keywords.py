"""Nearly-JSON-Schema made valid. A schema that is valid already comes back as it was."""

from collections.abc import Callable
from typing import Any

from toolchat.formats.fields import decode_if_json
from toolchat.formats.type_names import JSON_TYPES, schema_of_type
from toolchat.records import Json

Report = Callable[[str], None]
"""Is told each thing that had to be simplified."""


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _is_list_of_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(name, str) for name in value)


_ONE_SCHEMA = """items additionalProperties not if then else contains propertyNames contentSchema
    unevaluatedItems unevaluatedProperties""".split()
_LIST_OF_SCHEMAS = "anyOf oneOf allOf prefixItems".split()
_SCHEMAS_BY_NAME = "properties patternProperties dependentSchemas $defs definitions".split()
_KINDS: tuple[tuple[list[str], Callable[[Any], bool]], ...] = (
    ("title description format pattern $ref $schema $comment".split(), lambda value: isinstance(value, str)),
    ("contentEncoding contentMediaType".split(), lambda value: isinstance(value, str)),
    ("minimum maximum exclusiveMinimum exclusiveMaximum".split(), _is_number),
    (["multipleOf"], lambda value: _is_number(value) and value > 0),
    (
        [f"{end}{what}" for end in ("min", "max") for what in ("Length", "Items", "Properties", "Contains")],
        lambda value: _is_number(value) and value >= 0 and value % 1 == 0,
    ),
    ("uniqueItems deprecated readOnly writeOnly".split(), lambda value: isinstance(value, bool)),
    (["enum", "examples"], lambda value: isinstance(value, list)),
    (["required"], _is_list_of_strings),
    (
        ["dependentRequired"],
        lambda value: isinstance(value, dict) and all(map(_is_list_of_strings, value.values())),
    ),
    (["type", "const", "default"], lambda _: True),
    (_ONE_SCHEMA, lambda value: isinstance(value, dict | bool)),
    (_LIST_OF_SCHEMAS, lambda value: isinstance(value, list) and bool(value)),
    (_SCHEMAS_BY_NAME, lambda value: isinstance(value, dict)),
)
KEYWORDS = {keyword: fits for keywords, fits in _KINDS for keyword in keywords}
"""JSON Schema's keywords, each with the test that its value must pass."""

_SNAKE_CASE = {
    "any_of": "anyOf",
    "min_items": "minItems",
    "max_items": "maxItems",
    "min_length": "minLength",
    "max_length": "maxLength",
    "min_properties": "minProperties",
    "max_properties": "maxProperties",
    "additional_properties": "additionalProperties",
    "property_ordering": "propertyOrdering",
    "defs": "$defs",
    "ref": "$ref",
}


def repair_schema(node: Any, report: Report) -> Any:
    """Return a nearly valid schema as valid JSON Schema, and report what had to be dropped."""
    if isinstance(node, bool):
        return node
    return map_subschemas(repair_keywords(node, report), lambda child: repair_schema(child, report))


def repair_keywords(node: Any, report: Report) -> Json:
    """Return the schema with its own keywords made valid. Its subschemas are left as they are."""
    if isinstance(node, str):
        node = {"type": node}
    if not isinstance(node, dict):
        report("a schema that is not an object accepts anything")
        return {}
    schema = {}
    for keyword, value in _modernised(_with_json_type(node, report)).items():
        fits = KEYWORDS.get(keyword)
        if not fits or fits(value):
            schema[keyword] = value
        elif fits(decode_if_json(value)):
            schema[keyword] = decode_if_json(value)
        elif value not in (None, []):
            report(f"an invalid `{keyword}` was dropped")
    if "required" in schema:
        schema["required"] = list(dict.fromkeys(schema["required"]))
    return schema


def map_subschemas(schema: Json, change: Callable[[Any], Any]) -> Json:
    """Return a copy of the schema with `change` applied to each direct subschema."""
    changed = dict(schema)
    for keyword, value in schema.items():
        if keyword in _SCHEMAS_BY_NAME:
            changed[keyword] = {name: change(child) for name, child in value.items()}
        elif keyword in _LIST_OF_SCHEMAS:
            changed[keyword] = [change(child) for child in value]
        elif keyword in _ONE_SCHEMA and not isinstance(value, bool):
            changed[keyword] = change(value)
    return changed


def _with_json_type(node: Json, report: Report) -> Json:
    """Return the schema with a `type` such as `List[int]` translated into JSON Schema."""
    declared = node.get("type", "null")
    names = declared if isinstance(declared, list) else [declared]
    if names and all(name in JSON_TYPES and names.count(name) == 1 for name in names):
        return node
    schema = schema_of_type("|".join(map(str, names)))
    if schema is None:
        report(f"the unknown type {declared!r:.40} accepts anything")
    return (schema or {}) | {keyword: value for keyword, value in node.items() if keyword != "type"}


def _modernised(node: Json) -> Json:
    """Return the schema with the spellings of older drafts, OpenAPI 3.0 and Gemini made valid."""
    # An SDK dumps every field, and those that were not set are null.
    unset = node.keys() if "property_ordering" in node else _SNAKE_CASE
    given = (item for item in node.items() if item[1] is not None or item[0] not in unset)
    schema = {_SNAKE_CASE.get(keyword, keyword): value for keyword, value in given}
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    if isinstance(schema.get("items"), list):
        schema["prefixItems"] = schema.pop("items")
    if not isinstance(decode_if_json(schema.get("examples", [])), list | dict | None):
        schema["examples"] = [schema["examples"]]
    if isinstance(schema.get("items"), str):
        schema["items"] = {"type": schema["items"]}
    if isinstance(decode_if_json(schema.get("required")), bool):
        del schema["required"]  # The level above has read it.
    if isinstance(properties := schema.get("properties"), dict):
        flagged = [name for name, child in properties.items() if _says_required(child)]
        listed = schema.get("required") or []
        if flagged and _is_list_of_strings(listed):
            schema["required"] = [*listed, *flagged]
    return schema


def _says_required(node: Any) -> bool:
    return isinstance(node, dict) and decode_if_json(node.get("required")) is True
