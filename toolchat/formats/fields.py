"""Fields of other people's rows, taken with the type that they must have."""

from contextlib import suppress
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.records import Json


def decode_if_json(value: Any) -> Any:
    """Return the decoded value if this is JSON text, and otherwise the value as it is.

    Files often hold JSON as text: a column of tools, or `"required": "false"` in a converted spec."""
    if isinstance(value, str):
        with suppress(Unreadable):
            return decode_json(value)
    return value


def mapping(node: Any, what: str) -> Json:
    """Return the node as an object, decoding JSON text, or raise an `Unreadable` that names `what`."""
    node = _decode_container(node, what)
    if not isinstance(node, dict):
        raise Unreadable(f"{what} is not an object")
    return node


def sequence(node: Any, what: str) -> list[Any]:
    """Return the node as a list, decoding JSON text, or raise an `Unreadable` that names `what`."""
    node = _decode_container(node, what)
    if not isinstance(node, list):
        raise Unreadable(f"{what} is not a list")
    return node


def text(node: Any, what: str) -> str:
    """Return the node as a string, with "" for null, or raise an `Unreadable` that names `what`."""
    if not isinstance(node, str | None):
        raise Unreadable(f"{what} is not text")
    return node or ""


def object_at(node: Json, key: str) -> Json:
    """Return the object under a key, or `{}` if there is none."""
    return node[key] if isinstance(node.get(key), dict) else {}


def first_of(node: Json, *keys: str) -> Any:
    """Return the value of the first of these keys that is not null."""
    return next((node[key] for key in keys if node.get(key) is not None), None)


def first_key(node: Json, *keys: str) -> str:
    """Return the first of these keys with a non-empty value, else the first that is set, else the first."""
    given = [key for key in keys if node.get(key) is not None]
    return next((key for key in given if node[key] not in ("", [], {})), (given or keys)[0])


def _decode_container(node: Any, what: str) -> Any:
    """Return the object or list in a JSON text, and any other node as it is."""
    if not (isinstance(node, str) and node.lstrip().startswith(("{", "["))):
        return node
    try:
        return decode_json(node)
    except Unreadable as error:
        raise Unreadable(f"{what} is {error}") from error
