"""Ask for believable records of one entity: what its fields hold, and examples whose values belong together."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

import inflection

from synth.prompts import few_shot_prompt
from synth.world.questions.answers import Interview, Subject, object_schema
from synth.world.schemas import simplest
from synth.world.spec import STATUS_FIELDS, Entity, ValueSpec, WorldSpec
from synth.world.value_specs import MONEY, date_spec
from toolchat.identity import seed_from
from toolchat.models.chat import Request, json_in
from toolchat.records import Json
from toolchat.schemas import fields_of, is_id_field, is_valid, type_of
from toolchat.text.words import gist, spaced

_GUESSES = {"title", "topic", "note", "subject", "message", "slug", "city"}
"""Kinds of text that a name alone does not settle. A `location` may be a city, or a hall."""
_KINDS: dict[str, ValueSpec | None] = {
    "person's name": ValueSpec(fake="other_person"),
    "city": ValueSpec(fake="city"),
    "street address": ValueSpec(fake="address"),
    "date": date_spec("", "date"),
    "time of day": ValueSpec(days=[0, 0], format="time"),
    "amount of money": ValueSpec(between=list(MONEY[:2]), as_text=True),
    "number": ValueSpec(between=[1, 10], as_text=True),
    "other text": None,
}
_MAX_FIELDS, _MAX_NEW_FIELDS, _MAX_TEXT = 6, 3, 110
_RECORDS_AT_ONCE = 5
_LETTERS = ("A, B or C", "D, E, F or G", "H, J, K or L", "M, N or O", "P or R", "S or T", "U, V, W or Y")
_REQUESTS_WITHOUT_A_LABEL = 2
_DESIGNER = "You know software products and their data. Reply with JSON only."
_WRITER = (
    "You write realistic sample data for a software product. Every record is specific, different from the "
    "others, and could be real. Use no placeholders, numbering or ids. Keep each text short. Reply with JSON only."
)


def entity_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each entity that has something for a model to write."""
    schemas, uses = _schemas_and_uses(world)
    for name, entity in world.entities.items():
        fields = {
            field: _brief(field, spec, schemas[name].get(field, {}))
            for field, spec in entity.fields.items()
            if _is_open(field, spec, entity)
        }
        ranked = sorted(
            fields,
            key=lambda field: (
                field != entity.label,
                not fields[field].get("is_text"),
                "enum" not in fields[field],
            ),
        )
        is_described = any(world.tools[tool].output for tool in uses[name])
        if (
            uses[name]
            and (not is_described or any("enum" not in brief for brief in fields.values()))
            and not _is_well_known(entity)
        ):
            yield Subject(
                "entity",
                name,
                {
                    "noun": spaced(name),
                    "product": world.tools[uses[name][0]].family,
                    "uses": [
                        gist(world.tools[tool].description, 16) or spaced(tool) for tool in uses[name][:3]
                    ],
                    "label": entity.label if entity.label in fields else None,
                    "fields": {field: fields[field] for field in fields if field in ranked[:_MAX_FIELDS]},
                    "has": None
                    if is_described or not entity.count and "result" not in entity.fields
                    else list(entity.fields),
                },
            )


def interview_about_entity(facts: Json) -> Interview:
    fields, noun = dict(facts["fields"]), facts["noun"]
    about = f"The product{' is ' + facts['product'] + '. It' if facts['product'] else ''} can: {'; '.join(use.rstrip('.') for use in facts['uses'])}."
    unsure = [name for name, brief in fields.items() if brief.get("is_text") and brief.get("is_guess")]
    kind_request = _json_request(
        f"{about}\nWhat does each of these fields of a {noun} hold?\n{_listing({name: fields[name] for name in unsure})}\nChoose from: {', '.join(_KINDS)}.",
        object_schema({name: {"enum": list(_KINDS)} for name in unsure}),
    )
    field_request = _json_request(
        f"{about}\nA {noun} has the fields {', '.join(facts['has'] or ())}. Name up to {_MAX_NEW_FIELDS} more that a user would want to see, which are no ids, links or dates.",
        {
            "type": "array",
            "maxItems": _MAX_NEW_FIELDS,
            "items": object_schema(
                {
                    "name": {"type": "string", "pattern": "^[a-z][a-z_]{2,24}$"},
                    "type": {"enum": ["string", "integer", "number"]},
                }
            ),
        },
    )
    asked = {
        key: request
        for key, request in (("kinds", unsure and kind_request), ("fields", facts["has"] and field_request))
        if request
    }
    replies = dict(zip(asked, map(json_in, (yield list(asked.values()))), strict=True))
    kinds = replies.get("kinds") if is_valid(replies.get("kinds"), kind_request.json_schema or {}) else {}
    kinds = {
        name: kind
        for name, kind in (kinds or {}).items()
        if _KINDS[kind] and (name != facts["label"] or kind == "person's name")
    }
    added = replies.get("fields") if is_valid(replies.get("fields"), field_request.json_schema or {}) else []
    new = {
        field["name"]: field["type"]
        for field in added or ()
        if field["name"] not in facts["has"] and not _is_plumbing(field["name"])
    }
    for name, kind in kinds.items():
        fields[name] = (
            {"type": "number", "description": fields[name].get("description", "")}
            if kind in ("amount of money", "number")
            else None
        )
    fields = {name: brief for name, brief in fields.items() if brief} | {
        name: {"type": kind, "is_text": kind == "string"} for name, kind in new.items()
    }
    requests = list(
        _example_requests(about, noun, fields, facts["label"] if facts["label"] in fields else None)
    )
    rows = [row for reply in map(json_in, (yield requests)) if isinstance(reply, list) for row in reply]
    return {"kinds": kinds, "new": new, "examples": _checked(rows, fields, facts["label"])}


