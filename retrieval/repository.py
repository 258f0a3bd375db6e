"""An index as a user meets it: searched by request, and walked as a graph."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from retrieval.graph.chains import Chain, cheapest_chains
from retrieval.graph.tool_graph import ToolGraph
from retrieval.search.hybrid import Hit, ToolSearch
from retrieval.search.index import ToolIndex
from toolchat.errors import InputError, did_you_mean
from toolchat.records import Tool


class ToolRepository:
    def __init__(self, index: ToolIndex, cross_encoder: str | None = None) -> None:
        self._index, self._cross_encoder = index, cross_encoder

    @property
    def tools(self) -> dict[str, Tool]:
        return self._index.tools

    @cached_property
    def graph(self) -> ToolGraph:
        return ToolGraph(self._index)

    def search(self, request: str, k: int = 10) -> list[Hit]:
        """Return the `k` tools that best serve a request, best first."""
        return next(self.search_many([request], k))

    def search_many(self, requests: Sequence[str], k: int = 10) -> Iterator[list[Hit]]:
        """Yield the best `k` tools for each request."""
        return self._search.search_many(requests, k)

    def chains(self, goal: str, have: Collection[str] = (), count: int = 1) -> list[Chain]:
        """Return the cheapest ways to call `goal` for a user who knows no ids but those in `have`."""
        if goal not in self.tools:
            remedy = did_you_mean(goal, self.tools) or "`toolhone tools search` finds names."
            raise InputError(goal, "there is no such tool", remedy)
        return cheapest_chains(self.graph, goal, have, count)

    @cached_property
    def _search(self) -> ToolSearch:
        return ToolSearch(self._index, self._cross_encoder)
