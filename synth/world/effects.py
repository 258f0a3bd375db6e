"""What one valid call does to a state, by its tool's behaviour."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from random import Random
from typing import Any

from synth.world.dates import add_days, write_moment
from synth.world.fakes import Faking
from synth.world.filters import Filter, select, sort_key
from synth.world.records import key_text
from synth.world.spec import CHANGES, FILTERS, STATUS_FIELDS, Argument, Behaviour, Entity, Role, ValueSpec
from synth.world.state import State
from synth.world.values import RecordDraft, stable_hash
from toolchat.expressions import evaluate
from toolchat.records import Json

_MAX_PAGE_SIZE = 100
_TRIES_FOR_A_KEY = 50
_OPENING_TIME = 9 * 60


class CallRefused(Exception):
    """The world answers this call with an error."""

    def __init__(self, status: int, message: str, subject: str = "") -> None:
        super().__init__(message)
        self.status, self.message, self.subject = status, message, subject


@dataclass
class Page:
    """The records that a call returns, before they are put in the shape of its tool's schema."""

    records: list[Json]
    total: int = 1
    offset: int = 0
    size: int = 1
    counts: Json = field(default_factory=dict)

    @property
    def has_more(self) -> bool:
        return self.offset + len(self.records) < self.total


class Effect:
    """Finds the records that a call concerns, or raises `CallRefused`. Only `apply` changes the state."""

    def __init__(self, state: State, behaviour: Behaviour, arguments: Json) -> None:
        self._state, self._behaviour, self._arguments = state, behaviour, arguments
        self._name = behaviour.entity or ""
        self._entity = state.tables[self._name].entity
        self._given = [
            (argument, value)
            for name, value in arguments.items()
            if (argument := behaviour.arguments.get(name)) and value is not None
        ]
        self.records: dict[str, Json] = {}
        """By entity."""
        self._given = [(argument, self._resolve(argument, value)) for argument, value in self._given]
        self._about = self._find_about()
        self._subject = self._find_subject() if behaviour.does in ("read", "update", "delete") else {}

    @property
    def variables(self) -> Json:
        """What conditions and formulas can read."""
        return self.records | {"args": self._arguments, "today": str(self._state.today)}

    def apply(self) -> Page:
        behaviour = self._behaviour
        for condition in behaviour.requires:
            if evaluate(condition.that, self.variables) is False:
                raise CallRefused(409, condition.message, self._name)
        settings: dict[str, Json] = {self._name: {}, behaviour.about or self._name: {}}
        for target, formula in behaviour.sets.items():
            entity, _, name = target.partition(".")
            if (value := evaluate(formula, self.variables)) is not None:
                settings[entity][name] = value
        page = _EFFECTS[behaviour.does or ""](self, settings[self._name])
        if behaviour.about and behaviour.about != self._name and settings[behaviour.about]:
            self._about = self._state.put(behaviour.about, self._about, settings[behaviour.about])
        return Page([self._about]) if behaviour.returns == "about" else page

    def _resolve(self, argument: Argument, value: Any) -> Any:
        """Return an argument's value with keys for the records that it names, which must all exist."""
        if not argument.names or argument.role == "cursor":
            return value
        is_several = isinstance(value, list) or argument.role in ("adds", "removes") or "," in str(value)
        keys = [self._find_named(argument.names, argument.by, name) for name in _names_in(value)]
        return keys if is_several or not keys else keys[0]

    def _find_named(self, entity: str, by: str | None, name: Any) -> Any:
        found = select(self._state, entity, [Filter("equals", by, name)]) if by else [name]
        if not (record := self._state.get(entity, found[0]) if found else None):
            raise CallRefused(404, f"No such {_spoken(entity)}: {name}", entity)
        self.records.setdefault(entity, record)
        return record[self._state.tables[entity].entity.key]

    def _find_about(self) -> Json:
        if not (about := self._behaviour.about):
            return {}
        filters = [found._replace(role="equals") for found in self._filters("identifies")]
        self.records[about] = self._find_one(about, filters, None)
        return self.records[about]

    def _find_subject(self) -> Json:
        filters, among = self._scope()
        required = [
            name for name, argument in self._behaviour.arguments.items() if argument.given == "always"
        ]
        if missing := [name for name in required if name not in self._arguments and not filters]:
            raise CallRefused(400, f"{missing[0]} is required.")
        self.records[self._name] = self._find_one(self._name, filters, among)
        return self.records[self._name]

    def _find_one(self, entity: str, filters: list[Filter], among: list[str] | None) -> Json:
        if filters or among is not None:
            keys = select(self._state, entity, filters, among)
            record = self._state.get(entity, keys[0]) if keys else None
        else:
            record = self._state.current(entity)
        if not record:
            described = " and ".join(f"{found.field} {found.value}" for found in filters)
            raise CallRefused(
                404, f"No {_spoken(entity)} {f'has {described}' if filters else 'exists'}.", entity
            )
        return record

    def _filters(self, *roles: Role) -> Iterator[Filter]:
        for argument, value in self._given:
            if argument.role in roles and value not in argument.ignores and value not in ("", []):
                # Stripe's way with ranges: `created: {gte: ...}`.
                bounds = value if isinstance(value, dict) and value.keys() <= _BOUNDS.keys() else {"": value}
                for bound, limit in bounds.items():
                    yield Filter(_BOUNDS.get(bound, argument.role), argument.field, limit)

    def _scope(self) -> tuple[list[Filter], list[str] | None]:
        """Return the call's filters, and the keys that it is confined to if `about` lists them."""
        filters, behaviour = list(self._filters(*FILTERS)), self._behaviour
        if not (behaviour.about and behaviour.via):
            return filters, None
        if self._is_linked_to_about:
            return [
                Filter("equals", behaviour.via, self._key_of(behaviour.about, self._about)),
                *filters,
            ], None
        return filters, [key_text(key) for key in _names_in(self._about.get(behaviour.via) or [])]

    @property
    def _is_linked_to_about(self) -> bool:
        spec = self._entity.fields.get(self._behaviour.via or "")
        return bool(spec and spec.link == self._behaviour.about and not spec.length)

    def _search(self, _: Json) -> Page:
        state, entity = self._state, self._name
        keys = select(state, entity, *self._scope())
        paging = {argument.role: value for argument, value in self._given}
        if by := next(
            (name for name in self._entity.fields if name.startswith(str(paging.get("sorts_by")))), None
        ):
            is_ascending = str(paging.get("sort_order")).lower().startswith("asc")
            keys.sort(key=lambda key: sort_key(state.field_of(entity, key, by)), reverse=not is_ascending)
        size = min(_whole_number(paging.get("page_size")) or self._behaviour.page_size, _MAX_PAGE_SIZE)
        offset = _whole_number(paging.get("offset")) or size * max(
            _whole_number(paging.get("page_number")) - 1, 0
        )
        if cursor := paging.get("cursor"):
            if key_text(cursor) not in keys:
                raise CallRefused(400, f"The cursor {cursor} is not valid.")
            offset = keys.index(key_text(cursor)) + 1
        records = [record for key in keys[offset : offset + size] if (record := state.get(entity, key))]
        # A tool that cannot page shows no sign of the rest.
        can_page = self._behaviour.with_role("page_size", "page_number", "offset", "cursor")
        return Page(records, len(keys) if can_page else len(records), offset, size)

    def _count(self, _: Json) -> Page:
        keys, by = select(self._state, self._name, *self._scope()), self._behaviour.by or ""
        counts = Counter(str(self._state.field_of(self._name, key, by)) for key in keys)
        return Page([], counts=dict(sorted(counts.items())))

    def _read(self, _: Json) -> Page:
        return Page([self._subject])

    def _update(self, settings: Json) -> Page:
        changes = settings | self._written(self._subject)
        changes.pop(self._entity.key, None)
        return Page([self._state.put(self._name, self._subject, changes)])

    def _delete(self, _: Json) -> Page:
        self._state.delete(self._name, self._subject[self._entity.key])
        return Page([self._subject])

    def _compute(self, settings: Json) -> Page:
        """The same call always gets the same answer, and nothing is stored."""
        given = self._new_fields(settings)
        return Page([self._new_record(given, f"{self._state.today}{sorted(given.items())}", {})])

    def _create(self, settings: Json) -> Page:
        spread = [
            row for argument, value in self._given if argument.role == "spreads" for row in _objects_in(value)
        ]
        rows = [self._new_fields(settings) | self._own_fields(row) for row in spread or [{}]]
        keys = [key_text(row[self._entity.key]) for row in rows if self._entity.key in row]
        for key in (
            key for at, key in enumerate(keys) if self._state.get(self._name, key) or key in keys[:at]
        ):
            raise CallRefused(409, f"The {_spoken(self._name)} {key} already exists.", self._name)
        return Page([self._insert(row) for row in rows], total=len(rows))

    def _own_fields(self, row: Json) -> Json:
        return {name: value for name, value in row.items() if name in self._entity.fields}

    def _insert(self, given: Json) -> Json:
        state, key = self._state, self._entity.key
        # The key must not depend on the order of calls, nor on how a text was worded.
        facts = sorted(
            (name, str(value).casefold()) for name, value in given.items() if " " not in str(value)
        )
        for attempt in range(_TRIES_FOR_A_KEY):
            record = self._new_record(
                given, f"{state.seed}{self._name}{facts}{attempt}", self._fresh_values()
            )
            if key in record and not state.get(self._name, record[key]):
                record = state.put(self._name, record, given)
                self._join_about(record[key])
                return self._with_partners(record, given)
        raise CallRefused(409, f"There is no room for another {_spoken(self._name)}.", self._name)

    def _with_partners(self, record: Json, given: Json) -> Json:
        """Give a new record its own of each record that links back to it, as a booking has its payment."""
        state, own_key = self._state, record[self._entity.key]
        for name, spec in self._entity.fields.items():
            if not spec.link or spec.length or spec.copy_of or name in given or name not in record:
                continue
            table = state.tables[spec.link]
            if spec.link != self._name and (back := table.entity.link_to(self._name)):
                seed = stable_hash(f"{state.seed}{own_key}{name}")
                fresh = {
                    field: _initial_value(field, its, state.today)
                    for field, its in table.entity.fields.items()
                }
                known = {field: value for field, value in fresh.items() if value is not None} | {
                    back: own_key
                }
                faking = Faking(Random(seed), seed)
                partner = RecordDraft(
                    table.entity.fields, faking, today=state.today, given=known, linked=state
                ).whole()
                if table.entity.key in partner and not state.get(spec.link, partner[table.entity.key]):
                    state.assume(spec.link, partner)
                    record = record | {name: partner[table.entity.key]}
        state.assume(self._name, record)
        return record

    def _new_fields(self, settings: Json) -> Json:
        behaviour, given = self._behaviour, self._written({})
        if behaviour.about and behaviour.via and self._is_linked_to_about:
            given[behaviour.via] = self._key_of(behaviour.about, self._about)
        return settings | given

    def _new_record(self, given: Json, seed: str, fresh: Json) -> Json:
        faking = Faking(Random(stable_hash(seed)), stable_hash(seed))
        examples = self._state.tables[self._name].examples
        alike = [sum(row.get(name) == value for name, value in given.items()) for row in examples]
        examples = [row for row, shared in zip(examples, alike, strict=True) if shared == max(alike)]
        return RecordDraft(
            self._entity.fields,
            faking,
            today=self._state.today,
            given=fresh | given,
            example=faking.rng.choice(examples) if examples else None,
            linked=self._state,
        ).whole()

    def _fresh_values(self) -> Json:
        """Return what a new record has where the call says nothing: its first status, and no history."""
        entity, today = self._entity, self._state.today
        omitted = {argument.field for argument in self._behaviour.with_role("writes").values()}
        fresh: Json = {name: None for name in omitted if name and name != entity.key}
        for name, spec in entity.fields.items():
            if spec.copy_of:
                fresh.pop(name, None)
            elif (value := _initial_value(name, spec, today)) is not None:
                fresh[name] = value
        return fresh

    def _join_about(self, key: Any) -> None:
        """Add a new record to the list that `about` keeps of them, if it does."""
        about, via = self._behaviour.about, self._behaviour.via
        if about and via and not self._is_linked_to_about:
            listed = self._about.get(via)
            self._about = self._state.put(about, self._about, {via: [key, *listed] if listed else [key]})

    def _written(self, record: Json) -> Json:
        """Return the fields that the arguments change in a record."""
        changes: Json = {}
        for argument, value in self._given:
            if argument.role == "spreads" and isinstance(value, dict):
                changes |= self._own_fields(value)
            if argument.role not in CHANGES or not (name := argument.field):
                continue
            if argument.up_to and sort_key(value) > sort_key(
                limit := self._about.get(argument.up_to, math.inf)
            ):
                message = f"{name} cannot be more than the {_spoken(self._behaviour.about or '')}'s {limit}."
                raise CallRefused(400, message)
            old = changes.get(name, record.get(name))
            changes[name] = _changed(argument.role, old, value, self._entity, name)
        return changes

    def _key_of(self, entity: str, record: Json) -> Any:
        return record[self._state.tables[entity].entity.key]


