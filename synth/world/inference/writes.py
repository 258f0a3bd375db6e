"""What a tool that changes records does. Each recogniser returns None for a tool that is not of its kind."""

from synth.world.inference.arguments import is_plumbing
from synth.world.inference.creations import creation
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.links import existing_link
from synth.world.inference.naming import assign_name
from synth.world.inference.nouns import noun_of
from synth.world.inference.outlines import DELETING
from synth.world.inference.scopes import members_field, narrow_by_fields, narrow_to_one
from synth.world.inference.statuses import status_change, while_under_way
from synth.world.inference.targets import own_record_of, target_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.inference.written_values import assign_writes
from synth.world.spec import Behaviour, Role
from synth.world.value_specs import believable_spec
from toolchat.schemas import listed_options

_UPDATING = frozenset("update edit modify change set rename patch put move reschedule extend".split())
_JOINING = {"add", "save", "follow", "invite", "assign", "attach", "subscribe"}
_LEAVING = {"remove", "unfollow", "kick", "detach", "unsubscribe", "delete"}
_ONLY_WHILE_UNDER_WAY = {"extend", "reschedule"}


def change_of_members(tool: ToolDraft) -> Behaviour | None:
    """Records are put into another's list, or taken out: `PUT /teams/{id}/users?ids=1,2`."""
    target, role = target_of(tool), _membership_role(tool)
    owner = target or own_record_of(tool)
    if not (owner and role and _may_list_members(tool, owner)) or not (members := _members(tool, owner)):
        return None
    member = tool.named[members[0]]
    field = members_field(tool, tool.entities[owner], tool.entities[member])
    for name in members:
        if tool.named[name] == member:
            assign_name(tool, name, role, field, is_needed=name == members[0])
    if target:
        narrow_to_one(tool, tool.entities[owner])
    return Behaviour(does="update", entity=owner)


def change_of_status(tool: ToolDraft) -> Behaviour | None:
    """A verb that names a status or a flag of the record: `POST /orders/{id}/cancel`."""
    target, verb = target_of(tool), _status_verb(tool)
    if not (target and verb and (change := status_change(tool.entities[target], verb))):
        return None
    return _update(tool, tool.entities[target]).model_copy(update=change._asdict())


def deletion_by_id(tool: ToolDraft) -> Behaviour | None:
    """The record that the call names is deleted: `DELETE /orders/{id}`."""
    target = target_of(tool)
    if not (target and _is_deletion(tool) and _acts_on_target(tool)) or tool.outline.action:
        return None
    return _deletion(tool, tool.entities[target])


def deletion_of_a_child(tool: ToolDraft) -> Behaviour | None:
    """A record is found by its parent or its fields, and deleted: `DELETE /customers/{id}/discount`."""
    target, child = target_of(tool), tool.subject
    if not (child and _is_deletion(tool)) or child == target or tool.outline.action:
        return None
    entity = tool.entities[child]
    can_be_found = (target and existing_link(entity, target, tool.entities)) or not tool.named
    is_deletable = tool.outline.is_rest and entity.is_stored and tool.required
    return _deletion(tool, entity) if can_be_found and is_deletable else None


def update_by_id(tool: ToolDraft) -> Behaviour | None:
    """The record that the call names gets new values: `PATCH /orders/{id}`."""
    target = target_of(tool)
    if not (target and _is_update(tool)) or _is_deletion(tool) or tool.shown not in (None, target):
        return None
    return _update(tool, tool.entities[target]) if len(tool.named) > 1 or _has_values(tool) else None


def update_of_own_record(tool: ToolDraft) -> Behaviour | None:
    """The user's own record gets new values: `PUT /me/settings`."""
    owner = None if target_of(tool) else own_record_of(tool)
    return _update(tool, tool.entities[owner]) if owner and _is_update(tool) and _has_values(tool) else None


