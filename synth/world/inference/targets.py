"""The ways in which a call can be about one record. Each function returns that record's entity, or None."""

from synth.world.inference.tool_drafts import ToolDraft

_MIN_FIELDS_TO_DESCRIBE = 3


def target_of(tool: ToolDraft) -> str | None:
    """The record that it names: the last in its route, or else its subject."""
    outline, subject = tool.outline, tool.subject
    if tool.path_arguments:
        return tool.named[tool.path_arguments[-1]]
    singles = [entity for name, entity in tool.named.items() if not tool.names_several(name)]
    is_creation = not outline.is_read and outline.looks_like_creation
    is_direct = not outline.is_rest or len(outline.collections) == 1
    # A creation may be offered the id of its new record, but it does not need one.
    needs_subject = any(tool.named.get(name) == subject for name in tool.required)
    if is_direct and subject in singles and (needs_subject or outline.action or not is_creation):
        return subject
    if outline.is_in_a_namespace and singles and not is_creation and subject not in tool.entities.listed:
        return min(
            singles, key=lambda name: (tool.entities[name].is_independent, name not in outline.last.path)
        )
    if owners := [entity for entity in singles if outline.last.noun.startswith(f"{entity}_")]:
        return max(owners, key=len)
    return tool.shown if tool.shown in singles and not is_creation else None


def parent_of(tool: ToolDraft) -> str | None:
    """The record that a call with no route is confined to, as an issue is to its repository."""
    required = (entity for name, entity in tool.named.items() if name in tool.required)
    return next((entity for entity in required if tool.qualifiers.get(entity)), None)


def own_record_of(tool: ToolDraft) -> str | None:
    """The user's own record, which a route reaches with no id: `me` in `GET /me/orders`."""
    outline = tool.outline
    if tool.path_arguments or not outline.is_rest:
        return None
    steps = outline.collections[:-1] if outline.is_read else outline.collections
    singles = (step for step in reversed(steps) if not (step.is_plural or step.argument))
    return next(filter(None, map(tool.entities.own_record_at, singles)), None)


def described_record_of(tool: ToolDraft) -> str | None:
    """The record that the required arguments describe, in an API with no ids."""
    if tool.named:
        return None
    for entity in tool.entities.drafts.values():
        if entity.is_stored and entity.is_described and not entity.key:
            shared = [field for name in tool.required if (field := entity.field_named(name))]
            if len(shared) >= _MIN_FIELDS_TO_DESCRIBE or (shared and entity.label in shared):
                return entity.name
    return None
