"""Pick the records that a call will be about, out of those that it can reach."""

from collections.abc import Callable, Collection, Sequence
from itertools import chain
from typing import Any

from synth.tasks.arguments import SamplingError
from synth.tasks.walking import Walk
from synth.world.filters import Filter, select
from synth.world.records import key_text
from synth.world.spec import Argument, Behaviour
from toolchat.records import Json, Tool

_DRAWS_FOR_A_USUAL_RECORD = 8


def random_record(walk: Walk, entity: str) -> Json:
    return existing_record(walk, entity, walk.state.pick_key(entity, walk.rng))


def existing_record(walk: Walk, entity: str, key: Any) -> Json:
    if not (record := walk.state.get(entity, key)):
        raise SamplingError(f"there is no such {entity}")
    return record


def keys_where(walk: Walk, entity: str, field: str | None, value: Any) -> list[str]:
    return select(walk.state, entity, [Filter("equals", field, value)])


def one_of(walk: Walk, entity: str, keys: Sequence[str], wanted: Json | None = None) -> Json:
    """Return the wanted record if it has one of these keys, or else a random one that does."""
    if wanted and key_text(walk.key_of(entity, wanted)) in keys:
        return wanted
    return existing_record(walk, entity, walk.rng.choice(keys) if keys else None)


def linked_record(walk: Walk, record: Json, argument: Argument) -> Json:
    """Return the record that an argument would have to name, for its filter to pass this one."""
    held = record.get(argument.field or "")
    key = walk.rng.choice(held) if isinstance(held, list) and held else held
    return existing_record(walk, argument.names or "", key)


def reachable_record(walk: Walk, behaviour: Behaviour, about: Json, wanted: Json | None) -> Json:
    """Return a record that a call can reach: one of `about`'s, if it is confined to those."""
    entity, via = behaviour.entity or "", behaviour.via
    if not (about and via):
        return wanted or random_record(walk, entity)
    if isinstance(listed := about.get(via), list):
        return one_of(walk, entity, list(map(key_text, listed)), wanted)
    return one_of(
        walk, entity, keys_where(walk, entity, via, walk.key_of(behaviour.about or "", about)), wanted
    )


def overridden_defaults(record: Json, tool: Tool, behaviour: Behaviour) -> list[str]:
    """Return the filters that must be given, because their defaults would leave a record out."""
    return [
        name
        for name, argument in behaviour.with_role("equals").items()
        if (default := tool.properties[name].get("default")) is not None
        if default not in argument.ignores and str(default) != str(record.get(argument.field or ""))
    ]


def usual_record(
    first: Json, draw: Callable[[], Json], tool: Tool, behaviour: Behaviour, given: Collection[str] = ()
) -> Json:
    """Return a record that passes the defaults of the filters that are not given, if a few draws find one.

    A default is what most users want, however evenly the records are spread."""
    records = chain([first], (draw() for _ in range(_DRAWS_FOR_A_USUAL_RECORD)))
    return next(
        (each for each in records if {*overridden_defaults(each, tool, behaviour)} <= {*given}), first
    )


def holder_of(walk: Walk, behaviour: Behaviour, record: Json | None) -> Json:
    """Return a record of `about` under which this one is listed, or else any."""
    about, entity, keys = behaviour.about or "", behaviour.entity or "", []
    if record and behaviour.via == walk.world.entities[entity].link_to(about):
        keys = [key_text(record.get(behaviour.via or ""))]
    elif record:
        keys = keys_where(walk, about, behaviour.via, walk.key_of(entity, record))
    return one_of(walk, about, keys) if keys else random_record(walk, about)
