"""Records that a call makes. What it does not say is drawn, in the same way whatever came before."""

from datetime import date
from random import Random
from typing import Any

from synth.world.dates import write_moment
from synth.world.errors import CallRefused, spoken
from synth.world.fakes import Faking
from synth.world.resolution import ResolvedCall
from synth.world.spec import STATUS_FIELDS, Entity, ValueSpec
from synth.world.state import State
from synth.world.values import RecordDraft, stable_hash
from toolchat.records import Json

_TRIES_FOR_A_KEY = 50
_OPENING_TIME = 9 * 60


def draw_record(state: State, entity: str, given: Json, seed: str, example_like: Json | None = None) -> Json:
    """Return a whole record with the given values. The example most like `example_like` adds its own."""
    table, number = state.tables[entity], stable_hash(seed)
    faking = Faking(Random(number), number)
    examples = _nearest(table.examples, example_like) if example_like is not None else []
    example = faking.rng.choice(examples) if examples else None
    fields = table.entity.fields
    return RecordDraft(fields, faking, today=state.today, given=given, example=example, linked=state).whole()


def insert_record(call: ResolvedCall, given: Json) -> Json:
    """Store and return a new record of the call's entity, with a key that no other has."""
    state, key, values = call.state, call.entity.key, _unsaid_values(call) | given
    # The key must not depend on the order of calls, nor on how a text was worded.
    facts = sorted((name, str(value).casefold()) for name, value in given.items() if " " not in str(value))
    for attempt in range(_TRIES_FOR_A_KEY):
        record = draw_record(state, call.name, values, f"{state.seed}{call.name}{facts}{attempt}", given)
        if key in record and not state.get(call.name, record[key]):
            record = state.put(call.name, record, given)
            _add_to_about(call, record[key])
            return _with_partners(call, record, given)
    raise CallRefused(409, f"There is no room for another {spoken(call.name)}.", call.name)


def _nearest(examples: list[Json], given: Json) -> list[Json]:
    """Return the examples that share the most values with those given."""
    shared = [sum(example.get(name) == value for name, value in given.items()) for example in examples]
    most = max(shared, default=0)
    return [example for example, count in zip(examples, shared, strict=True) if count == most]


def _unsaid_values(call: ResolvedCall) -> Json:
    """Return what a new record has where the call says nothing. A field that it could write stays empty."""
    entity = call.entity
    writable = (argument.field for argument in call.behaviour.with_role("writes").values())
    empty = dict.fromkeys(name for name in writable if name and name != entity.key)
    values = empty | _initial_values(entity, call.state.today)
    return {name: value for name, value in values.items() if not _is_copied(entity, name)}


def _is_copied(entity: Entity, name: str) -> bool:
    return name in entity.fields and bool(entity.fields[name].copy_of)


def _initial_values(entity: Entity, today: date) -> Json:
    values = ((name, _initial_value(name, spec, today)) for name, spec in entity.fields.items())
    return {name: value for name, value in values if value is not None}


def _initial_value(name: str, spec: ValueSpec, today: date) -> Any:
    """Return what a field starts as in a record with no history: today, its first status, no members."""
    if spec.length:
        return [] if spec.link and not spec.length[0] else None
    if spec.days and spec.days[1] == 0 and not spec.after:
        return write_moment(today, _OPENING_TIME, spec.format)
    if spec.values and (name in STATUS_FIELDS or type(spec.values[0]) is bool):
        return spec.values[0]
    return None


def _add_to_about(call: ResolvedCall, key: Any) -> None:
    """Add a new record to the list that `about` keeps of them, if it does."""
    about, via = call.behaviour.about, call.behaviour.via
    if about and via and not call.link_to_about:
        call.about = call.state.put(about, call.about, {via: [key, *(call.about.get(via) or [])]})


def _with_partners(call: ResolvedCall, record: Json, given: Json) -> Json:
    """Give a new record its own of each record that links back to it, as an order has its payment."""
    state, key = call.state, record[call.entity.key]
    for name, target in call.entity.single_links.items():
        if name in given or name not in record or target == call.name or _is_copied(call.entity, name):
            continue
        other = state.tables[target].entity
        if back := other.link_to(call.name):
            known = _initial_values(other, state.today) | {back: key}
            partner = draw_record(state, target, known, f"{state.seed}{key}{name}")
            if other.key in partner and not state.get(target, partner[other.key]):
                state.assume(target, partner)
                record = record | {name: partner[other.key]}
    state.assume(call.name, record)
    return record
