"""Writes that a reader sees whole or not at all, and digests of what was written."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TextIO

from toolchat.errors import FULL_DISK, InputError, WorkError, write_advice
from toolchat.identity import content_id

_NEARLY_FULL = 2**16


def replace(new: Path, target: Path) -> None:
    """Put a file or a folder in the place of another."""
    if not new.is_dir():
        new.replace(target)
        return
    outgoing = target.with_name(f".{target.name}.old")
    shutil.rmtree(outgoing, ignore_errors=True)
    if target.exists():
        target.rename(outgoing)
    new.rename(target)
    shutil.rmtree(outgoing, ignore_errors=True)


def write_lines(path: Path, lines: Iterable[str], install: Callable[[Path, Path], None] = replace) -> None:
    """Write a text file whole or not at all."""
    with writing_file(path, install) as file:
        file.writelines(f"{line}\n" for line in lines)


def write_rows(path: Path, rows: Iterable[object], install: Callable[[Path, Path], None] = replace) -> None:
    """Write a JSON Lines file whole or not at all."""
    write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows), install)


@contextmanager
def writing_file(path: Path, install: Callable[[Path, Path], None] = replace) -> Iterator[TextIO]:
    """Yield an empty file that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = _temporary_path(path)
    try:
        with unfinished.open("w", encoding="utf-8", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        install(unfinished, path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def writing_folder(path: Path, install: Callable[[Path, Path], None] = replace) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block succeeds."""
    unfinished = _temporary_path(path)
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir(parents=True)
    yield unfinished
    install(unfinished, path)


@contextmanager
def explaining_a_full_disk(folder: Path) -> Iterator[None]:
    """Raise a failed write as a `WorkError`, however the library that met it has worded it."""
    try:
        yield
    except Exception as error:
        is_full = folder.is_dir() and shutil.disk_usage(folder).free < _NEARLY_FULL
        if advice := write_advice(error) or (is_full and FULL_DISK):
            raise WorkError(f"{folder}: {advice}") from error
        raise


def digest(paths: Iterable[Path]) -> str:
    """Return one digest of the contents of files and folders, wherever they lie."""
    try:
        return content_id([file_digest(file) for path in paths for file in _files_in(path)])
    except OSError as error:
        raise InputError(error.filename, f"cannot be read: {error.strerror}", "Check the path.") from error


def file_digests(path: Path) -> dict[str, str]:
    """Return the digest of each file that is there, by its path from `path`. A file's own is under "."."""
    return {str(file.relative_to(path)): file_digest(file) for file in _files_in(path) if file.is_file()}


def file_digest(file: Path) -> str:
    """Return a file's SHA-256, which is computed again only if the file has changed."""
    stat = file.stat()
    return _cached_sha256(file.absolute(), stat.st_ino, stat.st_size, stat.st_ctime_ns)


def _files_in(path: Path) -> list[Path]:
    """Return the files at any depth in a folder, sorted, or the path itself if it is no folder."""
    return sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]


@cache
def _cached_sha256(file: Path, _inode: int, _size: int, _changed: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _temporary_path(path: Path) -> Path:
    """Return the hidden path beside `path` under which it is written before it is renamed."""
    return path.with_name(f".{path.name}.tmp")
