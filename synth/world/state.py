"""The world's records in one episode. Writes go to a layer of their own, so a fresh state costs nothing."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property
from random import Random
from typing import Any

from synth.task import StateChange
from synth.world.dates import shift_dates
from synth.world.records import combinable_examples, key_text
from synth.world.spec import TODAY, Entity
from synth.world.values import stable_hash
from toolchat.expressions import evaluate, words_in
from toolchat.records import Call, Json
from toolchat.text.words import split_words

_Index = dict[str, dict[str, None]]
"""For each term, the keys of the records that have it, in their stored order."""


class EntityTable:
    """One entity's stored records, which every state shares and none changes."""

    def __init__(self, entity: Entity, records: Iterable[Json]) -> None:
        self.entity = entity
        self.rows = {key_text(record[entity.key]): record for record in records}
        self.keys = list(self.rows)
        self.dated = {name: spec for name, spec in entity.fields.items() if spec.has_dates}
        self.formulas = {name: spec.formula for name, spec in entity.fields.items() if spec.formula}
        self._by_value: dict[str, _Index] = {}
        self._by_word: dict[tuple[str, ...], _Index] = {}

    @cached_property
    def examples(self) -> list[Json]:
        return combinable_examples(self.entity)

    def keys_where(self, field: str, value: str) -> Collection[str]:
        """Return the keys of the records whose field is, or lists, a value in its `comparable` form."""
        if field not in self._by_value:
            self._by_value[field] = self._index(lambda row: comparable(row.get(field)))
        return self._by_value[field].get(value, ())

    def keys_with_word(self, fields: tuple[str, ...], stem: str) -> Collection[str]:
        """Return the keys of the records that have a word in one of some fields."""
        if fields not in self._by_word:
            self._by_word[fields] = self._index(lambda row: stems_in(map(row.get, fields)))
        return self._by_word[fields].get(stem, ())

    def _index(self, terms_of: Callable[[Json], Iterable[str]]) -> _Index:
        index: _Index = {}
        for key, row in self.rows.items():
            for term in terms_of(row):
                index.setdefault(term, {})[key] = None
        return index


def comparable(value: Any) -> list[str]:
    """Return the forms in which a filter can name a value: one for each item or part, in small letters."""
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return list(dict.fromkeys(form for part in parts for form in comparable(part)))
    return [] if value is None else [key_text(value).strip().casefold()]


def stems_in(values: Iterable[Any]) -> set[str]:
    """Return the words in some values, without their plural endings."""
    return {word.removesuffix("s") for value in values if value for word in split_words(str(value))}


