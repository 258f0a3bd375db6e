"""What logs, seeds, recordings and example calls show of the real product. It beats anything made up."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from synth.world.inference.arguments import unused_argument
from synth.world.reading import records_at
from synth.world.records import key_text
from synth.world.spec import Behaviour, Entity, WorldSpec
from toolchat.records import Call, Json
from toolchat.schemas import is_valid

MAX_EXAMPLES, MAX_RECORDINGS = 300, 50
"""For each entity, and for each tool."""

Observation = tuple[Call, Any]
"""A call that succeeded, and its result."""


def add_observations(world: WorldSpec, observations: Iterable[Observation]) -> None:
    """Give entities the records that real results show, and tools that are not modelled their recordings."""
    found: dict[str, dict[str, Json]] = {name: {} for name in world.entities}
    for call, result in (*observations, *_example_calls(world)):
        behaviour = world.behaviours.get(call.name)
        if not behaviour or not is_valid(call.arguments, world.tools[call.name].parameters):
            continue
        if result is not None and len(world.recordings.setdefault(call.name, [])) < MAX_RECORDINGS:
            world.recordings[call.name].append({"arguments": call.arguments, "result": result})
        if behaviour.does and not behaviour.choices and (shown := behaviour.shown_entity):
            for row in _rows_seen(call, result, behaviour):
                _note_example(row, world.entities[shown], found[shown])
    _note_linked_records(world, found)
    for name, entity in world.entities.items():
        examples = _usable(list(found[name].values()), entity)
        world.entities[name] = entity.model_copy(update={"examples": examples})
    add_fallbacks(world, world.recordings)


def add_fallbacks(world: WorldSpec, recordings: Mapping[str, list[Json]]) -> None:
    """Give each tool that is not modelled its recordings, or else values with which tasks can call it."""
    for name, behaviour in world.behaviours.items():
        if behaviour.does:
            continue
        if name in recordings:
            world.behaviours[name] = Behaviour(does="replay", recordings=recordings[name])
            continue
        schemas = world.tools[name].properties
        required = (argument for argument in world.tools[name].required if argument in schemas)
        arguments = {
            argument: unused_argument(argument, schemas[argument], is_required=True) for argument in required
        }
        plain = behaviour.with_role("unused", "context")
        world.behaviours[name] = Behaviour(does=None, reason=behaviour.reason, arguments=arguments | plain)


def _example_calls(world: WorldSpec) -> Iterator[Observation]:
    """Yield the catalogue's example calls, which have no results."""
    for tool in world.tools.values():
        yield from ((Call(name=tool.name, arguments=arguments), None) for arguments in tool.examples)


def _rows_seen(call: Call, result: Any, behaviour: Behaviour) -> list[Json]:
    """Return what a call shows of records. What a write returned did not exist before it, and is left out."""
    given = _fields_given(call, behaviour) if behaviour.shown_entity == behaviour.entity else {}
    if result is None:
        return [given]
    is_read = behaviour.does in ("search", "read", "compute")
    return [given | row for row in records_at(result, behaviour.rows)] if is_read else []


def _note_example(row: Json, entity: Entity, examples: dict[str, Json]) -> None:
    """Add a row to an entity's examples. Of two sightings of one record, the first wins where they differ."""
    example = _as_example(row, entity)
    identity = key_text(example[entity.key]) if entity.key in example else str(example)
    if example and (identity in examples or len(examples) < MAX_EXAMPLES):
        examples[identity] = example | examples.get(identity, {})


def _note_linked_records(world: WorldSpec, found: dict[str, dict[str, Json]]) -> None:
    """Add a record for each key that an example links to, so that no link leads nowhere."""
    for name, entity in world.entities.items():
        for field, target in entity.links.items():
            for key in [example[field] for example in found[name].values() if field in example]:
                found[target].setdefault(key_text(key), {world.entities[target].key: key})


def _fields_given(call: Call, behaviour: Behaviour) -> Json:
    arguments = behaviour.with_role("writes", "equals").items()
    return {
        found.field: call.arguments[name]
        for name, found in arguments
        if name in call.arguments and found.field and not found.names
    }


def _as_example(row: Json, entity: Entity) -> Json:
    """Return a row's plain values. Its dates were true of another day, so those are drawn anew."""
    return {
        name: row[name]
        for name, spec in entity.fields.items()
        if type(row.get(name)) in (str, int, float, bool)
        and not (spec.has_dates or spec.formula or spec.length)
        if not spec.link or entity.key in row
    }


def _usable(examples: list[Json], entity: Entity) -> list[Json]:
    """Return the examples, but not a lone one with no key, which every record would repeat."""
    keyless = [example for example in examples if entity.key not in example]
    return examples if len(keyless) > 2 else [example for example in examples if entity.key in example]
