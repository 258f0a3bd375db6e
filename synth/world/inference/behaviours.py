"""What one tool does, from its outline and the entities of its API."""

from collections.abc import Callable, Collection, Sequence

import inflection

from synth.world.inference.arguments import context_argument, unused_argument
from synth.world.inference.entities import Entities
from synth.world.inference.naming import find_names
from synth.world.inference.outlines import Outline
from synth.world.inference.reads import READS
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.inference.writes import WRITES
from synth.world.spec import Argument, Behaviour

Recogniser = Callable[[ToolDraft], Behaviour | None]
"""If it recognises a tool, it gives roles to its arguments, and adds the fields that it needs."""


def begin_tool(outline: Outline, entities: Entities, context: Collection[str]) -> ToolDraft:
    """Return a tool with what can be told before any behaviour is known: its context, and what it names."""
    tool = ToolDraft(outline, entities)
    for name, schema in tool.schemas.items():
        original = name.removeprefix("body_")
        if original != name and original in tool.schemas:
            tool.arguments[name] = Argument(role="repeats", field=original, given="never")
        elif name in context:
            tool.arguments[name] = context_argument(name, schema)
    find_names(tool)
    tool.shown = entities.of_rows(outline, outline.rows)
    return tool


def infer_behaviour(tool: ToolDraft) -> Behaviour:
    """Return a tool's behaviour, or one that says why it is not modelled."""
    if undeclared := [name for name in tool.required if name not in tool.schemas]:
        return _unmodelled(tool, f"it requires {undeclared[0]}, which has no schema")
    recognisers: Sequence[Recogniser] = READS if tool.outline.is_read else WRITES
    behaviour = next(filter(None, (recognise(tool) for recognise in recognisers)))
    if behaviour.does is None:
        return _unmodelled(tool, behaviour.reason)
    for name in tool.unassigned():
        tool.arguments[name] = unused_argument(name, tool.schemas[name], is_required=name in tool.required)
    if valueless := [name for name in tool.required if not _has_values(tool.arguments[name])]:
        return _unmodelled(tool, f"no valid value is known for {valueless[0]}")
    arguments = {name: tool.arguments[name] for name in tool.schemas}
    rows = behaviour.rows if behaviour.choices else _rows_path(tool.outline, behaviour)
    return behaviour.model_copy(update={"arguments": arguments, "rows": rows})


def _has_values(argument: Argument) -> bool:
    """Whether a task can find a value to give."""
    return bool(argument.values or argument.names or argument.field) or argument.role in (
        "matches",
        "chooses",
    )


def _unmodelled(tool: ToolDraft, reason: str | None) -> Behaviour:
    """Return no behaviour, but with the values that tasks can give if something else answers the calls."""
    arguments = {
        name: tool.arguments.get(name) or unused_argument(name, tool.schemas[name], is_required=True)
        for name in tool.required
        if name in tool.schemas
    }
    plain = {name: argument for name, argument in arguments.items() if argument.role in ("unused", "context")}
    return Behaviour(does=None, reason=reason, arguments=plain)


def _rows_path(outline: Outline, behaviour: Behaviour) -> str:
    """Return where the records go. A schema that says only `ok`, and allows more, gets them beside that."""
    if not outline.rows:
        return outline.text_field or ""
    if outline.described_rows or not outline.row_fields:
        return outline.rows.path
    name = behaviour.shown_entity or ""
    return inflection.pluralize(name) if behaviour.does == "search" else name
