"""Writes that a reader sees whole or not at all, and digests of what was written."""

import errno
import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TextIO

from toolchat.errors import InputError, WorkError
from toolchat.identity import content_id

_NEARLY_FULL = 2**16


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with writing_file(path) as file:
        file.writelines(f"{line}\n" for line in lines)


def write_rows(path: Path, rows: Iterable[object]) -> None:
    write_lines(path, (json.dumps(row, ensure_ascii=False) for row in rows))


@contextmanager
def writing_file(path: Path) -> Iterator[TextIO]:
    """Yield an empty file that takes the place of `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = _unfinished(path)
    try:
        with unfinished.open("w", encoding="utf-8", newline="\n") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


@contextmanager
def writing_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block succeeds."""
    unfinished, outgoing = _unfinished(path), path.with_name(f".{path.name}.old")
    for leftover in (unfinished, outgoing):
        shutil.rmtree(leftover, ignore_errors=True)
    unfinished.mkdir(parents=True)
    yield unfinished
    if path.exists():
        path.rename(outgoing)
    unfinished.rename(path)
    shutil.rmtree(outgoing, ignore_errors=True)


@contextmanager
def explaining_a_full_disk(folder: Path) -> Iterator[None]:
    """torch, safetensors and FAISS each report it in a way of their own, and torch without the cause."""
    try:
        yield
    except Exception as error:
        is_said = any(os.strerror(number) in str(error) for number in (errno.ENOSPC, errno.EDQUOT))
        if is_said or (folder.is_dir() and shutil.disk_usage(folder).free < _NEARLY_FULL):
            remedy = "Free some space, and the same command resumes."
            raise WorkError(f"{folder}: the disk is full, or its quota is used up. {remedy}") from error
        raise


def digest(paths: Iterable[Path]) -> str:
    """Of the contents of files and folders, wherever they lie."""
    files = [file for path in paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    try:
        stats = ((file, file.stat()) for file in files)
        return content_id([_file_digest(file, stat.st_size, stat.st_ctime_ns) for file, stat in stats])
    except OSError as error:
        raise InputError(error.filename, f"cannot be read: {error.strerror}", "Check the path.") from error


@cache
def _file_digest(file: Path, _size: int, _changed: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _unfinished(path: Path) -> Path:
    return path.with_name(f".{path.name}.tmp")
