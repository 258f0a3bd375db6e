"""A catalogue's schema as one valid, self-contained JSON Schema: references inlined, `allOf` merged."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic_core import to_json

from retrieval.catalogue.readers.references import DanglingReference, References
from retrieval.catalogue.readers.subtypes import mapped_subtypes, subtypes_of, tag_of
from toolchat.errors import Unreadable
from toolchat.formats.fields import decode_if_json
from toolchat.formats.keywords import KEYWORDS, Report, map_subschemas, repair_keywords
from toolchat.identity import content_id
from toolchat.records import Json
from toolchat.schemas import type_of
from toolchat.text.patterns import schema_pattern

MAX_NODES = 20_000
MAX_OUTPUT_NODES = 400
MAX_DEPTH = 40
MAX_BYTES = 16 * 2**20
TIMES_UNROLLED = 2
"""A schema that contains itself is written out this many times. Below that, only its type is kept."""

_AS_PARENT = "x-toolhone-inherited"
"""Marks a `$ref` that a schema inherits from. It stands for the parent, and not for any of its subtypes."""
_KEPT = KEYWORDS.keys() - {"$schema", "$comment", "$defs", "definitions"}
_TIGHTER = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"), max),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"), min),
}


class _TooLarge(Exception):
    pass


def inline_input_schema(
    node: Any, references: References, report: Report, *, is_openapi: bool = False
) -> Json:
    """Return an input schema with its references inlined.

    Schemas that refer to each other can expand without end, so those are cut shallower until they fit."""
    for reach in (MAX_DEPTH, 4, 2, 1):
        inliner = _Inliner(references, "readOnly", MAX_NODES, reach, is_openapi)
        try:
            schema = inliner.inline(node)
        except _TooLarge:
            if reach == MAX_DEPTH and not (inliner.met_cycle or inliner.met_subtypes):
                break
            continue
        for cause in dict.fromkeys(inliner.causes):
            report(cause)
        return schema
    raise Unreadable(f"the schema expands past {MAX_NODES:,} nodes, {MAX_DEPTH} levels or 16 MB")


def inline_output_schema(node: Any, references: References) -> Json | None:
    """Return an output schema, inlined as many references deep as a small budget allows.

    An output only guides, so it need not be whole."""
    schema = None
    for reach in (1, 2, 3):
        inliner = _Inliner(references, "writeOnly", MAX_OUTPUT_NODES if schema else MAX_NODES, reach, True)
        try:
            schema = inliner.inline(node)
        except _TooLarge:
            break
    return schema or None


@dataclass
class _Inliner:
    references: References
    unsent: Literal["readOnly", "writeOnly"]
    """Properties with this flag never travel in this direction."""
    budget: int
    reach: int
    """How many references deep to go."""
    is_openapi: bool
    met_cycle: bool = False
    met_subtypes: bool = False
    size: int = 0
    """In bytes. A long text or enum counts each time that a reference leads to it."""
    causes: list[str] = field(default_factory=list)
    """What had to be simplified."""

    def inline(self, node: Any) -> Json:
        """Return the whole schema, inlined, without the properties that are never sent."""
        return self._without_unsent(self.read(node, (), 0))

    def read(self, node: Any, trail: tuple[str, ...], depth: int) -> Json:
        """Return one node as valid JSON Schema, inlined. `trail` has the references that led to it."""
        self.budget -= 1
        if self.budget < 0 or depth > MAX_DEPTH:
            raise _TooLarge
        if isinstance(decode_if_json(node), bool):
            return {} if decode_if_json(node) else {"not": {}}
        schema = repair_keywords(node, self.causes.append)
        if "$ref" in schema:
            return self._read_reference(schema, trail, depth)

        own = {key: value for key, value in self._with_tagged_branches(schema, trail).items() if key in _KEPT}
        self.size += len(to_json([map_subschemas(own, lambda _: None), schema.get("example")]))
        if self.size > MAX_BYTES:
            raise _TooLarge
        own = map_subschemas(own, lambda child: self.read(child, trail, depth + 1))
        for part in own.pop("allOf", []):
            own = _merge(own, part)
        # Without its discriminator, the branches of OpenAPI's oneOf often overlap, and would accept nothing.
        if self.is_openapi and "oneOf" in own and "anyOf" not in own:
            own["anyOf"] = own.pop("oneOf")
            self.causes.append("oneOf became anyOf")
        return _with_nullable(_with_typed_values(self._drop_unusable_patterns(own), schema), schema)

    def _read_reference(self, schema: Json, trail: tuple[str, ...], depth: int) -> Json:
        """Return the inlined target of a `$ref`, cut short if it contains itself or lies too deep."""
        beside = {key: value for key, value in schema.items() if key not in ("$ref", _AS_PARENT)}
        try:
            address, target = self.references.resolve(schema["$ref"])
        except DanglingReference as error:
            self.causes.append(f"{error}, so any value is accepted there")
            return self.read(beside, trail, depth + 1)
        if not isinstance(target, dict):
            return self.read(target, trail, depth + 1)
        if schema.get(_AS_PARENT) and tag_of(target):
            target = {key: target[key] for key in target if key not in ("discriminator", "oneOf", "anyOf")}
        elif subtypes := self._subtypes(target, address, trail):
            return self._read_parent(schema, target, subtypes, (*trail, address), depth)
        if isinstance(target.get("allOf"), list):
            target = target | {"allOf": [_as_parent(part) for part in target["allOf"]]}
        self.met_cycle |= address in trail
        is_nested = any(key in target for key in ("properties", "items", "allOf", "anyOf", "oneOf", "$ref"))
        is_too_deep = len(trail) >= self.reach and not (schema.get(_AS_PARENT) and address in trail)
        if is_nested and (trail.count(address) >= TIMES_UNROLLED or is_too_deep):
            self.causes.append("a schema that contains itself was cut short")
            target = {key: target[key] for key in ("type", "nullable") if key in target}
        elif self.unsent == "writeOnly" and "properties" in target and "/" in address.partition("#")[2]:
            # The graph needs to know what an `id` is the id of.
            target = {"title": address.rpartition("/")[2]} | target
        if beside.keys() & {"properties", "required", "allOf"}:
            return _merge(
                self.read(beside, trail, depth + 1), self.read(target, (*trail, address), depth + 1)
            )
        return self.read(target | beside, (*trail, address), depth + 1)

    def _subtypes(self, target: Json, address: str, trail: tuple[str, ...]) -> dict[str, str]:
        """Return the subtypes of an input's schema that has a discriminator, and does not list them."""
        if self.unsent == "writeOnly" or not tag_of(target) or target.keys() & {"oneOf", "anyOf"}:
            return {}
        self.met_subtypes = True
        if address in trail or len(trail) + 1 >= self.reach:
            self.causes.append("the subtypes of a schema that is deep or contains itself were left out")
            return {}
        return subtypes_of(target, address, self.references)

    def _read_parent(
        self, schema: Json, target: Json, subtypes: dict[str, str], trail: tuple[str, ...], depth: int
    ) -> Json:
        """Return a parent as a choice of its subtypes, each with the parent's fields and its own tag."""
        parent, tag = self.read(schema | {_AS_PARENT: True}, trail, depth + 1), str(tag_of(target))
        fields: Json = {key: parent.pop(key) for key in ("properties", "required") if key in parent}
        parent.pop("additionalProperties", None)
        branches = (
            _merge(self.read(_tagged({"$ref": reference}, tag, [value]), trail, depth + 1), fields)
            for value, reference in subtypes.items()
        )
        return _with_nullable(parent | {"anyOf": list(branches)}, target | schema)

    def _with_tagged_branches(self, schema: Json, trail: tuple[str, ...]) -> Json:
        """Return a schema whose branches each require the value that its discriminator maps to them."""
        if self.unsent == "writeOnly" or not (tag := tag_of(schema)):
            return schema
        mapped = mapped_subtypes(schema, trail[-1] if trail else "")

        def tagged(branch: Any) -> Any:
            own = str(branch.get("$ref")).rpartition("/")[2] if isinstance(branch, dict) else None
            values = [value for value, reference in mapped.items() if reference.rpartition("/")[2] == own]
            return _tagged(branch, tag, values) if values else branch

        return schema | {key: list(map(tagged, schema[key])) for key in ("oneOf", "anyOf") if key in schema}

    def _without_unsent(self, schema: Json) -> Json:
        """Drop the properties that are marked `readOnly` in an input, or `writeOnly` in an output.

        Done last, since one part of an `allOf` may require what another marks."""
        unsent = {name for name, child in schema.get("properties", {}).items() if child.get(self.unsent)}
        if unsent:
            properties = {name: child for name, child in schema["properties"].items() if name not in unsent}
            required = [name for name in schema.get("required", []) if name not in unsent]
            schema = schema | {"properties": properties, "required": required}
        return map_subschemas(schema, self._without_unsent)

    def _drop_unusable_patterns(self, schema: Json) -> Json:
        """Drop the schema's patterns that the validator cannot run, with a note."""
        for keyword, patterns in (
            ("pattern", [schema.get("pattern", "")]),
            ("patternProperties", schema.get("patternProperties", {})),
        ):
            if None in map(schema_pattern, patterns):
                del schema[keyword]
                self.causes.append(f"a `{keyword}` that is not valid, or is too large, was dropped")
        return schema


