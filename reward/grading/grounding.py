"""Whether a value is stated in a text, in any of the ways a person would write it."""

import re
from contextlib import suppress
from datetime import date, datetime

from toolchat.words import spaced

_NUMBER = re.compile(r"(?<![A-Za-z0-9_.-])-?\d+(?:,\d{3})*(?:\.\d+)?(?![\d-]*\d)")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(T.+)?")
_CASE_MATTERS = re.compile(r"[A-Z]{2,3}|(?=.*\d)[\w:-]{12,}")
_LITERAL = re.compile(r'"([^"\n]+)"|(?<![^\s(])([^\s"(]*[\d@][^\s")]*)')


def is_stated(value: object, text: str) -> bool:
    """True and false are never spelled out, so they count as stated, and so does null."""
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, int | float):
        return _number_is_stated(value, text)
    value = str(value).strip()
    if _contains(text, value) or _contains(text, spaced(value) if _is_wordlike(value) else value):
        return True
    if iso := _ISO_DATE.fullmatch(value):
        with suppress(ValueError):
            moment = datetime.fromisoformat(value)
            return _day_is_stated(moment, text) and (not iso[1] or _time_is_stated(moment, text))
    parts = value.split(",")
    return len(parts) > 1 and " " not in value and all(is_stated(part, text) for part in parts)


def literals(text: str) -> list[str]:
    """The quoted phrases of a text, and its words that hold a digit or an @."""
    found = (quoted or word for quoted, word in _LITERAL.findall(text))
    return list(dict.fromkeys(literal.rstrip(".,;:!?") for literal in found))


def _is_wordlike(value: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_.-]+", value)) and not _CASE_MATTERS.fullmatch(value)


def _contains(text: str, phrase: str) -> bool:
    # `high` is stated in "high-priority", but `ORD-1` is not in "ORD-1-B".
    joiner = "[-.@]?" if re.search(r"[\d@]", phrase) else ""
    words = r"\s+".join(map(re.escape, phrase.split()))
    pattern = rf"(?<![A-Za-z0-9]){words}(?!{joiner}[A-Za-z0-9])"
    flags = re.NOFLAG if _CASE_MATTERS.fullmatch(phrase) else re.IGNORECASE
    return bool(words and re.search(pattern, text, flags))


def _number_is_stated(number: float, text: str) -> bool:
    if number in range(len(_NUMBER_WORDS)) and _contains(text, _NUMBER_WORDS[int(number)]):
        return True
    written = (found.replace(",", "") for found in _NUMBER.findall(text))
    return any(found == str(number) or (len(found) < 16 and float(found) == number) for found in written)


def _day_is_stated(day: date, text: str) -> bool:
    month, number = rf"{day:%b}[a-z]*\.?", rf"0?{day.day}(?:st|nd|rd|th)?"
    spelled = rf"\b(?:{month} {number}|{number} (?:of )?{month}),? {day.year}\b"
    return f"{day:%Y-%m-%d}" in text or bool(re.search(spelled, text, re.IGNORECASE))


def _time_is_stated(moment: datetime, text: str) -> bool:
    minutes = f":{moment:%M}" if moment.minute else "(?::00)?"
    twelve_hour = rf"{moment.hour % 12 or 12}{minutes} ?{'a' if moment.hour < 12 else 'p'}\.?m"
    full_day = rf"0?{moment.hour}:{moment:%M}(?! ?p\.?m)"
    return bool(re.search(rf"(?<![\d:])(?:{twelve_hour}|{full_day})", text, re.IGNORECASE))
