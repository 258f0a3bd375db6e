"""Writes that add a record: a thing of the API's own, or a note that something was done."""

from synth.world.inference.arguments import GROWING, field_ending_like
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.nouns import child_name, noun_of
from synth.world.inference.outlines import CREATING, DELETING
from synth.world.inference.scopes import tie_to
from synth.world.inference.statuses import StatusChange, known_status_change
from synth.world.inference.targets import described_record_of, own_record_of, parent_of, target_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.inference.written_values import assign_writes
from synth.world.spec import Behaviour
from toolchat.expressions import is_name
from toolchat.schemas import type_of

_CASTS = {"integer": "int", "number": "double"}


def creation(tool: ToolDraft) -> Behaviour:
    """Any other write adds a record, so that the state shows it: `POST /orders`, `POST /mail/send`."""
    outline, about = tool.outline, _about(tool)
    returns_about = bool(about) and tool.shown == about
    shown = None if outline.verb in DELETING and not returns_about else tool.shown
    entity = tool.entities[shown if shown and not returns_about else _unshown_entity(tool, about)]
    if outline.described_rows and not shown and "ok" not in outline.row_fields:
        entity.describe(outline.described_rows)
        entity.keep_all(outline.row_fields)
    scope = tie_to(tool, entity, about)
    assign_writes(tool, entity)
    change = _change_of(tool, tool.entities[about]) if about else StatusChange({}, [])
    return Behaviour(
        does="create",
        entity=entity.name,
        about=scope.about,
        via=scope.via,
        sets=change.sets,
        requires=change.requires,
        returns="about" if returns_about else "entity",
    )


def _about(tool: ToolDraft) -> str | None:
    """Return the entity of the record that the new one belongs to, if there is one."""
    target = target_of(tool)
    if tool.path_arguments:
        return target
    creates_target = tool.subject == target and tool.outline.verb in CREATING
    if target and not creates_target and tool.shown in (None, target):
        return target
    return parent_of(tool) or described_record_of(tool) or own_record_of(tool)


def _unshown_entity(tool: ToolDraft, about: str | None) -> str:
    """Return the entity of a new record that no result shows: the collection's, or one of its own."""
    outline, subject = tool.outline, tool.subject
    is_plain = outline.looks_like_creation and not outline.action
    if is_plain and subject and subject != about and (outline.is_rest or subject == outline.last.noun):
        return subject
    noun = "" if about and subject == about else outline.last.noun
    verb = outline.verb or ("delete" if outline.method == "DELETE" else "")
    is_taken = noun == about or (noun in tool.entities.drafts and tool.entities[noun].is_stored)
    is_noun_free = not (outline.method or is_taken or verb in DELETING)
    if noun and (is_plain or is_noun_free or noun.startswith(verb)):
        verb = ""
    return child_name(about, "_".join(filter(None, [noun, verb, noun_of(outline.action)])) or "event")


def _change_of(tool: ToolDraft, about: EntityDraft) -> StatusChange:
    """Return what the new record does to the one that it belongs to, as a payment marks an invoice paid."""
    verb = tool.outline.last.noun.removesuffix("ment")
    change = known_status_change(about, verb) or StatusChange({}, [])
    increases = _increases(tool, about) if tool.outline.verb in GROWING else {}
    return change._replace(sets=change.sets | increases)


def _increases(tool: ToolDraft, about: EntityDraft) -> dict[str, str]:
    """Return a formula for each number of a record that an argument adds to."""
    formulas = {}
    for name in filter(is_name, tool.required):
        cast, field = _CASTS.get(type_of(tool.schemas[name])), field_ending_like(name, about)
        if cast and field and is_name(field):
            total = f"{about.name}.{about.keep(field)}"
            formulas[total] = f"{cast}({total}) + {cast}(args.{name})"
    return formulas
