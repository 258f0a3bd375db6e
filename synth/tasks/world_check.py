"""What a world models, and whether the tasks that it gives pass their self-tests."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from random import Random

from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.settings import PlanSettings
from synth.task import Task, UserRequest
from synth.tasks.arguments import SamplingError
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.checks import self_test, with_checks
from synth.tasks.policy_contrast_pairs import sample_rule_twins
from synth.tasks.requests import RequestSampler, sample_stray_writes
from synth.tasks.walking import Walk
from synth.world.spec import TODAY, PolicySentence
from synth.world.world import World
from toolchat.identity import seeded
from toolchat.progress import track
from toolchat.records import Record, Tool

TASKS_PER_TOOL, _TRIES = 5, 40


class WorldReport(Record):
    entities: int
    records: int
    modelled: dict[str, str]
    """What each tool does."""
    not_modelled: dict[str, str]
    """Why not, for each."""
    tasks: int
    kinds: dict[str, int]
    """Of the tasks that passed."""
    failed: list[tuple[str, str]]
    """The tool and the cause, for each task that failed its self-test."""
    without_tasks: dict[str, str]
    """The tools that are modelled, and the policy's conditions, for which no task could be made, and why."""
    policy: list[PolicySentence]


def check_tasks(world: World) -> WorldReport:
    """Make a few tasks for each modelled tool and each condition, and run their self-tests."""
    tools = [tool for name, tool in world.tools.items() if world.models(name)]
    usable = [tool.name for tool in tools if not tool.is_barred]
    catalogue, strays = (
        PlannerCatalogue(world, world.tools, usable, SamplingWeights()),
        sample_stray_writes(world),
    )
    kinds, failed, without_tasks = Counter[str](), [], dict[str, str]()
    for tool in track(tools, "self-tests"):
        causes: dict[str, str] = {}
        for number, needs in enumerate(_sample_requests(tool, catalogue, causes)):
            task = Task(
                id=f"{tool.name}-{number}",
                number=number,
                round=0,
                split="train",
                tools=(),
                targets=(),
                needs=tuple(needs),
                today=TODAY,
            )
            task = with_checks(task, world)
            problem = self_test(task, world, strays, seeded(task.id))
            kinds[task.kind] += not problem
            failed += [(tool.name, problem)] if problem else []
        without_tasks |= causes
    return WorldReport(
        entities=len(world.entities),
        records=sum(len(table.keys) for table in world.tables.values()),
        modelled={tool.name: world.behaviours[tool.name].does or "" for tool in tools},
        not_modelled={name: found.reason or "" for name, found in world.behaviours.items() if not found.does},
        tasks=kinds.total() + len(failed),
        kinds=dict((+kinds).most_common()),
        failed=failed,
        without_tasks=without_tasks,
        policy=world.spec.settings.policy,
    )


def _sample_requests(
    tool: Tool, catalogue: PlannerCatalogue, causes: dict[str, str]
) -> Iterator[list[UserRequest]]:
    """Yield the requests of each of a tool's tasks. `causes` is told of what gave none."""
    settings = PlanSettings()

    def start(rng: Random) -> RequestSampler:
        return RequestSampler(
            Walk(catalogue, catalogue.world.start(), settings.nested, SeedExamples(), rng), settings
        )

    made = 0
    for attempt in range(0 if tool.is_barred else _TRIES):
        with suppress(SamplingError):
            yield start(seeded(tool.name, attempt)).conversation(
                "confirm" if tool.needs_consent else "call", tool
            )
            if (made := made + 1) == TASKS_PER_TOOL:
                break
    if not (made or tool.is_barred):
        causes[tool.name] = "none of its calls succeeded and had an effect"
    for rule in (rule for rule in tool.rules if rule.that):
        try:
            yield from sample_rule_twins(rule, tool, lambda number: start(seeded(tool.name, number)))
        except SamplingError:
            causes[rule.name] = "few records or none are on one of its sides, or no tool shows what it reads"
