"""Moments in the formats that APIs use: ISO dates and times, and Unix times."""

import re
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from synth.world.spec import ValueSpec
from toolchat.records import Json

_DAY = 86_400
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def has_a_default_day(schema: Json) -> bool:
    """Whether a default is a date or a moment. That is mostly "now", as of when the spec was generated."""
    return bool(_ISO_DATE.match(str(schema.get("default"))))


def default_on(today: date, schema: Json) -> Any:
    """Return a schema's default. One that has a day is taken to mean today."""
    default = schema["default"]
    return _ISO_DATE.sub(str(today), default, count=1) if has_a_default_day(schema) else default


def write_moment(day: date, minutes: int, format: str) -> str | int:
    """Return a time of day, in minutes from midnight, in one of `ValueSpec`'s formats."""
    moment = datetime.combine(day, time(), UTC) + timedelta(minutes=minutes)
    if format == "unix-time":
        return int(moment.timestamp())
    text = moment.isoformat()
    return {"date": text[:10], "date-time": f"{text[:19]}Z", "time": text[11:16]}[format]


@lru_cache(maxsize=2**16)
def add_days(moment: Any, days: int) -> Any:
    """Return a moment some days later, in its own format. Anything else is returned as it is."""
    if type(moment) in (int, float):
        return moment + days * _DAY
    try:
        return f"{date.fromisoformat(moment[:10]) + timedelta(days)}{moment[10:]}"
    except (TypeError, ValueError, OverflowError):
        return str(int(moment) + days * _DAY) if isinstance(moment, str) and moment.isdecimal() else moment


def shift_dates(value: Any, spec: ValueSpec, days: int) -> Any:
    """Return a field's value with each date in it moved by some days."""
    if isinstance(value, list):
        return [shift_dates(item, spec, days) for item in value]
    if not isinstance(value, dict):
        return add_days(value, days)
    dated = {name: child for name, child in (spec.fields or {}).items() if name in value and child.has_dates}
    return value | {name: shift_dates(value[name], child, days) for name, child in dated.items()}
