"""An entity's fields: which it keeps, where their values come from, and how they agree with each other."""

import json
import re
from collections.abc import Iterator

import inflection

from synth.world.effects import STATUS_FIELDS
from synth.world.inference.entities import EntityDraft, EntityDrafts
from synth.world.inference.outlines import record_noun
from synth.world.inference.statuses import FINAL_STATUSES
from synth.world.schemas import constant_of, is_list, is_object, properties_of, richest, simplest
from synth.world.spec import ValueSpec
from synth.world.value_specs import AROUND_NOW, PAST, SOON, believable_spec, fits, id_spec, valid_spec
from toolchat.records import Json
from toolchat.schemas import is_id_field, is_valid, items_of, type_of
from toolchat.text.words import split_words

_LABELS = ("name", "full name", "title", "subject", "display name", "friendly name", "real name", "model")
_WEAK_LABELS = ("text", "email", "username", "nickname", "body", "description")
_PEOPLE = {
    "customer",
    "user",
    "artist",
    "member",
    "person",
    "employee",
    "author",
    "patient",
    "contact",
    "cardholder",
}
_ENDS = {"end", "return", "checkout", "until", "to", "updated", "out"}
_MAX_OPTIONAL_FIELDS = 6


def label_of(entity: EntityDraft) -> str | None:
    """Return the field that people know an entity's records by, if it has one."""
    texts = {
        " ".join(split_words(name)): name
        for name, schema in entity.schemas.items()
        if type_of(simplest(schema)) == "string"
    }
    own = (
        words
        for words in texts
        if words.endswith(" name") and (words.split()[0] in entity.name or entity.key is None)
    )
    return next((texts[words] for words in (*_LABELS, *own, *_WEAK_LABELS) if words in texts), None)


def link_field(
    entity: EntityDraft, target: str, entities: EntityDrafts, *, may_add: bool = True
) -> str | None:
    """Return an entity's field that leads to a record of another. If it has none, one may be added."""
    found = [
        name
        for name, schema in entity.schemas.items()
        if (link := entity.specs.get(name) or _link_spec(entity, name, entities)) and link.link == target
        if not (link.length and may_add and entity.specs.get(name))
    ]
    if found:
        name = min(found, key=lambda name: (not name.lower().startswith(target.split("_")[-1]), len(name)))
        return entity.keep(name, spec=_link_spec(entity, name, entities))
    if not may_add:
        return None
    key = entities.draft(target).key
    name = target if key == "name" else f"{target}_number" if key == "number" else f"{target}_id"
    while name in entity.schemas or name == entity.key:
        name = f"parent_{name}"
    return entity.keep(name, spec=ValueSpec(link=target))


def field_specs(entity: EntityDraft, entities: EntityDrafts, family: str) -> dict[str, ValueSpec]:
    """Return the source of each field that an entity keeps, with its key first."""
    if not entity.is_described and entity.is_stored:
        noun = entity.name.rpartition("_")[2]
        kind = believable_spec(noun, {"type": "string"})
        if not label_of(entity):
            entity.keep(
                "text" if kind and kind.fake in ("message", "note") else "name", {"type": "string"}, kind
            )
        entity.keep("created_at", {"type": "string"})
    key = entity.key or "id"
    specs = {key: entity.specs.get(key) or _key_spec(entity, key)}
    names = {*entity.kept, *filter(None, [label_of(entity)]), *_telling_fields(entity, entities)}
    for name in (name for name in entity.schemas if name in names and name != key):
        schema = entity.schemas[name]
        spec = entity.specs.get(name) or _link_spec(entity, name, entities) or _own_spec(entity, name, family)
        is_empty = is_valid(None, schema) and "type" in simplest(schema) and not entity.is_stored
        if spec := spec or believable_spec(name, schema) or (None if is_empty else valid_spec(name, schema)):
            specs[name] = with_nested_links(spec, schema, entities)
    return _with_agreeing_amounts(_with_agreeing_dates(specs))


def with_nested_links(spec: ValueSpec, schema: Json, entities: EntityDrafts) -> ValueSpec:
    """Return an object's spec with links for the ids inside it, as a line item has a product's."""
    shape = simplest(schema)
    properties = properties_of(simplest(items_of(shape)) if is_list(shape) else shape)
    fields = {}
    for name, child in (spec.fields or {}).items():
        target = entities.named_by(name, properties.get(name, {})) if is_id_field(name) else None
        fields[name] = (
            ValueSpec(link=target)
            if target and entities.drafts[target].is_stored and not child.length
            else child
        )
    return spec.model_copy(update={"fields": fields}) if fields else spec


def _key_spec(entity: EntityDraft, key: str) -> ValueSpec:
    shown = simplest(entity.schemas.get(key, {}))
    if key == "number":
        return ValueSpec(between=[1, 4000])
    if not (is_id_field(key) or key == "ts") and (spec := believable_spec(key, shown)):
        return spec
    examples = [
        value
        for value in (*shown.get("examples", []), *entity.key_schema.get("examples", []))
        if is_valid(value, shown)
    ]
    merged = entity.key_schema | shown | {"examples": list(dict.fromkeys(map(str, examples)))}
    return id_spec(
        entity.name.rpartition("_")[2], merged if not shown or type_of(shown) == type_of(merged) else shown
    )


