"""A file of finished model requests, so that a restart pays only for those that were in flight."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, Self

from pydantic import Field, ValidationError

from toolchat.identity import content_id, hashed_fields
from toolchat.models.chat import ChatResult, Completion, ModelSettings, Request
from toolchat.models.spending import Usage, total_by_model
from toolchat.records import Attachments, Record


class _CacheEntry(Record):
    key: str
    model: str = ""
    completion: ChatResult
    attachments: Attachments | None = Field(None, exclude_if=lambda attached: attached is None)
    """Of the reply, which leaves them out when it is serialised."""

    @classmethod
    def of(cls, key: str, model: str, result: ChatResult) -> Self:
        attached = result.message.attachments if isinstance(result, Completion) else Attachments()
        return cls(key=key, model=model, completion=result, attachments=attached if attached.model else None)

    @property
    def result(self) -> ChatResult:
        """Return the result as it was added."""
        if not (self.attachments and isinstance(self.completion, Completion)):
            return self.completion
        message = self.completion.message.model_copy(update={"attachments": self.attachments})
        return self.completion.model_copy(update={"message": message})


class ResponseCache:
    """Reads its file once, and keeps only each entry's offset in memory. Threads may share it."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._appending: BinaryIO | None = None
        self._offsets: dict[str, int] = {}
        self.earlier_usage = Usage()
        """What the entries cost that were in the file when it was opened."""
        for offset, entry in _read_entries(path):
            self._offsets[entry.key] = offset
            self.earlier_usage += entry.completion.usage

    def look_up(self, keys: Iterable[str]) -> dict[str, ChatResult]:
        results: dict[str, ChatResult] = {}
        if offsets := sorted({self._offsets[key] for key in keys if key in self._offsets}):
            with suppress(FileNotFoundError), self._path.open("rb") as file:
                for offset in offsets:
                    file.seek(offset)
                    if entry := _parse_entry(file.readline()):
                        results[entry.key] = entry.result
        return results

    def add(self, key: str, model: str, result: ChatResult) -> None:
        line = _CacheEntry.of(key, model, result).model_dump_json().encode()
        with self._lock:
            if not self._appending:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._appending = self._path.open("ab")
            # The newline comes first, to close a line that a crash left torn.
            self._appending.write(b"\n" + line)
            self._appending.flush()
            self._offsets[key] = self._appending.tell() - len(line)

    def close(self) -> None:
        if self._appending:
            self._appending.close()


def cache_keys(settings: ModelSettings, requests: Iterable[Request]) -> list[str]:
    """Return each request's key, which covers every setting that can change the reply."""
    model_key = content_id(hashed_fields(settings.for_cache_keys(), settings.TRANSPORT))
    return [content_id(model_key, request) for request in requests]


def usage_in(cache: Path) -> dict[str, Usage]:
    """Return what a cache file's requests cost, by model."""
    return total_by_model({entry.model: entry.completion.usage} for _, entry in _read_entries(cache))


def unpaid_lines(caches: Iterable[Path]) -> Iterator[str]:
    """Yield cache files' lines with their usage zeroed, so that another cache reuses them at no cost."""
    for cache in caches:
        for _, entry in _read_entries(cache):
            unpaid = entry.completion.model_copy(update={"usage": Usage()})
            yield entry.model_copy(update={"completion": unpaid}).model_dump_json()


def _read_entries(path: Path) -> Iterator[tuple[int, _CacheEntry]]:
    """Yield each whole entry of a cache file, with its offset."""
    if not path.exists():
        return
    offset = 0
    with path.open("rb") as lines:
        for line in lines:
            if entry := _parse_entry(line):
                yield offset, entry
            offset += len(line)


def _parse_entry(line: bytes) -> _CacheEntry | None:
    """Return the line's entry, or None if the line is blank or was torn by a crash."""
    try:
        return _CacheEntry.model_validate_json(line)
    except ValidationError:
        return None
