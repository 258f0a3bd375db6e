"""Find the records that a call's arguments describe."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from synth.world.spec import Entity, Role
from synth.world.state import State, comparable
from toolchat.expressions import day_of
from toolchat.text.words import split_words


class Filter(NamedTuple):
    role: Role
    field: str | None
    """For `matches`, None stands for every field that holds words."""
    value: Any


def select(
    state: State, entity: str, filters: Sequence[Filter], among: Sequence[str] | None = None
) -> list[str]:
    """Return the keys of the records that pass every filter, out of all or out of `among`."""
    table, indexed = state.tables[entity], None
    if among is None:
        indexed = next((f for f in filters if f.role == "equals" and f.field not in table.dated), None)
        stored = None
        if indexed:
            found = (
                key for form in _forms(indexed.value) for key in table.keys_where(indexed.field or "", form)
            )
            stored = list(dict.fromkeys(found))
        keys = state.keys(entity, stored)
    else:
        keys = [key for key in among if state.get(entity, key)]
    for condition in filters:
        fields = [condition.field] if condition.field else text_fields(table.entity)
        is_date = fields[0] in table.dated if fields else False
        keys = [
            key
            for key in keys
            if (condition is indexed and not state.is_written(entity, key))
            or _passes(condition, [state.field_of(entity, key, field) for field in fields], is_date)
        ]
    return keys


def text_fields(entity: Entity) -> list[str]:
    """Return the fields that a text search reads: the label or, with none, all that hold made-up words."""
    return [entity.label] if entity.label else [name for name, spec in entity.fields.items() if spec.fake]


def sort_key(value: Any) -> tuple[bool, float, str]:
    """Return a key that orders numbers, also those written as text, before anything else."""
    with suppress(TypeError, ValueError):
        return False, float(value), ""
    return True, 0, str(value)


def _passes(condition: Filter, held: list[Any], is_date: bool) -> bool:
    if condition.role == "matches":
        return _stems(str(condition.value)) <= _stems(" ".join(str(text) for text in held if text))
    if held[0] is None:
        return False
    if is_date:
        return any(_is_on_date(condition, moment) for moment in _items(held[0]))
    if condition.role == "equals":
        return not set(_forms(condition.value)).isdisjoint(comparable(held[0]))
    low, high = (condition.value, held[0]) if condition.role == "at_least" else (held[0], condition.value)
    return sort_key(low) <= sort_key(high)


def _is_on_date(condition: Filter, moment: Any) -> bool:
    """Compare by the day, unless both are ISO times or both are Unix times."""
    ours, theirs = moment, condition.value
    if type(ours) is not type(theirs) or len(str(ours)) != len(str(theirs)):
        try:
            ours, theirs = day_of(ours), day_of(theirs)
        except (TypeError, ValueError, OverflowError, OSError):
            return False
    return bool(
        {"equals": ours == theirs, "at_least": ours >= theirs, "at_most": ours <= theirs}[condition.role]
    )


def _forms(value: Any) -> list[str]:
    """Return the values that a filter accepts. Several may come as a list, or with commas."""
    forms = comparable(value)
    return [*forms, *comparable(value.split(","))] if isinstance(value, str) and "," in value else forms


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@lru_cache(maxsize=2**16)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word.removesuffix("s") for word in split_words(text))
