"""The days and times in a text, whether in digits, by a month's name, or counted from today."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, lru_cache
from typing import Any, NamedTuple

from reward.grading.grounding.numbers import NUMBER_WORDS, numbers_in
from reward.grading.grounding.text import contains, normalize_text

_LANGUAGES = "ar bg cs da de el es fa fi fr he hi hu id it nb nl pl pt ro ru sv th tr uk".split()
_MONTHS = "january february march april may june july august september october november december".split()
_ENGLISH_MONTHS = {name[:length]: at for at, name in enumerate(_MONTHS, 1) for length in (3, 4, None)}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_DAYS_FROM_TODAY = {
    -1: "yesterday, ayer, hier, gestern, ontem, ieri, вчера, 昨天, 昨日, 어제, أمس",
    0: "today, tonight, this morning, this afternoon, this evening, hoy, aujourd'hui, heute, hoje, oggi, "
    "сегодня, 今天, 今日, 오늘, اليوم",
    1: "tomorrow, mañana, demain, morgen, amanhã, domani, завтра, 明天, 明日, 내일, غدا",
    2: "day after tomorrow, pasado mañana, après-demain, übermorgen, послезавтра, 后天, 明後日, 모레",
    7: "next week, in a week",
}
_ORDINAL, _WORD = r"(?:st|nd|rd|th|er|o|\.)?", r"[^\s\d.,;:!?()-]{3,12}"
_DAY, _MONTH, _YEAR = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<year>\d{4})"
_SPELLINGS = [
    re.compile(rf"(?<![\d/]){pattern}(?!\d)")
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.]){_MONTH}(?P=mark){_DAY}",
        rf"{_DAY}(?P<mark>[-/.]){_MONTH}(?P=mark){_YEAR}",
        rf"{_MONTH}(?P<mark>[-/]){_DAY}(?P=mark){_YEAR}",
        rf"(?:{_YEAR} ?[年년] ?)?{_MONTH} ?[月월] ?{_DAY} ?(?=[日号일])",
        rf"{_DAY}{_ORDINAL}[ -](?:of |de )?(?P<month>{_WORD})(?:\.?,?[ -](?:del? |of )?{_YEAR})?",
        rf"\b(?P<month>{'|'.join(_ENGLISH_MONTHS)})\.? ?(?:the )?{_DAY}{_ORDINAL}(?:(?:, ?| |, of ){_YEAR})?",
    )
]
_CLOCK = re.compile(
    r"(?<![\d:])(?P<before>下午|午後|晚上|오후 ?)?(?P<hour>[012]?\d)"
    r"(?:[:h](?P<minute>[0-5]\d)(?::[0-5]\d)?"
    r"|[点時时시] ?(?:(?P<count>[0-5]?\d)[分분])?"
    r"|(?= ?[ap]\.?m\b| o'clock| uhr))"
    r"(?: ?(?P<half>[ap])\.?m\b)?"
)
_MINUTES_PAST = {"half past": 30, "quarter past": 15, "quarter to": -15, None: 0}
_SPOKEN_CLOCK = re.compile(
    rf"\b(?:(?P<part>half past|quarter past|quarter to) )?(?P<hour>\d\d?|{'|'.join(NUMBER_WORDS[1:13])})"
    r"(?::(?P<minute>[0-5]\d))?(?: o'clock)? in the (?P<period>morning|afternoon|evening)\b"
)
_DAY_ALONE = re.compile(r"(?<!\d)(\d\d?)(?:st|nd|rd|th)\b")
_RANGE = re.compile(rf"(?<![\d:/-])(\d\d?){_ORDINAL}(?: ?[-\u2013] ?| \w{{1,7}} )(\d\d?)(?![\d:/-])")
"""As in "3 to 9 May", where one month serves both days."""
_MORNING = frozenset(range(1, 12))
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].+)?")
_TIMESTAMPS = range(10**9, 4 * 10**9)


class CalendarDay(NamedTuple):
    year: int | None
    month: int
    day: int


class Moment(NamedTuple):
    """The date and the time of day that a value holds."""

    days: frozenset[CalendarDay]
    """Two days if the value is ambiguous, as 01/03/2026 is."""
    time: time | None


def moment_of(value: object) -> Moment | None:
    """Parse a value that is a date, a time, both or a Unix timestamp. Return None for any other."""
    if type(value) is int and value in _TIMESTAMPS:
        value = datetime.fromtimestamp(value, UTC).isoformat()
    if not isinstance(value, str) or len(value) > 40:
        return None
    if _ISO.fullmatch(value):
        with suppress(ValueError):
            exact = datetime.fromisoformat(value)
            clock = time(exact.hour, exact.minute) if len(value) > len("2000-01-01") else None
            return Moment(frozenset([CalendarDay(exact.year, exact.month, exact.day)]), clock)
    times = times_in(value)
    if len(times) > 1 or _CLOCK.sub("", without_days(value)).strip(" ,.tz") not in ("", "at"):
        return None
    days = frozenset(days_in(value))
    return Moment(days, min(times, default=None)) if days or times else None


def implies_moment(text: str, moment: Moment, today: date | None) -> bool:
    """Whether a text gives this date and time, perhaps as "tomorrow", or with no year or midnight."""
    counted = _relative_dates(today, text, range(7))
    known = {*days_in(text), *(CalendarDay(day.year, day.month, day.day) for day in counted)}
    has_day = not moment.days or any(day in known or day._replace(year=None) in known for day in moment.days)
    whole_day = (time(0, 0), time(23, 59)) if moment.days else ()
    return has_day and moment.time in (None, *whole_day, *times_in(text))


def days_meant(text: str, today: date | None) -> set[CalendarDay]:
    """Return the days that one remark may mean. In "Friday the 3rd", the weekday adds no other Friday."""
    spelled = set(days_in(text))
    for found in _RANGE.finditer(normalize_text(text).lower()):
        ends = [int(number) for number in found.groups()]
        named_ends = [day for day in days_in(text) if day.day in ends and ends[0] < ends[1]]
        for day in named_ends:
            _, last = monthrange(day.year or 2000, day.month)
            spelled |= {day._replace(day=end) for end in ends if 0 < end <= last}
    if today is None:
        return spelled
    numbers = {int(number) for number in _DAY_ALONE.findall(without_days(text))}
    coming = [today + timedelta(ahead) for ahead in range(366)]
    numbered = [day for day in coming[:31] if day.day in numbers]
    named = {day[1:] for day in spelled}
    taken = {day.weekday() for day in (*numbered, *(day for day in coming if (day.month, day.day) in named))}
    counted = _relative_dates(today, text, set(range(7)) - taken)
    return spelled | {CalendarDay(day.year, day.month, day.day) for day in (*numbered, *counted)}


def times_meant(text: str) -> set[time]:
    """Return the times that a text may mean: "6:30" may be in the evening, unlike "06:30" and "6:30 am"."""
    clocks = _CLOCK.finditer(normalize_text(text).lower())
    open_hours = {int(found["hour"]) for found in clocks if not (found["half"] or found["hour"][0] == "0")}
    times = times_in(text)
    return times | {
        clock.replace(hour=clock.hour + 12) for clock in times if clock.hour in open_hours & _MORNING
    }


def today_in(system: str, conversation: str) -> date | None:
    """Return today's date: the one after "today is" or the like, or else the system prompt's first."""
    announced = re.search(r"(?i)\b(?:today(?:'s date)?|current date)(?: is|:)(.{0,40})", conversation)
    days = (*days_in(announced[1] if announced else ""), *days_in(system))
    return next((date(day.year, day.month, day.day) for day in days if day.year), None)


@lru_cache(maxsize=256)
def days_in(text: str) -> tuple[CalendarDay, ...]:
    """Return the dates that a text spells out, in digits or with a month's name."""
    return tuple(day for day, _ in _dates_with_spans(normalize_text(text).lower()))


