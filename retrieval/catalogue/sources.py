"""What a catalogue source is, and which reader it goes to."""

import os
import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from retrieval.catalogue.readers.lists import ListReader
from retrieval.catalogue.readers.openapi import Credential, Licence, read_openapi
from retrieval.catalogue.readers.postman import is_collection, read_postman
from retrieval.catalogue.readers.references import References, fetch_document
from toolchat.errors import InputError
from toolchat.formats.dialogues.joining import join_requests
from toolchat.formats.dialogues.reading import DatasetContext, is_dialogue
from toolchat.formats.documents import check_size, read_document
from toolchat.formats.rows import LINE_SUFFIXES, holds_rows, read_rows
from toolchat.formats.tools import listed_tools
from toolchat.records import Json, Note, Tool
from toolchat.secrets.placeholders import check_no_placeholder
from toolchat.secrets.redaction import MASK, shown_command, shown_url

CatalogueSource = str | Path | Json | Callable[..., Any]
"""A file, folder, address or `mcp:` server; a document that is loaded already; or a typed function."""
SourceTools = Tool | Note | Licence | Credential

MCP_PREFIX = "mcp:"
EXPECTED = (
    "Give an OpenAPI spec, a Postman collection, a list of tools, a dialogue file, a folder of those, "
    "or mcp:SERVER."
)
_YAML_SUFFIXES = (".yaml", ".yml")
_SUFFIXES = (".json", ".parquet", *LINE_SUFFIXES, *_YAML_SUFFIXES)


def is_live(source: str) -> bool:
    """Whether a source is an MCP server or a URL, and not a local path."""
    return source.startswith((MCP_PREFIX, "http://", "https://"))


def with_absolute_paths(source: str, base: Path) -> str:
    """Return the source with its relative paths resolved from `base`, also in a server's command."""
    if not is_live(source):
        return str((base / Path(source).expanduser()).resolve())
    target = source.removeprefix(MCP_PREFIX).strip()
    if target.startswith("http"):
        return source
    if target.endswith(".json") and (base / target).is_file():
        return f"{MCP_PREFIX}{(base / target).resolve()}"
    try:
        words = shlex.split(target)
    except ValueError:
        return source  # The MCP reader says what is wrong with it.
    return MCP_PREFIX + shlex.join(_absolute_if_path(word, base) for word in words)


def _absolute_if_path(word: str, base: Path) -> str:
    # Links are not followed, or a virtual environment's python would become the system's.
    path = (base / word).absolute()
    return str(path) if {".", "/"} & set(word) and os.path.exists(path) else word  # noqa: PTH110


def describe(source: CatalogueSource) -> str:
    """Return a source's name, with nothing that may be a key."""
    if isinstance(source, dict):
        return "the document"
    if callable(source):
        return str(getattr(source, "__name__", source))
    if not (isinstance(source, str) and is_live(source)):
        return str(source)
    prefix = MCP_PREFIX if source.startswith(MCP_PREFIX) else ""
    target = source.removeprefix(prefix).strip()
    if target.startswith(("http://", "https://")):
        return prefix + shown_url(target)
    if target.endswith(".json") and os.path.isfile(target):  # noqa: PTH113
        return source
    try:
        return prefix + shown_command(shlex.split(target))
    except ValueError:
        return prefix + MASK


def catalogue_files(folder: Path) -> list[Path]:
    """Return the JSON, YAML and Parquet files under a folder, except hidden ones."""
    files = (path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES and path.is_file())
    return sorted(
        path for path in files if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def read_source(source: CatalogueSource, *, fetch_remote: bool) -> Iterator[SourceTools]:
    """Yield a source's tools, with its notes, licence and credential names."""
    if callable(source):
        from retrieval.catalogue.readers.python import define_function

        return ListReader().read(define_function(source), describe(source))
    if isinstance(source, dict):
        return _read_document(source, describe(source), "", fetch_remote)
    if isinstance(source, str) and is_live(source):
        check_no_placeholder(source, describe(source))
        if source.startswith("http") and urlsplit(source).path.endswith((".json", *_YAML_SUFFIXES)):
            return _read_document(fetch_document(source), describe(source), source, fetch_remote)
        return _read_servers(source.removeprefix(MCP_PREFIX).strip())
    path = Path(source)
    return _read_folder(path, fetch_remote) if path.is_dir() else _read_file(path, fetch_remote)


def _read_servers(target: str) -> Iterator[SourceTools]:
    from retrieval.catalogue.readers.mcp import list_servers

    for listing in list_servers(target):
        yield from ListReader().read(listing.tools, listing.place, listing.server)
        if listing.warning:
            yield Note(kind="skipped", place=listing.place, cause=listing.warning)


def _read_folder(folder: Path, fetch_remote: bool) -> Iterator[SourceTools]:
    """Yield the tools of each file in a folder. A file that is no catalogue is skipped with a note."""
    for path in catalogue_files(folder):
        try:
            yield from _read_file(path, fetch_remote)
        except InputError as error:
            yield Note(kind="skipped", place=error.place, cause=error.cause)


def _read_file(path: Path, fetch_remote: bool) -> Iterator[SourceTools]:
    check_size(path)
    location = path.absolute().as_uri()
    if path.suffix.lower() in _YAML_SUFFIXES or not holds_rows(path):
        yield from _read_document(read_document(path), str(path), location, fetch_remote)
        return
    reader = ListReader(location, fetch_remote=fetch_remote, context=DatasetContext(path))
    for row in join_requests(read_rows(path)):
        yield from [row] if isinstance(row, Note) else reader.read(row.value, row.place)


def _read_document(document: Any, place: str, location: str, fetch_remote: bool) -> Iterator[SourceTools]:
    match document:
        case {"openapi": version} | {"swagger": version}:
            if not str(version).startswith(("2", "3")):
                raise InputError(place, f"this is version {version} of OpenAPI", "Convert it to 2.0 or 3.")
            return read_openapi(document, References(document, location, fetch_remote=fetch_remote))
        case {"mcpServers": _}:
            raise InputError(place, "this lists servers, not tools", f"To start them, write mcp:{place}.")
    if is_collection(document):
        return read_postman(document)
    if isinstance(document, list | None) or (isinstance(document, dict) and _holds_tools(document)):
        return ListReader(location, fetch_remote=fetch_remote).read(document, place)
    raise InputError(place, "this is not a tool catalogue", EXPECTED)


def _holds_tools(document: Json) -> bool:
    """Whether a document is a tool, a list of tools or a dialogue.

    A `name` alone is not enough: a package.json has one, and so has a parameter that a spec refers to."""
    keys = document.keys()
    has_schema = keys & {"parameters", "input_schema", "inputSchema", "required_parameters"}
    is_tool = keys & {"function", "toolSpec"} or (keys & {"name", "api_name"} and has_schema)
    return bool(is_tool) or is_dialogue(document) or listed_tools(document) is not None
