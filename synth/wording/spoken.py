"""Values as people say them: "the day after tomorrow", "half past six in the evening", "two"."""

import re
from calendar import SUNDAY
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from decimal import Decimal
from functools import cache
from random import Random
from typing import Any, NamedTuple

import inflection
from babel import Locale
from babel.dates import format_date, format_time
from babel.units import format_unit

from reward.grading.grounding.dates import moment_of
from reward.grading.grounding.numbers import NUMBER_WORDS
from reward.grading.grounding.units import CENT, argument_unit
from synth.world.reading import is_money
from toolchat.records import Json
from toolchat.schemas import items_of, listed_options, unit_of
from toolchat.text.words import join_and, spaced, split_words

ENGLISH = "English"
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:00Z)?")
_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d")
_SLUG = re.compile(r"[a-z]+(?:[-_][a-z]+)+")
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow", 2: "the day after tomorrow"}
_PARTS_OF_AN_HOUR = {15: "quarter past", 30: "half past", 45: "quarter to"}
_TIME_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_QUOTED = {"title", "label", "query", "q", "subject", "text", "body", "note", "message", "description"}
_MAX_UNQUOTED_WORDS = 5


class Spoken(NamedTuple):
    text: str
    form: str = "text"
    spellings: tuple[str, ...] = ()
    is_adverb: bool = False


