"""Postman collections, versions 2.0 and 2.1. Each request is put as an OpenAPI operation, and read as one.

A collection has examples where a spec has schemas, so the types are those of its values."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from retrieval.catalogue.readers.openapi import Credential, Licence, read_openapi
from retrieval.catalogue.readers.references import References
from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.formats.fields import decode_if_json, mapping, object_at, sequence
from toolchat.records import Json, Note, Tool
from toolchat.secrets.finding import is_credential_name

_VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")
_STRING_COMMENT_OR_VARIABLE = re.compile(
    r'("(?:[^"\\]|\\.)*+")|(\{\{[^{}]+\}\})|//[^\n]*|/\*.*?\*/', re.DOTALL
)
_TYPE_NAME = re.compile(r"<(string|integer|long|number|double|float|boolean|date|dateTime|uuid|email|uri)>")
"""What a collection that was made from a spec has in the place of a value."""
_REQUIRED = "(Required)"
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


def is_collection(document: Any) -> bool:
    return isinstance(document, dict) and "item" in (own := _unwrapped(document)) and "info" in own


def read_postman(document: Json) -> Iterator[Tool | Note | Licence | Credential]:
    """Yield a tool for each request, in any folder, and a note for each that is skipped or simplified."""
    collection = _unwrapped(document)
    title = str(object_at(collection, "info").get("name") or "")
    for item, folder in _requests(collection, ""):
        place, causes = str(item.get("name") or "a request"), list[str]()
        try:
            path = _path_item(item, folder, causes)
        except Unreadable as error:
            yield Note(kind="skipped", place=place, cause=str(error))
            continue
        spec: Json = {"info": {"title": title}, "paths": path}
        yield from read_openapi(spec, References(spec))
        yield from (Note(kind="simplified", place=place, cause=cause) for cause in causes)


def _unwrapped(document: Json) -> Json:
    """Postman's API returns a collection under a key."""
    return object_at(document, "collection") or document


def _requests(holder: Json, folder: str) -> Iterator[tuple[Json, str]]:
    """Yield each request's item, with the name of its outermost folder."""
    listed = holder.get("item")
    for given in listed if isinstance(listed, list) else ():
        item = given if isinstance(given, dict) else {}
        if isinstance(item.get("item"), list):
            yield from _requests(item, folder or str(item.get("name") or ""))
        else:
            yield item, folder


def _path_item(item: Json, folder: str, causes: list[str]) -> Json:
    """Return an item as OpenAPI's `paths`, with one operation."""
    given = item.get("request")
    request = {"url": given} if isinstance(given, str) else mapping(given, "the request")
    url = _url_of(request.get("url"))
    steps = (re.sub(r"^:(.+)", r"{\1}", _VARIABLE.sub(r"{\1}", step)) for step in url["path"])
    path = "/" + "/".join(steps)
    headers = [
        entry
        for entry in _entries(request.get("header"))
        if not (entry.get("disabled") or entry.get("system") or is_credential_name(entry["key"]))
    ]
    parameters = [
        *(
            _parameter(entry, "path")
            for entry in _entries(url.get("variable"))
            if f"{{{entry['key']}}}" in path
        ),
        *(_parameter(entry, "query") for entry in _entries(url.get("query"))),
        *(_parameter(entry | {"value": None}, "header") for entry in headers),
    ]
    name = str(item.get("name") or "")
    is_an_address = "/" in name and " " not in name.strip()  # What Postman calls a request that has no name.
    operation: Json = {
        "operationId": "" if is_an_address else name if name.isidentifier() else _slug(name),
        "summary": "" if is_an_address or name.isidentifier() else name,
        "description": _description(request) or _description(item),
        "tags": [folder] * bool(folder),
        "parameters": parameters,
        "responses": dict(reversed(list(_saved_responses(item)))),
    }
    if body := _body_schema(object_at(request, "body"), causes):
        operation["requestBody"] = {"content": {"application/json": {"schema": body}}}
    return {path: {"additionalOperations": {str(request.get("method") or "GET").strip(): operation}}}


