"""Check and write the files that a user names as outputs. None is left half written or replaces an input."""

import json
import os
import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from toolchat.errors import InputError
from toolchat.formats.opened import opened_inputs

if TYPE_CHECKING:
    from toolchat.models.spending import Budget
    from toolchat.records import Reject

T = TypeVar("T")


def check_output(out: Path, inputs: Iterable[object], *, trees: Iterable[object] = ()) -> None:
    """Refuse an output file that would replace an input, or be read as an input next time.

    A folder in `inputs` stands for its own data files, and one in `trees` for those at any depth.
    """
    if out.is_dir():
        raise InputError(out, "this is a folder", "Name a file.")
    if out.suffix.lower() in (".parquet", ".yaml", ".yml", ".csv", ".gz"):
        raise InputError(
            out, f"rows are written as JSON, not as {out.suffix}", "End the name in .jsonl or .json."
        )
    for paths, is_deep in ((_local_paths(inputs), False), (_local_paths(trees), True)):
        _check_not_among(out, paths)
        for folder in filter(Path.is_dir, paths):
            if any(_would_be_read_from(folder, place, is_deep) for place in _link_and_target(out)):
                cause = f"this is in {folder}, so it is an input too, now or next time"
                raise InputError(out, cause, "Name a file outside that folder.")
            _check_not_among(out, filter(_is_data_file, folder.glob("**/*" if is_deep else "*")))


def check_holds_no_input(out: Path, inputs: Iterable[object], what: str = "one of the inputs is") -> None:
    """Refuse an output folder that contains an input, or the target of a link to one."""
    paths = _local_paths(inputs)
    linked = (file for folder in paths if folder.is_dir() for file in folder.iterdir() if _is_data_file(file))
    for path in (*paths, *linked):
        if path.exists() and any(place.is_relative_to(out.resolve()) for place in _link_and_target(path)):
            cause = f"{what} in this folder, whose files would be replaced: {path}"
            raise InputError(out, cause, "Choose another --out, or move the input.")


def check_outside(out: Path, catalogues: Iterable[object]) -> None:
    """Refuse an output folder inside a catalogue's folder, which is read at any depth."""
    for folder in _local_paths(catalogues):
        if folder.is_dir() and _is_found_under(folder, out.resolve()):
            cause = f"this is in {folder}, so its files would be read as input next time"
            raise InputError(out, cause, "Choose an --out outside that folder.")


def _local_paths(sources: Iterable[object]) -> list[Path]:
    """Return the local paths that these sources name, including the files in an MCP server's command."""
    paths = []
    for source in sources:
        if isinstance(source, str) and source.startswith("mcp:"):
            target = source.removeprefix("mcp:").strip()
            with suppress(ValueError):  # The MCP reader says what is wrong with it.
                paths += [Path(word) for word in (target, *shlex.split(target)) if os.path.isfile(word)]  # noqa: PTH113
        elif isinstance(source, str | Path) and "://" not in str(source):
            paths.append(Path(source))
    return paths


def _link_and_target(path: Path) -> set[Path]:
    """Return a path's absolute location and, if it is a symbolic link, its target too."""
    return {path.resolve(), path.parent.resolve() / path.name if path.is_symlink() else path.resolve()}


def _is_data_file(file: Path) -> bool:
    """Whether a folder's reader would take this file: JSON, JSON Lines or Parquet, and not hidden."""
    from toolchat.formats.rows import LINE_SUFFIXES

    return file.suffix.lower() in (".json", ".parquet", *LINE_SUFFIXES) and not file.name.startswith(".")


def _would_be_read_from(folder: Path, file: Path, is_deep: bool) -> bool:
    return _is_data_file(file) and (
        _is_found_under(folder, file) if is_deep else file.parent == folder.resolve()
    )


def _is_found_under(folder: Path, path: Path) -> bool:
    """Whether a search of the folder, which skips hidden folders, reaches this path."""
    root = folder.resolve()
    return path.is_relative_to(root) and not any(part[0] == "." for part in path.relative_to(root).parts)


def _check_not_among(out: Path, inputs: Iterable[Path]) -> None:
    """Raise if `out` is the same file as one of the inputs, also through a link."""
    target, is_file = out.resolve(), out.is_file()
    if is_file or not out.exists():
        for path in inputs:
            if path.resolve() == target or (is_file and path.exists() and path.samefile(out)):
                raise InputError(out, "this is one of the inputs", "Name another file.")


def rejects_path(out: Path) -> Path | None:
    """Return the file beside `out` that lists the rejected rows, or None if `out` is a pipe."""
    return None if out.exists() and not out.is_file() else out.with_name(f"{out.stem}.rejects.jsonl")


def check_model_folder(out: Path, manifest: str, inputs: Iterable[object]) -> Path:
    """Check that a new model may replace `out`, and return the folder for its training files.

    `out` must be missing or empty, or hold an earlier model's `manifest`.
    """
    if out.exists() and not (out.is_dir() and ((out / manifest).is_file() or not any(out.iterdir()))):
        raise InputError(out, "this holds something other than such a model", "Name a new or empty folder.")
    check_holds_no_input(out, inputs)
    work = out.resolve().with_name(f"{out.resolve().name}.training")
    if not os.access(next(folder for folder in work.parents if folder.exists()), os.W_OK | os.X_OK):
        raise InputError(out, "this cannot be written", "Name another folder.")
    return work


@contextmanager
def within_budget(results: Iterator[T], budget: "Budget | None", out: Path) -> Iterator[Iterator[T]]:
    """Yield as many of the lazy `results` as the budget pays for, and raise on exit if it ran out.

    Until the command succeeds, a response cache beside `out` keeps a retry from paying twice.
    """
    if not budget:
        yield results
        return
    from toolchat.models.client import ModelClient
    from toolchat.models.spending import PaidFor

    is_pipe = out.exists() and not out.is_file()
    cache = None if is_pipe else out.with_name(f".{out.name}.journal")
    paid_for = PaidFor(results)
    with ModelClient.resuming(budget, cache):
        yield iter(paid_for)
    paid_for.check_complete(out)
    if cache:
        cache.unlink(missing_ok=True)


def write_rows(out: Path, rows: Iterable[object]) -> None:
    """Write the rows as JSON Lines, or as an array if `out` ends in .json."""
    write_json_lines(out, (json.dumps(row, ensure_ascii=False) for row in rows))


def write_rejects(out: Path, rejects: Iterable["Reject"]) -> None:
    write_rows(out, (reject.model_dump(exclude_defaults=True) for reject in rejects))


def write_json_lines(out: Path, lines: Iterable[str]) -> None:
    """Write lines of JSON atomically, and refuse if `out` turns out to be a file that the command read."""
    from loops.run.files import write_lines

    def checked() -> Iterator[str]:
        _check_not_among(out, opened_inputs())
        yield from lines
        _check_not_among(out, opened_inputs())

    try:
        if out.exists() and not out.is_file():  # A pipe, or /dev/stdout.
            with out.open("w", encoding="utf-8") as stream:
                stream.writelines(f"{line}\n" for line in lines)
        else:
            write_lines(
                out.resolve(), _as_json_array(checked()) if out.suffix.lower() == ".json" else checked()
            )
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}", "Name another file.") from error


def _as_json_array(lines: Iterable[str]) -> Iterable[str]:
    yield "["
    previous = None
    for line in lines:
        yield from [] if previous is None else [f"{previous},"]
        previous = line
    yield from filter(None, [previous, "]"])
