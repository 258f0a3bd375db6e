"""Learn which of several equivalent tools is the cheapest adequate one, by giving each the same calls."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from reward.grading.checks import schema_violations
from synth.values.results import objects_in
from synth.world.executor import Executor, PendingCall
from synth.world.real import RealResult
from synth.world.simulator import ToolSimulator
from toolchat.identity import content_id, seeded
from toolchat.records import Call, Json, Record, Tool

CALLS_PER_ROUND = 8


class Route(Record):
    tool: str
    tried: int
    served: dict[str, int]
    """How many of those calls got an adequate result from the tool, and from each cheaper equivalent."""
    preferred: str


def cheaper_equivalents(tool: Tool, tools: Mapping[str, Tool]) -> list[Tool]:
    equivalents = (tools[name] for name in tool.equivalents if name in tools)
    return sorted(
        (other for other in equivalents if other.cost < tool.cost), key=lambda other: (other.cost, other.name)
    )


def learn_route(
    tool: Tool,
    equivalents: Sequence[Tool],
    calls: Sequence[tuple[Json, date]],
    executor: Executor,
    earlier: Route | None,
    adequate: float,
) -> Route:
    """Try the calls on a tool and its cheaper equivalents, and return a route to the cheapest adequate one.

    The counts add to those of the `earlier` route.
    """
    served = {
        candidate.name: (earlier.served.get(candidate.name, 0) if earlier else 0)
        + _count_adequate_results(candidate, tool, calls, executor)
        for candidate in (tool, *equivalents)
    }
    good_enough = (
        other.name for other in equivalents if served[other.name] >= max(adequate * served[tool.name], 1)
    )
    tried = len(calls) + (earlier.tried if earlier else 0)
    return Route(tool=tool.name, tried=tried, served=served, preferred=next(good_enough, tool.name))


def _count_adequate_results(
    tool: Tool, original: Tool, calls: Iterable[tuple[Json, date]], executor: Executor
) -> int:
    """Run the calls on `tool`, and return how many results could stand in for those of `original`."""
    pending = [
        PendingCall(
            ToolSimulator(today, seeded(arguments)),
            tool,
            Call(name=tool.name, arguments=arguments),
            dialogue=content_id(original.name, tool.name, number),
        )
        for number, (arguments, today) in enumerate(calls)
        if not schema_violations(arguments, tool)
    ]
    return sum(_is_adequate(result, original) for result in executor.run(pending))


def _is_adequate(result: RealResult, original: Tool) -> bool:
    """Whether a result is successful, not empty, and has every field that `original` requires."""
    fields = {name for row in objects_in(result.value) for name in row}
    promised = (original.output or {}).get("required", ())
    return result.value not in (None, "", [], {}) and not result.has_failed and fields.issuperset(promised)
