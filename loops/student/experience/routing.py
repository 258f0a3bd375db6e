"""Which of several equivalent tools is the cheapest adequate one, learnt by giving each the same calls."""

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
    """How many of those calls it met itself, and how many each cheaper equivalent did."""
    preferred: str


def cheaper_equivalents(tool: Tool, tools: Mapping[str, Tool]) -> list[Tool]:
    """Cheapest first."""
    rivals = (tools[name] for name in tool.equivalents if name in tools)
    return sorted((each for each in rivals if each.cost < tool.cost), key=lambda each: (each.cost, each.name))


def learn_route(
    tool: Tool,
    rivals: Sequence[Tool],
    calls: Sequence[tuple[Json, date]],
    executor: Executor,
    earlier: Route | None,
    adequate: float,
) -> Route:
    served = {
        each.name: (earlier.served.get(each.name, 0) if earlier else 0) + _served(each, tool, calls, executor)
        for each in (tool, *rivals)
    }
    good_enough = (each.name for each in rivals if served[each.name] >= max(adequate * served[tool.name], 1))
    tried = len(calls) + (earlier.tried if earlier else 0)
    return Route(tool=tool.name, tried=tried, served=served, preferred=next(good_enough, tool.name))


def _served(tool: Tool, standard: Tool, calls: Iterable[tuple[Json, date]], executor: Executor) -> int:
    jobs = [
        PendingCall(
            ToolSimulator(today, seeded(arguments)),
            tool,
            Call(name=tool.name, arguments=arguments),
            dialogue=content_id(standard.name, tool.name, number),
        )
        for number, (arguments, today) in enumerate(calls)
        if not schema_violations(arguments, tool)
    ]
    return sum(_is_adequate(result, standard) for result in executor.run(jobs))


def _is_adequate(result: RealResult, standard: Tool) -> bool:
    """It must hold whatever the dearer tool promises."""
    fields = {name for row in objects_in(result.value) for name in row}
    promised = (standard.output or {}).get("required", ())
    return result.value not in (None, "", [], {}) and not result.has_failed and fields.issuperset(promised)
