"""How the records that a call names narrow down those that it reads or changes."""

from typing import NamedTuple

import inflection

from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.links import existing_link, link_field, list_field
from synth.world.inference.naming import assign_key, assign_name, assign_qualifiers
from synth.world.inference.nouns import noun_of
from synth.world.inference.targets import described_record_of, own_record_of, target_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.schemas import simplest
from synth.world.spec import Argument, ValueSpec
from toolchat.schemas import type_of
from toolchat.text.words import split_words


class Scope(NamedTuple):
    """A behaviour's `about` and `via`."""

    about: str | None = None
    via: str | None = None


def narrow_to_one(tool: ToolDraft, entity: EntityDraft) -> None:
    """Give roles to the names that pick out one record: its own, and those of the records above it."""
    entity.is_stored = True
    for name in tool.unassigned_names():
        named = tool.named[name]
        is_needed_to_read = tool.outline.is_read and name in tool.required
        is_above = name in tool.path_arguments or tool.qualifiers.get(named) or is_needed_to_read
        if named == entity.name and not tool.names_several(name) and not _is_named_already(tool, entity):
            _filter_by_key(tool, entity, name, is_needed=True)
        elif is_above and not _filter_by_existing_link(tool, entity, name):
            _filter_by_new_link(tool, entity, name)


def narrow_search(tool: ToolDraft, entity: EntityDraft, list_name: str | None = None) -> Scope:
    """Give roles to the names in a search, and return the record that lists its results, if one does."""
    entity.is_stored, scope = True, Scope()
    for name in tool.unassigned_names():
        named = tool.named[name]
        is_plain = noun_of(name) in (named, f"{named}_id", "id") and name not in tool.path_arguments
        if named == entity.name and is_plain and not _is_named_already(tool, entity):
            _filter_by_key(tool, entity, name, is_needed=False)
        elif _filter_by_existing_link(tool, entity, name):
            continue
        elif named == target_of(tool) and entity.is_independent and entity.is_described and not scope.about:
            assign_key(tool, name, "identifies", is_needed=True)
            scope = Scope(named, members_field(tool, tool.entities[named], entity))
        else:
            _filter_by_new_link(tool, entity, name)
    owner = own_record_of(tool)
    if scope.about or not owner or owner == entity.name:
        return scope
    find_link = existing_link if entity.is_independent else link_field
    link = find_link(entity, owner, tool.entities)
    return Scope(owner, link or members_field(tool, tool.entities[owner], entity, list_name))


def narrow_by_fields(tool: ToolDraft, entity: EntityDraft) -> None:
    """Have each required argument that is left pick a record by the field of its name."""
    for name in tool.unassigned_required():
        field = entity.field_named(name) or (None if entity.is_described else name)
        if field:
            tool.arguments[name] = Argument(role="equals", field=entity.keep(field, tool.schemas[name]))


def tie_to(tool: ToolDraft, entity: EntityDraft, about: str | None) -> Scope:
    """Link a new record to the one that the call is about, and give roles to the arguments that find that."""
    if not about:
        return Scope()
    parent = tool.entities[about]
    parent.is_stored = True
    link = link_field(entity, about, tool.entities)
    if name := next((name for name in tool.unassigned_names() if tool.named[name] == about), None):
        assign_key(tool, name, "identifies", is_needed=True)
    assign_qualifiers(tool, parent, "identifies")
    if about == described_record_of(tool):
        _identify_by_description(tool, parent)
        for name in entity.schemas:
            if name in parent.schemas and name != parent.key:
                entity.specs.setdefault(name, ValueSpec(copy_of=f"{link}.{parent.keep(name)}"))
    return Scope(about, link)


def members_field(tool: ToolDraft, owner: EntityDraft, member: EntityDraft, name: str | None = None) -> str:
    """Return the field in which one entity lists another. By default the route's last step names it."""
    last_step = tool.outline.last.path.rpartition("/")[2] if tool.outline.is_rest else ""
    return list_field(
        owner, member, name or "_".join(split_words(last_step)) or inflection.pluralize(member.name)
    )


def _is_named_already(tool: ToolDraft, entity: EntityDraft) -> bool:
    return any(argument.names == entity.name for argument in tool.arguments.values())


def _filter_by_key(tool: ToolDraft, entity: EntityDraft, name: str, *, is_needed: bool) -> None:
    assign_key(tool, name, "equals", is_needed=is_needed)
    assign_qualifiers(tool, entity, "equals")


def _filter_by_existing_link(tool: ToolDraft, entity: EntityDraft, name: str) -> bool:
    """Compare a name with the entity's link to such records, and return whether it has one."""
    named = tool.named[name]
    link = existing_link(entity, named, tool.entities)
    if not link or named == entity.name:
        return False
    assign_name(tool, name, "equals", link, is_needed=False)
    assign_qualifiers(tool, tool.entities[named], "equals", (entity, link))
    return True


def _filter_by_new_link(tool: ToolDraft, entity: EntityDraft, name: str) -> None:
    """Add a link for a name that the call cannot do without. Any other is only checked to exist."""
    named = tool.named[name]
    is_target = named == target_of(tool)
    if named != entity.name and (is_target or name in tool.required) and not tool.names_several(name):
        link = link_field(entity, named, tool.entities)
        assign_name(tool, name, "equals", link, is_needed=is_target)
        assign_qualifiers(tool, tool.entities[named], "equals", (entity, link))
    else:
        assign_name(tool, name, "unused", None, is_needed=False)
        tool.arguments[name] = tool.arguments[name].model_copy(update={"given": "never"})


def _identify_by_description(tool: ToolDraft, parent: EntityDraft) -> None:
    """Find a record that has no id by the fields that the call repeats. A count belongs to the new record."""
    for name in tool.unassigned_required():
        field, schema = parent.field_named(name), simplest(tool.schemas[name])
        has_digits_only = "enum" in schema and all(str(option).isdigit() for option in schema["enum"])
        is_count = type_of(schema) != "string" or has_digits_only
        if field and (not is_count or field in parent.grouped_by):
            tool.arguments[name] = Argument(role="identifies", field=parent.keep(field))
