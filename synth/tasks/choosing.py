"""How a user tells one row of a result from the others, and what they ask to be told of it."""

from collections.abc import Collection, Sequence
from itertools import combinations
from random import Random
from typing import Any, Literal, NamedTuple

from synth.task import Fact
from synth.world.effects import Page
from synth.world.filters import sort_key
from synth.world.reading import descriptors
from synth.world.records import key_text
from synth.world.spec import Entity
from toolchat.records import Json
from toolchat.schemas import leaves

Extreme = Literal["lowest", "highest"]
_MAX_ROWS_TOLD = 3
_MIN_VALUES_OF_A_QUANTITY = 20
_CHANCE_OF_AN_EXTREME = 0.4
_TOP_OF_A_RATING = 10
"""People pick the thing with the highest of such a score, or the lowest of a larger amount: a price."""


class Description(NamedTuple):
    fields: Json
    extreme: Extreme | None = None


def describe(
    row: Json, others: Sequence[Json], entity: Entity, unsaid: Collection[str], rng: Random, *, is_whole: bool
) -> Description | None:
    """Return what picks a row out, or None. `is_whole` says that the result shows all the `others`."""
    if not others:
        return Description({})
    fields = {name: value for name, value in _sayable(row, entity).items() if name not in unsaid}
    extremes = [
        Description({name: fields[name]}, extreme)
        for name in quantities(entity, fields)
        if is_whole and all(other.get(name) is not None for other in others)
        if (extreme := _extreme_of(fields[name], [other[name] for other in others]))
        if (extreme == "highest") == ((entity.fields[name].between or [0])[-1] <= _TOP_OF_A_RATING)
    ]
    if extremes and (entity.label not in fields or rng.random() < _CHANCE_OF_AN_EXTREME):
        return extremes[0]
    memorable = [name for name in fields if name not in quantities(entity, fields)]
    for names in (*combinations(memorable, 1), *combinations(memorable, 2)):
        if all(any(other.get(name) != fields[name] for name in names) for other in others):
            return Description({name: fields[name] for name in names})
    return None


def quantities(entity: Entity, names: Collection[str]) -> list[str]:
    """Return the fields, out of these, that are amounts of something, as a price is and a floor is not."""
    ranges = ((name, spec.between, spec.step) for name, spec in entity.fields.items() if name in names)
    return [
        name
        for name, ends, step in ranges
        if ends and ends[1] - ends[0] >= _MIN_VALUES_OF_A_QUANTITY * step and name != entity.key
    ]


def can_vary(entity: Entity, field: str) -> bool:
    """Whether an entity has a field, and its records may differ in it."""
    return field in entity.fields and len(entity.fields[field].values or ()) != 1


def choose_facts(
    name: str,
    entity: Entity,
    page: Page,
    rows: Sequence[Json],
    known: Any,
    rng: Random,
    *,
    is_search: bool,
    is_worked_out: bool,
) -> tuple[Fact, ...]:
    """Return what the user asks of a read's rows, which is not in `known`, the conversation so far."""
    if not rows or len(rows) != len(page.records):
        return ()
    said = {str(value).casefold() for _, value in leaves(known)}
    keys = tuple(key_text(record[entity.key]) for record in page.records)
    fields = [
        field
        for field, value in _sayable(rows[0], entity).items()
        if all(row.get(field) is not None for row in rows)
        and (len(rows) > 1 or str(value).casefold() not in said)
    ]
    if len(rows) == 1:
        # Nobody asks about one thing before they know that a search will find only one.
        asked = fields[:1] if is_search else rng.sample(fields[:4], min(rng.randint(1, 2), len(fields)))
        return tuple(Fact(field=field, entity=name, keys=keys, values=(rows[0][field],)) for field in asked)
    if is_worked_out and len(rows) == page.total and (amounts := quantities(entity, fields)):
        field = rng.choice(amounts)
        values = sorted((row[field] for row in rows), key=sort_key)
        worked_out: dict[Any, Any] = {"lowest": values[0], "highest": values[-1]}
        if {*field.lower().split("_")} & {"amount", "total"} and not isinstance(values[0], str):
            worked_out["total"] = round(sum(values), 2)
        told = rng.choice(list(worked_out))
        return (Fact(field=field, entity=name, keys=keys, values=(worked_out[told],), told=told),)
    varied = [field for field in fields if len({str(row[field]) for row in rows}) > 1]
    is_short = page.total <= _MAX_ROWS_TOLD
    if not is_short and entity.label in fields:  # Nobody asks for a figure of each of many rows.
        varied = [entity.label]
    return tuple(
        Fact(
            field=field,
            entity=name,
            keys=keys,
            values=tuple(row[field] for row in rows),
            told="all" if is_short else "any",
        )
        for field in varied[:1]
    )


def _sayable(row: Json, entity: Entity) -> Json:
    """Return the fields of a row that a person would speak of, with its label first."""
    stored = {
        name: value
        for name, value in descriptors(row).items()
        if can_vary(entity, name) and not (spec := entity.fields[name]).link
        if not (spec.days and spec.format == "unix-time") and not spec.pattern
        if spec.fake not in ("url", "phone", "local_phone")
    }
    return dict(sorted(stored.items(), key=lambda field: field[0] != entity.label))


def _extreme_of(value: Any, others: Sequence[Any]) -> Extreme | None:
    if all(sort_key(value) < sort_key(other) for other in others):
        return "lowest"
    return "highest" if all(sort_key(value) > sort_key(other) for other in others) else None
