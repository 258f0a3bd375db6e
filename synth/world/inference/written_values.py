"""Where the arguments of a write go in its record."""

from synth.world.inference.arguments import writing_argument
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.links import MEMBERS, existing_link, with_nested_links
from synth.world.inference.naming import assign_name, assign_qualifiers
from synth.world.inference.nouns import noun_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.schemas import is_list, item_shape, properties_of, simplest
from synth.world.spec import Argument, ValueSpec
from synth.world.value_specs import valid_spec
from toolchat.records import Json
from toolchat.schemas import is_id_field
from toolchat.text.words import split_words


def assign_writes(tool: ToolDraft, entity: EntityDraft) -> None:
    """Give a role to every argument that is left, as a value of the record that the call makes or changes."""
    identified = (argument.names for argument in tool.arguments.values() if argument.role == "identifies")
    about = tool.entities.drafts.get(next(identified, None) or "")
    for name in tool.unassigned():
        schema, named = tool.schemas[name], tool.named.get(name)
        if named == entity.name and is_id_field(name) and name not in tool.required:
            tool.arguments[name] = Argument(role="unused", given="never")
        elif not named and _holds_records(schema, entity):
            _spread(tool, entity, name)
        elif named and _is_worth_a_link(tool, entity, name):
            _write_link(tool, entity, name)
        elif name not in tool.arguments:  # It may have got one since, as a link's qualifier.
            _write_value(tool, entity, name, about)


def _holds_records(schema: Json, entity: EntityDraft) -> bool:
    """Whether an argument is a whole record of an entity, or a list of them."""
    fields = properties_of(item_shape(schema)).keys()
    return len(fields) > 1 and fields <= entity.schemas.keys() and 2 * len(fields) > len(entity.schemas)


def _is_worth_a_link(tool: ToolDraft, entity: EntityDraft, name: str) -> bool:
    is_own_key = tool.named[name] == entity.name and name == entity.key
    is_first_name = name == next(iter(tool.named))
    return not is_own_key and bool(is_first_name or name in tool.required or entity.field_named(name))


def _spread(tool: ToolDraft, entity: EntityDraft, name: str) -> None:
    schema = tool.schemas[name]
    tool.arguments[name] = Argument(role="spreads", values=valid_spec(name, schema), given="always")
    for field, child in properties_of(item_shape(schema)).items():
        entity.keep(field, child)


def _write_link(tool: ToolDraft, entity: EntityDraft, name: str) -> None:
    schema, named = tool.schemas[name], tool.named[name]
    link = existing_link(entity, named, tool.entities) if noun_of(name) == named else None
    spec = ValueSpec(link=named, length=MEMBERS if is_list(simplest(schema)) else None)
    field = entity.keep(entity.field_named(name) or link or name, schema, spec)
    # Where a spec requires nothing at all, the first record that it names is what the call is for.
    is_needed = name == next(iter(tool.named)) and not tool.unassigned_required()
    assign_name(tool, name, "writes", field, is_needed=is_needed)
    assign_qualifiers(tool, tool.entities[named], "unused")


def _write_value(tool: ToolDraft, entity: EntityDraft, name: str, about: EntityDraft | None) -> None:
    """Store a plain value. An amount may not exceed that of the record which the call is about."""
    schema = tool.schemas[name]
    # An overlay renames an argument, and not the result's field that repeats it.
    sent_as = tool.outline.tool.wire_name(name)
    meant = sent_as if entity.field_named(sent_as) else name
    argument = writing_argument(meant, schema, entity, tool.outline.verb, is_required=name in tool.required)
    values = argument.values and with_nested_links(argument.values, schema, tool.entities)
    is_amount = split_words(name)[-1:] == ["amount"]
    limit = (
        about.keep(name) if is_amount and about and about is not entity and name in about.schemas else None
    )
    tool.arguments[name] = argument.model_copy(update={"values": values, "up_to": limit})
