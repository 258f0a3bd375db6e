"""Attempts at a call in a style that is not known. They are malformed, and must not pass as prose."""

import re
from collections.abc import Sequence

from toolchat.records import Tool

_CALL_WORD = r"(?i:tool|func|call|invoke|action|plugin)"
_MARKER = re.compile(
    rf"<(?=[^<>\s]{{0,40}}{_CALL_WORD})[^<>\n]{{1,200}}>"
    rf"|\[(?=[A-Z_ ]{{0,20}}{_CALL_WORD})[A-Z_ ]{{4,40}}\](?!\()"
)
_RECIPIENT = re.compile(r"<\|channel\|>[^\n<]{0,40} to=")
_PAYLOAD = re.compile(r"""[\s\[]*+\{\s*+["'\w]|[\w.-]++\s*+(?:[({]|<[|\w])""")
_FENCED = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_REACH = 200
"""In characters, from a marker to what it announces, and from a tool's name to its first argument."""
_MAX_LEAD_IN = 2
"""A name that follows more words on its line is spoken of."""
_MAX_CANDIDATES = 50


def attempts_a_call(text: str, tools: Sequence[Tool]) -> bool:
    """Whether a reply with no known call has a call's markup, or a tool's name and then its argument."""
    # Code that an answer shows is no call. Code that is the whole answer may be.
    text = text if text.lstrip().startswith("```") else _FENCED.sub("", text)
    return (
        bool(_RECIPIENT.search(text))
        or _has_marked_call(text, tools)
        or any(_has_arguments(text, tool) for tool in tools)
    )


def _has_marked_call(text: str, tools: Sequence[Tool]) -> bool:
    for marker in _MARKER.finditer(text):
        after = text[marker.end() : marker.end() + _REACH].lstrip()
        is_quoted = text[marker.start() - 1 : marker.start()] == "`"
        opening = marker[0] + re.split(r"(?<=\w) (?=\w)", after, maxsplit=1)[0]
        if not is_quoted and (_PAYLOAD.match(after) or any(_positions(opening, tool) for tool in tools)):
            return True
    return False


def _has_arguments(text: str, tool: Tool) -> bool:
    for start in _positions(text, tool) if tool.properties else ():
        lead_in = text[max(start - _REACH, 0) : start].rpartition("\n")[2]
        if len(lead_in.split()) > _MAX_LEAD_IN or lead_in.endswith(("**", "# ")):
            continue
        after = text[start + len(tool.name) :][:_REACH]
        keys = "|".join(map(re.escape, tool.properties))
        given = re.search(rf"""(?:["']?\b(?:{keys})["']? ?(?:=|: ?)|[<"'](?:{keys})["']?>)""", after)
        if given and _is_notation(after[: given.start()], text[start + len(tool.name) + given.end() :]):
            return True
    return False


def _is_notation(between: str, rest: str) -> bool:
    """Whether no sentence leads from a tool's name to its argument, nor goes on after it."""
    is_listed = between.rpartition("\n")[2].lstrip().startswith(("-", "*", "•")) and "\n" in between
    line = rest[: 10 * _REACH].partition("\n")[0].rstrip()
    return (
        len(re.findall(r"\w+", between)) <= _MAX_LEAD_IN and not is_listed and not line.endswith((*".?!:",))
    )


def _positions(text: str, tool: Tool) -> list[int]:
    """Return where a tool's name stands as a whole word, the first few times."""
    if tool.name not in text:
        return []
    found = re.finditer(rf"(?<![^\W_]){re.escape(tool.name)}(?![^\W_])", text)
    return [each.start() for each, _ in zip(found, range(_MAX_CANDIDATES), strict=False)]
