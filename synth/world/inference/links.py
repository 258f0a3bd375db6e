"""Fields that lead from one entity's records to another's."""

from synth.world.inference.entities import Entities
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.nouns import record_noun
from synth.world.schemas import is_list, is_object, item_shape, properties_of, richest, simplest
from synth.world.spec import ValueSpec
from toolchat.records import Json
from toolchat.schemas import is_id_field, items_of
from toolchat.text.words import spaced

MEMBERS: list[int | float] = [2, 4]
"""How many records a list that inference adds holds at the start."""


def link_spec(entity: EntityDraft, name: str, entities: Entities) -> ValueSpec | None:
    """Return a link, if a field holds the id of another record, or that record itself."""
    if name == entity.key or spaced(name) in ("uri", "id"):
        return None
    schema = entity.schemas[name]
    shape = simplest(schema)
    row = richest(items_of(shape)) if is_list(shape) else shape
    if is_object(row):
        fields = properties_of(row)
        target = record_noun(row, name) if not fields or "id" in fields or "sid" in fields else None
    else:
        target = entities.named_by(name, schema, is_field=True)
    if target not in entities.drafts or not entities[target].is_stored:
        return None
    return ValueSpec(link=target, length=[1, 2 if is_object(row) else 3] if is_list(shape) else None)


def existing_link(entity: EntityDraft, target: str, entities: Entities) -> str | None:
    """Return an entity's field that leads to records of another, if it has one."""
    return _keep_likeliest(entity, _links_to(entity, target, entities), target)


def link_field(entity: EntityDraft, target: str, entities: Entities) -> str:
    """Return an entity's field that leads to a record of another. It is added if there is none."""
    links = _links_to(entity, target, entities)
    singles = {name: link for name, link in links.items() if not (link.length and name in entity.specs)}
    if found := _keep_likeliest(entity, singles, target):
        return found
    key = entities[target].key
    name = target if key == "name" else f"{target}_number" if key == "number" else f"{target}_id"
    while name in entity.schemas or name == entity.key:
        name = f"parent_{name}"
    return entity.keep(name, spec=ValueSpec(link=target))


def list_field(owner: EntityDraft, member: EntityDraft, name: str) -> str:
    """Return the field in which one entity lists records of another. It is `name`, unless that is taken."""
    while name in owner.kept and owner.specs.get(name, ValueSpec()).link != member.name:
        name = f"all_{name}"
    owner.is_stored = member.is_stored = True
    return owner.keep(name, spec=ValueSpec(link=member.name, length=MEMBERS))


def with_nested_links(spec: ValueSpec, schema: Json, entities: Entities) -> ValueSpec:
    """Return an object's spec with links for the ids inside it, as a line item has a product's."""
    if not spec.fields:
        return spec
    fields, properties = dict(spec.fields), properties_of(item_shape(schema))
    for name, child in spec.fields.items():
        target = entities.named_by(name, properties.get(name, {})) if is_id_field(name) else None
        if target and entities[target].is_stored and not child.length:
            fields[name] = ValueSpec(link=target)
    return spec.model_copy(update={"fields": fields})


def _links_to(entity: EntityDraft, target: str, entities: Entities) -> dict[str, ValueSpec]:
    specs = {name: entity.specs.get(name) or link_spec(entity, name, entities) for name in entity.schemas}
    return {name: spec for name, spec in specs.items() if spec and spec.link == target}


def _keep_likeliest(entity: EntityDraft, links: dict[str, ValueSpec], target: str) -> str | None:
    """Keep and return the link that is most plainly named for its target: `customer` before `bill_to`."""
    if not links:
        return None
    noun = target.rpartition("_")[2]
    name = min(links, key=lambda name: (not name.lower().startswith(noun), len(name)))
    return entity.keep(name, spec=links[name])
