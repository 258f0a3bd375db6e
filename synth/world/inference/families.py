"""The entities and behaviours of one API, whose tools are inferred together."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from synth.world.inference.arguments import context_arguments
from synth.world.inference.behaviours import begin_tool, infer_behaviour
from synth.world.inference.entities import Entities
from synth.world.inference.fields import field_specs
from synth.world.inference.outlines import outline_of
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.spec import Argument, Behaviour, Entity, ValueSpec
from synth.world.value_specs import fits
from toolchat.records import Json, Tool

_MIN_TOOLS_FOR_A_QUALIFIER = 3


def infer_family(
    tools: Sequence[Tool], family: str, context: set[str]
) -> tuple[dict[str, Entity], dict[str, Behaviour]]:
    """Return an API's entities and behaviours. An entity's `count` is 1 if it needs records, or else 0."""
    outlines = [outline_of(tool) for tool in tools]
    known, context = Entities(outlines), context | context_arguments(tools)
    drafts = [begin_tool(outline, known, context) for outline in outlines]
    qualifiers = _qualifiers(drafts, context)
    behaviours = {}
    # Reads go first, since they show which entities are stored, and what describes their records.
    for draft in sorted(drafts, key=lambda draft: not draft.outline.is_read):
        draft.qualifiers = qualifiers
        behaviours[draft.outline.tool.name] = infer_behaviour(draft)
    used = {name for behaviour in behaviours.values() for name in _entities_of(behaviour)}
    entities = _finished_entities(used, known, family)
    return entities, {tool.name: _tidied(behaviours[tool.name], tool, entities) for tool in tools}


def _qualifiers(tools: Sequence[ToolDraft], context: Collection[str]) -> dict[str, list[str]]:
    """Return, by entity, the arguments that tools with no routes always require beside its name."""
    beside: dict[str, list[list[str]]] = defaultdict(list)
    for tool in (tool for tool in tools if not tool.outline.method):
        required = [name for name in tool.required if name not in context]
        for name, entity in tool.named.items():
            if name in required:
                beside[entity].append([other for other in required if other != name])
    return {
        entity: [name for name in lists[0] if all(name in others for others in lists)]
        for entity, lists in beside.items()
        if len(lists) >= _MIN_TOOLS_FOR_A_QUALIFIER
    }


def _entities_of(behaviour: Behaviour) -> Iterator[str]:
    arguments = behaviour.arguments.values()
    yield from filter(None, [behaviour.entity, behaviour.about, *(argument.names for argument in arguments)])
    yield from _links_in(argument.values for argument in arguments)
    yield from (choice.entity for choice in behaviour.choices.values())


def _links_in(specs: Iterable[ValueSpec | None]) -> Iterator[str]:
    for spec in filter(None, specs):
        if spec.link:
            yield spec.link
        yield from _links_in((spec.fields or {}).values())


def _finished_entities(used: set[str], known: Entities, family: str) -> dict[str, Entity]:
    """Return the entities that behaviours use, and all that those link to."""
    entities: dict[str, Entity] = {}
    while waiting := sorted(used - entities.keys()):
        for name in waiting:
            draft = known[name]
            fields = field_specs(draft, known, family)
            used = used.union(_links_in(fields.values()))
            entities[name] = Entity(
                key=draft.key or "id",
                label=draft.label if draft.label in fields else None,
                count=int(draft.is_stored),
                fields=fields,
                grouped_by=[field for field in draft.grouped_by if field in fields],
            )
    return {name: _agreeing_with_links(name, entities) for name in entities}


def _agreeing_with_links(name: str, entities: Mapping[str, Entity]) -> Entity:
    """Return an entity whose customer is its order's, and whose `product_name` is its product's name."""
    fields = dict(entities[name].fields)
    links = {field: target for field, target in entities[name].single_links.items() if target != name}
    for field, target in links.items():
        if (label := entities[target].label) and f"{target}_{label}" in fields.keys() - links.keys():
            fields[f"{target}_{label}"] = ValueSpec(copy_of=f"{field}.{label}")
        for other, through in links.items():
            onward = entities[through].link_to(target) if through != target else None
            if onward and not (fields[other].copy_of or entities[target].link_to(through)):
                fields[field] = ValueSpec(link=target, copy_of=f"{other}.{onward}")
                break
    return entities[name].model_copy(update={"fields": fields})


def _tidied(behaviour: Behaviour, tool: Tool, entities: Mapping[str, Entity]) -> Behaviour:
    """Return a behaviour whose arguments agree with the fields that its entities ended up with."""
    arguments, schemas = {}, tool.properties
    for name, argument in behaviour.arguments.items():
        holder = behaviour.about if argument.role == "identifies" else behaviour.entity
        spec = entities[holder].fields.get(argument.field or "") if holder else None
        arguments[name] = _tidied_argument(argument, spec, schemas[name])
    return behaviour.model_copy(update={"arguments": arguments})


def _tidied_argument(argument: Argument, field: ValueSpec | None, schema: Json) -> Argument:
    """Return an argument: unused if its field is gone, and with no values if the field's will do."""
    needs_field = argument.field or argument.role in ("writes", "equals", "identifies")
    if argument.role == "repeats" or not needs_field:
        return argument
    if not field:
        return Argument(
            role="unused", names=argument.names, by=argument.by, values=argument.values, given="never"
        )
    is_plain = not (field.days or field.fields or field.link or field.copy_of or field.formula)
    if argument.role == "writes" and argument.values and is_plain and fits(field, schema):
        return argument.model_copy(update={"values": None})
    return argument
