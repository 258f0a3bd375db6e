"""A random string that matches a schema's pattern, drawn with a bounded amount of work."""

import re
from random import Random
from typing import Any

from rstr.xeger import Xeger

from toolchat.text.patterns import schema_pattern

_ANY_CHARACTER = re.compile(r"\[\^(?:\\.|[^\\\]])*\]|\\[SDW]|\\p\{Ll?\}|(\[(?:\\.|[^\\\]])*\]|\\.)|\.")
_MAX_WORK = 20_000
_MAX_OPTIONAL_REPEATS = 64
_MAX_RANGE_WIDTH = 256


def draw_matching(pattern: str, rng: Random) -> str | None:
    """Return a string that is likely to match, or None if the pattern cannot be read or needs a huge one."""
    if schema_pattern(pattern) is None:
        return None
    # Left open, "any character" would come out as control codes, in an order that varies by process.
    readable = _ANY_CHARACTER.sub(lambda found: found[1] or "[a-z]", pattern).replace("a-fA-F", "a-f")
    try:
        return _BoundedXeger(rng).xeger(readable)
    except (re.error, LookupError, ValueError, OverflowError, RecursionError):
        return None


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
        members = [
            (
                kind,
                (bounds[0], min(bounds[1], bounds[0] + _MAX_RANGE_WIDTH)) if kind.name == "RANGE" else bounds,
            )
            for kind, bounds in value
        ]
        return super()._handle_in(members)

    def _spend(self, work: int) -> None:
        self._work_left -= work
        if self._work_left < 0:
            raise OverflowError
