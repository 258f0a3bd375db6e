"""Files that a user names as outputs. None is left half written, and none takes an input's place."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from loops.run.files import write_lines
from toolchat.errors import InputError
from toolchat.formats.opened import opened_inputs
from toolchat.formats.rows import LINE_SUFFIXES
from toolchat.records import Reject


def check_output(out: Path, inputs: Iterable[object], *, trees: Iterable[object] = ()) -> None:
    """Refuse a file that would replace an input, or be read as one next time.

    Of a folder among `inputs`, its own dialogue files are read. Of one among `trees`, those at any depth.
    """
    if out.is_dir():
        raise InputError(out, "this is a folder", "Name a file.")
    if out.suffix.lower() in (".parquet", ".yaml", ".yml", ".csv", ".gz"):
        raise InputError(
            out, f"rows are written as JSON, not as {out.suffix}", "End the name in .jsonl or .json."
        )
    for paths, is_deep in ((_paths(inputs), False), (_paths(trees), True)):
        _check_not_among(out, paths)
        for folder in filter(Path.is_dir, paths):
            if any(_is_read_from(folder, place, is_deep) for place in _places(out)):
                cause = f"this is in {folder}, so it is an input too, now or next time"
                raise InputError(out, cause, "Name a file outside that folder.")
            _check_not_among(out, filter(_has_rows, folder.glob("**/*" if is_deep else "*")))


def check_holds_no_input(out: Path, inputs: Iterable[object], what: str = "one of the inputs is") -> None:
    """Refuse a folder whose files are to be replaced, if an input is among them or is linked to one."""
    paths = _paths(inputs)
    linked = (file for folder in paths if folder.is_dir() for file in folder.iterdir() if _has_rows(file))
    for path in (*paths, *linked):
        if path.exists() and any(place.is_relative_to(out.resolve()) for place in _places(path)):
            cause = f"{what} in this folder, whose files would be replaced: {path}"
            raise InputError(out, cause, "Choose another --out, or move the input.")


def check_outside(out: Path, catalogues: Iterable[object]) -> None:
    """Refuse a folder within a catalogue's, which is read at any depth."""
    for folder in _paths(catalogues):
        if folder.is_dir() and _lies_in(folder, out.resolve()):
            cause = f"this is in {folder}, so its files would be read as input next time"
            raise InputError(out, cause, "Choose an --out outside that folder.")


def _paths(sources: Iterable[object]) -> list[Path]:
    """Return the paths that these sources name. A server's are its list, or the words of its command."""
    paths = []
    for source in sources:
        if isinstance(source, str) and source.startswith("mcp:"):
            target = source.removeprefix("mcp:").strip()
            with suppress(ValueError):  # The MCP reader says what is wrong with it.
                paths += [Path(word) for word in (target, *shlex.split(target)) if os.path.isfile(word)]  # noqa: PTH113
        elif isinstance(source, str | Path) and "://" not in str(source):
            paths.append(Path(source))
    return paths


def _places(path: Path) -> set[Path]:
    """Return where a path's name lies, and where it leads, if it is a link."""
    return {path.resolve(), path.parent.resolve() / path.name if path.is_symlink() else path.resolve()}


def _has_rows(file: Path) -> bool:
    return file.suffix.lower() in (".json", ".parquet", *LINE_SUFFIXES) and not file.name.startswith(".")


def _is_read_from(folder: Path, file: Path, is_deep: bool) -> bool:
    return _has_rows(file) and (_lies_in(folder, file) if is_deep else file.parent == folder.resolve())


def _lies_in(folder: Path, path: Path) -> bool:
    """Return whether a search of the folder finds this path. It enters no hidden folder."""
    root = folder.resolve()
    return path.is_relative_to(root) and not any(part[0] == "." for part in path.relative_to(root).parts)


def _check_not_among(out: Path, inputs: Iterable[Path]) -> None:
    target, is_file = out.resolve(), out.is_file()
    if is_file or not out.exists():
        for path in inputs:
            if path.resolve() == target or (is_file and path.exists() and path.samefile(out)):
                raise InputError(out, "this is one of the inputs", "Name another file.")


def rejects_beside(out: Path) -> Path | None:
    """None for a pipe."""
    return None if out.exists() and not out.is_file() else out.with_name(f"{out.stem}.rejects.jsonl")


def check_model_folder(out: Path, mark: str, inputs: Iterable[object]) -> Path:
    """A new model replaces the folder, so it must be empty or hold `mark`. Returns its work folder."""
    if out.exists() and not (out.is_dir() and ((out / mark).is_file() or not any(out.iterdir()))):
        raise InputError(out, "this holds something other than such a model", "Name a new or empty folder.")
    check_holds_no_input(out, inputs)
    work = out.resolve().with_name(f"{out.resolve().name}.training")
    if not os.access(next(each for each in work.parents if each.exists()), os.W_OK | os.X_OK):
        raise InputError(out, "this cannot be written", "Name another folder.")
    return work


def write_rows(out: Path, rows: Iterable[object]) -> None:
    write_json_lines(out, (json.dumps(row, ensure_ascii=False) for row in rows))


def write_rejects(out: Path, rejects: Iterable[Reject]) -> None:
    write_rows(out, (each.model_dump(exclude_defaults=True) for each in rejects))


def write_json_lines(out: Path, lines: Iterable[str]) -> None:
    """Write the lines, unless `out` is among the files that the command has read by their end."""

    def checked() -> Iterator[str]:
        _check_not_among(out, opened_inputs())
        yield from lines
        _check_not_among(out, opened_inputs())

    try:
        if out.exists() and not out.is_file():  # A pipe, or /dev/stdout.
            with out.open("w", encoding="utf-8") as stream:
                stream.writelines(f"{line}\n" for line in lines)
        else:
            write_lines(out.resolve(), _as_array(checked()) if out.suffix.lower() == ".json" else checked())
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}", "Name another file.") from error


def _as_array(lines: Iterable[str]) -> Iterable[str]:
    yield "["
    held = None
    for line in lines:
        yield from [] if held is None else [f"{held},"]
        held = line
    yield from filter(None, [held, "]"])
