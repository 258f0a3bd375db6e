"""Values and calls written in Python's syntax. They are parsed, never run."""

import ast
import json
import warnings
from collections.abc import Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.records import Call, Tool

MAX_SOURCE_LENGTH = 200_000
_JSON_CONSTANTS = {"true": True, "false": False, "null": None}


def decode_json_or_python(source: str) -> Any:
    """Datasets that were printed, not dumped, have single quotes and `True`."""
    try:
        return decode_json(source)
    except Unreadable as not_json:
        try:
            return _value(_parse(source))
        except Unreadable:
            raise not_json from None


def read_python_calls(source: str, tools: Sequence[Tool]) -> list[Call]:
    """From `f(a=1)` or `[f(1), g.h()]`. An unnamed argument takes the next name in its tool's schema."""
    tree = _parse(source)
    return [_call(node, tools) for node in (tree.elts if isinstance(tree, ast.List | ast.Tuple) else [tree])]


def _parse(source: str) -> ast.expr:
    if len(source) > MAX_SOURCE_LENGTH:
        raise Unreadable("too long to read as Python")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise Unreadable(f"not valid Python: {getattr(error, 'msg', error)}") from error


def _call(node: ast.expr, tools: Sequence[Tool]) -> Call:
    if not isinstance(node, ast.Call):
        raise Unreadable("not a call")
    name = _dotted_name(node.func)
    order = next((list(tool.properties) for tool in tools if tool.name == name), [])
    named = [*zip(order, node.args, strict=False), *((each.arg, each.value) for each in node.keywords)]
    arguments = {key: _value(value) for key, value in named if key}
    if len(arguments) < len(node.args) + len(node.keywords):
        raise Unreadable(f"an argument of {name} has no name, or is given twice")
    return Call(name=name, arguments=arguments)


def _dotted_name(node: ast.expr) -> str:
    parts: list[str] = []
    while isinstance(node, ast.Attribute):
        parts.insert(0, node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        raise Unreadable("what is called is not a name")
    return ".".join([node.id, *parts])


class _JsonConstants(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_JSON_CONSTANTS[node.id]) if node.id in _JSON_CONSTANTS else node


def _value(node: ast.expr) -> Any:
    try:
        # The trip through JSON turns tuples into lists, and refuses sets, bytes and infinities.
        return decode_json(json.dumps(ast.literal_eval(_JsonConstants().visit(node))))
    except (ValueError, TypeError, RecursionError) as error:
        raise Unreadable("a value is an expression, not plain data") from error