def with_entity_answer(entity: Entity, learnt: Json) -> Entity:
    """Return an entity with a model's kinds of value and its examples, after those that it has."""
    fields, examples = dict(entity.fields), learnt["examples"]
    fields |= {name: spec for name, kind in learnt["kinds"].items() if (spec := _KINDS[kind])}
    if len(examples) < 3:
        return entity.model_copy(update={"fields": fields})
    for name in examples[0]:
        values = [example[name] for example in examples]
        old = fields.get(name)
        if type(values[0]) in (int, float) and not (old and old.values):
            step = 1 if all(value == int(value) for value in values) else 0.1 if max(values) <= 10 else 0.5
            step = old.step if old and type(old.step) is int and not old.as_text else step
            fields[name] = ValueSpec(
                between=[min(values), max(values)], step=step, as_text=bool(old and old.as_text)
            )
        elif not old or old.fake in _GUESSES:
            fields[name] = ValueSpec(values=list(dict.fromkeys(values)), length=old and old.length)
    if "result" in fields and learnt["new"]:
        del fields["result"]
    examples = [
        {name: value for name, value in example.items() if name in fields and not fields[name].length}
        for example in examples
    ]
    count = entity.count
    if entity.key in examples[0]:  # Its key is a name, so each example is one record.
        return entity.model_copy(
            update={"fields": fields, "examples": [*entity.examples, *examples], "count": 0}
        )
    tells_copies_apart = any(
        spec.link and not spec.length or spec.fake in ("city", "address") for spec in fields.values()
    )
    if entity.label in examples[0] and not tells_copies_apart:
        count = min(count, len(entity.examples) + len(examples))
    return entity.model_copy(
        update={"fields": fields, "examples": [*entity.examples, *examples], "count": count}
    )


def _example_requests(
    about: str, noun: str, fields: Mapping[str, Json], label: str | None
) -> Iterator[Request]:
    """Yield requests for a few records each. A small model repeats itself, unless each has a hint of its own."""
    if not any("enum" not in brief for brief in fields.values()):
        return
    schemas = {name: _schema_of(brief) for name, brief in fields.items()}
    varied = next(
        (name for name, brief in fields.items() if "enum" in brief and brief.get("type") != "boolean"), None
    )
    at_once = _RECORDS_AT_ONCE if len(fields) <= 3 else _RECORDS_AT_ONCE - 2
    has_text = any(brief.get("is_text") for brief in fields.values())
    for number in range(len(_LETTERS) if label else _REQUESTS_WITHOUT_A_LABEL + 2 * has_text):
        hints, own = [], dict(schemas)
        if varied:
            option = fields[varied]["enum"][number % len(fields[varied]["enum"])]
            hints.append(f"In all of them, {varied} is {json.dumps(option)}.")
            own = {varied: {"enum": [option]}} | {
                name: schema for name, schema in schemas.items() if name != varied
            }
        if label and fields[label].get("is_name"):
            hints.append(f"Each {spaced(label)} starts with {_LETTERS[number]}.")
        question = f"{about}\nWrite {at_once} {inflection.pluralize(noun)}, with these fields:\n{_listing(fields)}\n{' '.join(hints)}"
        schema = {"type": "array", "minItems": at_once, "maxItems": at_once, "items": object_schema(own)}
        yield Request(
            messages=few_shot_prompt(question.strip(), _WRITER),
            json_schema=schema,
            seed=seed_from(noun, number),
        )


def _checked(rows: list[Any], fields: Mapping[str, Json], label: str | None) -> list[Json]:
    """Return the rows that fit their schemas, are no placeholders, and do not repeat an earlier one."""
    schema = object_schema({name: _schema_of(brief) for name, brief in fields.items()})
    kept: dict[str, Json] = {}
    for row in (row for row in rows if is_valid(row, schema)):
        texts = [row[name] for name, brief in fields.items() if brief.get("is_text")]
        is_cut = any(len(text) >= _MAX_TEXT for text in texts)
        is_blank = any(
            not re.search(r"[^\W_]", text) or not text.isprintable() or '"' in text for text in texts
        )
        if not (is_cut or is_blank):
            clean = {name: row[name].strip() if isinstance(row[name], str) else row[name] for name in fields}
            kept.setdefault(str(clean.get(label or "", clean)).casefold(), clean)
    return list(kept.values())


