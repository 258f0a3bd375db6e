"""Which of an entity's fields a model could fill better, what it is told of each, and what each must fit."""

import json
from collections.abc import Mapping, Sequence

from synth.world.schemas import simplest
from synth.world.spec import STATUS_FIELDS, Entity, ValueSpec, WorldSpec
from toolchat.records import Json
from toolchat.schemas import fields_of, is_id_field, type_of
from toolchat.text.words import gist, spaced

GUESSES = {"title", "topic", "note", "subject", "message", "slug", "city"}
"""Kinds of text that a name alone does not settle. A `location` may be a city, or a hall."""
PLACES = ("city", "other_city", "address")
MAX_TEXT = 110
_MAX_FIELDS, _MAX_OPTIONS, _OUTPUTS_READ, _TOOLS_TOLD = 6, 12, 3, 3
_PROSE = ("note", "subject", "message")
_PATTERNS = {"slug": "^[a-z]+(-[a-z]+){0,2}$"} | dict.fromkeys(_PROSE, "^[A-Z][a-z ,'-]{5,90}[a-z.?]$")
"""Prose goes into many records, so it has no room for a name or a figure that would contradict them."""


def tools_by_entity(world: WorldSpec) -> dict[str, list[str]]:
    """Return the tools that return or write each entity, reads first."""
    uses: dict[str, list[str]] = {name: [] for name in world.entities}
    for name, behaviour in sorted(world.behaviours.items(), key=lambda item: item[1].is_write):
        for entity in [choice.entity for choice in behaviour.choices.values()] or [behaviour.entity or ""]:
            if entity:
                uses[entity].append(name)
    return uses


def product_summary(world: WorldSpec, tools: Sequence[str]) -> str:
    """Return what the first few of these tools do, as a sentence."""
    family = world.tools[tools[0]].family
    jobs = (gist(world.tools[tool].description, 16) or spaced(tool) for tool in tools[:_TOOLS_TOLD])
    subject = f"The product is {family}. It" if family else "The product"
    return f"{subject} can: {'; '.join(job.rstrip('.') for job in jobs)}."


def briefs_of(name: str, world: WorldSpec, tools: list[str]) -> dict[str, Json]:
    """Return a brief for each of the few open fields that matter most: the label, texts, and flags last."""
    entity, schemas = world.entities[name], _schemas_of(name, world, tools)
    briefs = {
        field: _brief(spec, schemas.get(field, {}))
        for field, spec in entity.fields.items()
        if _is_open(field, spec, entity)
    }
    if any(spec.fake in PLACES for spec in entity.fields.values()):
        for field in (field for field in briefs if entity.fields[field].fake == "title"):
            briefs[field]["is_in_any_city"] = True
    ranks = {
        field: (field != entity.label, not brief.get("is_text"), brief["type"] == "boolean")
        for field, brief in briefs.items()
    }
    first = sorted(briefs, key=ranks.__getitem__)[:_MAX_FIELDS]
    return {field: brief for field, brief in briefs.items() if field in first}


def schema_of(brief: Json) -> Json:
    if "enum" in brief:
        return {"enum": brief["enum"]}
    keys = ("type", "minimum", "maximum", "minLength", "pattern")
    schema = {key: brief[key] for key in keys if key in brief}
    if brief["type"] == "string":
        schema["maxLength"] = min(brief.get("maxLength", MAX_TEXT), MAX_TEXT)
    return schema


def listing(briefs: Mapping[str, Json]) -> str:
    """Return the fields as a model reads them, one to a line."""
    return "\n".join(_line(name, brief) for name, brief in briefs.items())


def _line(name: str, brief: Json) -> str:
    parts = [f"- {name}"]
    if brief.get("description"):
        parts.append(f"({brief['description'].rstrip('.')})")
    if "enum" in brief and brief["type"] != "boolean":
        parts.append(f"One of: {', '.join(map(str, brief['enum']))}.")
    if "maximum" in brief:
        parts.append(f"From {brief['minimum']} to {brief['maximum']}.")
    if "example" in brief:
        parts.append(f"Such as {brief['example']}.")
    return " ".join(parts)


def _schemas_of(entity: str, world: WorldSpec, tools: list[str]) -> dict[str, Json]:
    """Return what the tools' schemas say of an entity's fields. The first to say a thing is believed."""
    schemas: dict[str, Json] = {}
    for position, name in enumerate(tools):
        tool, behaviour = world.tools[name], world.behaviours[name]
        paths = [choice.rows for choice in behaviour.choices.values() if choice.entity == entity]
        paths = paths or [behaviour.rows] * (entity == behaviour.shown_entity)
        shown = fields_of(tool.output or {}) if paths and position < _OUTPUTS_READ else {}
        said = [
            (field, shown.get(f"{rows}.{field}".lstrip("."), {}))
            for rows in paths
            for field in world.entities[entity].fields
        ]
        for argument, found in behaviour.with_role("writes", "equals").items():
            said.append((found.field or "", simplest(tool.properties[argument])))
        for field, schema in said:
            schemas[field] = schema | schemas.get(field, {})
    return schemas


def _is_open(name: str, spec: ValueSpec, entity: Entity) -> bool:
    """Whether a model could give a field better values than its spec does."""
    is_derived = spec.link or spec.copy_of or spec.formula
    if is_derived or is_id_field(name) or name in STATUS_FIELDS or (name == entity.key and not spec.fake):
        return False
    is_guess = spec.fake in GUESSES and not (spec.fake == "city" and "city" in name.lower())
    is_single = not spec.length and bool(spec.between or len(spec.values or ()) > 1)
    is_lone_example = len(spec.values or ()) == 1 and name == entity.label
    return is_guess or is_single or is_lone_example


def _brief(spec: ValueSpec, schema: Json) -> Json:
    brief: Json = {"description": gist(schema.get("description", ""), 14)}
    if spec.between:
        has_whole_steps = type(spec.step) is int and not spec.as_text and "type" not in schema
        kind = "integer" if has_whole_steps or type_of(schema) == "integer" else "number"
        bounds = {key: schema[key] for key in ("minimum", "maximum") if key in schema}
        return brief | {"type": kind, "minimum": min(spec.between[0], 0)} | bounds
    if spec.values and len(spec.values) > 1:
        options = list({json.dumps(value): value for value in spec.values}.values())[:_MAX_OPTIONS]
        return brief | {"enum": options, "type": "boolean" if type(options[0]) is bool else "string"}
    brief |= {"pattern": _PATTERNS[spec.fake]} if spec.fake in _PATTERNS else {}
    brief |= {key: schema[key] for key in ("minLength", "maxLength", "pattern") if key in schema}
    brief |= {"example": spec.values[0]} if spec.values else {}
    return brief | {
        "type": "string",
        "is_text": True,
        "is_name": spec.fake in ("title", "slug") or bool(spec.values),
        "is_guess": spec.fake in ("title", "city"),
        "is_prose": spec.fake in _PROSE,
    }
