"""Tool lists, and the tools that a dialogue file offers, with their schemas made self-contained."""

from collections.abc import Iterable, Iterator
from typing import Any

from retrieval.catalogue.readers.references import References
from retrieval.catalogue.readers.schemas import read_input, read_output
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.reading import Companions, is_dialogue, read_transcript
from toolchat.formats.fields import first_of
from toolchat.formats.keywords import Report
from toolchat.formats.tools import listed_tools, read_tool, tool_entries
from toolchat.identity import content_id
from toolchat.records import Json, Note, Tool


class ListReader:
    """Remembers what it has read, since a dialogue file repeats its tools in row after row."""

    def __init__(
        self, location: str = "", *, fetch_remote: bool = False, companions: Companions | None = None
    ) -> None:
        self._location, self._fetch_remote, self._companions = location, fetch_remote, companions
        self._seen: set[str] = set()

    def read(self, holder: Any, place: str, parent: str | None = None) -> Iterator[Tool | Note]:
        parent = _server_name(holder) or parent
        try:
            entries = list(_entries(holder, self._companions))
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
                Note(kind="simplified", place=tool.name, cause=each) for each in dict.fromkeys(causes)
            )

    def self_contained(self, tool: Tool, report: Report) -> Tool:
        """Each argument then has a schema that can be used on its own."""
        schema = read_input(tool.parameters, self._references(tool.parameters), report)
        branches = [*schema.get("anyOf", []), *schema.get("oneOf", [])]
        properties = schema.get("properties", {})
        implied = [
            *schema.get("required", []),
            *(name for branch in branches for name in branch.get("properties", {})),
        ]
        undeclared: Json = {name: {} for name in implied if name not in properties}
        parameters = {"type": "object"} | schema | {"type": "object", "properties": properties | undeclared}
        output = read_output(tool.output, self._references(tool.output)) if tool.output else None
        return tool.model_copy(update={"parameters": parameters, "output": output})

    def _references(self, schema: Json) -> References:
        return References(schema, self._location, fetch_remote=self._fetch_remote)


def _entries(holder: Any, companions: Companions | None) -> Iterable[Any]:
    # Hermes and Seal-Tools rows keep their tools elsewhere than under a key.
    if is_dialogue(holder) and listed_tools(holder) is None and "name" not in holder:
        return read_transcript(holder, lambda _: None, companions).tools
    return tool_entries(holder)


def _server_name(holder: Any) -> str | None:
    match first_of(holder, "server_info", "serverInfo") if isinstance(holder, dict) else None:
        case {"name": str(name)}:
            return name.replace("/", " ")
    return None
