"""The values of one record, or of one call's arguments, each from its `ValueSpec`."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, timedelta
from random import Random
from typing import Any, Protocol

from synth.world.dates import write_moment
from synth.world.fakes import FAKES, Faking
from synth.world.patterns import draw_matching
from synth.world.spec import TODAY, ValueSpec
from toolchat.expressions import day_of, evaluate, members_in
from toolchat.records import Json

_JITTER = 0.12
"""How far a number strays from its example's."""
_MIN_STEPS_TO_JITTER = 20
_MAX_LIST_LENGTH = 100
_MINUTES = (0, 0, 0, 15, 30, 30, 45)


class LinkedRecords(Protocol):
    def pick_key(self, entity: str, rng: Random) -> Any:
        """Return the key of a random record, or None if there is none."""

    def field_of(self, entity: str, key: Any, field: str) -> Any: ...


class RecordDraft:
    """Draws each field when it is first asked for, so that fields can depend on each other."""

    def __init__(
        self,
        fields: Mapping[str, ValueSpec],
        faking: Faking,
        *,
        today: date = TODAY,
        given: Json | None = None,
        example: Json | None = None,
        linked: LinkedRecords | None = None,
        seed: str | None = None,
    ) -> None:
        """With a `seed`, each field has its own random draws, which a change to another does not move."""
        self._fields, self._faking, self._today = fields, faking, today
        self._values, self._example, self._linked, self._seed = dict(given or {}), example or {}, linked, seed

    def __getitem__(self, name: str) -> Any:
        if name not in self._values and name in self._fields:
            self._values[name] = None  # What a field that depends on itself gets.
            self._values[name] = self._draw_field(name, self._fields[name])
        return self._values.get(name)

    def whole(self) -> Json:
        """Return every field that has a value."""
        return {name: value for name in self._fields if (value := self[name]) is not None}

    def _draw_field(self, name: str, spec: ValueSpec) -> Any:
        if spec.depends_on:
            spec = spec.cases.get(str(self[spec.depends_on]), spec)
        if spec.formula:
            record = {field: self[field] for _, field in members_in(spec.formula)}
            return evaluate(spec.formula, {"record": record, "today": str(self._today)})
        if spec.copy_of and (copied := self._copy(spec.copy_of)) is not None:
            return copied
        start = self._start_day(spec)
        if self._seed:
            self._faking.rng.seed(stable_hash(f"{self._seed}.{name}"))
        return self._vary(self._example[name], spec) if name in self._example else self._draw(spec, start)

    def _copy(self, path: str) -> Any:
        link, _, field = path.partition(".")
        entity = self._fields[link].link if link in self._fields else None
        return self._linked.field_of(entity, self[link], field) if entity and self._linked else None

    def _start_day(self, spec: ValueSpec) -> date:
        if spec.after:
            with suppress(TypeError, ValueError, OverflowError):
                return day_of(self[spec.after])
        return self._today

    def _draw(self, spec: ValueSpec, start: date) -> Any:
        if not spec.length:
            value = self._draw_one(spec, start)
            return _as_text(value, spec) if spec.as_text and value is not None else value
        count = min(self._faking.rng.randint(*map(int, spec.length)), _MAX_LIST_LENGTH)
        drawn = [self._draw_one(spec, start) for _ in range(count)]
        items = [item for at, item in enumerate(drawn) if item is not None and item not in drawn[:at]]
        return ",".join(map(str, items)) if spec.as_text else items

    def _draw_one(self, spec: ValueSpec, start: date) -> Any:
        rng = self._faking.rng
        if spec.link:
            return self._linked.pick_key(spec.link, rng) if self._linked else None
        if spec.values:
            return rng.choice(spec.values)
        if spec.between:
            low, high = spec.between
            return _on_grid(low + (high - low) * rng.random() ** 1.5, spec)  # Small amounts are commoner.
        if spec.days:
            first, last = spec.days
            share = rng.random() ** (2.5 if first >= 0 else 1)  # Most of what lies ahead is near.
            day = start + timedelta(round(first + (last - first) * share))
            return write_moment(
                day, 60 * rng.randint(*sorted(spec.hours)) + rng.choice(_MINUTES), spec.format
            )
        if spec.pattern:
            return draw_matching(spec.pattern, rng)
        if spec.fake:
            return FAKES[spec.fake](self._faking)
        if spec.fields is None:
            return None
        return RecordDraft(spec.fields, self._faking, today=self._today, linked=self._linked).whole()

    def _vary(self, value: Any, spec: ValueSpec) -> Any:
        """Return an example's value. A large number, such as a price, is moved a little."""
        if not spec.between or spec.length or type(value) not in (int, float):
            return value
        if abs(value) >= _MIN_STEPS_TO_JITTER * spec.step:
            reach = min(_JITTER * abs(value), _JITTER * (spec.between[1] - spec.between[0]))
            value = _on_grid(value + self._faking.rng.uniform(-reach, reach), spec)
        return _as_text(value, spec) if spec.as_text else value


def draw_value(spec: ValueSpec, rng: Random, today: date = TODAY) -> Any:
    """Return one value that depends on no other."""
    return RecordDraft({"": spec}, Faking(rng, rng.getrandbits(32)), today=today)[""]


def stable_hash(text: str) -> int:
    """Return a hash that is the same in every process, and cheap enough for every field."""
    return zlib.crc32(text.encode(errors="replace")) * 2_654_435_761 >> 7


def _on_grid(number: float, spec: ValueSpec) -> int | float:
    """Round a number to a multiple of the step, within the range."""
    assert spec.between
    low, high = spec.between
    rounded = min(max(round(round(number / spec.step) * spec.step, 6), low), high)
    return int(rounded) if type(spec.step) is int and rounded == int(rounded) else float(rounded)


def _as_text(value: Any, spec: ValueSpec) -> str:
    return f"{value:.2f}" if type(value) is float and spec.step != 0.1 else str(value)
