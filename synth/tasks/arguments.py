"""The values of one call: those that describe records which exist, and new ones for what it writes."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any

from synth.tasks.catalogue import is_needed
from synth.world.dates import add_days, write_moment
from synth.world.fakes import Faking
from synth.world.filters import sort_key, text_fields
from synth.world.schemas import is_list, is_object, properties_of, simplest
from synth.world.spec import CHANGES, FILTERS, Argument, Behaviour, Entity, ValueSpec
from synth.world.state import State, comparable
from synth.world.value_specs import SOON
from synth.world.values import RecordDraft
from toolchat.expressions import day_of
from toolchat.records import Json, Tool
from toolchat.schemas import is_valid, items_of
from toolchat.text.words import spaced

_OPTION_COUNTS = {"direct": (0, 0, 1, 1, 1, 2), "gradual": (0, 0, 0, 0, 0, 0, 1, 2)}
"""The public seldom gives options. Where most calls have one, a student adds them when nobody has asked."""
_PAYLOADS = {"body", "text", "message", "content"}
_CHANCE_OF_A_PAGE_SIZE = 0.3
_TRIES_FOR_A_CHANGE = 4
_DURATION = [1, 10]


class SamplingError(Exception):
    """This draw led to no valid call. Another may."""


def choose_arguments(
    tool: Tool, behaviour: Behaviour, rng: Random, *, is_bare: bool = False, is_gradual: bool = False
) -> list[str]:
    """Return the arguments that a user gives: those that are needed, and unless `is_bare` a few options."""
    arguments = behaviour.arguments
    needed = [name for name, argument in arguments.items() if is_needed(tool, name, argument)]
    if is_bare:
        return needed
    options = [
        name
        for name, argument in arguments.items()
        if argument.given == "sometimes" and name not in needed
        if argument.role != "page_size" or rng.random() < _CHANCE_OF_A_PAGE_SIZE
    ]
    # A change that names only its target, or a message with no text, is valid and means nothing.
    says_something = behaviour.sets or any(
        arguments[name].role in CHANGES and not arguments[name].names for name in needed
    )
    count = rng.choice(_OPTION_COUNTS["gradual" if is_gradual else "direct"])
    count = max(count, behaviour.does in ("create", "update") and not says_something)
    ranked = sorted(
        options, key=lambda name: rng.expovariate(1 / (3 + options.index(name)))
    )  # First is likelier.
    payloads = [name for name in options if behaviour.does == "create" and spaced(name) in _PAYLOADS]
    chosen = {*needed, *list(dict.fromkeys([*payloads, *ranked]))[: max(count, len(payloads))]}
    return [name for name in arguments if name in chosen]


def describing_value(argument: Argument, schema: Json, record: Json, entity: Entity, rng: Random) -> Any:
    """Return a filter's value that a record passes, or None if there is none."""
    if argument.role == "matches":
        text = str(next(filter(None, map(record.get, text_fields(entity))), ""))
        return rng.choice([text, text, *text.split()[-1:]]) or None
    held = record.get(argument.field or "")
    if held is None or held == []:
        return None
    if argument.role in ("at_least", "at_most"):
        held = held[0] if isinstance(held, list) else held
        return _as_argument(
            _bound_around(held, argument, entity.fields[argument.field or ""], rng), argument, schema
        )
    if isinstance(held, list) and held and simplest(schema).get("minItems", 1) <= 1:
        held = rng.choice(held)
    if isinstance(held, dict) and not is_object(simplest(schema)):
        held = held.get("name") or next(iter(comparable(held)), None)
    return _as_argument(held, argument, schema)


def in_shape_of(values: list[Any], schema: Json) -> Any:
    """Return the names of records as an argument takes them: alone, listed, in objects, or with commas."""
    shape = simplest(schema)
    field = next(iter(properties_of(simplest(items_of(shape)))), None) if is_list(shape) else None
    forms: list[Any] = [[{field: value} for value in values]] if field else []
    forms += [values] if is_list(shape) or (not shape and len(values) > 1) else []
    forms += [values[0] if len(values) == 1 else ",".join(map(str, values)), str(values[0])]
    with suppress(ValueError, TypeError):
        forms.append(int(values[0]))
    return next((form for form in forms if is_valid(form, schema)), None)


