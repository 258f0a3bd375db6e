"""Tool lists, and the tools that a dialogue file offers, with their schemas made self-contained."""

from collections.abc import Iterable, Iterator
from typing import Any

from retrieval.catalogue.readers.references import References
from retrieval.catalogue.readers.schemas import inline_input_schema, inline_output_schema
from toolchat.errors import Unreadable
from toolchat.formats.dialects.table import is_translated
from toolchat.formats.dialogues.reading import DatasetContext, is_dialogue, read_transcript
from toolchat.formats.fields import first_of
from toolchat.formats.keywords import Report
from toolchat.formats.tools import listed_tools, read_tool, tool_entries
from toolchat.identity import content_id
from toolchat.records import Json, Note, Tool


class ListReader:
    """Reads lists of tools, and skips those it has seen, as a dialogue file repeats them in every row."""

    def __init__(
        self, location: str = "", *, fetch_remote: bool = False, context: DatasetContext | None = None
    ) -> None:
        self._location, self._fetch_remote, self._context = location, fetch_remote, context
        self._seen: set[str] = set()

    def read(self, holder: Any, place: str, parent: str | None = None) -> Iterator[Tool | Note]:
        """Yield the new tools in a list or a row, with notes on what was skipped or simplified."""
        parent = _server_name(holder) or parent
        try:
            entries = list(_tool_definitions(holder, self._context))
        except Unreadable as error:
            yield Note(kind="skipped", place=place, cause=str(error))
            return
        for number, entry in enumerate(entries, 1):
            if (key := content_id(entry, parent)) in self._seen:
                continue
            self._seen.add(key)
            causes: list[str] = []
            try:
                tool = entry if isinstance(entry, Tool) else read_tool(entry, causes.append)
                tool = self.self_contained(tool, causes.append)
            except Unreadable as error:
                where = f"{place}, tool {number}" if len(entries) > 1 else place
                yield Note(kind="skipped", place=where, cause=str(error))
                continue
            yield tool.model_copy(update={"parent": tool.parent or parent})
            yield from (
                Note(kind="simplified", place=tool.name, cause=text) for text in dict.fromkeys(causes)
            )

    def self_contained(self, tool: Tool, report: Report) -> Tool:
        """Return the tool with its `$ref`s inlined, so that each argument's schema can be used alone."""
        schema = inline_input_schema(tool.parameters, self._references(tool.parameters), report)
        branches = [*schema.get("anyOf", []), *schema.get("oneOf", [])]
        properties = schema.get("properties", {})
        implied = [
            *schema.get("required", []),
            *(name for branch in branches for name in branch.get("properties", {})),
        ]
        undeclared: Json = {name: {} for name in implied if name not in properties}
        parameters = {"type": "object"} | schema | {"type": "object", "properties": properties | undeclared}
        output = inline_output_schema(tool.output, self._references(tool.output)) if tool.output else None
        return tool.model_copy(update={"parameters": parameters, "output": output})

    def _references(self, schema: Json) -> References:
        return References(schema, self._location, fetch_remote=self._fetch_remote)


def _tool_definitions(holder: Any, context: DatasetContext | None) -> Iterable[Any]:
    # Hermes and Seal-Tools rows keep their tools elsewhere than under a key.
    is_listed = is_dialogue(holder) and (listed_tools(holder) is not None or "name" in holder)
    if is_dialogue(holder) and (is_translated(holder) or not is_listed):
        return read_transcript(holder, lambda _: None, context).tools
    return tool_entries(holder)


def _server_name(holder: Any) -> str | None:
    """Return the server's name in a saved MCP tool list, or None."""
    match first_of(holder, "server_info", "serverInfo") if isinstance(holder, dict) else None:
        case {"name": str(name)}:
            return name.replace("/", " ")
    return None