class State:
    """The stored records as of one day, under whatever an episode's calls have written."""

    def __init__(self, tables: Mapping[str, EntityTable], today: date, seed: str) -> None:
        """The seed decides which records are the user's own, and where an unsorted list starts."""
        self.tables, self.today, self.seed = tables, today, seed
        self.calls: list[Call] = []
        """Those that have succeeded."""
        self.last_shown: dict[str, Sequence[Json]] = {}
        """The records of the latest result that had any, by entity."""
        self._shift, self._start = (today - TODAY).days, stable_hash(seed)
        self._written: dict[str, dict[str, Json | None]] = defaultdict(dict)
        self._given: dict[tuple[str, str], Json] = {}
        self._shifted: dict[tuple[str, str], Json] = {}

    def copy(self) -> "State":
        state = State(self.tables, self.today, self.seed)
        state.calls, state._given = list(self.calls), dict(self._given)
        state.last_shown = dict(self.last_shown)
        state._written |= {entity: dict(rows) for entity, rows in self._written.items()}
        return state

    def get(self, entity: str, key: Any) -> Json | None:
        """Return a record, which must not be changed in place, or None if there is none."""
        key, written = key_text(key), self._written[entity]
        return written[key] if key in written else self._stored(entity, key)

    def field_of(self, entity: str, key: Any, field: str) -> Any:
        key, table = key_text(key), self.tables[entity]
        if key in self._written[entity]:
            return (self._written[entity][key] or {}).get(field)
        value = table.rows[key].get(field) if key in table.rows else None
        return shift_dates(value, table.dated[field], self._shift) if field in table.dated else value

    def keys(self, entity: str, stored: Sequence[str] | None = None) -> list[str]:
        """Return the keys of the records that exist, new ones first. `stored` narrows the unchanged ones."""
        table, written = self.tables[entity], self._written[entity]
        stored = table.keys if stored is None else stored
        start = self._start % len(stored) if stored else 0
        keys = [*stored[start:], *stored[:start]]
        if not written:
            return keys
        listed = set(keys)
        others = [key for key in reversed(written) if key not in listed]
        return [key for key in (*others, *keys) if written.get(key, True)]

    def current(self, entity: str) -> Json | None:
        """Return the record that is the user's own, such as their profile."""
        keys = self.tables[entity].keys
        return self.get(entity, keys[self._start % len(keys)]) if keys else None

    def likeliest(self, entity: str, keys: Sequence[Any]) -> Json | None:
        """Return the record that is meant, where several share a name: one just shown, or else the first."""
        if len(keys) > 1:
            field = self.tables[entity].entity.key
            shown = (key_text(record[field]) for record in self.last_shown.get(entity, ()))
            keys = [key for key in shown if key in keys] or keys
        return self.get(entity, keys[0]) if keys else None

    def pick_key(self, entity: str, rng: Random) -> Any:
        """Return the key of a random stored record, or None if that one has been deleted."""
        table = self.tables[entity]
        record = self.get(entity, rng.choice(table.keys)) if table.keys else None
        return record and record[table.entity.key]

    def written_keys(self, entity: str) -> Collection[str]:
        """Return the keys of the records that may differ from the stored ones."""
        return self._written[entity].keys()

    def put(self, entity: str, record: Json, given: Json) -> Json:
        """Store a new or changed record, and return it. `given` has the fields that a call decided."""
        table = self.tables[entity]
        key, record = key_text(record[table.entity.key]), record | given
        decided, changed = self._given.get((entity, key), {}) | given, set(given)
        for name, formula in table.formulas.items():
            is_stale = name not in record or not changed.isdisjoint(words_in(formula))
            if is_stale and name not in decided:
                record[name] = evaluate(formula, {"record": record, "today": str(self.today)})
                changed.add(name)
        self._written[entity][key], self._given[entity, key] = record, decided
        return record

    def assume(self, entity: str, record: Json) -> None:
        """Store a record as though it had always been there."""
        self._written[entity][key_text(record[self.tables[entity].entity.key])] = record

    def delete(self, entity: str, key: Any) -> None:
        self._written[entity][key_text(key)] = None
        self._given[entity, key_text(key)] = {}

    def changes(self) -> list[StateChange]:
        """Return how the records differ from the start, whatever route led there."""
        changes = []
        for (entity, key), given in sorted(self._given.items()):
            before, after = self._stored(entity, key), self._written[entity][key]
            differing = {name: value for name, value in given.items() if (before or {}).get(name) != value}
            if before and not after:
                changes.append(StateChange(kind="deleted", entity=entity, key=key))
            elif after and not before:
                changes.append(StateChange(kind="created", entity=entity, key=key, fields=differing))
            elif after and differing:
                changes.append(StateChange(kind="updated", entity=entity, key=key, fields=differing))
        return changes

    def _stored(self, entity: str, key: str) -> Json | None:
        """Return a record as it was at the start, with its dates moved to this state's day."""
        table = self.tables[entity]
        row = table.rows.get(key)
        if not (row and table.dated and self._shift):
            return row
        if (entity, key) not in self._shifted:
            dated = ((name, spec) for name, spec in table.dated.items() if name in row)
            moved = {name: shift_dates(row[name], spec, self._shift) for name, spec in dated}
            self._shifted[entity, key] = row | moved
        return self._shifted[entity, key]
