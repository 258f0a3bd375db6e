"""Users' regular expressions, run in bounded time. Python's `re` has no bound, so it never gets one."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regex
from jsonschema_rs import Draft202012Validator, FancyRegexOptions

from toolchat.errors import InputError

SCHEMA_ENGINE = FancyRegexOptions(backtrack_limit=100_000)
"""Takes linear time, but for look-arounds and back-references. At its limit, the text does not match."""
SEARCH_SECONDS = 2.0
MAX_UNROLLED_LENGTH = 100_000

_TOKEN = re.compile(
    r"""
      \\[pPux]\{[\w=]*\} | \\.                            # an escape
    | \[\^?\]?(?:\\.|[^\\\]])*+\]?                      # a class
    | \(\?P=(?P<reference>\w+)\)
    | (?P<group>\((?:\?P?<(?P<name>\w+)>|(?!\?)))       # a capturing group opens
    | \{(?=[\d,])0*+(?P<least>\d*+)(?:,\d*+)?\}         # a counted repeat
    | .
    """,
    re.VERBOSE | re.DOTALL,
)
_BACK_REFERENCES = {f"\\{mark}" for mark in "123456789kg"}
_RESPELLED = {r"\Z": "$", "{": r"\{", r"\<": "<", r"\>": ">"}


@lru_cache(maxsize=4096)
def schema_pattern(pattern: str) -> str | None:
    """Return a schema's pattern as `SCHEMA_ENGINE` spells it, or None if that engine cannot run it."""
    if _unrolled_length(pattern) > MAX_UNROLLED_LENGTH:
        return None
    translated = "".join(_respelled_tokens(pattern))
    try:
        Draft202012Validator({"pattern": translated}, pattern_options=SCHEMA_ENGINE)
    except ValueError:
        return None
    return translated


@lru_cache(maxsize=256)
def search_pattern(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern in Python's syntax for `find_spans`. A `ValueError` says what is wrong with it."""
    if _unrolled_length(pattern) > MAX_UNROLLED_LENGTH:
        raise ValueError(f"its repeats add up to more than {MAX_UNROLLED_LENGTH:,} characters")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError) as error:
        raise ValueError(str(error)) from error


def find_spans(pattern: str, text: str, setting: str) -> list[tuple[int, int]]:
    """Return the start and end of each non-empty match. A search that is cut off is an error, not a miss."""
    try:
        matches = search_pattern(pattern).finditer(text, timeout=SEARCH_SECONDS)
        return [match.span() for match in matches if match[0]]
    except TimeoutError:
        cause = f"{pattern!r:.60} took over {SEARCH_SECONDS:g} s on a text of {len(text):,} characters"
        raise InputError(setting, cause, "Rewrite it without nested or overlapping repeats.") from None


def _respelled_tokens(pattern: str) -> Iterator[str]:
    """Yield each token as the engine reads it. Specs that Python servers generate use Python's syntax."""
    group_names: list[str | None] = []
    for token in _TOKEN.finditer(pattern):
        if token["group"]:
            group_names.append(token["name"])
        if token["reference"] and token["reference"] in group_names:
            yield rf"(?:\{group_names.index(token['reference']) + 1})"
        elif token[0].startswith("{,"):
            yield "{0" + token[0][1:]
        else:
            yield _RESPELLED.get(token[0], token[0])


def _unrolled_length(pattern: str) -> int:
    """Count the tokens with each `{n}` and back-reference written out. No engine's limit covers that work."""
    open_groups, last, longest_group = [0], 0, 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(" or token["group"]:
            open_groups.append(0)
        elif token["least"]:
            open_groups[-1] += last * (int(token["least"][:12]) - 1)
        elif token[0] == ")" and len(open_groups) > 1:
            last = 1 + open_groups.pop()
            longest_group = max(longest_group, last)
            open_groups[-1] += last
        else:
            is_reference = token["reference"] or token[0] in _BACK_REFERENCES
            last = 1 + (longest_group if is_reference else 0)
            open_groups[-1] += last
    return sum(open_groups)
