"""The checkable facts of a text: its dates, times, numbers, and ids or addresses."""

import re
from collections.abc import Iterable
from datetime import time
from decimal import ROUND_HALF_UP, Decimal

from reward.grading.grounding.dates import CalendarDay, days_in, times_in, without_days
from reward.grading.grounding.numbers import numbers_in, states_number
from reward.grading.grounding.text import contains

MAX_CHARACTERS = 20_000
"""Facts are not extracted from a longer text, which is left to the judge."""

Fact = CalendarDay | time | Decimal | str

_CODE = re.compile(
    r"(?<![\w./@+-])(?=[\w.+-]*?(?:@|/[\w.]*?[a-z]|[a-z]\w\.[a-z]{2})|[a-z][\w-]*?\d)[\w./@+-]*\w", re.ASCII
)
"""An address, a path, a file's name or an id."""
_TIME = re.compile(
    r"\d\d?(?::\d\d){1,2}|\d\d?(?= ?[ap]\.?m\b| o'clock| in the (?:morning|afternoon|evening))"
)
_LIST_NUMBER = re.compile(r"(?m)^\s*\d{1,2}[.)] ")


def facts_of(text: str) -> list[Fact]:
    """Return a text's dates, times, ids and numbers. Only digits count, as "one" is often a pronoun."""
    if len(text) > MAX_CHARACTERS:
        return []
    rest = _TIME.sub(" ", without_days(_LIST_NUMBER.sub("", text)))
    codes, rest = _CODE.findall(rest), " ".join(_CODE.sub(" ", rest).split())
    readings = (number for number in numbers_in(rest) if not rest[number.start].isalpha())
    numbers = {number.start: number.value for number in reversed(list(readings))}
    return [*days_in(text), *sorted(times_in(text)), *codes, *(numbers[start] for start in sorted(numbers))]


def without_row_counts(text: str) -> str:
    """Remove counts such as "3 results" from a text, since no tool result states them."""
    return re.sub(r"\b\d\d? results\b|(?<=There are )\d\d?\b", "", text)


def facts_missing_from(facts: Iterable[Fact], text: str) -> list[Fact]:
    return [fact for fact in facts if not _text_states_fact(fact, text)]


def format_fact(fact: Fact) -> str:
    if isinstance(fact, CalendarDay):
        return "-".join(f"{part:02}" for part in fact if part)
    return f"{fact:%H:%M}" if isinstance(fact, time) else str(fact)


def _text_states_fact(fact: Fact, text: str) -> bool:
    match fact:
        case CalendarDay():
            return any(
                day[1:] == fact[1:] and len({day.year, fact.year} - {None}) < 2 for day in days_in(text)
            )
        case time():
            return fact in times_in(text)
        case str():
            return contains(text.lower(), fact)
    # "Order 7" speaks of ORD-7, and 21 degrees of 21.4.
    if states_number(text, fact) or contains(text, str(fact)):
        return True
    near = (found.value for found in numbers_in(text) if abs(found.value - fact) <= abs(fact) / 20)
    return len(str(fact)) < 16 and any(value.quantize(fact, ROUND_HALF_UP) == fact for value in near)
