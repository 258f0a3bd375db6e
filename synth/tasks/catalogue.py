"""The catalogue as a planner sees it: which arguments are ids, and which tools can find them."""

from collections.abc import Iterable, Mapping
from random import Random

from retrieval.graph.tool_graph import Feed, ToolGraph
from retrieval.search.index import ToolIndex
from synth.phrasing.details import label
from synth.sampling_weights import SamplingWeights
from synth.values.drawing import draw
from synth.values.ids import id_nouns, is_recitable
from synth.values.kinds import Scene
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, type_of
from toolchat.text.words import spaced, split_words

_WRAPPERS = {"data", "item", "result", "record", "member"}
_NEIGHBOURS = 12


_FORMAT_KEYS = ("pattern", "examples")


class IdFormats:
    """Copies an id's format to every argument that takes that id, as specs often give it only once."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        self._by_label: dict[str, Json] = {}
        for tool in tools:
            for name, schema in tool.properties.items():
                known = {key: schema[key] for key in _FORMAT_KEYS if key in schema}
                if known and is_id_field(name) and label(tool, name) != "ID":
                    self._by_label.setdefault(label(tool, name), known)

    def fill_in(self, tool: Tool) -> Tool:
        """Return a copy of a tool whose id arguments have known formats, for sampling values only."""
        return tool.model_copy(update={"parameters": self._fill_schema(tool, "", tool.parameters)})

    def _fill_schema(self, tool: Tool, name: str, schema: Json) -> Json:
        if "properties" in schema:
            properties = schema["properties"].items()
            return schema | {
                "properties": {key: self._fill_schema(tool, key, child) for key, child in properties}
            }
        if isinstance(schema.get("items"), dict):
            return schema | {"items": self._fill_schema(tool, name, schema["items"])}
        is_bare = type_of(schema) == "string" and not any(key in schema for key in _FORMAT_KEYS)
        return schema | self._by_label.get(label(tool, name), {}) if is_bare else schema


class PlannerCatalogue:
    """What one split may call, and how those tools relate."""

    def __init__(
        self,
        index: ToolIndex,
        callable_tools: Mapping[str, Tool],
        ambient: Mapping[str, Json],
        sampling_weights: SamplingWeights,
    ) -> None:
        self.index, self.callable, self.ambient = index, callable_tools, ambient
        """`ambient` holds the schemas of the arguments that the runtime gives to nearly every call."""
        self.sampling_weights = sampling_weights
        self.hand_offs = {rule.to for tool in index.tools.values() for rule in tool.rules if rule.to}
        self.graph, self.id_formats = ToolGraph(index), IdFormats(index.tools.values())

    def nouns(self, tool: Tool) -> dict[str, str]:
        """Return what each of a tool's id arguments is the id of, such as `order_id` to "order"."""
        return {name: noun for name, noun in id_nouns(tool, self.graph).items() if name not in self.ambient}

    def internal_ids(self, tool: Tool) -> list[str]:
        """Return the tool's id arguments that are not human-readable, so that no user would say them."""
        schemas, scene = self.id_formats.fill_in(tool).properties, Scene(Random(0))
        samples = {name: draw(name, schemas[name], scene, required=True) for name in self.nouns(tool)}
        return [name for name, value in samples.items() if not is_recitable(value, schemas[name])]

    def look_ups(self, tool: Tool, argument: str) -> list[Feed]:
        """Return the graph's edges from read tools that find the id which this argument takes."""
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
        """Whether the edge's field is the id of what its producer returns, and not of a related thing."""
        noun = self.nouns(self.index.tools[feed.consumer]).get(feed.argument, "")
        *parents, field = (spaced(part).removesuffix("s") for part in feed.field.split("."))
        if not noun or len(parents) > 1 or field not in ("id", "sid", f"{noun} id"):
            return False
        about = {word.removesuffix("s") for word in split_words(feed.producer)}
        return parents == [noun] or (set(parents) <= _WRAPPERS and set(noun.split()) <= about)

    def neighbours(self, tool: Tool) -> list[Tool]:
        """Return the most similar tools that this split may call."""
        return [
            other for other, _ in self.index.neighbours(tool.name, _NEIGHBOURS) if other.name in self.callable
        ]
