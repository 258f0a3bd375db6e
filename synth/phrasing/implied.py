"""Values as people give them, which the assistant must work out: a day by its name, a price in dollars."""

import re
from datetime import date, datetime
from typing import Any

from reward.grading.grounding.dates import moment_of
from reward.grading.grounding.units import argument_unit
from toolchat.records import Json

_NUMBER_WORDS = "two three four five six seven eight nine ten".split()
_SPANS = {
    1800: "half an hour",
    3600: "an hour",
    5400: "an hour and a half",
    7200: "2 hours",
    60: "a minute",
    120: "2 minutes",
}


def implied(name: str, value: Any, schema: Json, today: date) -> str | None:
    if (
        isinstance(value, str)
        and re.fullmatch(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:00Z)?", value)
        and moment_of(value)
    ):
        return _moment(datetime.fromisoformat(value), today, has_time="T" in value)
    if type(value) is not int:
        return None
    if not (unit := argument_unit(name, schema)):
        return (
            _NUMBER_WORDS[value - 2]
            if 2 <= value <= 10 and "enum" not in schema and "number" not in name.lower()
            else None
        )
    return _SPANS.get(int(value * unit.size)) if unit.measure == "time" and 1 <= unit.size <= 60 else None


def as_price(cents: float) -> str:
    return f"{cents / 100:,.2f}"


def _moment(moment: datetime, today: date, *, has_time: bool) -> str | None:
    ahead = (moment.date() - today).days
    if not 0 < ahead < 90 or moment.year != today.year:
        return None
    day = (
        "tomorrow" if ahead == 1 else f"this coming {moment:%A}" if ahead < 7 else f"{moment:%B} {moment.day}"
    )
    minutes = f":{moment:%M}" if moment.minute else ""
    return (
        f"{day} at {moment.hour % 12 or 12}{minutes} {'am' if moment.hour < 12 else 'pm'} UTC"
        if has_time
        else day
    )
