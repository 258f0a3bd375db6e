"""Patterns of ids: one that an example suggests, and a random string that matches one, with bounded work."""

import re
import string
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple

from rstr.xeger import Xeger

from toolchat.text.patterns import schema_pattern

SERIAL = re.compile(r"\d{3,}$|(?=[A-Za-z]*\d)[A-Za-z0-9]{12,}")
"""The part of an id that differs from one record to the next."""
_ALPHABETS = {
    "0-9": string.digits,
    "a-f": "abcdef",
    "a-z": string.ascii_lowercase[6:],
    "A-Z": string.ascii_uppercase,
}
_MAX_EXAMPLE = 200
_RUN = re.compile(r"([\w:-]|\\\W)|(?:\[((?:0-9|a-[fz]|A-[FZ]|[A-Z_])+)\]|\\d)(?:\{(\d{1,2})\})?")
_ANY_CHARACTER = re.compile(r"\[\^(?:\\.|[^\\\]])*\]|\\[SDW]|\\p\{Ll?\}|(\[(?:\\.|[^\\\]])*\]|\\.)|\.")
_MAX_WORK = 20_000
_MAX_OPTIONAL_REPEATS = 64
_MAX_RANGE_WIDTH = 256


class _Run(NamedTuple):
    """Part of a plain pattern: one fixed character, or some that are drawn from an alphabet."""

    alphabet: str
    length: int


def pattern_like(example: str) -> str:
    """Return a pattern for ids like this one: `ORD-[0-9]{5}` for `ORD-48213`."""
    example, pattern, position = example[:_MAX_EXAMPLE], "", 0
    for serial in SERIAL.finditer(example):
        used = [name for name, characters in _ALPHABETS.items() if set(characters) & set(serial[0])]
        alphabet = "".join(used).replace("a-fa-z", "a-z")
        pattern += f"{_literal(example[position : serial.start()])}[{alphabet}]{{{len(serial[0])}}}"
        position = serial.end()
    return pattern + _literal(example[position:])


def lengthened(pattern: str) -> str:
    """Return a pattern whose open-ended runs are long enough for ids to differ.

    Of several first letters it keeps one, since another tool may accept fewer: `A` for `^[ABC]`.
    """
    pattern = re.sub(r"^\^\[([A-Z])[A-Z]{1,3}\]", r"^\1", pattern)
    return re.sub(r"\{[0-7],\}", "{8}", pattern)


def draw_matching(pattern: str, rng: Random) -> str | None:
    """Return a string that is likely to match, or None if the pattern cannot be read or needs a huge one."""
    if (readable := _readable(pattern)) is None:
        return None
    if runs := _plain_runs(readable):
        return "".join(["".join(rng.choices(alphabet, k=length)) for alphabet, length in runs])
    try:
        return _BoundedXeger(rng).xeger(readable)
    except (re.error, LookupError, ValueError, OverflowError, RecursionError):
        return None


def _literal(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")


@lru_cache(maxsize=4096)
def _readable(pattern: str) -> str | None:
    """Return a pattern that gives readable strings, or None if it is not valid."""
    if schema_pattern(pattern) is None:
        return None
    # Left open, "any character" would come out as control codes, in an order that varies by process.
    return _ANY_CHARACTER.sub(lambda found: found[1] or "[a-z]", pattern).replace("a-fA-F", "a-f")


@lru_cache(maxsize=4096)
def _plain_runs(pattern: str) -> list[_Run] | None:
    """Return the parts of a pattern such as `ord_[0-9]{7}`, or None. Most ids have one, and rstr is slow."""
    pattern = pattern.removeprefix("^").removesuffix("$")
    pattern = re.sub(r"\{([89]|\d\d),\}", r"{\1}", pattern)
    if len(pattern) > _MAX_EXAMPLE or _RUN.sub("", pattern):
        return None
    return [
        _Run(literal[-1] if literal else _characters(ranges or "0-9"), int(length or 1))
        for literal, ranges, length in _RUN.findall(pattern)
    ]


def _characters(ranges: str) -> str:
    """Return all that a class such as `a-f0-9_` holds."""
    bounds = ((ord(part[0]), ord(part[-1])) for part in re.findall(r".-.|.", ranges))
    return "".join(chr(code) for first, last in bounds for code in range(first, last + 1))


class _BoundedXeger(Xeger):
    """rstr limits only `*` and `+`. Counted repeats, back-references and wide ranges multiply its work."""

    def __init__(self, rng: Random) -> None:
        super().__init__(rng, star_plus_limit=8)
        self._work_left = _MAX_WORK

    def _handle_state(self, state: Any) -> str:
        text: str = super()._handle_state(state)
        self._spend(1 + len(text))
        return text

    def _handle_repeat(self, start_range: int, end_range: int, value: str) -> str:
        self._spend(start_range)
        is_open = str(end_range) == "MAXREPEAT"
        most = start_range + _MAX_OPTIONAL_REPEATS
        end_range = max(start_range, self.star_plus_limit) if is_open else min(end_range, most)
        return super()._handle_repeat(start_range, end_range, value)

    def _handle_in(self, value: Any) -> Any:
        members = []
        for kind, member in value:
            is_range = kind.name == "RANGE"
            narrowed = (member[0], min(member[1], member[0] + _MAX_RANGE_WIDTH)) if is_range else member
            members.append((kind, narrowed))
        return super()._handle_in(members)

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise OverflowError
