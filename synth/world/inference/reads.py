"""What a tool that changes nothing does. Each recogniser returns None for a tool that is not of its kind."""

import inflection

from synth.world.inference.arguments import filter_argument, paging_argument
from synth.world.inference.computations import computation
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.nouns import child_name, noun_of
from synth.world.inference.outlines import LISTING
from synth.world.inference.rows import rows_by_option
from synth.world.inference.scopes import narrow_by_fields, narrow_search, narrow_to_one
from synth.world.inference.targets import parent_of, target_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.schemas import is_list, is_object, simplest
from synth.world.spec import STATUS_FIELDS, Argument, Behaviour, ResultChoice
from synth.world.value_specs import believable_spec
from toolchat.schemas import listed_options, type_of
from toolchat.text.words import split_words

_LOOKING_UP = {"get", "find", "lookup", "fetch", "read", "retrieve", "info", "show"}


def download(tool: ToolDraft) -> Behaviour | None:
    """A result that holds no records, and so cannot be modelled: `GET /invoices/{id}/pdf`."""
    output, rows = tool.outline.tool.output, tool.outline.rows
    if not (output and rows) or rows.is_list or tool.outline.row_fields:
        return None
    is_structured = is_list(simplest(output)) or is_object(simplest(output))
    return None if is_structured else Behaviour(does=None, reason="it returns a file or plain text")


def count(tool: ToolDraft) -> Behaviour | None:
    """A result that maps a field's values to numbers: `GET /stock`, which "counts items by status"."""
    source = tool.outline.tool
    values = (source.output or {}).get("additionalProperties")
    if tool.outline.row_fields or not isinstance(values, dict) or type_of(values) != "integer":
        return None
    words = split_words(source.description)
    for entity in filter(None, map(tool.entities.drafts.get, map(noun_of, words))):
        if field := next((word for word in words if "enum" in entity.schemas.get(word, {})), None):
            entity.is_stored = True
            return Behaviour(does="count", entity=entity.name, by=entity.keep(field))
    return None


def search_of_a_chosen_kind(tool: ToolDraft) -> Behaviour | None:
    """A search that one argument points at one of several entities: `GET /search?type=book`."""
    outline = tool.outline
    found = (
        (name, rows_by_option(tool.schemas[name], outline.tool.output or {})) for name in tool.unassigned()
    )
    chooser, options = next(((name, options) for name, options in found if options), ("", {}))
    if not options:
        return None
    tool.arguments[chooser] = Argument(role="chooses", given="always")
    choices = {}
    for option, rows in options.items():
        entity = tool.entities[tool.entities.of_rows(outline, rows) or option]
        scope = narrow_search(tool, entity, f"{outline.last.noun}_{inflection.pluralize(entity.name)}")
        choices[option] = ResultChoice(entity=entity.name, rows=rows.path, via=scope.via)
    for name in tool.unassigned():
        if paging := paging_argument(name, tool.schemas[name]):
            tool.arguments[name] = paging
        elif name in ("q", "query"):
            tool.arguments[name] = Argument(role="matches", given="always")
    first = next(iter(choices.values()))
    return Behaviour(does="search", about=scope.about, choices=choices, **first.model_dump())


def search(tool: ToolDraft) -> Behaviour | None:
    """A list of the records that match: `GET /orders?status=open`."""
    if not _returns_many(tool):
        return None
    entity = tool.result_entity(tool.shown or _listed_entity(tool))
    scope = narrow_search(tool, entity)
    for name in tool.unassigned():
        schema, is_required = tool.schemas[name], name in tool.required
        if len(listed_options(schema)) != 1:
            paging = paging_argument(name, schema)
            tool.arguments[name] = paging or filter_argument(name, schema, entity, is_required=is_required)
    entity.grouped_by = entity.grouped_by or _required_filters(tool, entity)
    return Behaviour(does="search", entity=entity.name, about=scope.about, via=scope.via)


def read_of_a_related_record(tool: ToolDraft) -> Behaviour | None:
    """One record, other than the one that the call names: `GET /orders/{id}/invoice`."""
    target = target_of(tool)
    if not tool.shown or tool.shown == target or (target and tool.outline.last.argument):
        return None
    return _read(tool, tool.result_entity(tool.shown))


