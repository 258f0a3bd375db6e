"""Find the records that a call's arguments describe."""

import operator
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from synth.world.spec import Entity, Role
from synth.world.state import EntityTable, State, comparable, stems_in
from toolchat.expressions import day_of

_COMPARISONS = {"equals": operator.eq, "at_least": operator.ge, "at_most": operator.le}


class Filter(NamedTuple):
    role: Role
    field: str | None
    """For `matches`, None stands for every field that holds words."""
    value: Any


def select(
    state: State, entity: str, filters: Sequence[Filter], among: Sequence[str] | None = None
) -> list[str]:
    """Return the keys of the records that pass every filter, out of all or out of `among`."""
    table, written = state.tables[entity], state.written_keys(entity)
    looked_up = [(condition, _stored_matches(table, condition)) for condition in filters]
    if among is None:
        equal = (found for condition, found in looked_up if condition.role == "equals" and found is not None)
        first = next(equal, None)
        keys = state.keys(entity, None if first is None else list(first))
    else:
        keys = [key for key in among if state.get(entity, key)]
    # The filters that an index answers go first, so that few records are left to be read.
    for condition, found in sorted(looked_up, key=lambda pair: pair[1] is None):
        keys = [
            key
            for key in keys
            if (_passes(state, entity, key, condition) if found is None or key in written else key in found)
        ]
    return keys


def text_fields(entity: Entity) -> list[str]:
    """Return the fields that a text search reads: the label or, with none, all that hold made-up words."""
    return [entity.label] if entity.label else [name for name, spec in entity.fields.items() if spec.fake]


def sort_key(value: Any) -> tuple[bool, float, str]:
    """Return a key that orders numbers, also those written as text, before anything else."""
    try:
        return False, float(value), ""
    except (TypeError, ValueError):
        return True, 0, str(value)


def _stored_matches(table: EntityTable, condition: Filter) -> Collection[str] | None:
    """Return the keys of the stored records that pass a filter, or None if no index can tell."""
    if condition.field in table.dated:  # Dates move with the state's day.
        return None
    if condition.role == "matches":
        fields = _searched_fields(table.entity, condition)
        by_word = [table.keys_with_word(fields, stem) for stem in stems_in([str(condition.value)])]
        return set(by_word[0]).intersection(*by_word[1:]) if by_word else table.rows
    if condition.role != "equals":
        return None
    by_form = [table.keys_where(condition.field or "", form) for form in _forms(condition.value)]
    return by_form[0] if len(by_form) == 1 else dict.fromkeys(key for keys in by_form for key in keys)


def _searched_fields(entity: Entity, condition: Filter) -> tuple[str, ...]:
    return (condition.field,) if condition.field else tuple(text_fields(entity))


def _passes(state: State, entity: str, key: str, condition: Filter) -> bool:
    table = state.tables[entity]
    if condition.role == "matches":
        texts = (state.field_of(entity, key, field) for field in _searched_fields(table.entity, condition))
        return stems_in([str(condition.value)]) <= stems_in(texts)
    held = state.field_of(entity, key, condition.field or "")
    if held is None:
        return False
    if condition.field in table.dated:
        return any(_is_on_date(condition, moment) for moment in (held if isinstance(held, list) else [held]))
    if condition.role == "equals":
        return not set(_forms(condition.value)).isdisjoint(comparable(held))
    return bool(_COMPARISONS[condition.role](sort_key(held), sort_key(condition.value)))


def _is_on_date(condition: Filter, moment: Any) -> bool:
    """Compare by the day, unless both are ISO times or both are Unix times."""
    ours, theirs = moment, condition.value
    if type(ours) is not type(theirs) or len(str(ours)) != len(str(theirs)):
        try:
            ours, theirs = day_of(ours), day_of(theirs)
        except (TypeError, ValueError, OverflowError, OSError):
            return False
    return bool(_COMPARISONS[condition.role](ours, theirs))


def _forms(value: Any) -> list[str]:
    """Return the values that a filter accepts. Several may come as a list, or with commas."""
    forms = comparable(value)
    return [*forms, *comparable(value.split(","))] if isinstance(value, str) and "," in value else forms
