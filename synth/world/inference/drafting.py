"""Put the inferences about single tools and entities together into one world, with no records yet."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from synth.world.inference.arguments import context_arguments
from synth.world.inference.behaviours import BehaviourInference
from synth.world.inference.entities import EntityDrafts
from synth.world.inference.fields import field_specs, label_of
from synth.world.inference.outlines import outline_of
from synth.world.spec import MAX_RECORDS, Argument, Behaviour, Entity, ValueSpec, WorldSpec
from synth.world.value_specs import fits
from toolchat.records import Tool
from toolchat.text.words import split_words

RECORDS = 1500
"""About how many of a world's records have no parent, unless more are asked for."""
_MIN_RECORDS, _CHILDREN, _MAX_GENERATIONS = 9, 3, 2
_MIN_TOOLS_FOR_A_QUALIFIER = 3
_MAX_TOOLS_TOGETHER = 600


def draft_world(tools: Sequence[Tool], records: int = RECORDS) -> WorldSpec:
    """Return the entities and behaviours that a catalogue implies. Each API has entities of its own."""
    families: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        families[tool.family].append(tool)
    context = context_arguments(tools)
    world = WorldSpec({tool.name: tool for tool in tools}, {}, {})
    for family, members in families.items():
        for start in range(0, len(members), _MAX_TOOLS_TOGETHER):  # Entities are compared with each other.
            prefix = "".join(split_words(family)[:1])
            entities, behaviours = _infer_family(
                members[start : start + _MAX_TOOLS_TOGETHER], prefix, context
            )
            names = _free_names(entities, world.entities, prefix)
            world.entities |= {
                names[name]: _renamed_entity(entity, names) for name, entity in entities.items()
            }
            world.behaviours |= {name: _renamed_behaviour(found, names) for name, found in behaviours.items()}
    world.behaviours = {name: world.behaviours[name] for name in world.tools}
    world.entities = _with_counts(world.entities, records)
    return world


def _infer_family(
    tools: Sequence[Tool], family: str, context: set[str]
) -> tuple[dict[str, Entity], dict[str, Behaviour]]:
    outlines = [outline_of(tool) for tool in tools]
    drafts, context = EntityDrafts(outlines), context | context_arguments(tools)
    inferences = {outline.tool.name: BehaviourInference(outline, drafts, context) for outline in outlines}
    qualifiers = _qualifiers(tools, inferences, context)
    # Reads go first, since they show which entities are stored, and what describes their records.
    ordered = sorted(tools, key=lambda tool: tool.risk != "read")
    behaviours = {tool.name: inferences[tool.name].infer(qualifiers) for tool in ordered}
    entities = {}
    used = {name for found in behaviours.values() for name in _entities_of(found)}
    while waiting := sorted(used - entities.keys()):
        for draft in map(drafts.draft, waiting):
            fields = field_specs(draft, drafts, family)
            used |= set(_links_in(fields.values()))
            label = label_of(draft)
            entities[draft.name] = Entity(
                key=draft.key or "id",
                label=label if label in fields else None,
                count=int(draft.is_stored),
                fields=fields,
                grouped_by=[name for name in draft.grouped_by if name in fields],
            )
    entities = {name: _with_shared_ancestors(name, entities) for name in entities}
    return entities, {tool.name: _tidied(behaviours[tool.name], tool, entities) for tool in tools}


def _qualifiers(
    tools: Sequence[Tool], inferences: Mapping[str, BehaviourInference], context: set[str]
) -> dict[str, list[str]]:
    """Return, by entity, the arguments that tools with no routes always require beside its name."""
    beside: dict[str, list[list[str]]] = defaultdict(list)
    for tool in (tool for tool in tools if not tool.route):
        for name, entity in inferences[tool.name].named.items():
            if name in tool.required:
                beside[entity].append(
                    [other for other in tool.required if other != name and other not in context]
                )
    return {
        entity: [name for name in lists[0] if all(name in others for others in lists)]
        for entity, lists in beside.items()
        if len(lists) >= _MIN_TOOLS_FOR_A_QUALIFIER
    }


def _entities_of(behaviour: Behaviour) -> Iterable[str]:
    arguments = behaviour.arguments.values()
    named = (
        *(argument.names for argument in arguments),
        *_links_in(argument.values for argument in arguments),
    )
    return filter(
        None,
        [
            behaviour.entity,
            behaviour.about,
            *named,
            *(choice.entity for choice in behaviour.choices.values()),
        ],
    )


def _links_in(specs: Iterable[ValueSpec | None]) -> Iterator[str]:
    for spec in filter(None, specs):
        yield from filter(None, [spec.link])
        yield from _links_in((spec.fields or {}).values())