def new_values(
    tool: Tool,
    behaviour: Behaviour,
    names: Collection[str],
    state: State,
    subject: Json,
    about: Json,
    rng: Random,
    given: Mapping[str, Any] = {},
) -> Json:
    """Return values for arguments that describe no record. Those of a new record belong together."""
    for _ in range(_TRIES_FOR_A_CHANGE):
        draft = _draft_of_arguments(behaviour, state, subject, dict(given), rng)
        values = {}
        for name in names:
            argument, schema = behaviour.arguments[name], tool.properties[name]
            value = _as_argument(draft[name], argument, schema)
            if value is not None and isinstance(limit := about.get(argument.up_to or ""), int | float):
                value = _up_to(value, limit, schema, rng)
            is_key = (
                behaviour.does == "create"
                and argument.field == state.tables[behaviour.entity or ""].entity.key
            )
            if is_key and isinstance(value, str) and state.get(behaviour.entity or "", value):
                value = _as_argument(f"{value}{rng.randint(2, 99)}", argument, schema)
            values[name] = value
        repeats = [
            name for name in names if values[name] == subject.get(behaviour.arguments[name].field or "")
        ]
        texts = [value for value in values.values() if isinstance(value, str)]
        if not repeats and len(set(texts)) == len(texts):  # A flight from a city to itself is valid too.
            break
    return {name: value for name, value in values.items() if value is not None and value != []}


def _draft_of_arguments(
    behaviour: Behaviour, state: State, subject: Json, given: Json, rng: Random
) -> RecordDraft:
    """Return a call's arguments as a record, so that one example gives all, and an end follows its start."""
    table = state.tables.get(behaviour.entity or "")
    fields: Mapping[str, ValueSpec] = table.entity.fields if table else {}
    example = rng.choice(table.examples) if table and table.examples else {}
    by_field = {found.field: name for name, found in behaviour.arguments.items() if found.role == "writes"}
    specs, shown = {}, {}
    for name, argument in behaviour.arguments.items():
        own = fields.get(argument.field or "") if argument.role in ("writes", *FILTERS) else None
        if spec := argument.values or own:
            if own and own.after:
                spec = spec.model_copy(update={"after": by_field.get(own.after, own.after), "days": own.days})
            specs[name] = spec.model_copy(update={"depends_on": None, "hours": (own or spec).hours})
        if own and argument.field in example and not (spec and spec.days):
            shown[name] = example[argument.field or ""]
    dates = [
        name for name, spec in specs.items() if spec.days == SOON and spec.format == "date" and not spec.after
    ]
    for start, end in pairwise(dates):  # As an arrival and a departure are, where no record holds both.
        specs[end] = specs[end].model_copy(update={"after": start, "days": _DURATION})
    starts = {
        spec.after: subject[spec.after]
        for spec in specs.values()
        if spec.after in subject and spec.after not in specs
    }
    faking = Faking(rng, rng.getrandbits(32))
    return RecordDraft(specs, faking, today=state.today, given=starts | given, example=shown, linked=state)


def _as_argument(value: Any, argument: Argument, schema: Json) -> Any:
    """Return a value in the form that an argument takes, or None if it has none."""
    if value is None:
        return None
    if (
        argument.values
        and argument.values.days
        and argument.values.format != "time"
        and not isinstance(value, list)
    ):
        format = argument.values.format
        if (
            format != "date-time" or argument.role != "writes"
        ):  # Nobody gives a search or a Unix time to the minute.
            with suppress(TypeError, ValueError, OverflowError):
                value = write_moment(day_of(value), 0, format)
    forms = [value, [value], *([str(value)] if type(value) in (int, float) else [])]
    if not sort_key(value)[0] and isinstance(value, str):
        forms.append(int(float(value)) if float(value).is_integer() else float(value))
    return next((form for form in forms if is_valid(form, schema)), None)


def _bound_around(held: Any, argument: Argument, spec: ValueSpec, rng: Random) -> Any:
    """Return a round bound that a value is within."""
    side = -1 if argument.role == "at_least" else 1
    if spec.days:
        return add_days(held, side * rng.randint(1, 14))
    is_text, number, _ = sort_key(held)
    if is_text:
        return None
    unit = 10 ** max(len(str(int(abs(number)))) - 1, 0) / (2 if abs(number) >= 10 else 1)
    bound = (number // unit + (side > 0)) * unit
    return int(bound) if bound == int(bound) else bound


def _up_to(value: Any, limit: float, schema: Json, rng: Random) -> Any:
    """Return an amount that is within a limit: a round part of it, if the drawn one is not."""
    if sort_key(value) <= sort_key(limit):
        return value
    unit = 100 if limit >= 1000 and type(limit) is int else 1
    part = max(int(limit * rng.uniform(0.2, 0.9) / unit) * unit, 1)
    return part if is_valid(part, schema) else None
