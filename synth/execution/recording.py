"""The real results that a shard has had, kept so that a restart runs no real tool a second time."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json


class Recorded(NamedTuple):
    value: Any
    source: str = "live"
    is_private: bool = True
    """Whether its personal data has yet to be replaced."""


class Recording:
    """A file with a line for each result. Of two lines with one key, the later counts."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._results: dict[str, Recorded] = {}
        for line in path.read_bytes().splitlines() if path and path.exists() else ():
            with suppress(Unreadable, ValueError):  # A stop may have cut a line short.
                key, *fields = decode_json(line)
                self._results[key] = Recorded(*fields)

    def get(self, key: str) -> Recorded | None:
        return self._results.get(key)

    def add(self, key: str, result: Recorded) -> None:
        self._results[key] = result
        if self._path:
            _write_and_sync(self._path, "a", {key: result})

    def replace(self, results: dict[str, Recorded]) -> None:
        """Store these results, and remove from the file the ones that they replace."""
        self._results |= results
        if self._path and results:
            unfinished = self._path.with_name(f".{self._path.name}.tmp")
            _write_and_sync(unfinished, "w", self._results)
            unfinished.replace(self._path)


def _write_and_sync(path: Path, mode: str, results: dict[str, Recorded]) -> None:
    with path.open(mode, encoding="utf-8") as file:
        file.writelines(f"\n{json.dumps([key, *result])}" for key, result in results.items())
        file.flush()
        os.fsync(file.fileno())
