"""Ask for believable records of one entity: what its fields hold, which it lacks, and examples."""

from collections.abc import Iterator, Sequence
from typing import Any

from synth.world.questions.answers import Interview, Subject, json_request, object_schema
from synth.world.questions.briefs import GUESSES, PLACES, briefs_of, listing, product_summary, tools_by_entity
from synth.world.questions.examples import ask_for_examples
from synth.world.spec import Behaviour, Entity, ValueSpec, WorldSpec
from synth.world.value_specs import MONEY, date_spec
from toolchat.models.chat import Request, json_in
from toolchat.records import Json
from toolchat.schemas import ID_WORDS, is_valid
from toolchat.text.words import spaced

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
_MAX_NEW_FIELDS, _MIN_EXAMPLES, _ENOUGH_REAL_EXAMPLES = 3, 3, 20
_PROGRAMS_OWN = {"url", "date", "at", "time", "timestamp", "status", "state", "created", "updated"}
"""Words in the names of fields that a model's examples could not keep true."""
_VAGUE = ("", "name", "description")
"""A model offers these after any noun, and then has nothing to put in them."""
_DESIGNER = "You know software products and their data. Reply with JSON only."


def entity_subjects(world: WorldSpec) -> Iterator[Subject]:
    """Yield each entity that has something for a model to write."""
    for name, tools in tools_by_entity(world).items():
        entity, briefs = world.entities[name], briefs_of(name, world, tools)
        has_schema = any(world.tools[tool].output for tool in tools)
        is_settled = has_schema and all("enum" in brief for brief in briefs.values())
        is_known = sum(entity.key not in example for example in entity.examples) >= _ENOUGH_REAL_EXAMPLES
        if not tools or is_settled or is_known:
            continue
        may_grow = not has_schema and (entity.count or "result" in entity.fields)
        facts: Json = {
            "noun": spaced(name),
            "label": entity.label if entity.label in briefs else None,
            "fields": briefs,
            "has": list(entity.fields) if may_grow else None,
        }
        behaviours = [world.behaviours[tool] for tool in tools]
        if may_grow and facts["label"] and _is_only_a_part(entity, behaviours):
            facts |= {"has": [field for field in entity.fields if field != entity.label], "is_a_part": True}
        yield Subject("entity", name, facts, background={"about": _about(world, tools, entity)})


def interview_about_entity(facts: Json) -> Interview:
    asked = _opening_questions(facts)
    replies = {
        key: reply
        for (key, request), result in zip(asked.items(), (yield list(asked.values())), strict=True)
        if is_valid(reply := json_in(result), request.json_schema or {})
    }
    kinds = {
        name: kind
        for name, kind in replies.get("kinds", {}).items()
        if _KINDS[kind] and (name != facts["label"] or kind == "person's name")
        if not (kind == "city" and facts["fields"][name].get("is_in_any_city"))  # It has a city already.
    }
    new = {
        field["name"]: field["type"]
        for field in replies.get("fields", ())
        if field["name"] not in facts["has"] and ID_WORDS.isdisjoint(field["name"].split("_"))
        if field["name"].removeprefix(facts["noun"].split()[-1]).lstrip("_") not in _VAGUE
        if _PROGRAMS_OWN.isdisjoint(field["name"].split("_"))
    }
    briefs = {
        name: {"type": "number", "description": brief["description"]} if name in kinds else brief
        for name, brief in facts["fields"].items()
        if kinds.get(name) in (None, "amount of money", "number")
    }
    unwanted = facts["label"] if new and facts.get("is_a_part") else None
    briefs = {name: brief for name, brief in briefs.items() if name != unwanted}
    briefs |= {name: {"type": kind, "is_text": kind == "string"} for name, kind in new.items()}
    label = facts["label"] if facts["label"] in briefs else None
    examples = yield from ask_for_examples(facts["about"], facts["noun"], briefs, label)
    return {"kinds": kinds, "new": new, "examples": examples, "unwanted": unwanted}


