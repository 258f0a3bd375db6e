"""OpenAPI 3: each operation becomes one tool, with its parameters and body as one set of arguments."""

import re
from collections.abc import Iterator
from typing import Any

from retrieval.risk import infer_risk
from retrieval.schemas import SchemaReader, Unreadable, checked, mapping, sequence, unquoted
from toolchat.records import Json, Reject, Tool

MAX_NAME_LENGTH = 64
_METHODS = ("get", "put", "post", "delete", "patch", "head")
_RESERVED_HEADERS = {"accept", "content-type", "authorization"}

_Argument = tuple[str, str, Json, bool]
"""Where it is sent, its name, its schema, and whether it is required."""


def read_openapi(spec: Json) -> Iterator[Tool | Reject]:
    paths = spec.get("paths")
    for path, node in paths.items() if isinstance(paths, dict) else ():
        if path.startswith("x-"):
            continue
        try:
            item = SchemaReader(spec).follow(node, "the path")
        except Unreadable as error:
            yield Reject(id=path, reason="unreadable", detail=str(error))
            continue
        for method in (key for key in item if key in _METHODS):
            try:
                yield _read_operation(SchemaReader(spec), path, item, method)
            except Unreadable as error:
                yield Reject(id=f"{method.upper()} {path}", reason="unreadable", detail=str(error))


def _read_operation(reader: SchemaReader, path: str, item: Json, method: str) -> Tool:
    operation = mapping(item[method], "the operation")
    parameters = [sequence(owner.get("parameters") or [], "parameters") for owner in (item, operation)]
    arguments = [
        *_read_parameters(reader, [*parameters[0], *parameters[1]]),
        *_read_body(reader, operation.get("requestBody")),
    ]
    properties: Json = {}
    required = []
    for location, name, schema, is_required in arguments:
        key = f"{location}_{name}" if name in properties else name
        properties[key] = schema
        required += [key] * is_required

    name = re.sub(r"[^A-Za-z0-9-]+", "_", str(operation.get("operationId") or f"{method} {path}"))
    name = name.strip("_")[:MAX_NAME_LENGTH] or method
    return Tool(
        name=name,
        description=_describe(operation),
        parameters=checked({"type": "object", "properties": properties, "required": required}),
        risk=infer_risk(name, method),
        route=f"{method.upper()} {path}",
    )


def _describe(operation: Json) -> str:
    summary, details = (str(operation.get(key) or "").strip() for key in ("summary", "description"))
    if not details or details.startswith(summary.rstrip(".")):
        return details or summary
    return f"{summary.rstrip('.')}. {details}"


def _read_parameters(reader: SchemaReader, nodes: list[Any]) -> Iterator[_Argument]:
    parameters = (reader.follow(node, "a parameter") for node in nodes)
    # An operation's own parameter replaces its path's parameter of the same name and location.
    by_place = {(str(each.get("in", "query")), str(each.get("name") or "")): each for each in parameters}
    for (location, name), parameter in by_place.items():
        if not name:
            raise Unreadable("a parameter has no name")
        if location == "header" and name.lower() in _RESERVED_HEADERS:
            continue
        notes = {key: parameter[key] for key in ("description", "example", "deprecated") if key in parameter}
        schema = parameter.get("schema") or _media_schema(parameter)
        is_required = location == "path" or unquoted(parameter.get("required")) is True
        yield location, name, reader.read(mapping(schema, f"the schema of {name}") | notes), is_required


def _read_body(reader: SchemaReader, node: Any) -> Iterator[_Argument]:
    if not node:
        return
    body = reader.follow(node, "the request body")
    schema = reader.read(_media_schema(body))
    if "properties" in schema:
        for name, child in schema["properties"].items():
            yield "body", name, child, name in schema.get("required", [])
    elif schema:
        yield "request", "body", schema, unquoted(body.get("required")) is True


def _media_schema(owner: Json) -> Any:
    content = mapping(owner.get("content") or {}, "content")
    json_first = sorted(content, key=lambda media_type: "json" not in media_type)
    return mapping(content[json_first[0]] or {}, json_first[0]).get("schema", {}) if content else {}
