"""Put the inferences about each API in a catalogue together into one world, with no records yet."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from synth.world.inference.arguments import context_arguments
from synth.world.inference.families import infer_family
from synth.world.inference.renaming import free_names, renamed_behaviour, renamed_entity
from synth.world.spec import MAX_RECORDS, Behaviour, Entity, WorldSpec
from synth.world.validation import behaviour_problems
from synth.world.value_specs import AROUND_NOW, SOON
from toolchat.records import Tool
from toolchat.text.words import split_words

RECORDS = 1500
"""About how many of a world's records have no parent, unless more are asked for."""
_MIN_RECORDS, _CHILDREN, _MAX_GENERATIONS = 9, 3, 2
_MAX_TOOLS_TOGETHER = 600


def draft_world(tools: Sequence[Tool], records: int = RECORDS) -> WorldSpec:
    """Return the entities and behaviours that a catalogue implies. Each API has entities of its own."""
    world, context = WorldSpec({tool.name: tool for tool in tools}, {}, {}), context_arguments(tools)
    for family, members in _families(tools):
        entities, behaviours = infer_family(members, family, context)
        names = free_names(entities, world.entities, family)
        world.entities |= {names[name]: renamed_entity(entity, names) for name, entity in entities.items()}
        world.behaviours |= {name: renamed_behaviour(found, names) for name, found in behaviours.items()}
    world.behaviours = {name: _checked_behaviour(tool, world) for name, tool in world.tools.items()}
    _put_offers_ahead(world)
    world.entities = _with_counts(world.entities, records)
    return world


def _families(tools: Sequence[Tool]) -> Iterator[tuple[str, list[Tool]]]:
    """Yield a word for each API, and its tools. A huge one is split, since its entities are all compared."""
    families: dict[str, list[Tool]] = defaultdict(list)
    for tool in tools:
        families[tool.family].append(tool)
    for family, members in families.items():
        for start in range(0, len(members), _MAX_TOOLS_TOGETHER):
            yield "".join(split_words(family)[:1]), members[start : start + _MAX_TOOLS_TOGETHER]


def _checked_behaviour(tool: Tool, world: WorldSpec) -> Behaviour:
    """Return a tool's behaviour, unless it fails the checks that a person's edit would have to pass."""
    behaviour = world.behaviours[tool.name]
    if problem := next(behaviour_problems(behaviour, tool, world), None):
        return Behaviour(does=None, reason=f"what was inferred is not valid: {problem.cause}")
    return behaviour


def _put_offers_ahead(world: WorldSpec) -> None:
    """Move to the future each date by which a thing is booked, as that of a concert or a journey is."""
    for entity, name in _booking_fields(world):
        fields = world.entities[entity].fields
        if name in fields and fields[name].days == AROUND_NOW:
            fields[name] = fields[name].model_copy(update={"days": SOON})


def _booking_fields(world: WorldSpec) -> Iterator[tuple[str, str]]:
    """Yield each entity and field by which a creation names a record, or a search for such records must."""
    creations = [behaviour for behaviour in world.behaviours.values() if behaviour.does == "create"]
    booked = {argument.names for behaviour in creations for argument in behaviour.arguments.values()}
    for tool, behaviour in world.behaviours.items():
        if behaviour.does == "create" and behaviour.about:
            for argument in behaviour.with_role("identifies").values():
                yield behaviour.about, argument.field or ""
        elif behaviour.does == "search" and behaviour.entity and behaviour.entity in booked:
            for name, argument in behaviour.with_role("equals").items():
                if name in world.tools[tool].required:
                    yield behaviour.entity, argument.field or ""


def _with_counts(entities: Mapping[str, Entity], records: int) -> dict[str, Entity]:
    """Return the entities with counts that give each parent a few children."""
    stored = sum(entity.count for entity in entities.values())
    base = max(min(records // max(stored, 1), records // 10), _MIN_RECORDS)
    counted = {}
    for name, entity in entities.items():
        count = entity.count * base * _CHILDREN ** _generation(name, entities)
        counted[name] = entity.model_copy(update={"count": min(count, MAX_RECORDS)})
    return counted


def _generation(name: str, entities: Mapping[str, Entity], below: frozenset[str] = frozenset()) -> int:
    """Return how many parents lie above an entity. A group counts as one, and a mutual link does not."""
    if len(below) > _MAX_GENERATIONS:
        return 0
    entity, seen = entities[name], below | {name}
    parents = set(entity.single_links.values()) - seen
    depths = (
        _generation(parent, entities, seen) + (not entities[parent].link_to(name)) for parent in parents
    )
    return min(max(depths, default=bool(entity.grouped_by)), _MAX_GENERATIONS)