def _with_shared_ancestors(name: str, entities: Mapping[str, Entity]) -> Entity:
    """Return an entity whose links agree: an invoice's customer is its order's."""
    entity = entities[name]
    links = {
        field: spec.link
        for field, spec in entity.fields.items()
        if spec.link and not spec.length and spec.link != name
    }
    fields = dict(entity.fields)
    for field, target in links.items():
        for other, through in links.items():
            onward = entities[through].link_to(target) if through != target else None
            if onward and not (fields[other].copy_of or entities[target].link_to(through)):
                fields[field] = ValueSpec(link=target, copy_of=f"{other}.{onward}")
                break
    return entity.model_copy(update={"fields": fields})


def _tidied(behaviour: Behaviour, tool: Tool, entities: Mapping[str, Entity]) -> Behaviour:
    """Return a behaviour without fields that its entity lacks, and without values that only repeat a field's."""
    arguments = {}
    for name, argument in behaviour.arguments.items():
        holder = behaviour.about if argument.role == "identifies" else behaviour.entity
        spec = entities[holder].fields.get(argument.field or "") if holder else None
        if argument.role == "repeats" or not (
            argument.field or argument.role in ("writes", "equals", "identifies")
        ):
            arguments[name] = argument
        elif not spec:
            arguments[name] = Argument(
                role="unused", names=argument.names, by=argument.by, values=argument.values, given="never"
            )
        elif (
            argument.role == "writes"
            and argument.values
            and not (spec.days or spec.fields or spec.link or spec.copy_of or spec.formula)
            and fits(spec, tool.properties[name])
        ):
            arguments[name] = argument.model_copy(update={"values": None})
        else:
            arguments[name] = argument
    return behaviour.model_copy(update={"arguments": arguments})


def _with_counts(entities: Mapping[str, Entity], records: int) -> dict[str, Entity]:
    """Return the entities with counts that give each parent a few children."""
    stored = sum(entity.count for entity in entities.values())
    base = max(min(records // max(stored, 1), records // 10), _MIN_RECORDS)

    def generation(name: str, below: frozenset[str]) -> int:
        entity = entities[name]
        links = (
            {spec.link for spec in entity.fields.values() if spec.link and not spec.length} - below - {name}
        )
        if len(below) > _MAX_GENERATIONS:
            return 0
        steps = (
            generation(parent, below | {name}) + (not entities[parent].link_to(name)) for parent in links
        )
        return min(max(steps, default=bool(entity.grouped_by)), _MAX_GENERATIONS)

    counts = {
        name: entity.count * base * _CHILDREN ** generation(name, frozenset())
        for name, entity in entities.items()
    }
    return {
        name: entity.model_copy(update={"count": min(counts[name], MAX_RECORDS)})
        for name, entity in entities.items()
    }


def _free_names(entities: Iterable[str], taken: Mapping[str, Entity], family: str) -> dict[str, str]:
    """Return a name for each entity that is no other's, and that CEL and a file system can both take."""
    names: dict[str, str] = {}
    for name in entities:
        plain = re.sub(r"[^a-z0-9_]", "", name)[:60].strip("_")
        plain = plain if plain[:1].isalpha() and plain not in _RESERVED else f"the_{plain}"
        options = (plain, f"{re.sub(r'[^a-z]', '', family) or 'other'}_{plain}")
        free = [option for option in options if option not in taken and option not in names.values()]
        names[name] = free[0] if free else f"{options[1]}_{len(taken) + len(names)}"
    return names


_RESERVED = {
    *("args", "today", "calls", "record", "days", "sum", "exchange", "true", "false", "null", "in", "as", "break"),
    *("const", "continue", "else", "for", "function", "if", "import", "let", "loop", "package", "namespace"),
    *("return", "var", "void", "while"),
}  # fmt: skip


def _renamed_entity(entity: Entity, names: Mapping[str, str]) -> Entity:
    return entity.model_copy(
        update={"fields": {name: _renamed_spec(spec, names) for name, spec in entity.fields.items()}}
    )


def _renamed_spec(spec: ValueSpec, names: Mapping[str, str]) -> ValueSpec:
    fields = spec.fields and {name: _renamed_spec(child, names) for name, child in spec.fields.items()}
    return spec.model_copy(update={"link": names.get(spec.link or ""), "fields": fields})


def _renamed_behaviour(behaviour: Behaviour, names: Mapping[str, str]) -> Behaviour:
    def renamed(text: str) -> str:
        return re.sub(r"(?<![\w.])(\w+)(?=\.\w)", lambda found: names.get(found[1], found[1]), text, count=1)

    changes = {
        "entity": names.get(behaviour.entity or ""),
        "about": names.get(behaviour.about or ""),
        "arguments": {
            name: found.model_copy(
                update={
                    "names": names.get(found.names or ""),
                    "values": found.values and _renamed_spec(found.values, names),
                }
            )
            for name, found in behaviour.arguments.items()
        },
        "requires": [
            condition.model_copy(update={"that": renamed(condition.that)}) for condition in behaviour.requires
        ],
        "sets": {renamed(target): formula for target, formula in behaviour.sets.items()},
        "choices": {
            value: choice.model_copy(update={"entity": names[choice.entity]})
            for value, choice in behaviour.choices.items()
        },
    }
    return behaviour.model_copy(update=changes)
