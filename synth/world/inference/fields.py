"""An entity's fields: which it keeps, and where their values come from."""

import json

import inflection

from synth.world.inference.agreement import with_agreeing_values
from synth.world.inference.entities import Entities
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.links import link_spec, with_nested_links
from synth.world.schemas import constant_of, is_number, is_object, simplest
from synth.world.spec import STATUS_FIELDS, ValueSpec
from synth.world.value_specs import believable_spec, fits, gives_keys, id_spec, valid_spec
from toolchat.expressions import is_name
from toolchat.schemas import is_id_field, is_valid, type_of
from toolchat.text.words import split_words

_PEOPLE = frozenset("customer user artist member person employee author patient contact cardholder".split())
_SECRETS = {"password", "secret", "token"}
_FEW_FIELDS, _MAX_OPTIONAL_LINKS, _MAX_OPTIONAL_VALUES = 12, 2, 6
_TEXT = {"type": "string"}


def field_specs(entity: EntityDraft, entities: Entities, family: str) -> dict[str, ValueSpec]:
    """Return the source of each field that an entity keeps, with its key first."""
    if entity.is_stored and not entity.is_described:
        _add_usual_fields(entity)
    key = entity.key or "id"
    specs = {key: _key_spec(entity, key)}
    wanted = {*entity.kept, entity.label, *_optional_fields(entity, entities)} - {key}
    for name, schema in entity.schemas.items():
        if name in wanted and (spec := _field_spec(entity, name, entities, family)):
            specs[name] = with_nested_links(spec, schema, entities)
    return with_agreeing_values(specs)


def _add_usual_fields(entity: EntityDraft) -> None:
    """Give a label and a date to an entity that no schema describes."""
    if not entity.label:
        kind = believable_spec(entity.name.rpartition("_")[2], _TEXT)
        entity.keep("text" if kind and kind.fake in ("message", "note") else "name", _TEXT, kind)
    entity.keep("created_at", _TEXT)


def _key_spec(entity: EntityDraft, key: str) -> ValueSpec:
    """Return a source of keys. They are texts or whole numbers, whatever the schemas say."""
    spec = entity.specs.get(key) or _declared_key_spec(entity, key)
    return spec if gives_keys(spec) else id_spec(entity.name.rpartition("_")[2], {})


def _declared_key_spec(entity: EntityDraft, key: str) -> ValueSpec:
    """Return a source of values that both the results and the arguments accept."""
    shown = simplest(entity.schemas.get(key, {}))
    if key == "number":
        return ValueSpec(between=[1, 4000])
    if not (is_id_field(key) or key == "ts") and (spec := believable_spec(key, shown)):
        return spec
    examples = (*shown.get("examples", []), *entity.key_schema.get("examples", []))
    texts = dict.fromkeys(str(value) for value in examples if is_valid(value, shown))
    merged = entity.key_schema | shown | {"examples": list(texts)}
    schema = merged if not shown or type_of(shown) == type_of(merged) else shown
    return id_spec(entity.name.rpartition("_")[2], schema)


def _field_spec(entity: EntityDraft, name: str, entities: Entities, family: str) -> ValueSpec | None:
    schema = entity.schemas[name]
    spec = (
        entity.specs.get(name)
        or link_spec(entity, name, entities)
        or _spec_by_entity(entity, name, family)
        or believable_spec(name, schema)
    )
    if spec:
        return spec
    may_stay_empty = not entity.is_stored and "type" in simplest(schema) and is_valid(None, schema)
    return None if may_stay_empty else valid_spec(name, schema)


def _optional_fields(entity: EntityDraft, entities: Entities) -> list[str]:
    """Return the optional fields that are worth their tokens: all of a few, or the best of many."""
    optional = [
        name for name in entity.schemas if name not in entity.kept and _SECRETS.isdisjoint(split_words(name))
    ]
    if len(entity.schemas) > _FEW_FIELDS:
        return [*_best_links(entity, optional, entities), *_best_values(entity, optional)]
    objects = {name for name in optional if is_object(simplest(entity.schemas[name]))}
    return [name for name in optional if name not in objects or link_spec(entity, name, entities)]


def _best_links(entity: EntityDraft, names: list[str], entities: Entities) -> list[str]:
    """Return the links with the plainest names, to the entities that most tools return."""

    def leads_elsewhere(name: str) -> bool:
        link = link_spec(entity, name, entities)
        return bool(link and link.link and link.link != entity.name and entities[link.link].is_independent)

    def rank(name: str) -> tuple[bool, int]:
        target = entities.named_by(name, entity.schemas[name], is_field=True)
        return "_" in name, -entities.returned[target or ""]

    return sorted(filter(leads_elsewhere, names), key=rank)[:_MAX_OPTIONAL_LINKS]


def _best_values(entity: EntityDraft, names: list[str]) -> list[str]:
    """Return the texts and numbers that mean something: a status first, then those with short names."""
    ranks = {}
    for name in names:
        schema = entity.schemas[name]
        is_plain = is_number(simplest(schema)) or type_of(simplest(schema)) == "string"
        if is_plain and (spec := believable_spec(name, schema)):
            ranks[name] = name not in (*STATUS_FIELDS, "uri"), spec.fake == "url", len(split_words(name))
    return sorted(ranks, key=ranks.__getitem__)[:_MAX_OPTIONAL_VALUES]


def _spec_by_entity(entity: EntityDraft, name: str, family: str) -> ValueSpec | None:
    """Return the source of a field whose meaning depends on its entity: a person's name, a record's URL."""
    schema, words = simplest(entity.schemas[name]), split_words(name)
    if constant_of(schema) is not None or not is_name(entity.key or ""):
        return None
    if name in ("uri", "href") and schema.keys().isdisjoint({"format", "pattern"}):
        url = f"https://api.example.com/{inflection.pluralize(entity.name)}/"
        prefix = url if name == "href" else f"{family or 'app'}:{entity.name}:"
        return ValueSpec(formula=f"{json.dumps(prefix, ensure_ascii=False)} + string(record.{entity.key})")
    if words[-1:] == ["name"] and name == entity.label and "examples" not in schema:
        is_full_name = entity.name.rpartition("_")[2] in _PEOPLE and words[0] not in ("first", "last", "user")
        spec = ValueSpec(fake="person" if is_full_name else "title")
    elif words == ["title"] and not entity.is_described:
        spec = ValueSpec(fake="subject")
    else:
        return None
    return spec if fits(spec, schema) else None