def _schemas_and_uses(world: WorldSpec) -> tuple[dict[str, dict[str, Json]], dict[str, list[str]]]:
    """Return, by entity, what the tools' schemas say of its fields, and the tools that return or write it."""
    schemas: dict[str, dict[str, Json]] = {name: {} for name in world.entities}
    uses: dict[str, list[str]] = {name: [] for name in world.entities}
    for name, behaviour in sorted(world.behaviours.items(), key=lambda item: item[1].is_write):
        tool = world.tools[name]
        for entity, rows in [(choice.entity, choice.rows) for choice in behaviour.choices.values()] or [
            (behaviour.entity, behaviour.rows)
        ]:
            if not entity:
                continue
            uses[entity].append(name)
            known = schemas[entity]
            if entity == behaviour.shown_entity or behaviour.choices:
                shown = fields_of(tool.output or {}) if len(uses[entity]) < 4 else {}
                known |= {
                    field: schema | known.get(field, {})
                    for field in world.entities[entity].fields
                    if (schema := shown.get(f"{rows}.{field}".lstrip(".")))
                }
            for argument, found in behaviour.with_role("writes", "equals").items():
                known[found.field or ""] = simplest(tool.properties[argument]) | known.get(
                    found.field or "", {}
                )
    return schemas, uses


def _is_open(name: str, spec: ValueSpec, entity: Entity) -> bool:
    """Whether a model could give a field better values than its spec does."""
    if (
        spec.link
        or spec.copy_of
        or spec.formula
        or is_id_field(name)
        or name in STATUS_FIELDS
        or (name == entity.key and not spec.fake)
    ):
        return False
    is_choice = bool(spec.values and len(spec.values) > 1 and not spec.length)
    is_lone_example = bool(spec.values and len(spec.values) == 1 and name == entity.label)
    is_sure_city = spec.fake == "city" and "city" in name.lower()
    return (
        (spec.fake in _GUESSES and not is_sure_city)
        or bool(spec.between and not spec.length)
        or is_choice
        or is_lone_example
    )


def _is_well_known(entity: Entity) -> bool:
    return sum(entity.key not in example for example in entity.examples) >= 20


def _brief(name: str, spec: ValueSpec, schema: Json) -> Json:
    """Return what a model is told of a field, and what its values are held to."""
    brief: Json = {"description": gist(schema.get("description", ""), 14)}
    if spec.between:
        is_whole = type_of(schema) == "integer" or (
            type(spec.step) is int and not spec.as_text and "type" not in schema
        )
        bounds = {key: schema[key] for key in ("minimum", "maximum") if key in schema}
        return (
            brief | {"type": "integer" if is_whole else "number", "minimum": min(spec.between[0], 0)} | bounds
        )
    if spec.values and len(spec.values) > 1:
        options = list({json.dumps(value): value for value in spec.values}.values())
        return brief | {"enum": options[:12], "type": "boolean" if type(options[0]) is bool else "string"}
    limits = {key: schema[key] for key in ("minLength", "maxLength", "pattern") if key in schema}
    example = {"example": spec.values[0]} if spec.values else {}
    is_name = spec.fake in ("title", "slug") or bool(example)
    return (
        brief
        | limits
        | example
        | {
            "type": "string",
            "is_text": True,
            "is_name": is_name,
            "is_guess": spec.fake in ("title", "city"),
            "is_slug": spec.fake == "slug",
        }
    )


def _schema_of(brief: Json) -> Json:
    if "enum" in brief:
        return {"enum": brief["enum"]}
    schema = {
        key: brief[key] for key in ("type", "minimum", "maximum", "minLength", "pattern") if key in brief
    }
    if brief.get("is_slug"):
        schema.setdefault("pattern", "^[a-z]+(-[a-z]+){0,2}$")
    return schema | (
        {"maxLength": min(brief.get("maxLength", _MAX_TEXT), _MAX_TEXT)} if brief["type"] == "string" else {}
    )


def _listing(fields: Mapping[str, Json]) -> str:
    def line(name: str, brief: Json) -> str:
        options = (
            f"One of: {', '.join(map(str, brief['enum']))}."
            if "enum" in brief and brief["type"] != "boolean"
            else ""
        )
        bounds = f"From {brief['minimum']} to {brief['maximum']}." if "maximum" in brief else ""
        example = f"Such as {brief['example']}." if "example" in brief else ""
        return " ".join(
            filter(
                None,
                [
                    f"- {name}",
                    brief.get("description") and f"({brief['description'].rstrip('.')})",
                    options,
                    bounds,
                    example,
                ],
            )
        )

    return "\n".join(line(name, brief) for name, brief in fields.items())


def _is_plumbing(name: str) -> bool:
    words = {*name.split("_")}
    return is_id_field(name) or bool(
        words & {"url", "date", "at", "time", "timestamp", "status", "state", "created", "updated"}
    )


def _json_request(question: str, schema: Json) -> Request:
    return Request(messages=few_shot_prompt(question, _DESIGNER), json_schema=schema)
