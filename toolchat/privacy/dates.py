"""Dates in their common notations, so that one birth date is known in all of them."""

import re
from typing import NamedTuple

from toolchat.privacy.spelling import replace_spans

_MONTHS = "january february march april may june july august september october november december".split()
_MONTH = rf"(?:{'|'.join(f'{name}|{name[:3]}' for name in _MONTHS)}|sept)(?![a-z])"
_DAY, _YEAR = r"(?:[12]\d|3[01]|0?[1-9])", r"(?:19|20)\d\d"
_ORDINAL = rf"{_DAY}(?:st|nd|rd|th)?"
_NOTATIONS = (
    rf"{_YEAR}[-/.]{_DAY}[-/.]{_DAY}",
    rf"{_YEAR} ?[年년] ?{_DAY} ?[月월] ?{_DAY}",
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:[12]\d|3[01]|0[1-9])",
    rf"{_DAY}(?:[-/ ]|\. ?){_DAY}(?:[-/ ]|\. ?){_YEAR}",
    rf"{_DAY}[-/.]{_DAY}[-/.]\d\d",
    rf"{_ORDINAL}\.?[ -]?(?:of )?{_MONTH}[.,]?[ -]?{_YEAR}",
    rf"{_MONTH}\.? (?:the )?{_ORDINAL},? {_YEAR}",
)
DATE = re.compile(rf"(?ai:(?<![0-9a-z])(?:{'|'.join(_NOTATIONS)})(?!\d))")
_PART = re.compile(rf"(?ai)\d{{4}}(?=\d{{4}}|\D|$)(?<!\d{{5}})|\d\d?(?:st|nd|rd|th)?|{_MONTH}")


class BirthDate(NamedTuple):
    """A date in any notation. Notations differ in the order of month and day, so those are kept by size."""

    year: int
    smaller: int
    larger: int


def parse_birth_date(date: str) -> BirthDate:
    """Return the day that a match of `DATE` stands for. Its year is without the century."""
    year, smaller, larger = map(_part_as_number, _date_parts(date))
    return BirthDate(year % 100, smaller, larger)


def format_like(day: BirthDate, date: str) -> str:
    """Return a day of the twentieth century in the notation of a match of `DATE`."""
    year, smaller, larger = _date_parts(date)
    numbers = {year: 1900 + day.year if len(year[0]) == 4 else day.year, smaller: day.smaller}
    numbers[larger] = day.smaller if _part_as_number(smaller) == _part_as_number(larger) else day.larger
    return replace_spans(
        date, sorted((*part.span(), _format_part(number, part[0])) for part, number in numbers.items())
    )


def _date_parts(date: str) -> list[re.Match[str]]:
    """Return the matches for a date's year, then for the smaller and the larger of its other two parts."""
    parts = list(_PART.finditer(date))
    year = parts.pop(0 if parts[0][0].isdecimal() and len(parts[0][0]) == 4 else -1)
    return [year, *sorted(parts, key=_part_as_number)]


def _part_as_number(part: re.Match[str]) -> int:
    """Return the number that a part of a date stands for: 3 for `03`, `3rd` or `March`."""
    digits = re.sub(r"\D", "", part[0])
    return int(digits) if digits else 1 + [name[:3] for name in _MONTHS].index(part[0][:3].lower())


def _format_part(number: int, like: str) -> str:
    """Return a number as digits, an ordinal or a month's name, in the style of `like`."""
    if like.isdecimal():
        return str(number).zfill(len(like))
    if like[0].isdecimal():
        return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number, 'th') }"
    month = _MONTHS[number - 1] if like.lower() in _MONTHS else _MONTHS[number - 1][:3]
    return month.upper() if like.isupper() else month if like.islower() else month.title()
