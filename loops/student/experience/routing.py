"""Learn which of several equivalent tools is the cheapest adequate one, by giving each the same calls."""

from collections.abc import Iterable, Mapping, Sequence

from reward.grading.checks import schema_violations
from synth.execution.executor import WORLD, Executor, PendingCall
from synth.execution.real import RealResult
from synth.task import Task
from synth.world.reading import objects_in
from synth.world.world import World
from toolchat.identity import content_id
from toolchat.records import Call, Record, Tool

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
    tasks: Sequence[Task],
    world: World,
    executor: Executor,
    earlier: Route | None,
    adequate: float,
) -> Route:
    """Try the tasks' calls on a tool and its cheaper equivalents, and route to the cheapest adequate one.

    The counts add to those of the `earlier` route.
    """
    served = {
        candidate.name: (earlier.served.get(candidate.name, 0) if earlier else 0)
        + _count_adequate_results(candidate, tool, tasks, world, executor)
        for candidate in (tool, *equivalents)
    }
    good_enough = (
        other.name for other in equivalents if served[other.name] >= max(adequate * served[tool.name], 1)
    )
    tried = len(tasks) + (earlier.tried if earlier else 0)
    return Route(tool=tool.name, tried=tried, served=served, preferred=next(good_enough, tool.name))


def _count_adequate_results(
    tool: Tool, original: Tool, tasks: Iterable[Task], world: World, executor: Executor
) -> int:
    """Give `tool` each task's call, and return how many results could stand in for those of `original`."""
    pending = []
    for number, task in enumerate(tasks):
        call = Call(name=tool.name, arguments=task.needs[0].goals[0].arguments)
        if not schema_violations(call.arguments, tool):
            result = (
                world.call(world.start(task.today, task.state), call) if world.models(tool.name) else None
            )
            dialogue = content_id(original.name, tool.name, number)
            pending.append(
                PendingCall(tool, call, result and RealResult(result.value, WORLD), dialogue=dialogue)
            )
    return sum(_is_adequate(result, original) for result in executor.run(pending))


def _is_adequate(result: RealResult, original: Tool) -> bool:
    """Whether a result is successful, not empty, and has every field that `original` requires."""
    fields = {name for row in objects_in(result.value) for name in row}
    promised = (original.output or {}).get("required", ())
    return result.value not in (None, "", [], {}) and not result.has_failed and fields.issuperset(promised)
