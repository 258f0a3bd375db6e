"""OpenAI-style tool lists, with or without the `{"type": "function", "function": ...}` wrapper."""

from typing import Any

from retrieval.risk import infer_risk
from retrieval.schemas import SchemaReader, Unreadable, checked, mapping
from toolchat.records import Json, Reject, Tool
from toolchat.schemas import type_of

_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema")


def read_function(entry: Any, place: str) -> Tool | Reject:
    try:
        function = mapping(mapping(entry, "the entry").get("function", entry), "function")
        name = function.get("name")
        if not isinstance(name, str) or not name.strip():
            raise Unreadable("the tool has no name")
        source: Any = next((function[key] for key in _SCHEMA_KEYS if function.get(key)), {})
        schema = SchemaReader(mapping(source, "parameters")).read(source)
        if source and type_of(checked(schema)) != "object":
            raise Unreadable("parameters is not the JSON Schema of an object")
    except Unreadable as error:
        return Reject(id=place, reason="unreadable", detail=str(error))
    properties = schema.get("properties", {})
    undeclared: Json = {name: {} for name in schema.get("required", []) if name not in properties}
    return Tool(
        name=name,
        description=str(function.get("description") or "").strip(),
        parameters={"type": "object"} | schema | {"properties": properties | undeclared},
        risk=infer_risk(name),
    )
