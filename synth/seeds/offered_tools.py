"""Pick tools to offer in a conversation whose file lists none. The called ones alone would be a hint."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from synth.settings import PlanSettings
from toolchat.records import Message, Tool

if TYPE_CHECKING:
    from retrieval.search.hybrid import ToolSearch


class OfferedToolPicker:
    def __init__(self, catalogue: Sequence[Tool], settings: PlanSettings, embedder: str) -> None:
        self._tools = {tool.name: tool for tool in catalogue}
        self._settings, self._embedder = settings, embedder

    def for_conversation(self, messages: Sequence[Message]) -> list[Tool]:
        """Return the tools that it calls, those that a search for its words finds, and their companions."""
        count = self._settings.tools_per_dialogue
        if self._settings.offer == "fixed" or len(self._tools) <= count:
            return list(self._tools.values())
        said = " ".join(message.content for message in messages if message.role == "user")
        found = (
            [hit.tool.name for hit in next(self._search.search_many([said], count))] if said.strip() else []
        )
        called = {call.name for message in messages for call in message.calls if call.name in self._tools}
        names = called | set([name for name in found if name not in called][: max(count - len(called), 1)])
        names |= {other for name in {*called, *found[:1]} for other in self._tools[name].companions}
        return [tool for name, tool in self._tools.items() if name in names]

    @cached_property
    def _search(self) -> "ToolSearch":
        from retrieval.search.hybrid import ToolSearch
        from retrieval.search.index import ToolIndex

        return ToolSearch(ToolIndex.build(list(self._tools.values()), self._embedder))
