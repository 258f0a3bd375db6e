"""Files that a user names as outputs. None is left half written, and none takes an input's place."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from loops.files import write_lines
from toolchat.errors import InputError
from toolchat.records import Reject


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


def rejects_beside(out: Path) -> Path | None:
    """None for a pipe."""
    return None if out.exists() and not out.is_file() else out.with_name(f"{out.stem}.rejects.jsonl")


def check_model_folder(out: Path, mark: str, inputs: Iterable[str | Path | None]) -> Path:
    """A new model replaces the folder, so it must be empty or hold `mark`. Returns its work folder."""
    if out.exists() and not (out.is_dir() and ((out / mark).is_file() or not any(out.iterdir()))):
        raise InputError(out, "this holds something other than such a model", "Name a new or empty folder.")
    if any(Path(each).resolve().is_relative_to(out.resolve()) for each in inputs if each):
        raise InputError(out, "one of the inputs is in this folder, which would be replaced", "Move it out.")
    work = out.resolve().with_name(f"{out.resolve().name}.training")
    if not os.access(next(each for each in work.parents if each.exists()), os.W_OK | os.X_OK):
        raise InputError(out, "this cannot be written", "Name another folder.")
    return work


def write_rows(out: Path, rows: Iterable[object]) -> None:
    write_json_lines(out, (json.dumps(row, ensure_ascii=False) for row in rows))


def write_rejects(out: Path, rejects: Iterable[Reject]) -> None:
    write_rows(out, (each.model_dump(exclude_defaults=True) for each in rejects))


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