def _url_of(given: Any) -> Json:
    """Return an address with its `path` as a list of steps. It may be given as one text."""
    url = {"raw": given} if isinstance(given, str) else mapping(given, "the address")
    address, _, query = str(url.get("raw") or "").partition("#")[0].partition("?")
    path = url.get("path") or address.rpartition("://")[2].partition("/")[2]
    steps = path.split("/") if isinstance(path, str) else sequence(path, "the path")
    pairs = [{"key": key, "value": value} for key, value in parse_qsl(query, keep_blank_values=True)]
    texts = [str(step.get("value") if isinstance(step, dict) else step) for step in steps if step]
    return {"query": pairs} | url | {"path": texts}


def _entries(listed: Any) -> list[Json]:
    """Return the named entries of a list of headers, fields or variables."""
    entries = (entry for entry in listed if isinstance(entry, dict)) if isinstance(listed, list) else ()
    return [entry | {"key": str(key)} for entry in entries if (key := entry.get("key") or entry.get("id"))]


def _parameter(entry: Json, location: str) -> Json:
    is_required = _description(entry).startswith(_REQUIRED)
    return {"name": entry["key"], "in": location, "required": is_required, "schema": _field_schema(entry)}


def _field_schema(entry: Json) -> Json:
    """Return the schema of a value that is sent as text. One that reads as a number may be either."""
    value, words = entry.get("value"), _description(entry).removeprefix(_REQUIRED).strip()
    schema = {"type": "string"} | _schema_of_example(value or None)
    if isinstance(typed := decode_if_json(value), int | float):
        schema = {"type": [_TYPES[type(typed)], "string"], "examples": [typed]}
    return schema | ({"description": words} if words else {})


def _body_schema(body: Json, causes: list[str]) -> Json | None:
    match mode := None if body.get("disabled") else body.get("mode"):
        case "urlencoded" | "formdata":
            entries = _entries(body.get(mode))
            required = [entry["key"] for entry in entries if _description(entry).startswith(_REQUIRED)]
            properties = {entry["key"]: _field_schema(entry) for entry in entries}
            return {"type": "object", "properties": properties, "required": required} if entries else None
        case "raw" if str(body.get("raw") or "").strip():
            if (example := _example_in(body["raw"])) is None:
                causes.append("its body is not JSON, so it takes any text")
            return _schema_of_example(example) or {"type": "string"}
        case "graphql":
            causes.append("its GraphQL query is fixed, and only the variables are offered")
            return _schema_of_example(_example_in(object_at(body, "graphql").get("variables")))
        case "file":
            return {"type": "string", "format": "binary"}
    return None


def _saved_responses(item: Json) -> Iterator[tuple[str, Json]]:
    saved = item.get("response")
    for response in saved if isinstance(saved, list) else ():
        if isinstance(response, dict) and (example := _example_in(response.get("body"))):
            schema = _schema_of_example(example, with_values=False)  # They may be a real customer's.
            yield str(response.get("code") or 200), {"content": {"application/json": {"schema": schema}}}


def _example_in(source: Any) -> Any:
    """Return the value of Postman's JSON, which may have comments and bare variables, or None."""
    with suppress(Unreadable):
        plain = _STRING_COMMENT_OR_VARIABLE.sub(
            lambda found: found[1] or "null" * bool(found[2]), str(source)
        )
        return decode_json(plain)
    return None


def _schema_of_example(value: Any, *, with_values: bool = True) -> Json:
    match value:
        case None:
            return {}
        case dict():
            fields = {key: _schema_of_example(child, with_values=with_values) for key, child in value.items()}
            return {"type": "object", "properties": fields}
        case [dict(), *_]:
            merged = {key: child for each in value if isinstance(each, dict) for key, child in each.items()}
            return {"type": "array", "items": _schema_of_example(merged, with_values=with_values)}
        case list():
            return {
                "type": "array",
                "items": _schema_of_example(next(iter(value), None), with_values=with_values),
            }
        case str() if named := _TYPE_NAME.fullmatch(value):
            is_numeric = named[1] in ("integer", "long", "number", "double", "float", "boolean")
            return {"type": named[1] if is_numeric else "string"}
    is_shown = with_values and value != "" and not _VARIABLE.search(str(value))
    return {"type": _TYPES[type(value)]} | ({"examples": [value]} if is_shown else {})


def _description(owner: Json) -> str:
    given = owner.get("description")
    return str((given.get("content") if isinstance(given, dict) else given) or "").strip()


def _slug(name: str) -> str:
    return re.sub(r"\W+", "_", name).strip("_").lower()