def _telling_fields(entity: EntityDraft, entities: EntityDrafts) -> Iterator[str]:
    """Yield the optional fields that are worth their tokens: all of a few, or the best of many."""
    optional = {
        name: schema
        for name, schema in entity.schemas.items()
        if name not in entity.kept and not {*split_words(name)} & {"password", "secret", "token"}
    }
    if len(entity.schemas) <= 2 * _MAX_OPTIONAL_FIELDS:
        yield from (
            name
            for name, schema in optional.items()
            if not is_object(simplest(schema)) or _link_spec(entity, name, entities)
        )
        return
    links = [
        name
        for name in optional
        if (link := _link_spec(entity, name, entities))
        and link.link != entity.name
        and entities.drafts[link.link or ""].is_independent
    ]
    yield from sorted(
        links,
        key=lambda name: (
            "_" in name,
            -entities.popularity(entities.named_by(name, optional[name], is_field=True) or ""),
        ),
    )[:2]
    plain = [
        (name, spec)
        for name, schema in optional.items()
        if type_of(simplest(schema)) in ("string", "integer", "number")
        and (spec := believable_spec(name, schema))
    ]
    ranked = sorted(
        plain,
        key=lambda field: (
            field[0] not in (*STATUS_FIELDS, "uri"),
            field[1].fake == "url",
            len(split_words(field[0])),
        ),
    )
    yield from (name for name, _ in ranked[:_MAX_OPTIONAL_FIELDS])


def _link_spec(entity: EntityDraft, name: str, entities: EntityDrafts) -> ValueSpec | None:
    """Return a link, if a field holds the id of another record, or that record itself."""
    schema = entity.schemas[name]
    if name == entity.key or split_words(name) in (["uri"], ["id"]):
        return None
    shape = simplest(schema)
    row = richest(items_of(shape)) if is_list(shape) else shape
    if is_object(row):
        has_id = not properties_of(row) or {"id", "sid"} & properties_of(row).keys()
        target = record_noun(row, name) if has_id else None
    else:
        target = entities.named_by(name, schema, is_field=True)
    if target not in entities.drafts or not entities.drafts[target].is_stored:
        return None
    return ValueSpec(link=target, length=[1, 2 if is_object(row) else 3] if is_list(shape) else None)


def _own_spec(entity: EntityDraft, name: str, family: str) -> ValueSpec | None:
    """Return the source of a field whose meaning depends on its entity: a person's name, a record's address."""
    schema, words = simplest(entity.schemas[name]), split_words(name)
    if constant_of(schema) is not None or not re.fullmatch(r"[A-Za-z_]\w*", entity.key or ""):
        return None
    is_person = entity.name.rpartition("_")[2] in _PEOPLE
    prefixes = {
        "uri": f"{family or 'app'}:{entity.name}:",
        "href": f"https://api.example.com/{inflection.pluralize(entity.name)}/",
    }
    if name in prefixes and schema.keys().isdisjoint({"format", "pattern"}):
        return ValueSpec(formula=f"{json.dumps(prefixes[name])} + string(record.{entity.key})")
    spec = None
    if words[-1:] == ["name"] and name == label_of(entity) and "examples" not in schema:
        spec = ValueSpec(
            fake="person" if is_person and words[0] not in ("first", "last", "user") else "title"
        )
    elif words == ["title"] and not entity.is_described:
        spec = ValueSpec(fake="subject")
    return spec if spec and fits(spec, schema) else None


def _with_agreeing_dates(specs: dict[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Put ends after their starts, finished things in the past, and counts of days in step with dates."""
    specs, start = dict(specs), None
    status = next((name for name in STATUS_FIELDS if name in specs and specs[name].values), None)
    for name, spec in specs.items():
        words = {*split_words(name)}
        if spec.days and spec.format != "time" and start and words & _ENDS and specs[start].days != PAST:
            specs[name] = spec.model_copy(update={"after": start, "days": [1, 10]})
        elif spec.days and spec.format != "time":
            start = name
            if status and spec.days == AROUND_NOW:
                specs[name] = spec.model_copy(
                    update={"depends_on": status, "cases": _days_by_status(spec, specs[status])}
                )
        elif (
            spec.between
            and start
            and "days" in words
            and words & {"since", "ago", "old"}
            and start.isidentifier()
        ):
            specs[start] = specs[start].model_copy(
                update={"days": [-int(spec.between[1]) if spec.between[1] > 14 else PAST[0], 0]}
            )
            specs[name] = ValueSpec(formula=f"days(record.{start}, today)")
    return specs


def _days_by_status(spec: ValueSpec, status: ValueSpec) -> dict[str, ValueSpec]:
    first, *later = map(str, dict.fromkeys(status.values or []))
    spans = {first: SOON} | {
        name: [-90, -15] if name.endswith("ed") else [-1, 0]
        for name in later
        if not name.startswith(FINAL_STATUSES)
    }
    return {name: ValueSpec(days=days, format=spec.format) for name, days in spans.items()}


def _with_agreeing_amounts(specs: dict[str, ValueSpec]) -> dict[str, ValueSpec]:
    """Make the other amounts of a record repeat its first, or be zero, so that no refund exceeds its charge."""
    amounts = [
        name
        for name, spec in specs.items()
        if spec.between and {*split_words(name)} & {"amount", "total", "subtotal"}
    ]
    first = min(amounts, key=len, default="")
    others = {
        name: ValueSpec(values=[0])
        if {*split_words(name)} - {"amount", "total", "subtotal", "due", "captured", "paid"}
        else ValueSpec(formula=f"record.{first}")
        for name in amounts
        if name != first and first.isidentifier() and not specs[name].as_text
    }
    for name in (name for name, spec in specs.items() if spec.between and name not in amounts):
        longer = (
            other
            for other in specs
            if other.endswith(f"_{name}") and specs[other].between == specs[name].between
        )
        if len(specs) <= 2 * _MAX_OPTIONAL_FIELDS and (other := next(longer, None)):
            others[name] = ValueSpec(formula=f"record.{other}")
    return specs | others