def without_days(text: str) -> str:
    """Return the text in lower case, with each date blanked out by spaces."""
    characters = list(lowered := normalize_text(text).lower())
    for _, (start, end) in _dates_with_spans(lowered):
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def times_in(text: str) -> set[time]:
    lowered = normalize_text(text).lower()
    times = set(map(_spoken_time, _SPOKEN_CLOCK.finditer(lowered)))
    for found in _CLOCK.finditer(_SPOKEN_CLOCK.sub(" ", lowered)):
        hour, half = int(found["hour"]), "p" if found["before"] else found["half"]
        hour = hour % 12 + (12 if half == "p" else 0) if half else hour
        if hour < 24:
            times.add(time(hour, int(found["minute"] or found["count"] or 0)))
    named = {"noon": time(12), "midday": time(12), "midnight": time(0)}
    return times | {named[word] for word in named if contains(lowered, word)}


def _spoken_time(found: re.Match[str]) -> time:
    """Return the time that words such as "half past six in the evening" give."""
    hour = int(found["hour"]) if found["hour"].isdecimal() else NUMBER_WORDS.index(found["hour"])
    minutes = (60 * hour + int(found["minute"] or 0) + _MINUTES_PAST[found["part"]]) % (12 * 60)
    return time(minutes // 60 + (0 if found["period"] == "morning" else 12), minutes % 60)


def _dates_with_spans(lowered: str) -> Iterator[tuple[CalendarDay, tuple[int, int]]]:
    for found in (found for spelling in _SPELLINGS for found in spelling.finditer(lowered)):
        word = found["month"]
        month = int(word) if word.isdecimal() else _ENGLISH_MONTHS.get(word) or _foreign_months().get(word, 0)
        year = int(found["year"]) if found["year"] else None
        with suppress(ValueError):
            date(2000 if year is None else year, month, int(found["day"]))
            yield CalendarDay(year, month, int(found["day"])), found.span()


@cache
def _foreign_months() -> dict[str, int]:
    """Return month numbers by their full names in other languages. Short names clash with English words."""
    from babel.dates import get_month_names

    contexts: Any = ("format", "stand-alone")
    calendars = (
        get_month_names("wide", context, language) for language in _LANGUAGES for context in contexts
    )
    return {normalize_text(name).lower(): number for names in calendars for number, name in names.items()}


def _relative_dates(today: date | None, text: str, weekdays: Iterable[int]) -> Iterator[date]:
    """Yield the dates that phrases such as "tomorrow", "Friday" or "in 3 days" may mean."""
    if today is None:
        return
    lowered = normalize_text(text).lower()
    offsets, rest = [], lowered
    for days, words in sorted(_DAYS_FROM_TODAY.items(), reverse=True):
        for word in (word for word in words.split(", ") if contains(rest, word)):
            offsets.append(days)
            rest = rest.replace(normalize_text(word), " ")  # The day after tomorrow is not tomorrow as well.
    for weekday in (at for at in weekdays if contains(text, _WEEKDAYS[at])):
        # People disagree on which Friday is "next Friday".
        ahead = (weekday - today.weekday()) % 7
        offsets += [ahead - 7] if contains(text, f"last {_WEEKDAYS[weekday]}") else [ahead, ahead + 7]
    for number in numbers_in(text):
        if span := re.match(r" (day|night|week)s?( ago)?", lowered[number.end : number.end + 12]):
            is_past = span[2] or lowered[: number.start].endswith(("last ", "past "))
            offsets.append(int(number.value) * (7 if span[1] == "week" else 1) * (-1 if is_past else 1))
    for offset in offsets:
        with suppress(OverflowError):
            yield today + timedelta(offset)