def read_by_id(tool: ToolDraft) -> Behaviour | None:
    """The record that the call names: `GET /orders/{id}`."""
    target, rows = target_of(tool), tool.outline.described_rows
    if not target or not (tool.shown == target or (tool.subject == target and not tool.outline.action)):
        return None
    if rows and tool.outline.row_fields:
        tool.entities[target].describe(rows._replace(noun=None))
    return _read(tool, tool.entities[target])


def computation_about_a_record(tool: ToolDraft) -> Behaviour | None:
    """An answer that repeats the call's own values: `GET /products/{id}/quote?quantity=3`."""
    target = target_of(tool)
    values = (name for name in tool.unassigned() if name not in tool.named)
    if not target or tool.outline.row_fields.keys().isdisjoint(values):
        return None
    return computation(tool, tool.result_entity(), target)


def read_of_a_part(tool: ToolDraft) -> Behaviour | None:
    """Facts about a record, with no id of their own: `GET /orders/{id}/status`."""
    if not (target := target_of(tool)):
        return None
    outline, entity = tool.outline, tool.entities[target]
    part = noun_of(outline.action) or outline.last.noun.removeprefix(f"{target}_")
    if outline.described_rows and outline.row_fields:
        entity.describe(outline.described_rows._replace(noun=part))
        entity.keep_all(outline.row_fields)
    elif part in STATUS_FIELDS or believable_spec(part, {"type": "string"}):
        entity.keep(part, {"type": "string"})
    else:
        entity = tool.result_entity(child_name(target, part))
    return _read(tool, entity)


def read_with_no_id(tool: ToolDraft) -> Behaviour | None:
    """The user's own record, or one that the arguments describe: `GET /me`, `get_user(email)`."""
    entity = _entity_with_no_id(tool)
    has_fields = all(map(entity.field_named, tool.unassigned_required()))
    can_be_found = (entity.is_stored and entity.is_described and has_fields) or not tool.unassigned()
    is_look_up = tool.outline.verb in _LOOKING_UP and can_be_found
    is_own = tool.entities.own_record_at(tool.outline.last)
    return _read(tool, entity) if is_own or is_look_up or parent_of(tool) else None


def plain_computation(tool: ToolDraft) -> Behaviour:
    """Anything else is worked out from the arguments: `convert_units(value, from, to)`."""
    return computation(tool, _entity_with_no_id(tool), None)


READS = (
    download,
    count,
    search_of_a_chosen_kind,
    search,
    read_of_a_related_record,
    read_by_id,
    computation_about_a_record,
    read_of_a_part,
    read_with_no_id,
    plain_computation,
)
"""The first that recognises a tool decides."""


def _read(tool: ToolDraft, entity: EntityDraft) -> Behaviour:
    narrow_to_one(tool, entity)
    narrow_by_fields(tool, entity)
    return Behaviour(does="read", entity=entity.name)


def _returns_many(tool: ToolDraft) -> bool:
    """Whether the schema, or else the wording, says so. With no route, a list in an object may be a field."""
    outline, last, rows = tool.outline, tool.outline.last, tool.outline.described_rows
    if rows and (outline.method or not (rows.is_list and rows.path)):
        return rows.is_list
    has_plural_noun = last.is_plural and not last.argument and not outline.is_in_a_namespace
    has_plural_action = outline.action.endswith("s") and noun_of(outline.action) != outline.action
    has_pages = any(paging_argument(name, schema) for name, schema in tool.schemas.items())
    return outline.verb in LISTING or has_plural_noun or has_plural_action or has_pages


def _listed_entity(tool: ToolDraft) -> str:
    """Return what a search lists, where its result does not say."""
    outline, target = tool.outline, target_of(tool)
    by_action = tool.entities.named_by(outline.action, {}) or noun_of(outline.action)
    name = by_action or tool.subject or outline.last.noun
    return child_name(target, outline.verb or "entry") if name == target else name


def _required_filters(tool: ToolDraft, entity: EntityDraft) -> list[str]:
    """Return the plain fields that every call of a search compares. Several records must share them."""
    required = (tool.arguments[name] for name in tool.required if name in tool.arguments)
    fields = (argument.field for argument in required if argument.role == "equals" and not argument.names)
    return [field for field in fields if field and field not in entity.specs and field != entity.label]


def _entity_with_no_id(tool: ToolDraft) -> EntityDraft:
    own = tool.entities.own_record_at(tool.outline.last)
    return tool.result_entity(own or (None if tool.outline.described_rows else tool.subject))