@dataclass(frozen=True)
class Speech:
    """How one speaker says values."""

    rng: Random
    today: date | None = None
    language: str = ENGLISH
    informality: float = 0
    """The chance of a form that must be worked out, where a value has one."""

    def say(self, name: str, value: Any, schema: Json) -> Spoken:
        match value:
            case bool():
                return Spoken("yes" if value else "no")
            case int() if schema.get("format") == "unix-time" and moment_of(value):
                return self._day(datetime.fromtimestamp(value, UTC).date())
            case int() | float():
                return self._number(name, value, schema)
            case [single]:
                return self.say(name, single, items_of(schema))
            case list():
                items = [self.say(name, item, items_of(schema)).text for item in value]
                return spoken_list(items, self.language)
            case dict():
                return Spoken(self._object(value, schema.get("properties", {})))
        return self._string(name, str(value), schema)

    def _string(self, name: str, value: str, schema: Json) -> Spoken:
        if value in listed_options(schema):
            words = spaced(value) if re.fullmatch(r"[a-z]+(?:_[a-z]+)+", value) else value
            is_lowered = value.istitle() and self._is_informal()
            return Spoken(words.lower() if is_lowered else words, "option", (value,))
        if _MOMENT.fullmatch(value) and moment_of(value):
            moment = datetime.fromisoformat(value)
            day = self._day(moment.date())
            if moment.time() == time():  # A bare day, or its midnight.
                return day
            joint = " at " if self.language == ENGLISH else ", "
            text = f"{day.text}{joint}{self._time(moment.time()).text} UTC"
            return Spoken(text, "moment", is_adverb=day.is_adverb)
        if _CLOCK.fullmatch(value):
            return self._time(time.fromisoformat(value))
        if re.fullmatch(r"[1-9]\d{0,5}(?:\.\d+)?", value):
            text = self._grouped(name, value)
            return Spoken(text, "one" if value == "1" else "number", (value, f"{float(value):,g}"))
        if "," in value and " " not in value:
            return self.say(name, value.split(","), {})
        is_prose = _QUOTED.intersection(split_words(name)[-1:]) or len(value.split()) > _MAX_UNQUOTED_WORDS
        if is_prose or not value:
            return Spoken(f'"{value}"', "quote", (value,))
        return Spoken(value, spellings=(spaced(value),) if _SLUG.fullmatch(value) else ())

    def _object(self, value: Json, properties: Json) -> str:
        parts = [
            f"{spaced(key)} {self.say(key, child, properties.get(key, {})).text}"
            for key, child in value.items()
        ]
        is_address = "city" in value and all(isinstance(part, str) for part in value.values())
        return ", ".join(value.values() if is_address else parts) or "none"

    def _number(self, name: str, value: float, schema: Json) -> Spoken:
        unit = argument_unit(name, schema)
        if unit == CENT and type(value) is int:  # Nobody speaks in cents.
            return Spoken(as_price(value), "price", (f"{value / 100:g}",))
        if unit and unit.measure == "time" and unit.size <= 60 and (seconds := value * unit.size) >= 1:
            with suppress(StopIteration):
                larger, size = next(entry for entry in _TIME_UNITS.items() if not seconds % entry[1])
                locale = _locale_of(self.language) or "en"
                return Spoken(format_unit(seconds // size, f"duration-{larger}", locale=locale), "duration")
        if written_unit := unit_of(schema):
            return Spoken(f"{value} {written_unit}", "quantity")
        is_small = self.language == ENGLISH and type(value) is int and 0 < value <= 10
        is_small = is_small and not (unit and unit.measure == "share")  # Its sign may follow it.
        words = (NUMBER_WORDS[int(value)],) if is_small else ()
        text = (
            words[0]
            if words and self._is_informal() and self.rng.random() < 0.6
            else self._grouped(name, str(value))
        )
        return Spoken(text, "one" if value == 1 else "number", (str(value), f"{value:,}", *words))

    def _grouped(self, name: str, digits: str) -> str:
        """Return a sum of money with or without commas between its thousands."""
        is_grouped = self.language == ENGLISH and is_money(name) and self.rng.random() < 0.5
        return f"{Decimal(digits):,}" if is_grouped else digits

    def _day(self, day: date) -> Spoken:
        if self.language != ENGLISH:
            locale = _locale_of(self.language)
            return Spoken(format_date(day, "long", locale) if locale else str(day), "day")
        month, nth = f"{day:%B}", inflection.ordinalize(day.day)
        named = [f"{month} {nth}", f"{month} {day.day}", f"the {nth} of {month}", f"{day.day} {month}"]
        if not self.today or day.year != self.today.year:
            dated = [f"{month} {day.day}, {day.year}", f"{day.day} {month} {day.year}", str(day)]
            return Spoken(self.rng.choice(dated), "day", tuple(dated))
        near = _from_today(day, self.today)
        if near and (self._is_informal() or day == self.today):
            return Spoken(self.rng.choice(near), "day", is_adverb=True)
        is_this_month = day.month == self.today.month and day > self.today
        short = [f"the {nth}", f"the {nth} of this month"] if is_this_month and self._is_informal() else []
        text = self.rng.choice([named[0], *named, *short, *short])
        return Spoken(text, "day", (*named, f"{nth} of {month}"))

    def _time(self, clock: time) -> Spoken:
        if self.language != ENGLISH:
            locale = _locale_of(self.language)
            return Spoken(format_time(clock, "short", locale=locale) if locale else f"{clock:%H:%M}", "time")
        hour = clock.hour % 12 or 12
        digits = f"{hour}:{clock:%M}" if clock.minute else str(hour)
        plain = f"{digits} {'am' if clock.hour < 12 else 'pm'}"
        spellings = (plain, plain.replace(" ", ""), f"{clock:%H:%M}")
        if not self._is_informal() or clock.hour < 5:
            return Spoken(plain, "time", spellings)
        period = "morning" if clock.hour < 12 else "afternoon" if clock.hour < 17 else "evening"
        forms = [f"{digits} in the {period}", f"{clock:%H:%M}", plain]
        if part := _PARTS_OF_AN_HOUR.get(clock.minute):
            named = hour % 12 + 1 if clock.minute > 30 else hour
            forms += [f"{part} {self.rng.choice([named, NUMBER_WORDS[named]])} in the {period}"]
        elif not clock.minute:
            forms += [f"{self.rng.choice([hour, NUMBER_WORDS[hour]])} o'clock in the {period}"]
        return Spoken(self.rng.choice(forms), "time", spellings)

    def _is_informal(self) -> bool:
        return self.rng.random() < self.informality


def spoken_list(items: Sequence[str], language: str) -> Spoken:
    if language != ENGLISH or len(items) < 2:
        return Spoken(", ".join(items), "list")
    return Spoken(join_and(items), "list", (f"{', '.join(items[:-1])}, and {items[-1]}",))


def as_price(cents: float) -> str:
    return f"{cents / 100:,.2f}"


def _from_today(day: date, today: date) -> list[str]:
    """Return the names that a day has only from today. "Next Friday" is used only where it is unambiguous."""
    ahead = (day - today).days
    weeks = (today.weekday() + ahead) // 7
    if ahead in _NEAR_DAYS:
        return [_NEAR_DAYS[ahead]]
    if ahead < 0 or weeks > 1 or today.weekday() == SUNDAY:  # For some people, the week has begun by then.
        return []
    if not weeks:
        return [f"this {day:%A}"]
    return [f"{day:%A} next week", *([f"next {day:%A}"] if ahead <= 7 else [])]


@cache
def _locale_of(language: str) -> str | None:
    """Return the code of a language that is named in English, or None."""
    codes = {name.casefold(): code for code, name in Locale("en").languages.items()}
    with suppress(Exception):  # CLDR names more languages than it has data for.
        return str(Locale.parse(codes[language.casefold()]))
    return None
