"""Which records a tool's arguments name, and by which field."""

import re

from synth.world.inference.arguments import is_plumbing, paging_argument
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.links import link_field
from synth.world.inference.nouns import noun_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.schemas import is_object, item_shape, properties_of
from synth.world.spec import Argument, Role, ValueSpec
from synth.world.value_specs import believable_spec, valid_spec
from toolchat.records import Json
from toolchat.schemas import ID_WORDS, is_id_field
from toolchat.text.words import split_words

_PAYLOADS = ("text", "message", "comment", "note")
_SAYING = ("send", "post", "add", "create", "write")


def find_names(tool: ToolDraft) -> None:
    """Note the entity that each argument names. One with no key yet gets it from that argument."""
    tool.named = {name: entity for name in tool.unassigned() if (entity := _entity_named_by(tool, name))}
    for name, entity in tool.named.items():
        _field_holding(name, tool.schemas[name], tool.entities[entity])


def assign_name(tool: ToolDraft, name: str, role: Role, field: str | None, *, is_needed: bool) -> None:
    """Give a role to an argument that names a record. One that `is_needed` is given though optional."""
    entity = tool.entities[tool.named[name]]
    entity.is_stored = True
    held = _field_holding(name, tool.schemas[name], entity)
    if role in ("equals", "identifies") and field == held:
        field = entity.key  # A name is turned into a key before it is compared.
    tool.arguments[name] = Argument(
        role=role,
        field=field,
        names=entity.name,
        by=held if held != entity.key else None,
        given="always" if is_needed and name not in tool.required else "sometimes",
    )


def assign_key(tool: ToolDraft, name: str, role: Role, *, is_needed: bool) -> None:
    """Give a role to an argument that is compared with the key of the entity that it names."""
    assign_name(tool, name, role, tool.entities[tool.named[name]].key, is_needed=is_needed)


def assign_qualifiers(
    tool: ToolDraft, entity: EntityDraft, role: Role, child: tuple[EntityDraft, str] | None = None
) -> None:
    """Give a role to the arguments that come with an entity's name.

    `child` is an entity that links to it, with that link. The child's records then repeat those values.
    """
    for name in tool.qualifiers.get(entity.name, []):
        if name not in tool.unassigned():
            continue
        if name in tool.named:
            link = link_field(entity, tool.named[name], tool.entities)
            assign_name(tool, name, role, link, is_needed=True)
            assign_qualifiers(tool, tool.entities[tool.named[name]], role, (entity, link))
            continue
        schema = tool.schemas[name]
        entity.keep(name, schema)
        if child:
            holder, link = child
            holder.keep(name, schema, ValueSpec(copy_of=f"{link}.{name}"))
        if role == "unused":
            tool.arguments[name] = Argument(role=role, values=valid_spec(name, schema))
        else:
            tool.arguments[name] = Argument(role=role, field=name)


def _entity_named_by(tool: ToolDraft, name: str) -> str | None:
    entities, schema, words = tool.entities, tool.schemas[name], split_words(name)
    for collection in tool.outline.collections:
        if collection.argument == name:
            return entities.at(collection)
    is_paging = tool.outline.is_read and paging_argument(name, schema)
    if is_paging or (is_plumbing(name, schema) and name not in tool.required):
        return None
    if len(words) == 1 and words[0] in ID_WORDS:
        return _entity_in_example(tool, schema) or tool.subject or entities.named_by(name, schema)
    tool_words = split_words(tool.outline.tool.name)
    if name in _PAYLOADS and tool_words[-1:] == [name] and {*tool_words} & {*_SAYING}:
        return None  # The `message` of `send_message` is what is said.
    if found := entities.named_by(name, schema):
        return found
    if len(words) > 1 and words[-1] in ("id", "sid") and name in tool.required:
        return entities[noun_of(" ".join(words[:-1])) or words[0]].name
    return None


def _entity_in_example(tool: ToolDraft, schema: Json) -> str | None:
    """Return the entity in an example of the form `app:order:17`."""
    parts = re.split(r"\W", str(next(iter(schema.get("examples", [])), "")))
    return parts[1] if len(parts) > 1 and parts[1] in tool.entities.drafts else None


def _field_holding(name: str, schema: Json, entity: EntityDraft) -> str:
    """Return the field by which an argument names an entity's records: their key, or a URI, say."""
    item, last_word = item_shape(schema), "".join(split_words(name)[-1:])
    if last_word in ("uri", "uris") or is_object(item):
        other = entity.field_named(next(iter(properties_of(item)), "uri"))
    else:
        other = None if is_id_field(name) or noun_of(name) == entity.name else entity.field_named(name)
    if not entity.key:
        is_number = last_word == "number"
        is_name = not (is_id_field(name) or is_number) and entity.name.startswith(last_word)
        entity.key = other or ("name" if is_name else "number" if is_number else name)
        entity.keep(entity.key, item, believable_spec(name, item) if is_name else None)
    if other:
        return entity.keep(other)
    says_more = len(str(item)) > len(str(entity.key_schema))
    if says_more and (item.keys() & {"examples", "pattern"} or not entity.key_schema):
        entity.key_schema = item
    return entity.key
