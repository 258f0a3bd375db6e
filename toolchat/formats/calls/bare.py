"""Calls that no tag announces: JSON or Python, which prose may also hold."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    WRAPPER_KEYS,
    CallAttempt,
    calls_in,
    name_and_arguments,
    wrapper_key,
)
from toolchat.formats.calls.python import NAME, STRING, decode_json_or_python, read_python_calls
from toolchat.formats.documents import decode_json
from toolchat.records import MalformedCall, Tool

JSON_START = r"""(?:\[\s*+)?\{\s*+["']"""
PYTHON_START = rf"(?:\[\s*+(?:{NAME}=)?)?{NAME}\("

_STARTS = re.compile(f"{JSON_START}|{PYTHON_START}")
_UP_TO_A_BRACKET = re.compile(rf"""(?:[^"'()\[\]{{}}]++|{STRING})*+([()\[\]{{}}])""", re.DOTALL)
_SEPARATOR = re.compile(r"[\s,;]*+")
_DEBRIS = re.compile(r"""[ \t]*(?:[)\]}]|,\s*["'\[{])[^\n]*""")
_BULLET, _COMMENT = re.compile(r"^(?:\d{1,2}[.)]|[-*]) +"), re.compile(r"\s*(?:#|// )")
_PRINTED = re.compile(rf"print\((?:default_api\.)?({NAME}\(.*\))\)")
_IS_JSON = re.compile(r"[\[\s]*+\{")
_CALLEE = re.compile(rf"(\[)?\s*+(?:{NAME}=)?({NAME})\(\s*+({NAME}\s*=)?")
_FIRST_KEY = re.compile(r"""[\[\s{]*["']([^"']*)["']\s*(?::\s*["']([^"']*))?""")
_ARGUMENT_KEY = re.compile(rf"""["'](?:{"|".join(ARGUMENT_KEYS)})["']\s*:""")


def bracketed_pieces_at(text: str, start: int) -> tuple[list[str], int]:
    """Return the bracketed pieces that follow one another from `start`, and where the last ends."""
    pieces, end = [], start
    while _STARTS.match(text, start):
        end = end_of_brackets(text, start)
        # A bracket too many closes a call early. What follows is then part of the mistake.
        end = debris.end() if (debris := _DEBRIS.match(text, end)) else end
        pieces.append(text[start:end])
        start = separator.end() if (separator := _SEPARATOR.match(text, end)) else end
    return pieces, end


def end_of_brackets(text: str, start: int) -> int:
    """Return the position after the first bracket's closing one, or the text's end if it has none."""
    depth, position = 0, start
    while bracket := _UP_TO_A_BRACKET.match(text, position):
        depth, position = depth + (1 if bracket[1] in "([{" else -1), bracket.end()
        if depth <= 0:
            return position
    return len(text)


def read_calls_only(text: str, tools: Sequence[Tool]) -> list[CallAttempt]:
    """Return the calls in a text that is meant to hold calls and nothing else."""
    with suppress(Unreadable):
        return calls_in(decode_json(text), text)
    pieces, end = bracketed_pieces_at(text, 0)
    return [
        call
        for piece in (pieces if end >= len(text.rstrip(",;")) else [text])
        for call in read_piece(piece, tools)
    ]


def read_piece(piece: str, tools: Sequence[Tool]) -> list[CallAttempt]:
    """Return the calls in a piece of JSON or Python that is known to be meant as calls."""
    try:
        if _IS_JSON.match(piece):
            return calls_in(decode_json_or_python(piece), piece)
        return [*read_python_calls(piece, tools)]
    except Unreadable as error:
        return [MalformedCall(raw=piece, reason=str(error))]


def read_if_call(piece: str, tools: Sequence[Tool], *, opens_reply: bool) -> list[CallAttempt]:
    """Return the calls in a piece of JSON or Python, or none if it is only data or code.

    Amid prose, it takes more to count as a call."""
    known = {tool.name for tool in tools}
    if _IS_JSON.match(piece):
        try:
            value = decode_json_or_python(piece)
        except Unreadable as error:
            is_call = _begins_like_a_call(piece, known, opens_reply)
            return [MalformedCall(raw=piece, reason=str(error))] if is_call else []
        return calls_in(value, piece) if _is_shaped_like_a_call(value, known, opens_reply) else []
    callee = _CALLEE.match(piece)
    if not callee:
        return []
    is_listed, name, has_keyword = callee.groups()
    if opens_reply and (is_listed or has_keyword or name in known or piece == f"{name}()"):
        return read_piece(piece, tools)
    is_meant = name in known and (is_listed or has_keyword or piece == f"{name}()")
    return read_piece(piece, tools) if is_meant or (is_listed and has_keyword) else []


def strip_code_markup(text: str) -> str:
    """Return the text without bullets, backticks, comments or Gemma's `print` around its code."""
    lines = (
        _BULLET.sub("", line.strip()).strip("`") for line in text.split("\n") if not _COMMENT.match(line)
    )
    return "\n".join(printed[1] if (printed := _PRINTED.fullmatch(line)) else line for line in lines)


def _is_shaped_like_a_call(value: Any, known: Collection[str], opens_reply: bool) -> bool:
    """Whether a JSON value is a call to a tool, and not data or a recited definition."""
    entry = value[0] if isinstance(value, list) and value else value
    if not isinstance(entry, dict):
        return False
    if key := wrapper_key(entry):
        return _is_shaped_like_a_call(entry[key], known, opens_reply)
    name, arguments = name_and_arguments(entry)
    if not isinstance(name, str):
        return opens_reply and "arguments" in entry
    if name in entry and len(entry) == 1:  # `{NAME: ARGUMENTS}`, which is also how much data looks.
        return name in known or (opens_reply and isinstance(value, list))
    if "description" in entry and "parameters" in entry:  # A tool's definition, recited.
        return False
    is_name_alone = opens_reply and not known and entry.keys() == {"name"}
    return arguments is not None or name in known or is_name_alone


def _begins_like_a_call(piece: str, known: Collection[str], opens_reply: bool) -> bool:
    """Whether a piece of broken JSON was meant as a call, going by its first key."""
    first = _FIRST_KEY.match(piece)
    key, value = first.groups() if first else (None, None)
    if key in known or (key in NAME_KEYS and value in known):
        return True
    is_labelled = key in (*NAME_KEYS, *WRAPPER_KEYS, "type", "id") and bool(_ARGUMENT_KEY.search(piece))
    return is_labelled or (opens_reply and key in ("name", "arguments", "parameters", *WRAPPER_KEYS))
