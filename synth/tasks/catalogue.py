"""The catalogue as a planner sees it: which arguments are ids, and which tools can find them."""

from collections.abc import Mapping
from random import Random

from retrieval.graph.tool_graph import Feed, ToolGraph
from retrieval.search.index import ToolIndex
from synth.sampling_weights import SamplingWeights
from synth.tasks.id_formats import IdFormats
from synth.values.drawing import draw
from synth.values.ids import id_nouns, is_recitable
from synth.values.kinds import Scene
from toolchat.records import Json, Tool
from toolchat.text.words import spaced, split_words

_WRAPPERS = {"data", "item", "result", "record", "member"}
_NEIGHBOURS = 12


class PlannerCatalogue:
    """What one split may call, and how those tools relate."""

    def __init__(
        self,
        index: ToolIndex,
        callable_tools: Mapping[str, Tool],
        ambient: Mapping[str, Json],
        steering: SamplingWeights,
    ) -> None:
        self.index, self.callable, self.ambient = index, callable_tools, ambient
        """`ambient` holds the schemas of the arguments that the runtime gives to nearly every call."""
        self.sampling_weights = steering
        self.hand_offs = {rule.to for tool in index.tools.values() for rule in tool.rules if rule.to}
        self.graph, self.id_formats = ToolGraph(index), IdFormats(index.tools.values())

    def nouns(self, tool: Tool) -> dict[str, str]:
        return {name: noun for name, noun in id_nouns(tool, self.graph).items() if name not in self.ambient}

    def internal_ids(self, tool: Tool) -> list[str]:
        schemas, scene = self.id_formats.fill_in(tool).properties, Scene(Random(0))
        samples = {name: draw(name, schemas[name], scene, required=True) for name in self.nouns(tool)}
        return [name for name, value in samples.items() if not is_recitable(value, schemas[name])]

    def look_ups(self, tool: Tool, argument: str) -> list[Feed]:
        """The reads that find this kind of thing, as opposed to those that only mention one."""
        feeds = (feed for feed in self.graph.fed_by(tool.name) if feed.argument == argument)
        reads = (
            feed
            for feed in feeds
            if feed.producer in self.callable
            and self.callable[feed.producer].risk == "read"
            and not self.callable[feed.producer].rules
        )
        return [feed for feed in reads if self.is_own_id(feed)]

    def is_own_id(self, feed: Feed) -> bool:
        noun = self.nouns(self.index.tools[feed.consumer]).get(feed.argument, "")
        *parents, field = (spaced(part).removesuffix("s") for part in feed.field.split("."))
        if not noun or len(parents) > 1 or field not in ("id", "sid", f"{noun} id"):
            return False
        about = {word.removesuffix("s") for word in split_words(feed.producer)}
        return parents == [noun] or (set(parents) <= _WRAPPERS and set(noun.split()) <= about)

    def neighbours(self, tool: Tool) -> list[Tool]:
        return [
            other for other, _ in self.index.neighbours(tool.name, _NEIGHBOURS) if other.name in self.callable
        ]
