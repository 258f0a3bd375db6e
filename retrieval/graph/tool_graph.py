"""How tools relate: which look alike, which are interchangeable, and whose output fits whose input.

Likeness comes from nearest neighbours, and fit from an inverted index, so no step looks at all pairs.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from retrieval.graph.equivalence import do_same_job
from retrieval.graph.ports import Port, PortKey, input_ports, output_ports
from retrieval.search.index import ToolIndex
from toolchat.records import Tool

NEIGHBOURS = 10
SIMILAR = 0.6
EQUIVALENT = 0.7
"""Similarity alone never makes two tools equivalent: `daily` and `monthly` reports are closer than that."""


@dataclass(frozen=True)
class Feed:
    producer: str
    field: str
    """A dotted path into the producer's result."""
    consumer: str
    argument: str


class ToolGraph:
    def __init__(self, index: ToolIndex) -> None:
        self.tools = index.tools
        self._similar: dict[str, dict[str, float]] = {name: {} for name in index.names}
        similarities, rows = index.nearest(index.vectors, NEIGHBOURS + 1)
        for name, nearness, others in zip(index.names, similarities.tolist(), rows.tolist(), strict=True):
            for exact, row in zip(nearness, others, strict=True):
                similarity, other = round(exact, 4), index.names[row]
                if row >= 0 and similarity >= SIMILAR and other != name:
                    self._similar[name][other] = self._similar[other][name] = similarity

        self.inputs: dict[str, list[Port]] = {}
        self.outputs: dict[str, list[Port]] = {}
        self._consumers: dict[PortKey, list[tuple[str, Port]]] = defaultdict(list)
        self._producers: dict[PortKey, list[tuple[str, Port]]] = defaultdict(list)
        self._link_ports()

    def similar(self, name: str) -> list[tuple[str, float]]:
        """Return the tools that are close to this one in meaning, nearest first, with their similarities."""
        return sorted(self._similar[name].items(), key=lambda edge: (-edge[1], edge[0]))

    def equivalent(self, name: str) -> list[str]:
        """Return the tools that would serve as well, cheapest first."""
        tool = self.tools[name]
        close = (self.tools[other] for other, similarity in self.similar(name) if similarity >= EQUIVALENT)
        return [
            other.name for other in sorted(close, key=lambda other: other.cost) if do_same_job(tool, other)
        ]

    def feeds(self, name: str) -> Iterator[Feed]:
        """Yield the other tools' arguments that this tool's result can fill."""
        for output in self.outputs[name]:
            for consumer, argument in self._consumers.get(output.key, ()):
                if consumer != name and _can_fill(output, argument):
                    yield Feed(name, output.path, consumer, argument.path)

    def fed_by(self, name: str) -> Iterator[Feed]:
        """Yield the other tools' result fields that can fill this tool's arguments."""
        for argument in self.inputs[name]:
            for producer, output in self.producers(argument.key):
                if producer != name and _can_fill(output, argument):
                    yield Feed(producer, output.path, name, argument.path)

    def producers(self, key: PortKey) -> list[tuple[str, Port]]:
        """Return each tool whose result holds this key, with the field."""
        return self._producers.get(key, [])

    def _link_ports(self) -> None:
        """Index every tool's arguments and result fields by their keys."""
        inputs = {name: input_ports(tool) for name, tool in self.tools.items()}
        outputs = {name: output_ports(tool) for name, tool in self.tools.items()}
        ids = {
            port.key for ports in (*inputs.values(), *outputs.values()) for port in ports if port.key.is_id
        }

        def resolved(port: Port, tool: Tool) -> Port:
            """Where an API has a `customer id`, its routes' bare `customer` is one too."""
            as_id = PortKey(f"{port.key.words} id", tool.family)
            return Port(port.path, as_id, port.is_numeric) if tool.route and as_id in ids else port

        for name, tool in self.tools.items():
            self.inputs[name] = [resolved(port, tool) for port in inputs[name]]
            # A tool that must be given a value has not found it out by repeating it.
            echoed = {port.key for port in self.inputs[name] if port.path in tool.required}
            found = (resolved(port, tool) for port in outputs[name])
            self.outputs[name] = [port for port in found if port.key not in echoed]
            for ports, users in ((self.inputs[name], self._consumers), (self.outputs[name], self._producers)):
                for port in ports:
                    users[port.key].append((name, port))


def _can_fill(output: Port, argument: Port) -> bool:
    """Whether a result's field can fill an argument: it is an id, or both or neither are numbers."""
    return output.key.is_id or output.is_numeric == argument.is_numeric
