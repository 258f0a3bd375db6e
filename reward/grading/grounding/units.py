"""Quantities that a text gives in one unit and an argument takes in another."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.text import normalize_text
from toolchat.records import Json
from toolchat.text.words import spaced


class Unit(NamedTuple):
    measure: str
    size: float


_SIZES: dict[str, dict[str, float]] = {
    "time": {
        "millisecond ms": 0.001,
        "second sec s 秒": 1,
        "minute min 分钟 分": 60,
        "hour hr h 小时 時間": 3600,
        "day 天": 86_400,
        "week 周": 604_800,
    },
    "calendar": {"month": 1, "year yr": 12},
    "length": {
        "millimeter millimetre mm": 0.001,
        "centimeter centimetre cm": 0.01,
        "inch inches": 0.0254,
        "foot feet ft": 0.3048,
        "meter metre m 米": 1,
        "kilometer kilometre km 公里": 1000,
        "mile mi": 1609.344,
    },
    "mass": {
        "milligram mg": 0.001,
        "gram g": 1,
        "ounce oz": 28.35,
        "pound lb": 453.592,
        "kilogram kilo kg": 1000,
    },
    "volume": {"milliliter millilitre ml": 1, "liter litre l": 1000, "gallon": 3785.41},
    "data": {"byte": 1, "kilobyte kb": 1e3, "megabyte mb": 1e6, "gigabyte gb": 1e9, "terabyte tb": 1e12},
    "money": {"cent pence": 1, "dollar euro usd eur gbp": 100},
    "share": {"percent percentage %": 0.01},
}
_UNITS = {
    word + ending: Unit(measure, size)
    for measure, sizes in _SIZES.items()
    for words, size in sizes.items()
    for word in words.split()
    for ending in ("", "s")
    if not (ending and len(word) == 1)
}
_AFTER_NUMBER = re.compile(r"[ -]?([a-z]+|%|[\u4e00-\u9fff]{1,2})")
_UNCOUNTED = re.compile(r"\b(half )?an? ([a-z]+)( and a half)?")
_MINOR_CURRENCY = re.compile(r"\b(?:smallest|minor) (?:currency )?units?\b")
CENT = _UNITS["cent"]
_WHOLE = Unit("share", 1)
_ROUNDING = 0.005
_BINARY_PREFIXES = (1, 1.024, 1.024**2, 1.024**3)


def argument_unit(name: str, schema: Json) -> Unit | None:
    """Return the unit that an argument takes, from its name (`timeout_ms`) or description, or None."""
    description = str(schema.get("description", "")).casefold()
    if _MINOR_CURRENCY.search(description):
        return CENT
    named = [word for word in spaced(name).split()[-1:] if len(word) > 1]
    described = re.findall(r"(?:\bin |\bunit: |\bnumber of |\()([a-z]+|%)", description)
    return next((_UNITS[word] for word in (*described, *named) if word in _UNITS), None)


def units_in(text: str) -> set[Unit]:
    """Return the units that follow a text's numbers."""
    return {unit for _, unit in _quantities(text) if unit}


def is_converted(value: float, name: str, schema: Json, text: str) -> bool:
    """Whether the text gives this amount once units are converted, as "2 hours" does for 120 minutes."""
    unit = argument_unit(name, schema) or _WHOLE
    for amount, stated in _quantities(text):
        # A price is seldom followed by its unit.
        source = stated or (_UNITS["dollar"] if unit.measure == "money" else None)
        if source and source.measure == unit.measure and _is_same_amount(amount, source, value, unit):
            return True
    return False


def amounts_in(text: str, name: str, schema: Json) -> list[float]:
    """Return the numbers that a text could mean for an argument, converted to the argument's unit."""
    unit = argument_unit(name, schema)
    unnamed = _UNITS["dollar"] if unit and unit.measure == "money" else unit
    stated = ((amount, given or unnamed) for amount, given in _quantities(text))
    if not unit:
        return [amount for amount, _ in stated]
    return [
        amount * given.size / unit.size for amount, given in stated if given and given.measure == unit.measure
    ]


def is_unconverted(value: float, name: str, schema: Json, text: str) -> bool:
    """Whether the text has this number only in another unit, as "2 hours" has for an argument in minutes."""
    if not (unit := argument_unit(name, schema)) or abs(value) >= 1e100:
        return False
    units = [stated for amount, stated in _quantities(text) if amount == value]
    return bool(units) and all(other and other != unit and other.measure == unit.measure for other in units)


def is_in_other_unit(given: float, right: float, name: str, schema: Json) -> bool:
    """Whether `given` is the right amount, in a unit that the argument does not take."""
    return any(_is_same_amount(given, other, right, unit) for unit, other in confusable_units(name, schema))


def confusable_units(name: str, schema: Json) -> list[tuple[Unit, Unit]]:
    """Return the argument's unit paired with each other unit of the same measure."""
    unit = argument_unit(name, schema)
    others = dict.fromkeys([*_UNITS.values(), _WHOLE])
    return [(unit, other) for other in others if unit and other != unit and other.measure == unit.measure]


def _is_same_amount(amount: float, unit: Unit, other_amount: float, other_unit: Unit) -> bool:
    """Whether two quantities in different units are equal, allowing for rounding."""
    if max(abs(amount), abs(other_amount)) > 1e100:
        return False
    tolerance = _ROUNDING if unit.measure in ("length", "mass", "volume") else 1e-9
    factors = _BINARY_PREFIXES if unit.measure == "data" else (1,)
    other = other_amount * other_unit.size
    return any(math.isclose(amount * unit.size * factor, other, rel_tol=tolerance) for factor in factors)


def _quantities(text: str) -> Iterator[tuple[float, Unit | None]]:
    """Yield each number in a text, with the unit that follows it or None."""
    lowered = normalize_text(text).lower()
    for number in numbers_in(text):
        word = found[1] if (found := _AFTER_NUMBER.match(lowered, number.end)) else ""
        yield float(number.value), _UNITS.get(word) or (None if word.isascii() else _UNITS.get(word[:1]))
    for half, word, and_a_half in _UNCOUNTED.findall(lowered):
        if word in _UNITS:
            yield 0.5 if half else 1.5 if and_a_half else 1, _UNITS[word]
