"""Calls in XML style. It is not XML: models leave `&` and `<` as they are, and values carry no type."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import CallAttempt, read_call
from toolchat.formats.calls.python import NAME, decode_json_or_python
from toolchat.records import Call, Json, MalformedCall, Tool

_NAMED = r"""(?:=|\s+name=)["']?(?P<name>[^\s"'<>]+)["']?[^<>]{0,200}>"""
_NAMESPACE = r"(?:\w++:|\N{FULLWIDTH VERTICAL LINE}DSML\N{FULLWIDTH VERTICAL LINE} ?)"
OPENS_CALL = f"<(?P<tag>{_NAMESPACE}?(?:function|invoke)){_NAMED}"
AROUND_CALLS = f"</?{_NAMESPACE}(?:function_|tool_)?calls>"
_OPENS_VALUE = re.compile(
    rf"\s*(?:<(?P<tag>{_NAMESPACE}?(?:parameter|param)){_NAMED}"
    r"|<arg_key>(?P<key>[^<>]+)</arg_key>\s*<arg_value>"
    rf"|<(?P<element>{NAME})>)"
)
_NAME_FIRST = re.compile(rf"\s*(?:<(?:tool_)?name>\s*({NAME})\s*</(?:tool_)?name>|({NAME})(?=\s*<arg_key>))")
_AROUND_VALUES = re.compile(r"\s*<(arguments|parameters)>(.*)</\1>\s*", re.DOTALL)


def read_element(
    text: str, name: str, tag: str, span: tuple[int, int], tools: Sequence[Tool]
) -> tuple[CallAttempt, int]:
    """Return the call whose opening tag lies at `span`, and where it ends."""
    start, position = span
    closing = f"</{tag}>"
    try:
        values, position = _read_argument_elements(text, position)
        if (end := text.find(closing, position) + len(closing)) < len(closing):
            raise Unreadable("a tag is never closed")
    except Unreadable as error:
        return MalformedCall(raw=text[start:], reason=str(error)), len(text)
    rest = text[position : end - len(closing)].strip()
    if values and rest:
        return MalformedCall(raw=text[start:end], reason="there is text between the arguments"), end
    return _typed_call(name, values, tools) if values else read_call(name, rest, text[start:end]), end


def read_attributes(name: str, attributes: str, raw: str, tools: Sequence[Tool]) -> CallAttempt:
    """Return the call whose arguments are an element's attributes."""
    values = re.findall(rf'({NAME})="([^"]*)"', attributes)
    if len(dict(values)) < len(values):
        return MalformedCall(raw=raw, reason="an argument is given twice")
    return _typed_call(name, dict(values), tools)


def read_named_first(body: str, raw: str, tools: Sequence[Tool]) -> CallAttempt | None:
    """Return the call in `NAME<arg_key>…` or `<name>NAME</name><arguments>…`, or None if neither."""
    if raw.endswith(">") and any(tool.name == body for tool in tools):  # Closed, and with no arguments.
        return Call(name=body, arguments={})
    if not (found := _NAME_FIRST.match(body)):
        return None
    name, rest = found[1] or found[2], body[found.end() :]
    rest = around[2] if (around := _AROUND_VALUES.fullmatch(rest)) else rest
    try:
        values, end = _read_argument_elements(rest, 0)
    except Unreadable as error:
        return MalformedCall(raw=raw, reason=str(error))
    if values and rest[end:].strip():
        return MalformedCall(raw=raw, reason="there is text between the arguments")
    return _typed_call(name, values, tools) if values else read_call(name, rest.strip(), raw)


def _read_argument_elements(text: str, position: int) -> tuple[dict[str, str], int]:
    """Return the text of each argument element from `position` on, and where the last ends."""
    values = {}
    while opening := _OPENS_VALUE.match(text, position):
        closing = f"</{opening['tag'] or opening['element'] or 'arg_value'}>"
        if (end := text.find(closing, opening.end())) < 0:
            raise Unreadable("a tag is never closed")
        name = opening["name"] or opening["key"] or opening["element"]
        if name in values:
            raise Unreadable(f"{name} is given twice")
        # Templates put a value on lines of its own. Any further space is the value's.
        values[name] = text[opening.end() : end].removeprefix("\n").removesuffix("\n")
        position = end + len(closing)
    return values, position


def _typed_call(name: str, values: dict[str, str], tools: Sequence[Tool]) -> Call:
    """Return the call, with each argument's text converted to its schema's type."""
    properties = next((tool.properties for tool in tools if tool.name == name), {})
    return Call(
        name=name, arguments={key: _convert_to_type(values[key], properties.get(key)) for key in values}
    )


def _convert_to_type(text: str, schema: Json | None) -> Any:
    """Return an argument's text as its schema's type.

    `00120` is text to a string argument and `3` a number to an integer one. With no type, JSON decides."""
    types = set(_allowed_types(schema))
    if "string" in types and not ("null" in types and text in ("null", "None")):
        return text
    with suppress(Unreadable):
        return decode_json_or_python(text)
    return text


def _allowed_types(schema: Any) -> Iterator[str]:
    if not isinstance(schema, dict):
        return
    declared = schema.get("type", [])
    yield from [declared] if isinstance(declared, str) else declared
    if not declared and any(isinstance(option, str) for option in schema.get("enum", [])):
        yield "string"
    for branch in (*schema.get("anyOf", []), *schema.get("oneOf", []), *schema.get("allOf", [])):
        yield from _allowed_types(branch)
