"""The values of a call that a user can confirm, and the facts of a text that could stand in their place."""

import re
from calendar import month_name
from collections.abc import Iterable, Sequence
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import Any, NamedTuple

from reward.grading.facts import Fact, facts_missing_from, facts_of
from reward.grading.grounding.dates import CalendarDay, days_meant, moment_of, times_meant
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import ValueSources, is_stated
from reward.grading.grounding.text import normalize_text
from reward.grading.meaning import is_free_text
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Json, Tool
from toolchat.schemas import typed_leaves

MAX_VALUES = 60
"""Whether a yes covers a call with more values than this is unclear."""
_WHOLE_DAY = (None, time(0, 0), time(23, 59))


class Value(NamedTuple):
    name: str
    value: Any
    schema: Json

    @property
    def kind(self) -> object:
        """The value's type (day, time, number or kind of id), for finding rivals. Plain text has none."""
        if moment := moment_of(self.value):
            return CalendarDay if moment.days else time
        if type(decode_if_json(self.value)) in (int, float):
            return Decimal
        codes = [fact for fact in facts_of(self.value) if isinstance(fact, str)]
        return _kind_of(codes[0]) if codes and " " not in self.value else None

    @property
    def spoken(self) -> object:
        """The value as a confirmation would word it."""
        moment = moment_of(self.value)
        if not moment or len(moment.days) != 1 or moment.time not in _WHOLE_DAY:
            return self.value
        [day] = moment.days
        return f"{month_name[day.month]} {day.day}"

    def is_given_by(self, text: str, sources: ValueSources) -> bool:
        """Whether a text states this value, in any notation."""
        if not (moment := moment_of(self.value)):
            return sources.gives(text, self.value, self.name, self.schema)
        has_time = moment.time in times_meant(text) or (moment.days and moment.time in _WHOLE_DAY)
        return bool(has_time) and (not moment.days or _mentions_any_day(moment.days, text, sources.today))

    def rivals_in(self, text: str, values: Sequence["Value"]) -> list[Any]:
        """Return the text's facts or options of this value's kind that the call has no place for."""
        written = "\n".join(str(peer.value) for peer in values)
        if options := self.schema.get("enum"):
            unused = (
                option for option in options if isinstance(option, str) and not is_stated(option, written)
            )
            return [option for option in unused if is_stated(option, text)]
        moment = moment_of(self.value)
        kinds = (
            (CalendarDay, time) if moment and moment.days and moment.time not in _WHOLE_DAY else (self.kind,)
        )
        worded = (number.value for number in numbers_in(text) if normalize_text(text)[number.start].isalpha())
        facts = facts_missing_from(
            (fact for fact in (*facts_of(text), *worded) if _kind_of(fact) in kinds), written
        )
        clocks = {moment.time for peer in values if (moment := moment_of(peer.value))} & times_meant(text)
        return [fact for fact in facts if not (isinstance(fact, time) and _as_pm(fact) in clocks)]

    def is_another_day_meant(self, text: str, values: Sequence["Value"], today: date | None) -> bool:
        """Whether a text counts out a day, as "tomorrow" does, that the call has no place for."""
        if self.kind is not CalendarDay:
            return False
        days = [day for peer in values if (moment := moment_of(peer.value)) for day in moment.days]
        # "Friday" may mean either of two, so a day is in use if its weekday is in use by another.
        used = {_weekday(day) for day in days if _mentions_any_day([day], text, today)}
        return any(_weekday(day) not in used for day in days_meant(text, today) if day.year)


def values_of(call: Call, tool: Tool) -> list[Value]:
    """Return the values that a user could confirm. Flags and the assistant's own wording are left out."""
    scalars = (Value(*leaf) for leaf in typed_leaves(call.arguments, "", tool.parameters))
    values = (
        value
        for value in scalars
        if not isinstance(value.value, bool | None)
        and value.value != ""
        and not (isinstance(value.value, str) and is_free_text(value.name, value.schema, value.value))
    )
    return list(islice(values, MAX_VALUES + 1))


def _mentions_any_day(days: Iterable[CalendarDay], text: str, today: date | None) -> bool:
    meant = days_meant(text, today)
    return any(day in meant or day._replace(year=None) in meant for day in days)


def _weekday(day: CalendarDay) -> int | None:
    return date(day.year, day.month, day.day).weekday() if day.year else None


def _as_pm(clock: time) -> time:
    return clock.replace(hour=clock.hour % 12 + 12)


def _kind_of(fact: Fact) -> object:
    """Return a fact's type. Ids share one if they start alike, as ORD-7 and ORD-12 do, and so do emails."""
    if not isinstance(fact, str):
        return type(fact)
    if "@" in fact:
        return "@"
    if prefix := re.match(r"[a-z]+[-_]", fact):
        return prefix[0]
    return "/" if "/" in fact or "." in fact else len(fact)
