"""What logs, seeds, recordings and example calls show of the real product. It beats anything made up."""

from collections.abc import Iterable, Mapping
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

    def note(name: str, row: Json) -> None:
        entity, rows = world.entities[name], found[name]
        example = _as_example(row, entity)
        identity = key_text(example[entity.key]) if entity.key in example else str(example)
        if example and (identity in rows or len(rows) < MAX_EXAMPLES):
            rows[identity] = example | rows.get(identity, {})

    examples = [
        (Call(name=tool.name, arguments=given), None)
        for tool in world.tools.values()
        for given in tool.examples
    ]
    for call, result in (*observations, *examples):
        behaviour = world.behaviours.get(call.name)
        if not behaviour or not is_valid(call.arguments, world.tools[call.name].parameters):
            continue
        if (
            result is not None
            and len(recorded := world.recordings.setdefault(call.name, [])) < MAX_RECORDINGS
        ):
            recorded.append({"arguments": call.arguments, "result": result})
        if behaviour.does and not behaviour.choices and (shown := behaviour.shown_entity):
            given = _fields_given(call, behaviour) if shown == behaviour.entity else {}
            for row in records_at(result, behaviour.rows) if result is not None else [{}]:
                if result is None or behaviour.does in ("search", "read", "compute"):
                    note(shown, given | row)
    for name, rows in list(found.items()):
        for field, target in (
            (field, spec.link) for field, spec in world.entities[name].fields.items() if spec.link
        ):
            for key in [row[field] for row in rows.values() if field in row]:
                found[target].setdefault(key_text(key), {world.entities[target].key: key})
    for name, rows in found.items():
        world.entities[name] = world.entities[name].model_copy(
            update={"examples": _usable(list(rows.values()), world.entities[name])}
        )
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
