"""Rows streamed from JSON Lines, a JSON array or Parquet. A broken row costs only itself."""

import mmap
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import decode_json
from toolchat.formats.opened import note_input
from toolchat.records import Note

MAX_ROW_BYTES = 16 * 2**20
LINE_SUFFIXES = (".jsonl", ".ndjson")
_RESIDENT_BYTES = 4 * 2**20
"""Pages that have been read would count against a job's memory limit, so they are handed back."""

_Content = bytes | mmap.mmap
_Span = tuple[int, int]

_START = rb"(?:\xef\xbb\xbf)?\s*+"
_ARRAY = re.compile(_START + rb"\[")
_LONE_BRACKET = re.compile(_START + rb"[\[{][ \t\r]*\n")
_SEVERAL_LINES = re.compile(_START + rb"[^\n]++\s*\n(?:\xef\xbb\xbf)?\{")
_LINE = re.compile(rb"\S[^\n]*")
_BETWEEN_ROWS = re.compile(rb"(?:[\s,]|\xef\xbb\xbf)*+")
_STRING = rb'"(?:[^"\\\n]++|\\.)*+"?'
_SCALAR = re.compile(_STRING + rb"|.[^,\]\n]*")
_UP_TO_A_BRACKET = re.compile(rb'(?:[^"\[\]{}]++|' + _STRING + rb")*+([\[\]{}])")


@dataclass(frozen=True)
class Row:
    place: str
    value: Any


def read_rows(path: Path) -> Iterator[Row | Note]:
    """Yield each row of a file, or a note on why it is skipped.

    The content decides the layout, since JSON Lines is often named `.json`."""
    note_input(path)
    if path.suffix.lower() == ".parquet":
        yield from _parquet_rows(path)
        return
    with _map_file(path) as content:
        is_array = _ARRAY.match(content) and path.suffix.lower() not in LINE_SUFFIXES
        if is_array or _LONE_BRACKET.match(content):
            spans = _bracketed_spans(content)
        else:
            spans = (line.span() for line in _LINE.finditer(content))
        line, counted, released = 1, 0, 0
        for number, (start, end) in enumerate(spans, 1):
            newlines = _count_newlines(content, counted, start)
            line, counted = line + newlines, start
            if start - released > _RESIDENT_BYTES and isinstance(content, mmap.mmap):
                content.madvise(mmap.MADV_DONTNEED)
                released = start
            # In an array that is all on one line, the line says nothing.
            position = f"line {line}" if newlines or number == 1 else f"line {line}, row {number}"
            if row := _decode_row(content, (start, end), f"{path}, {position}"):
                yield row


def holds_rows(path: Path) -> bool:
    """Whether a JSON or Parquet file is a series of rows, as opposed to one document."""
    if path.suffix.lower() in (*LINE_SUFFIXES, ".parquet"):
        return True
    with _map_file(path) as content:
        is_lines = not _LONE_BRACKET.match(content) and _SEVERAL_LINES.match(content)
        return bool(is_lines or _ARRAY.match(content))


@contextmanager
def _map_file(path: Path) -> Iterator[_Content]:
    """Yield a file's bytes, memory-mapped where possible."""
    try:
        with path.open("rb") as file:
            is_mappable = path.is_file() and path.stat().st_size
            content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if is_mappable else file.read()
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}", "Check the path.") from error
    if b"\0" in content[:64]:
        raise InputError(path, "the file is not UTF-8 text", "Unpack it, or save it as UTF-8.")
    yield content


def _decode_row(content: _Content, span: _Span, place: str) -> Row | Note | None:
    """Return the row in a span of the file, a note if it is broken, or None if it is blank."""
    start, end = span
    if start == end:
        return Note(kind="skipped", place=place, cause="the file ends before its closing bracket")
    if end - start > MAX_ROW_BYTES:
        return Note(kind="skipped", place=place, cause="the row is larger than 16 MB")
    source = content[start:end].removeprefix(BOM_UTF8)
    try:
        return Row(place, decode_json(source)) if source.strip() else None
    except Unreadable as error:
        # The parser counts lines from the row's start, which would contradict `place`.
        cause = re.sub(r"at line (\d+)", r"at its line \1", str(error).replace("at line 1 ", "at "))
        return Note(kind="skipped", place=place, cause=cause)


def _bracketed_spans(content: _Content) -> Iterator[_Span]:
    """Yield the span of each row, found by its brackets. An unclosed array ends with an empty span."""
    array = _ARRAY.match(content)
    position, in_array = array.end() if array else 0, bool(array)
    next_row: re.Pattern[bytes] | None = None
    limit = 0
    while (start := _match_end(_BETWEEN_ROWS, content, position)) < len(content):
        if content[start : start + 1] == b"]":
            position, in_array = start + 1, False
            continue
        next_row = next_row or _next_row_pattern(content, start)
        if limit <= start:
            found = next_row.search(content, start)
            limit = found.start() if found else len(content)
        position = _row_end(content, start, limit)
        yield start, position
    if in_array and content[max(position - 8, 0) : position].rstrip()[-1:] in b"[}":
        yield position, position


def _next_row_pattern(content: _Content, start: int) -> re.Pattern[bytes]:
    """Return a regex for the start of the next row, by this row's indentation.

    Where rows start at one indentation, a row with a bracket missing cannot swallow the next."""
    indentation = content[max(start - 64, 0) : start].rpartition(b"\n")[2]
    is_unindented = re.match(rb"\{\r?\n\S", content[start : start + 4])
    if indentation.strip() or is_unindented:
        return re.compile(rb"\Z")
    return re.compile(rb"\n" + indentation + rb"\{")


def _row_end(content: _Content, start: int, limit: int) -> int:
    """Return where the row that starts here ends, which is at most `limit`."""
    if content[start : start + 1] not in b"{[":
        return _match_end(_SCALAR, content, start)
    depth, position = 0, start
    while bracket := _UP_TO_A_BRACKET.match(content, position, limit):
        depth, position = depth + (1 if bracket[1] in b"{[" else -1), bracket.end()
        if depth == 0:
            following = _match_end(_BETWEEN_ROWS, content, position)
            # A bracket too many closes a row early, and then one of its keys follows.
            closed_early = limit < len(content) and content[following : following + 1] == b'"'
            return limit if closed_early else position
    return limit


def _match_end(pattern: re.Pattern[bytes], content: _Content, start: int) -> int:
    found = pattern.match(content, start)
    return found.end() if found else start


def _count_newlines(content: _Content, start: int, end: int) -> int:
    return sum(content[at : min(at + 2**20, end)].count(b"\n") for at in range(start, end, 2**20))


def _parquet_rows(path: Path) -> Iterator[Row | Note]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        batches = ParquetFile(path).iter_batches(batch_size=256)
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
        for number, row in enumerate(rows, 1):
            place = f"{path}, row {number}"
            value = _without_null_fields(to_jsonable_python(row, bytes_mode="base64", inf_nan_mode="null"))
            if len(str(value)) > MAX_ROW_BYTES:
                yield Note(kind="skipped", place=place, cause="the row is larger than 16 MB")
            else:
                yield Row(place, value)
    except (OSError, pyarrow.ArrowException) as error:
        raise InputError(path, f"cannot be read as Parquet: {error}", "Check the file.") from error


def _without_null_fields(value: Any) -> Any:
    """Return the value without its null fields. Arrow pads each object with every other row's keys."""
    if isinstance(value, dict):
        return {key: _without_null_fields(child) for key, child in value.items() if child is not None}
    return [_without_null_fields(child) for child in value] if isinstance(value, list) else value