def _as_parent(part: Any) -> Any:
    return part | {_AS_PARENT: True} if isinstance(part, dict) and "$ref" in part else part


def _tagged(reference: Json, tag: str, values: list[str]) -> Json:
    """Return a subtype with its tag held to these values. Where it lists others itself, those stand."""
    return {"allOf": [_as_parent(reference), {"properties": {tag: {"enum": values}}, "required": [tag]}]}


def _merge(schema: Json, part: Json) -> Json:
    """Return one schema for what satisfies both. Where they describe it differently, `schema` wins."""
    merged = part | schema
    for keyword in schema.keys() & part.keys():
        ours, theirs = schema[keyword], part[keyword]
        if keyword == "properties":
            merged[keyword] = {
                name: _merge(ours.get(name, {}), theirs.get(name, {})) for name in ours | theirs
            }
        elif keyword == "required":
            merged[keyword] = list(dict.fromkeys([*ours, *theirs]))
        elif keyword == "enum":
            merged[keyword] = _shared_options(ours, theirs) or ours
        elif keyword == "items" and isinstance(ours, dict) and isinstance(theirs, dict):
            merged[keyword] = _merge(ours, theirs)
        elif keyword in _TIGHTER:
            merged[keyword] = _TIGHTER[keyword](ours, theirs)
        elif keyword in ("anyOf", "oneOf") and ours != theirs:
            merged["allOf"] = [*merged.get("allOf", []), {keyword: theirs}]
    return merged


