"""Specs often describe an id's format once, and leave it bare elsewhere. The bare ones borrow it."""

from collections.abc import Iterable

from synth.phrasing.details import label
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, type_of

_FORMAT_KEYS = ("pattern", "examples")


class IdFormats:
    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_label: dict[str, Json] = {}
        for tool in tools:
            for name, schema in tool.properties.items():
                known = {key: schema[key] for key in _FORMAT_KEYS if key in schema}
                if known and is_id_field(name) and label(tool, name) != "ID":
                    self._by_label.setdefault(label(tool, name), known)

    def fill_in(self, tool: Tool) -> Tool:
        """A copy to draw values for. Dialogues show the tool as the catalogue has it."""
        return tool.model_copy(update={"parameters": self._filled(tool, "", tool.parameters)})

    def _filled(self, tool: Tool, name: str, schema: Json) -> Json:
        if "properties" in schema:
            properties = schema["properties"].items()
            return schema | {"properties": {key: self._filled(tool, key, child) for key, child in properties}}
        if isinstance(schema.get("items"), dict):
            return schema | {"items": self._filled(tool, name, schema["items"])}
        is_bare = type_of(schema) == "string" and not any(key in schema for key in _FORMAT_KEYS)
        return schema | self._by_label.get(label(tool, name), {}) if is_bare else schema
