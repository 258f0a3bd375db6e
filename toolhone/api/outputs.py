"""Files that a user names as outputs. None is left half written, and none takes an input's place."""

import json
from collections.abc import Iterable
from pathlib import Path

from loops.files import write_lines
from toolchat.errors import InputError


def check_output(out: Path, inputs: Iterable[object]) -> None:
    if out.is_dir():
        raise InputError(out, "this is a folder", "Name a file.")
    if out.suffix.lower() in (".parquet", ".yaml", ".yml", ".csv", ".gz"):
        raise InputError(
            out, f"rows are written as JSON, not as {out.suffix}", "End the name in .jsonl or .json."
        )
    paths = (Path(each) for each in inputs if isinstance(each, str | Path))
    if any(out.resolve() == path.resolve() for path in paths):
        raise InputError(out, "this is one of the inputs", "Name another file.")


def write_rows(out: Path, rows: Iterable[object]) -> None:
    write_json_lines(out, (json.dumps(row, ensure_ascii=False) for row in rows))


def write_json_lines(out: Path, lines: Iterable[str]) -> None:
    try:
        if out.exists() and not out.is_file():  # A pipe, or /dev/stdout.
            with out.open("w", encoding="utf-8") as stream:
                stream.writelines(f"{line}\n" for line in lines)
        else:
            write_lines(out.resolve(), _as_array(lines) if out.suffix.lower() == ".json" else lines)
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}", "Name another file.") from error


def _as_array(lines: Iterable[str]) -> Iterable[str]:
    yield "["
    held = None
    for line in lines:
        yield from [] if held is None else [f"{held},"]
        held = line
    yield from filter(None, [held, "]"])