WRITES = (
    change_of_members,
    change_of_status,
    deletion_by_id,
    deletion_of_a_child,
    update_by_id,
    update_of_own_record,
    creation,
)
"""The first that recognises a tool decides."""


def _update(tool: ToolDraft, entity: EntityDraft) -> Behaviour:
    narrow_to_one(tool, entity)
    assign_writes(tool, entity)
    requires = while_under_way(entity) if tool.outline.verb in _ONLY_WHILE_UNDER_WAY else []
    return Behaviour(does="update", entity=entity.name, requires=requires)


def _deletion(tool: ToolDraft, entity: EntityDraft) -> Behaviour:
    narrow_to_one(tool, entity)
    if not tool.named:
        narrow_by_fields(tool, entity)
    return Behaviour(does="delete", entity=entity.name)


def _is_deletion(tool: ToolDraft) -> bool:
    outline = tool.outline
    return outline.method == "DELETE" if outline.is_rest else outline.verb in DELETING


def _is_update(tool: ToolDraft) -> bool:
    outline = tool.outline
    ends_with_an_id = outline.is_rest and (outline.tool.route or "").removesuffix(".json").endswith("}")
    return outline.verb in _UPDATING or outline.method in ("PUT", "PATCH") or ends_with_an_id


def _acts_on_target(tool: ToolDraft) -> bool:
    """Whether it acts on the record that it names, and not on something below that."""
    outline = tool.outline
    if outline.is_in_a_namespace and tool.subject not in tool.entities.listed:
        return True
    return tool.subject == target_of(tool) and (bool(outline.last.argument) or not outline.is_rest)


def _has_values(tool: ToolDraft) -> bool:
    """Whether it takes any value that a user would give, beside the names of records."""
    schemas = {name: tool.schemas[name] for name in tool.unassigned() if name not in tool.named}
    return any(
        name in tool.required or believable_spec(name, schema)
        for name, schema in schemas.items()
        if not is_plumbing(name, schema)
    )


def _status_verb(tool: ToolDraft) -> str | None:
    """Return the verb that it applies to its target. A `DELETE` may say that it only cancels a record."""
    outline, target = tool.outline, target_of(tool)
    is_on_target = _acts_on_target(tool)
    if not (is_on_target or (tool.shown in (None, target) and not outline.last.is_plural)):
        return None
    if outline.method != "DELETE":
        return outline.verb
    keeps_record = is_on_target and tool.shown == target and "deleted" not in outline.row_fields
    says_so = "cancel" in f"{outline.tool.name} {outline.tool.description}".lower()
    return "cancel" if (keeps_record and says_so) or (tool.shown and outline.verb == "cancel") else None


def _membership_role(tool: ToolDraft) -> Role | None:
    outline = tool.outline
    if outline.method == "DELETE" or outline.verb in _LEAVING:
        return "removes"
    return "adds" if outline.verb in _JOINING or (outline.is_rest and outline.method == "PUT") else None


def _may_list_members(tool: ToolDraft, owner: str) -> bool:
    """Whether it is on a list of the owner's, and needs no value that would make a record of its own."""
    outline = tool.outline
    is_on_one_member = outline.is_rest and outline.last.argument
    is_elsewhere = outline.is_in_a_namespace and tool.subject != owner
    if is_on_one_member or is_elsewhere or tool.shown not in (None, owner):
        return False
    return all(
        name in tool.named or listed_options(tool.schemas[name]) for name in tool.unassigned_required()
    )


def _members(tool: ToolDraft, owner: str) -> list[str]:
    """Return the arguments that name the records to add or to remove."""
    outline = tool.outline
    listed = tool.subject if outline.is_rest else None
    wanted = listed or (noun_of(outline.action) if outline.action else None)
    return [
        name
        for name, entity in tool.named.items()
        if name not in tool.path_arguments and entity != owner and tool.entities[entity].is_independent
        if wanted in (None, entity)
    ]