def _shared_options(ours: list[Any], theirs: list[Any]) -> list[Any]:

    def key(option: Any) -> Any:
        return (content_id(option),) if isinstance(option, dict | list) else option

    known = set(map(key, theirs))
    return [option for option in ours if key(option) in known]


def _with_typed_values(schema: Json, node: Json) -> Json:
    """Decode the examples, default and enum options that a non-string schema gives as text."""

    def typed(value: Any) -> Any:
        return value if type_of(schema) == "string" else decode_if_json(value)

    singles = [node[key] for key in ("example", "x-example") if key in node]
    if examples := schema.get("examples") or singles:
        schema["examples"] = [typed(example) for example in examples]
    if "default" in schema:
        schema["default"] = typed(schema["default"])
    if "enum" in schema:
        schema["enum"] = [typed(option) for option in schema["enum"]]
    return schema


def _with_nullable(schema: Json, node: Json) -> Json:
    """Let the schema accept null, if the original node has OpenAPI's `nullable`."""
    if decode_if_json(node.get("nullable", node.get("x-nullable"))) is not True:
        return schema
    if "type" in schema:
        types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
        schema["type"] = list(dict.fromkeys([*types, "null"])) if types != ["null"] else "null"
    for keyword, null in (("enum", None), ("anyOf", {"type": "null"})):
        if keyword in schema and null not in schema[keyword]:
            schema[keyword] = [*schema[keyword], null]
    return schema
