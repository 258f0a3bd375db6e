"""The cheapest chains of calls that end in a given tool, found by A* search backwards from it."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from retrieval.graph.ports import PortKey
from retrieval.graph.tool_graph import ToolGraph
from toolchat.errors import WorkError
from toolchat.text.words import spaced

MAX_STATES = 200_000


@dataclass(frozen=True)
class ChainStep:
    tool: str
    sources: dict[str, tuple[str, str]]
    """For each argument that an earlier step supplies, that step's tool and the field of its result."""


@dataclass(frozen=True)
class Chain:
    steps: tuple[ChainStep, ...]
    cost: float


def cheapest_chains(graph: ToolGraph, goal: str, have: Collection[str] = (), count: int = 1) -> list[Chain]:
    """Return the cheapest chains of look-ups that supply the ids which `goal` needs, and end in it.

    The user can state any value but an id, unless `have` names it. Only look-ups come before the goal:
    creating an order yields an id, but not the one that was wanted."""
    return list(islice(_ChainSearch(graph, have).chains([goal, *graph.equivalent(goal)], count), count))


class _ChainSearch:
    def __init__(self, graph: ToolGraph, have: Collection[str]) -> None:
        self.graph, self.have = graph, {spaced(name) for name in have}

    def chains(self, goals: list[str], visits_allowed: int) -> Iterator[Chain]:
        """Yield the chains that end in any of the goals, cheapest first.

        A state is the set of ids still needed. A look-up put in front swaps its outputs for its inputs."""
        floor = self._cost_lower_bounds(frozenset().union(*map(self._missing_ids, goals)))
        queue: list[tuple[float, int, tuple[str, ...], float, frozenset[PortKey]]] = []

        def push(tools: tuple[str, ...], spent: float, needs: frozenset[PortKey]) -> None:
            if needs <= floor.keys():
                spent += self.graph.tools[tools[0]].cost
                estimate = spent + max((floor[key] for key in needs), default=0)
                heapq.heappush(queue, (estimate, len(tools), tools, spent, needs))

        for goal in goals:
            push((goal,), 0, self._missing_ids(goal))
        visits: Counter[frozenset[PortKey]] = Counter()
        found: list[set[str]] = []
        while queue:
            *_, tools, spent, needs = heapq.heappop(queue)
            if not needs and not any(earlier <= set(tools) for earlier in found):
                found.append(set(tools))
                yield self._build_chain(tools, spent)
            visits[needs] += 1
            if len(queue) > MAX_STATES:
                raise WorkError(f"There are too many ways to reach {goals[0]}. Name more ids as known.")
            if visits[needs] <= 4 * visits_allowed - 3:  # Later visits lead to the dearer chains.
                for tool in {tool for key in needs for tool in self._suppliers(key)} - set(tools):
                    supplied = {port.key for port in self.graph.outputs[tool]}
                    push((tool, *tools), spent, needs - supplied | self._missing_ids(tool))

    def _missing_ids(self, tool: str) -> frozenset[PortKey]:
        """Return the ids that a tool requires and the user does not have."""
        required = self.graph.tools[tool].required
        ports = (port for port in self.graph.inputs[tool] if port.key.is_id and port.path in required)
        return frozenset(port.key for port in ports if not {spaced(port.path), port.key.words} & self.have)

    def _suppliers(self, key: PortKey) -> list[str]:
        """Return the read-only tools whose results hold this id."""
        return [tool for tool, _ in self.graph.producers(key) if self.graph.tools[tool].risk == "read"]

    def _cost_lower_bounds(self, wanted: frozenset[PortKey]) -> dict[PortKey, float]:
        """Return the least that getting each id can cost. One that cannot be had at all is left out."""
        offers: dict[PortKey, list[tuple[float, frozenset[PortKey]]]] = {}
        pending = list(wanted)
        while pending:
            if (key := pending.pop()) not in offers:
                offers[key] = [
                    (self.graph.tools[tool].cost, self._missing_ids(tool)) for tool in self._suppliers(key)
                ]
                pending += {need for _, needs in offers[key] for need in needs}
        floor: dict[PortKey, float] = {}
        while True:
            prices = {
                key: [
                    cost + max(map(floor.__getitem__, needs), default=0)
                    for cost, needs in ways
                    if needs <= floor.keys()
                ]
                for key, ways in offers.items()
            }
            lowered = {key: min(options) for key, options in prices.items() if options}
            if lowered == floor:
                return floor
            floor = lowered

    def _build_chain(self, tools: tuple[str, ...], cost: float) -> Chain:
        """Return the chain for these tools, with the earlier result that supplies each id."""
        steps: list[ChainStep] = []
        latest: dict[PortKey, tuple[str, str]] = {}
        for tool in tools:
            ports = (port for port in self.graph.inputs[tool] if port.path in self.graph.tools[tool].required)
            steps.append(
                ChainStep(
                    tool,
                    {port.path: latest[port.key] for port in ports if port.key in self._missing_ids(tool)},
                )
            )
            latest |= {port.key: (tool, port.path) for port in self.graph.outputs[tool]}
        return Chain(tuple(steps), round(cost, 6))