def with_entity_answer(entity: Entity, learnt: Json) -> Entity:
    """Return an entity with a model's kinds of value and its examples, after those that it has."""
    fields = entity.fields | {name: spec for name, kind in learnt["kinds"].items() if (spec := _KINDS[kind])}
    if len(examples := learnt["examples"]) < _MIN_EXAMPLES:
        return entity.model_copy(update={"fields": fields})
    written = examples[0].keys()
    fields |= {name: _spec_for([example[name] for example in examples], fields.get(name)) for name in written}
    if learnt["new"]:  # They say what the placeholder of a computed result did not.
        fields.pop("result", None)
    if unwanted := learnt.get("unwanted"):
        del fields[unwanted]
        entity = entity.model_copy(update={"label": None})
    single = [name for name in written if name in fields and not fields[name].length]
    examples = [*entity.examples, *({name: example[name] for name in single} for example in examples)]
    tells_copies_apart = any(
        (spec.link and not spec.length) or spec.fake in PLACES for spec in fields.values()
    )
    count = entity.count
    if entity.key in single:  # Its key is a name, so each example is one record.
        count = 0
    elif entity.label in single and not tells_copies_apart:
        count = min(count, len(examples))
    return entity.model_copy(update={"fields": fields, "examples": examples, "count": count})


def _is_only_a_part(entity: Entity, behaviours: Sequence[Behaviour]) -> bool:
    """Whether an entity is only ever read by naming another, as an order's shipment is. It needs no name."""
    return all(
        behaviour.does == "read"
        and any(argument.names and argument.field != entity.key for argument in behaviour.arguments.values())
        for behaviour in behaviours
    )


def _spec_for(values: Sequence[Any], old: ValueSpec | None) -> ValueSpec:
    """Return a field's spec, given the values that the model wrote for it."""
    if type(values[0]) in (int, float) and not (old and old.values):
        is_whole = all(value == int(value) for value in values)
        step = 1 if is_whole else 0.1 if max(values) <= 10 else 0.5
        step = old.step if old and type(old.step) is int and not old.as_text else step
        return ValueSpec(between=[min(values), max(values)], step=step, as_text=bool(old and old.as_text))
    if old and old.fake not in GUESSES:
        return old
    if old and old.length:  # Asked for one item of a list, a model may write several.
        values = [item for value in values for item in (value.split(", ") if type(value) is str else [value])]
    return ValueSpec(values=list(dict.fromkeys(values)), length=old.length if old else None)


def _about(world: WorldSpec, tools: Sequence[str], entity: Entity) -> str:
    """Return what the product does, and how far a journey goes, which its price and length must fit."""
    is_a_journey = any(spec.fake == "other_city" for spec in entity.fields.values())
    distance = " Each is a long-distance trip, between cities 500 to 1,000 km apart." * is_a_journey
    return product_summary(world, tools) + distance


def _opening_questions(facts: Json) -> dict[str, Request]:
    """Return a question about the `kinds` of unclear fields, and one for more `fields`, where each is due."""
    about, noun, questions = facts["about"], facts["noun"], {}
    if unsure := {name: brief for name, brief in facts["fields"].items() if brief.get("is_guess")}:
        questions["kinds"] = json_request(
            f"{about}\nWhat does each of these fields of a {noun} hold?\n{listing(unsure)}\n"
            f"Choose from: {', '.join(_KINDS)}.",
            _DESIGNER,
            object_schema({name: {"enum": list(_KINDS)} for name in unsure}),
        )
    if facts["has"]:
        name = {"type": "string", "pattern": "^[a-z][a-z_]{2,24}$"}
        field = object_schema({"name": name, "type": {"enum": ["string", "integer", "number"]}})
        questions["fields"] = json_request(
            f"{about}\nA {noun} has the fields {', '.join(facts['has'])}. Name up to {_MAX_NEW_FIELDS} more "
            "that hold a short, specific fact which a user would want to know. Give no ids, links, dates, "
            "names, statuses or descriptions.",
            _DESIGNER,
            {"type": "array", "maxItems": _MAX_NEW_FIELDS, "items": field},
        )
    return questions
