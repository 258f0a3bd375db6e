"""Values and calls written in Python's syntax. They are parsed, never run."""

import ast
import math
import re
import warnings
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from toolchat.errors import Unreadable
from toolchat.formats.documents import MAX_DEPTH, decode_json
from toolchat.records import Call, Tool

MAX_SOURCE_LENGTH = 200_000
_MAX_INTEGER = 10**1000
NAME = r"[^\W\d][\w.-]*+"
_QUOTES = ('"', "'")
_LONG_STRING = "|".join(rf"{q * 3}(?:[^\\]|\\.)*?{q * 3}" for q in _QUOTES)
_SHORT_STRING = "|".join(rf"{q}(?:[^{q}\\]++|\\.)*+{q}" for q in _QUOTES)
STRING = f"{_LONG_STRING}|{_SHORT_STRING}"

_CONSTANTS = {"true": True, "false": False, "null": None, "True": True, "False": False, "None": None}
_PLAIN_TEXT = "|".join(rf"{q}[^{q}\\\x00-\x1f]*+{q}" for q in _QUOTES)
_PLAIN_VALUE = rf"({_PLAIN_TEXT})|(-?(?:0|[1-9][0-9]{{0,17}})(?:\.[0-9]++)?|{'|'.join(_CONSTANTS)})"
_PLAIN_CALL = rf"{NAME}\((?:{NAME}=(?:{_PLAIN_VALUE})(?:, ?|(?=\))))*\)"
_PLAIN_CALLS = re.compile(rf"{_PLAIN_CALL}|\[{_PLAIN_CALL}(?:, ?{_PLAIN_CALL})*\]")
_PLAIN_PART = re.compile(rf"({NAME})\(|({NAME})=(?:{_PLAIN_VALUE})")
_LINE_BREAK, _ESCAPED = re.compile(r"\\.|[\r\n]", re.DOTALL), {"\n": "\\n", "\r": "\\r"}
"""Templates write a string's line breaks as they are, where Python wants them escaped."""


def decode_json_or_python(source: str) -> Any:
    """Return the value of a JSON text or a Python literal.

    Datasets that were printed, not dumped, have single quotes and `True`."""
    try:
        return decode_json(source)
    except Unreadable as not_json:
        try:
            return _value_from_ast(_parse_expression(source))
        except Unreadable:
            raise not_json from None


def read_python_calls(source: str, tools: Sequence[Tool]) -> list[Call]:
    """Return the calls in `f(a=1)` or `[f(1), g.h()]`.

    An unnamed argument takes the next name in its tool's schema."""
    _check_length(source)
    if (plain := _read_simple_calls(source)) is not None:
        return plain
    names: dict[str, str] = {}

    # `get-weather` and `from` are fine names for a tool and an argument, but not for Python.
    def stand_in(found: re.Match[str]) -> str:
        if not found[1]:
            return _LINE_BREAK.sub(lambda each: _ESCAPED.get(each[0], each[0]), found[0])
        names[alias := f"_{len(names)}"] = found[1]
        return alias

    tree = _parse_expression(_strings_and_names(tools).sub(stand_in, source))
    nodes = tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree]
    return [_call_from_ast(node, names, tools) for node in nodes]


def _strings_and_names(tools: Sequence[Tool]) -> re.Pattern[str]:
    """Return a regex for a string, or a name before `(` or `=`. An offered one may have spaces."""
    offered = {
        name for tool in tools for name in (tool.name, *tool.properties) if not re.fullmatch(NAME, name)
    }
    names = "|".join(
        [*map(re.escape, sorted(filter(None, offered), key=lambda name: (-len(name), name))), NAME]
    )
    return re.compile(rf"{STRING}|\\.|(?<![\w.-])({names})(?=\s*[(=])", re.DOTALL)


def _read_simple_calls(source: str) -> list[Call] | None:
    """Return the calls if all their arguments are named scalars, else None. This is quicker than `ast`."""
    if not _PLAIN_CALLS.fullmatch(source):
        return None
    calls: list[tuple[str, dict[str, Any]]] = []
    for callee, key, text, other in _PLAIN_PART.findall(source):
        if callee:
            calls.append((callee, {}))
        elif key in calls[-1][1]:
            return None
        else:
            calls[-1][1][key] = (
                text[1:-1] if text else _CONSTANTS[other] if other in _CONSTANTS else from_json(other)
            )
    return [Call(name=name, arguments=arguments) for name, arguments in calls]


def _check_length(source: str) -> None:
    if len(source) > MAX_SOURCE_LENGTH:
        raise Unreadable("too long to read as Python")


def _parse_expression(source: str) -> ast.expr:
    _check_length(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"not valid Python: {getattr(error, 'msg', error)}") from error


def _call_from_ast(node: ast.expr, names: dict[str, str], tools: Sequence[Tool]) -> Call:
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names):
        raise Unreadable("not a call to a named tool")
    name = names[node.func.id]
    named = [(names.get(keyword.arg or ""), keyword.value) for keyword in node.keywords]
    if node.args:
        order = next((list(tool.properties) for tool in tools if tool.name == name), [])
        named[:0] = zip(order, node.args, strict=False)
    arguments = {key: _value_from_ast(value) for key, value in named if key}
    if len(arguments) < len(node.args) + len(node.keywords):
        raise Unreadable(f"an argument of {name} has no name, or is given twice")
    return Call(name=name, arguments=arguments)


def _value_from_ast(node: ast.expr | None, depth: int = 0) -> Any:
    """Return a literal's value. Only what JSON can hold is read: no sets, bytes or infinities."""
    match node:
        case ast.Constant(str() as text):
            return _join_surrogate_pairs(text)
        case ast.Constant(None | int() as constant) if abs(constant or 0) < _MAX_INTEGER:
            return constant
        case ast.Constant(float() as number) if math.isfinite(number):
            return number
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, ast.Constant(int() | float()) as magnitude):
            return _value_from_ast(magnitude) * (-1 if isinstance(sign, ast.USub) else 1)
        case ast.List(items) | ast.Tuple(items) if depth < MAX_DEPTH:
            return [_value_from_ast(item, depth + 1) for item in items]
        case ast.Dict(keys, values) if depth < MAX_DEPTH:
            entries = {
                _key_from_ast(key): _value_from_ast(value, depth + 1)
                for key, value in zip(keys, values, strict=True)
            }
            if len(entries) < len(keys):
                raise Unreadable("a key is given twice")
            return entries
    raise Unreadable("a value is an expression, not plain data")


def _key_from_ast(node: ast.expr | None) -> str:
    if not isinstance(node, ast.Constant):
        raise Unreadable("a key is not text")
    return str(_value_from_ast(node))


def _join_surrogate_pairs(text: str) -> str:
    """Join the halves of escaped emoji. Models escape one as JSON does, and Python leaves those apart."""
    try:
        return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError as error:
        raise Unreadable("a string holds half a character") from error
