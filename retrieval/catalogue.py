"""Catalogue files, of whichever kind, as one list of uniquely named tools."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from retrieval.functions import read_function
from retrieval.openapi import MAX_NAME_LENGTH, read_openapi
from toolchat.errors import InputError
from toolchat.formats.documents import parse_json, read_document, read_text
from toolchat.records import Reject, Tool

_EXPECTED = "Give an OpenAPI 3 spec, or a list of OpenAI-style tools."


@dataclass(frozen=True)
class Catalogue:
    tools: list[Tool]
    skipped: list[Reject]


def read_catalogue(paths: Sequence[Path]) -> Catalogue:
    tools: dict[str, Tool] = {}
    skipped: list[Reject] = []
    for path in paths:
        entries = list(_read_file(path))
        rejects = [entry for entry in entries if isinstance(entry, Reject)]
        if len(rejects) == len(entries):
            why = f" that can be read ({rejects[0].id}: {rejects[0].detail})" if rejects else ""
            raise InputError(path, f"the catalogue has no tools{why}", _EXPECTED)
        skipped += [reject.model_copy(update={"id": f"{path.name}, {reject.id}"}) for reject in rejects]
        for tool in (entry for entry in entries if isinstance(entry, Tool)):
            if tools.get(tool.name) == tool:
                skipped.append(Reject(id=f"{path.name}, {tool.name}", reason="duplicate"))
            else:
                name = _free_name(tool.name, tools)
                tools[name] = tool.model_copy(update={"name": name})
    return Catalogue(list(tools.values()), skipped)


def _read_file(path: Path) -> Iterator[Tool | Reject]:
    if path.suffix.lower() == ".jsonl":
        yield from _read_lines(path)
        return
    match read_document(path):
        case {"openapi": version} as spec if str(version).startswith("3"):
            yield from read_openapi(spec)
        case {"swagger": version} | {"openapi": version}:
            raise InputError(path, f"this is version {version} of OpenAPI", "Convert it to OpenAPI 3.")
        case list(entries) | {"tools": list(entries)} | {"functions": list(entries)}:
            yield from (read_function(entry, f"tool {number}") for number, entry in enumerate(entries, 1))
        case None:
            return
        case _:
            raise InputError(path, "this is not a tool catalogue", _EXPECTED)


def _read_lines(path: Path) -> Iterator[Tool | Reject]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                yield read_function(parse_json(line, path), f"line {number}")
            except InputError as error:
                yield Reject(id=f"line {number}", reason="unreadable", detail=error.cause)


def _free_name(name: str, taken: dict[str, Tool]) -> str:
    numbered = (f"{name[: MAX_NAME_LENGTH - len(str(n)) - 1]}_{n}" for n in count(2))
    return next(each for each in numbered if each not in taken) if name in taken else name
