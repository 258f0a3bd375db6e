"""What one valid call does to a state, by its tool's behaviour."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from synth.world.changes import changed_fields
from synth.world.errors import CallRefused, spoken
from synth.world.filters import select, sort_key
from synth.world.new_records import draw_record, insert_record
from synth.world.records import key_text, known_fields
from synth.world.resolution import ResolvedCall
from synth.world.spec import Role
from toolchat.expressions import evaluate
from toolchat.records import Json

_MAX_PAGE_SIZE = 100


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


def apply_call(call: ResolvedCall) -> Page:
    """Change the state as a call does, and return its records. `CallRefused` leaves it as it was."""
    behaviour, about = call.behaviour, call.behaviour.about
    for condition in behaviour.requires:
        if evaluate(condition.that, call.variables) is False:
            raise CallRefused(409, condition.message, call.name)
    settings = _settings(call)
    page = _EFFECTS[behaviour.does or ""](call, settings[call.name])
    if about and about != call.name and settings[about]:
        call.about = call.state.put(about, call.about, settings[about])
    return Page([call.about]) if behaviour.returns == "about" else page


def _settings(call: ResolvedCall) -> dict[str, Json]:
    """Return, by entity, the fields that the behaviour's formulas set."""
    settings: dict[str, Json] = defaultdict(dict)
    for target, formula in call.behaviour.sets.items():
        entity, _, name = target.partition(".")
        if (value := evaluate(formula, call.variables)) is not None:
            settings[entity][name] = value
    return settings


def _search(call: ResolvedCall, _: Json) -> Page:
    paging = {argument.role: value for argument, value in call.given}
    keys = _sorted(call, select(call.state, call.name, *call.scope()), paging)
    size = min(_whole_number(paging.get("page_size")) or call.behaviour.page_size, _MAX_PAGE_SIZE)
    offset = _offset(keys, size, paging)
    records = [record for key in keys[offset : offset + size] if (record := call.state.get(call.name, key))]
    return Page(records, len(keys), offset, size)


def _count(call: ResolvedCall, _: Json) -> Page:
    keys = select(call.state, call.name, *call.scope())
    counts = Counter(str(call.state.field_of(call.name, key, call.behaviour.by or "")) for key in keys)
    return Page([], counts=dict(sorted(counts.items())))


def _read(call: ResolvedCall, _: Json) -> Page:
    return Page([call.subject])


def _create(call: ResolvedCall, settings: Json) -> Page:
    """Add one record or, if an argument holds whole records, one for each of those."""
    shared, key = _new_fields(call, settings), call.entity.key
    rows = [shared | known_fields(row, call.entity) for row in _spread_rows(call) or [{}]]
    if any(type(row.get(key, "")) not in (str, int, float) for row in rows):
        raise CallRefused(400, f"{key} must be a text or a number.")
    for text, count in Counter(key_text(row[key]) for row in rows if key in row).items():
        if count > 1 or call.state.get(call.name, text):
            raise CallRefused(409, f"The {spoken(call.name)} {text} already exists.", call.name)
    return Page([insert_record(call, row) for row in rows], total=len(rows))


def _update(call: ResolvedCall, settings: Json) -> Page:
    changes = settings | changed_fields(call, call.subject)
    changes.pop(call.entity.key, None)
    return Page([call.state.put(call.name, call.subject, changes)])


def _delete(call: ResolvedCall, _: Json) -> Page:
    call.state.delete(call.name, call.subject[call.entity.key])
    return Page([call.subject])


def _compute(call: ResolvedCall, settings: Json) -> Page:
    """The same call always gets the same answer, and nothing is stored."""
    given = _new_fields(call, settings)
    seed = f"{call.state.today}{sorted(given.items())}"
    return Page([draw_record(call.state, call.name, given, seed, example_like=given)])


_EFFECTS: dict[str, Callable[[ResolvedCall, Json], Page]] = {
    "search": _search,
    "count": _count,
    "read": _read,
    "create": _create,
    "update": _update,
    "delete": _delete,
    "compute": _compute,
}
"""Each takes the call, and the fields of its entity that formulas set."""


def _new_fields(call: ResolvedCall, settings: Json) -> Json:
    return settings | changed_fields(call, {}) | call.link_to_about


def _spread_rows(call: ResolvedCall) -> list[Json]:
    values = (value for argument, value in call.given if argument.role == "spreads")
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, dict)]


def _sorted(call: ResolvedCall, keys: list[str], paging: dict[Role, Any]) -> list[str]:
    """Return the keys in the order that the call asks for. `created` will do for `created_at`."""
    if "sorts_by" not in paging:
        return keys
    by = next((name for name in call.entity.fields if name.startswith(str(paging["sorts_by"]))), None)
    if not by:
        return keys
    is_descending = not str(paging.get("sort_order")).lower().startswith("asc")
    return sorted(
        keys, key=lambda key: sort_key(call.state.field_of(call.name, key, by)), reverse=is_descending
    )


def _offset(keys: list[str], size: int, paging: dict[Role, Any]) -> int:
    """Return where a page starts: after its cursor, at its offset, or by its number."""
    if cursor := paging.get("cursor"):
        if key_text(cursor) not in keys:
            raise CallRefused(400, f"The cursor {cursor} is not valid.")
        return keys.index(key_text(cursor)) + 1
    pages_before = max(_whole_number(paging.get("page_number")) - 1, 0)
    return _whole_number(paging.get("offset")) or size * pages_before


def _whole_number(value: Any) -> int:
    """Return a count, or 0 for anything that is none."""
    if value is None:
        return 0
    is_text, number, _ = sort_key(value)
    return 0 if is_text or not math.isfinite(number) else max(int(number), 0)
