"""Fields of other people's rows, taken with the type that they must have."""

from contextlib import suppress
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.records import Json


def unquoted(value: Any) -> Any:
    """Files often hold JSON as text: a column of tools, or `"required": "false"` in a converted spec."""
    if isinstance(value, str):
        with suppress(Unreadable):
            return decode_json(value)
    return value


def mapping(node: Any, what: str) -> Json:
    node = _decoded(node, what)
    if not isinstance(node, dict):
        raise Unreadable(f"{what} is not an object")
    return node


def sequence(node: Any, what: str) -> list[Any]:
    node = _decoded(node, what)
    if not isinstance(node, list):
        raise Unreadable(f"{what} is not a list")
    return node


def text(node: Any, what: str) -> str:
    if not isinstance(node, str | None):
        raise Unreadable(f"{what} is not text")
    return node or ""


def first_of(node: Json, *keys: str) -> Any:
    """The value under whichever of these spellings is set."""
    return next((node[key] for key in keys if node.get(key) is not None), None)


def first_key(node: Json, *keys: str) -> str:
    """Return whichever of these spellings holds something, or else the first that is set, or the first."""
    given = [key for key in keys if node.get(key) is not None]
    return next((key for key in given if node[key] not in ("", [], {})), (given or keys)[0])


def _decoded(node: Any, what: str) -> Any:
    if not (isinstance(node, str) and node.lstrip().startswith(("{", "["))):
        return node
    try:
        return decode_json(node)
    except Unreadable as error:
        raise Unreadable(f"{what} is {error}") from error