_BOUNDS: dict[str, Role] = {"gt": "at_least", "gte": "at_least", "lt": "at_most", "lte": "at_most"}
_EFFECTS: dict[str, Callable[[Effect, Json], Page]] = {
    "search": Effect._search,
    "read": Effect._read,
    "count": Effect._count,
    "create": Effect._create,
    "update": Effect._update,
    "delete": Effect._delete,
    "compute": Effect._compute,
}


def _changed(role: Role, old: Any, value: Any, entity: Entity, name: str) -> Any:
    """Return a field's value after an argument with this role has been applied to it."""
    spec = entity.fields[name]
    if role in ("adds", "removes"):
        items, held = value if isinstance(value, list) else [value], old or []
        kept = [item for item in held if item not in items]
        return [*(item for item in items if item not in held), *held] if role == "adds" else kept
    if role == "writes":
        if isinstance(old, dict) and isinstance(value, dict):
            return old | value
        return [value] if spec.length and not (spec.as_text or isinstance(value, list)) else value
    is_text, amount, _ = sort_key(value)
    if is_text:
        raise CallRefused(400, f"{value} is not a number.")
    amount *= 1 if role == "increases" else -1
    if spec.days:
        return add_days(old, int(amount))
    total = round(sort_key(old)[1] + amount, 6)
    if total < 0:
        raise CallRefused(409, f"{name} is only {old}.")
    total = int(total) if total == int(total) else total
    return str(total) if spec.as_text else total


def _initial_value(name: str, spec: ValueSpec, today: date) -> Any:
    if spec.length:
        return [] if spec.link and not spec.length[0] else None
    if spec.days and spec.days[1] == 0 and not spec.after:
        return write_moment(today, _OPENING_TIME, spec.format)
    is_flag = spec.values and type(spec.values[0]) is bool
    return spec.values[0] if spec.values and (is_flag or name in STATUS_FIELDS) else None


def _names_in(value: Any) -> list[Any]:
    """Return the names in an argument: one, a list, text with commas, or a list of objects that hold one."""
    if isinstance(value, list):
        return [name for item in value for name in _names_in(item)]
    if isinstance(value, dict):
        return list(value.values())[:1]
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else [value]


def _objects_in(value: Any) -> list[Json]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, dict)]


def _whole_number(value: Any) -> int:
    is_text, number, _ = sort_key(value)
    return 0 if is_text or not math.isfinite(number) else max(int(number), 0)


def _spoken(entity: str) -> str:
    return entity.replace("_", " ")
