"""What a `$ref` points to: in its own document, in a file beside it, or, only if allowed, on the web."""

import time
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin, urlsplit
from urllib.request import url2pathname

import httpx

from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import (
    MAX_FILE_BYTES,
    follow_pointer,
    nested_objects,
    parse_json,
    parse_yaml,
    read_document,
)
from toolchat.formats.fields import mapping
from toolchat.records import Json
from toolchat.secrets.finding import in_addresses
from toolchat.secrets.redaction import Redactor, shown_url

MAX_HOPS = 40
MAX_DOCUMENTS = 10_000
TIMEOUT_SECONDS = 30
"""For each part of a reply."""
DEADLINE_SECONDS = 120
"""For all of it."""


class DanglingReference(Unreadable):
    """A reference that leads nowhere. Its tool is kept, with a gap."""


class References:
    def __init__(self, document: Any, location: str = "", *, fetch_remote: bool = False) -> None:
        """Set up for a document whose URI is `location`. Without one, references cannot leave it."""
        self._location, self._fetch_remote = location, fetch_remote
        self._documents: dict[str, Any] = {location: document}

    def resolve(self, reference: str) -> tuple[str, Any]:
        """Return a reference's absolute form, by which a cycle can be noticed, and its target."""
        try:
            is_local = reference.startswith("#")
            uri, pointer = (
                (self._location, reference[1:]) if is_local else urldefrag(urljoin(self._location, reference))
            )
            target = self._cached_document(uri)
            if pointer[:1] not in ("", "/"):
                raise LookupError(pointer)
            target = follow_pointer(target, pointer)
        except (LookupError, TypeError, ValueError) as error:
            raise DanglingReference(f"{self._shown(reference)} does not exist") from error
        return f"{uri}#{pointer}", target

    def follow(self, node: Any, what: str) -> Json:
        """Return the object that `node` is, or refers to. Keys beside a `$ref` override its target's."""
        found = mapping(node, what)
        for _ in range(MAX_HOPS):
            if not isinstance(found.get("$ref"), str):
                return found
            beside = {key: value for key, value in found.items() if key != "$ref"}
            found = mapping(self.resolve(found["$ref"])[1], what) | beside
        raise DanglingReference(f"{what} refers to itself")

    def _shown(self, reference: str) -> str:
        """Return a reference as a note shows it."""
        uri, mark, pointer = reference.removeprefix(
            self._location[: self._location.rfind("/") + 1]
        ).partition("#")
        is_remote = "//" in uri and not uri.startswith("file:")
        return (shown_url(uri) if is_remote else uri.partition("?")[0]) + mark + pointer

    def _cached_document(self, uri: str) -> Any:
        if uri not in self._documents:
            try:
                self._documents[uri] = _with_absolute_references(self._load(uri), uri)
            except InputError as error:
                self._documents[uri] = DanglingReference(f"{error.place}: {error.cause}")
        if isinstance(failure := self._documents[uri], DanglingReference):
            raise DanglingReference(*failure.args)
        return self._documents[uri]

    def _load(self, uri: str) -> Any:
        """Read the file or, if that is allowed, fetch the URL that a reference leads to."""
        address = urlsplit(uri)
        if len(self._documents) > MAX_DOCUMENTS:
            raise DanglingReference(f"the spec refers to more than {MAX_DOCUMENTS:,} files")
        if address.scheme in ("http", "https"):
            if not self._fetch_remote:
                raise DanglingReference(f"{shown_url(uri)} is remote, and remote references are off")
            return fetch_document(uri)
        path = Path(url2pathname(address.path))
        if not (address.scheme == "file" and self._location.startswith("file:") and path.is_file()):
            raise DanglingReference(f"{self._shown(uri)} is not a file that can be read")
        return read_document(path)


def fetch_document(url: str) -> Any:
    """Download and parse a JSON or YAML document, within the size and time limits."""
    place, content = shown_url(url), bytearray()
    deadline = time.monotonic() + DEADLINE_SECONDS
    try:
        with httpx.stream("GET", url, timeout=TIMEOUT_SECONDS, follow_redirects=True) as response:
            if not response.is_success:
                raise InputError(place, f"the server answered {response.status_code}", "Check the address.")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_BYTES:
                    raise InputError(place, "the file is larger than 256 MB", "Split it into several files.")
                if time.monotonic() > deadline:
                    cause = f"the server has not sent it in {DEADLINE_SECONDS} s"
                    raise InputError(place, cause, "Download it, and name the file.")
        text = content.decode("utf-8-sig")
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeDecodeError) as error:
        cause = Redactor(in_addresses(url))(f"cannot be fetched: {error}")
        raise InputError(place, cause, "Check the address.") from None
    return (parse_json if urlsplit(url).path.endswith(".json") else parse_yaml)(text, place)


def _with_absolute_references(document: Any, uri: str) -> Any:
    """Make each `$ref` in a document absolute, in place. A remote one may not reach local files."""
    for node in nested_objects(document):
        if isinstance(node.get("$ref"), str):
            absolute = urljoin(uri, node["$ref"]) if node["$ref"][:1] != "#" else uri + node["$ref"]
            is_escape = absolute.startswith("file:") and not uri.startswith("file:")
            node["$ref"] = f"refused:{absolute}" if is_escape else absolute
    return document
