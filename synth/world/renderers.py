"""Small functions that each give one part of a result. `ResultShape` puts them together for a tool."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from synth.world.effects import Page
from synth.world.records import key_text
from synth.world.schemas import SchemaCheck, simplest
from synth.world.state import State
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value, stable_hash
from toolchat.records import Json
from toolchat.schemas import is_valid, type_of

_FILLERS = 16
"""Made-up values that are kept for a field which no record has."""
_ABSENT = object()


@dataclass(slots=True)
class Source:
    """What one result is made from."""

    state: State
    page: Page
    arguments: Json
    is_careful: bool = False
    """Whether each field is checked against its schema, as it is after the whole has failed."""


Render = Callable[[Source, Json], Any]
"""Takes the record at hand, which outside the rows is the first."""


def left_out(source: Source, record: Json) -> Any:
    """The renderer of a field that its object does not show."""
    return _ABSENT


def constant(value: Any) -> Render:
    return lambda source, record: value


def object_of(parts: dict[str, Render]) -> Render:
    shown = [(name, part) for name, part in parts.items() if part is not left_out]

    def render(source: Source, record: Json) -> Json:
        return {name: value for name, part in shown if (value := part(source, record)) is not _ABSENT}

    return render


def plain_fields(names: Sequence[str]) -> Render:
    """Return the renderer of a record that no schema describes."""
    return lambda source, record: {name: value for name in names if (value := record.get(name)) is not None}


def field_value(name: str, schema: Json, otherwise: Render) -> Render:
    """Return the renderer of a record's field, in whichever form the schema accepts."""
    check, has_misfit = SchemaCheck(schema), False

    def render(source: Source, record: Json) -> Any:
        nonlocal has_misfit
        value = record.get(name)
        if value is None:
            return otherwise(source, record)
        if not (source.is_careful or has_misfit) or check.accepts(value):
            return value
        has_misfit = True  # From now on it is always checked, which spares rendering the whole twice.
        form = next(filter(check.accepts, _other_forms(value)), None)
        return otherwise(source, record) if form is None else form

    return render


def if_valid(wanted: Render, schema: Json, otherwise: Render) -> Render:
    """Return a renderer that gives the wanted value if there is one, and it fits the schema."""
    check = SchemaCheck(schema)

    def render(source: Source, record: Json) -> Any:
        value = wanted(source, record)
        return value if value is not None and check.accepts(value) else otherwise(source, record)

    return render


def filler(name: str, schema: Json, *, is_missing: bool) -> Render:
    """Return the renderer of a required field with no value. It `is_missing` if other records have one."""
    candidates = cache(lambda: _filler_values(name, schema, is_missing=is_missing))

    def render(source: Source, record: Json) -> Any:
        values = candidates()
        if len(values) == 1:
            return values[0]
        key = next(iter(record.values()), "")
        return values[stable_hash(str(key)) % len(values)]

    return render


def _filler_values(name: str, schema: Json, *, is_missing: bool) -> list[Any]:
    """Return an empty value if the schema allows one, or else some made-up ones."""
    shape = simplest(schema)
    empties: list[Any] = [None, [], {}, ""] if is_missing or type_of(shape) != "string" else [None, [], {}]
    is_typed = "type" in shape or "properties" in shape
    empty = [value for value in empties if is_typed and is_valid(value, schema)][:1]
    says_too_little = not empty or (empty == [{}] and not is_missing)
    if says_too_little and (spec := valid_spec(name, schema)):
        rng = Random(0)
        return [draw_value(spec, rng) for _ in range(_FILLERS)]
    return empty or [None]


def _other_forms(value: Any) -> list[Any]:
    """Return a value in the other types and spellings that a schema may want it in."""
    if isinstance(value, list):
        return [[value], ",".join(map(str, value)), *value[:1]]
    if type(value) in (int, float):
        return [[value], key_text(value), round(value)]
    if not isinstance(value, str):
        return [[value]]
    forms: list[Any] = [[value], value.lower(), value.upper(), value[:10], f"{value}T00:00:00Z"]
    with suppress(ValueError, OverflowError):
        number = float(value)
        forms.insert(0, int(number) if number.is_integer() else number)
    return forms
