"""JSON within a text, rewritten value by value, so that it stays valid however often it is encoded.

The scanner takes what logs hold: JSON amid prose, several documents, one that is cut off, or a Python dict.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from toolchat.privacy.fields import PersonalField, field_at
from toolchat.privacy.spelling import replace_spans

_STRING = r'"(?:[^"\\]|\\.)*+"'
_OPENING = re.compile(rf"""[{{\[](?=\s*+["'{{\[])|\A\s*+(?:\[(?=\s*-?\d)|(?={_STRING}\s*\Z))""", re.DOTALL)
_TOKEN = re.compile(
    rf"""\s*+(?:(?P<string>{_STRING}|'(?:[^'\\\n]|\\.)*+')(?P<colon>\s*+:)?
    |(?P<number>-?\d++(?:\.\d++)?+)(?:[eE][-+]?\d++)?+(?=\s*+(?:[,\]}}]|\Z))
    |(?P<open>[{{\[])|(?P<close>[}}\]])|(?P<comma>,)|true|false|null|True|False|None|NaN|-?Infinity)""",
    re.VERBOSE | re.DOTALL,
)
_IDENTIFIER = re.compile(r"[A-Za-z_$@#][A-Za-z_.-]*+\d{0,3}")
_ROW_KEYS = ("rows", "data", "values", "records", "results")
LABEL_KEYS = frozenset("key name field field_name fieldname label type system title question id".split())
"""In `{"key": "dob", "value": ...}`, one member names the other."""


class TextPiece(NamedTuple):
    """A stretch of prose, or one decoded key or value."""

    text: str
    name: str = ""
    """Of the member that holds it."""
    field: PersonalField | None = None
    is_number: bool = False


@dataclass
class _Container:
    name: str
    parent: str
    is_object: bool = False
    key: str = ""
    label: str = ""
    index: int = 0
    strings: dict[int, str] = field(default_factory=dict)
    """An array's, by position."""
    columns: dict[int, str] = field(default_factory=dict)
    """Their names, if the array is a row of a table."""
    header: dict[int, str] = field(default_factory=dict)
    """The column names for the rows within it."""


class _Scalar(NamedTuple):
    span: tuple[int, int]
    role: Literal["key", "string", "number"]
    container: _Container
    name: str
    parent: str


def rewrite_pieces(piece: TextPiece, change: Callable[[TextPiece], str]) -> str:
    """Return a piece's text with `change` applied to its prose, and to each key and value of its JSON."""
    is_secret = piece.field and piece.field.kind == "password" and not piece.text.endswith(("]", "}", '"'))
    documents = [] if is_secret else list(_find_documents(piece))
    if not documents:
        return change(piece)
    text, done = piece.text, 0
    changes: list[tuple[int, int, str]] = []
    for start, end, scalars in [*documents, (len(text), len(text), [])]:
        if text[done:start].strip():
            changes.append((done, start, change(TextPiece(text[done:start]))))
        changes += ((*scalar.span, _rewrite_scalar(scalar, piece, change)) for scalar in scalars)
        done = end
    return replace_spans(text, changes)


def pieces_of(text: str) -> list[TextPiece]:
    """Return a text's stretches of prose, and the keys and values of any JSON in it."""
    pieces: list[TextPiece] = []

    def collect(piece: TextPiece) -> str:
        pieces.append(piece)
        return piece.text

    rewrite_pieces(TextPiece(text), collect)
    return pieces


def _rewrite_scalar(scalar: _Scalar, whole: TextPiece, change: Callable[[TextPiece], str]) -> str:
    """Return the literal of one JSON key or value after `change`, encoded as it was."""
    literal = whole.text[slice(*scalar.span)]
    own_field = field_at(scalar.name, scalar.parent, scalar.container.label)
    own_field = own_field or (whole.field if scalar.name == whole.name else None)
    if scalar.role == "number":
        return change(TextPiece(literal, scalar.name, own_field, is_number=True))
    value, is_decoded = _decode_string(literal)
    if scalar.role == "key":
        if _IDENTIFIER.fullmatch(value):
            return literal
        own_field = own_field if own_field and own_field.kind == "phone" else None
    new = rewrite_pieces(TextPiece(value, scalar.name, own_field), change)
    if new == value:
        return literal
    if not is_decoded:
        return f"{literal[0]}{new}{literal[0]}"
    return json.dumps(new, ensure_ascii=False).encode(errors="backslashreplace").decode()


def _decode_string(literal: str) -> tuple[str, bool]:
    """Return a string's value, and whether it is JSON. In any other, the escapes stay as they are."""
    with suppress(ValueError):
        return json.loads(literal), True
    return literal[1:-1], False


def _find_documents(piece: TextPiece) -> Iterator[tuple[int, int, list[_Scalar]]]:
    """Yield the start, the end and the scalars of each JSON document in a text."""
    end = 0
    while opening := _OPENING.search(piece.text, end):
        scalars, end = _scan_document(piece.text, opening.start(), piece.name)
        if scalars:
            yield opening.start(), end, scalars
        end = max(end, opening.start() + 1)


def _scan_document(text: str, position: int, name: str) -> tuple[list[_Scalar], int]:
    """Return the scalars of the document that starts here, and where it ends or breaks off."""
    stack, scalars = [_Container(name, "")], list[_Scalar]()
    while token := _TOKEN.match(text, position):
        position, inside = token.end(), stack[-1]
        place = _next_value_names(inside)
        if token["open"]:
            columns = {} if inside.is_object else inside.header
            header = inside.header if inside.key in _ROW_KEYS else {}
            stack.append(_Container(*place, token["open"] == "{", columns=columns, header=header))
        elif token["close"]:
            closed = stack.pop()
            names = closed.strings.values()
            if not closed.columns and all(map(_is_column_name, names)) and any(map(field_at, names)):
                stack[-1].header = closed.strings
        elif token["comma"]:
            inside.index += 1
        elif token["colon"]:
            inside.key = _decode_string(token["string"])[0]
            scalars.append(_Scalar(token.span("string"), "key", inside, inside.name, inside.parent))
        elif token["string"]:
            scalars.append(_Scalar(token.span("string"), "string", inside, *place))
            if not inside.is_object:
                inside.strings[inside.index] = token["string"][1:-1]
            elif inside.key.lower() in LABEL_KEYS and field_at(token["string"][1:-1]):
                inside.label = token["string"][1:-1]
        elif token["number"]:
            scalars.append(_Scalar(token.span("number"), "number", inside, *place))
        if len(stack) == 1:
            break
    if scalars and scalars[-1].role == "key" and len(stack) > 1:  # Its value is cut off, so both are prose.
        position = scalars.pop().span[0]
    return scalars, position


def _next_value_names(container: _Container) -> tuple[str, str]:
    """Return the name of the container's next value, and its parent's."""
    if container.is_object:
        return container.key, container.name
    if container.index in container.columns:
        return container.columns[container.index], container.name
    first = container.strings.get(0, "")
    if container.index == 1 and (pair := field_at(first)) and pair.kind not in ("name", "password"):
        return first, container.name
    return container.name, container.parent


def _is_column_name(text: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(text.replace(" ", "_")))
