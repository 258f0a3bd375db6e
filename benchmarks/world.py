"""How much of a catalogue a world models with no language model, what its results hold, and how fast it is.

    python -P benchmarks/world.py --data FOLDER [--dialogues 300] [--only NAME ...]

`bare` and `fit` are shares of the successful results in unperturbed dialogues, from tools that return a body.
`bare by spec` is the part of `bare` in which the output schema has no field but ids.
`linked` is the share of verified dialogues in which a call takes a value that only an earlier result gave.
Times are CPU time on one core, for replays of the tasks' solutions in the world that made them.
"""

import argparse
import gc
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from retrieval.catalogue.reading import read_catalogue
from retrieval.search.index import ToolIndex
from reward.grading.history import failure_kind
from synth.drafts import Draft
from synth.sampling_weights import SamplingWeights
from synth.settings import PlanSettings
from synth.task import Task
from synth.tasks.planning import Planner
from synth.verification.tiers import apply_rules
from synth.world.building import world_of_tools
from synth.world.world import World
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Dialogue, Tool
from toolchat.schemas import fields_of, is_id_field, is_valid, leaves

CATALOGUES = {
    "Spotify": "catalogues/openapi/spotify.json",
    "Stripe": "catalogues/openapi/stripe.json",
    "Slack": "catalogues/openapi/slack.json",
    "Petstore": "catalogues/openapi/petstore.yaml",
    "GitHub": "catalogues/mcp/server-github.json",
    "SGD": "sgd/tools.json",
}
EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOOL_TOKENS = 1000
REPLAYS = 20
COLUMNS = (
    "catalogue",
    "modelled",
    "dialogues",
    "results",
    "bare",
    "bare by spec",
    "fit",
    "linked",
    "calls/s",
    "reset (ms)",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--dialogues", type=int, default=300, help="to plan for each catalogue")
    parser.add_argument("--only", nargs="+", choices=CATALOGUES, default=list(CATALOGUES))
    options = parser.parse_args()
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    for name in options.only:
        tools = read_catalogue([options.data / CATALOGUES[name]], max_tool_tokens=MAX_TOOL_TOKENS).tools
        print(f"| {name} | {' | '.join(measure(tools, options.dialogues))} |", flush=True)


def measure(tools: Sequence[Tool], count: int) -> list[str]:
    """Return one catalogue's cells of the table."""
    world = world_of_tools(tools)
    tasks = plan_tasks(world, tools, count)
    drafts = (draft for draft in write_dialogues(tasks, WriterContext()) if isinstance(draft, Draft))
    dialogues = [dialogue for dialogue in map(apply_rules, drafts) if isinstance(dialogue, Dialogue)]
    results = [found for dialogue in dialogues for found in results_with_a_body(dialogue, world.tools)]
    return [
        f"{sum(world.models(tool.name) for tool in tools)} of {len(tools)}",
        f"{len(dialogues)} of {count}",
        f"{len(results)}",
        share([is_bare(result) for _, result in results]),
        share([is_bare(result) and declares_only_ids(tool) for tool, result in results]),
        share([not tool.output or is_valid(result, tool.output) for tool, result in results]),
        share([takes_a_value_from_a_result(dialogue) for dialogue in dialogues]),
        f"{calls_a_second(world, tasks):,.0f}",
        f"{1000 * seconds_to_reset(world, tasks):.3f}",
    ]


def plan_tasks(world: World, tools: Sequence[Tool], count: int) -> list[Task]:
    index = ToolIndex.build(tools, EMBEDDER)
    # Tasks that start from a need are written by a language model.
    settings = PlanSettings(forward=0)
    planner = Planner(index, {"train": index.names}, "train", settings, SamplingWeights(), world=world)
    planned = (planner.plan(0, 1, number) for number in range(count))
    return [task for task in planned if isinstance(task, Task)]


def results_with_a_body(dialogue: Dialogue, tools: Mapping[str, Tool]) -> Iterator[tuple[Tool, Any]]:
    """Yield each successful result, with its tool. Only an HTTP operation can declare that it has no body."""
    if dialogue.provenance.perturbations:
        return
    calls: Sequence[Call] = ()
    for message in dialogue.messages:
        calls = message.calls or calls
        if message.role == "tool" and not failure_kind(message.content):
            tool = tools[calls[message.answers or 0].name]
            if tool.output or not tool.route:
                yield tool, decode_if_json(message.content)


def is_bare(result: Any) -> bool:
    """Whether a result is an empty object, a lone id, or holds nothing but ids."""
    if not isinstance(result, dict | list):
        return " " not in str(result)
    names = [name for name, _ in leaves(result)]
    return result == {} or (bool(names) and all(map(is_id_like, names)))


def declares_only_ids(tool: Tool) -> bool:
    fields = fields_of(tool.output or {})
    return bool(fields) and all(map(is_id_like, fields))


def is_id_like(name: str) -> bool:
    return is_id_field(name) or name == "ts"


def takes_a_value_from_a_result(dialogue: Dialogue) -> bool:
    """Whether a call has a value that first came up in a result.

    Those that a user could have said in other words do not count: dates, flags and a schema's own options.
    """
    said = " ".join(str(tool.parameters) for tool in dialogue.tools).casefold()
    returned: set[str] = set()
    for message in dialogue.messages:
        if message.role in ("system", "user"):
            said += f" {message.content.casefold()}"
        elif message.role == "tool":
            returned |= values_in(decode_if_json(message.content))
        given = values_in([call.arguments for call in message.calls])
        if any(value not in said for value in given & returned):
            return True
        said += f" {' '.join(given)}"  # A result that repeats an argument is not its source.
    return False


def values_in(document: Any) -> set[str]:
    """Return the texts and numbers in a JSON value, apart from dates. Commas separate several."""
    texts = (str(value).casefold() for _, value in leaves(document) if type(value) in (str, int, float))
    return {
        part.strip() for text in texts if not re.match(r"\d{4}-\d\d-\d\d", text) for part in text.split(",")
    }


def calls_a_second(world: World, tasks: Sequence[Task]) -> float:
    solutions = [(task, [step.call for step in task.solution]) for task in tasks]
    gc.collect()  # What planning and the embedder left behind is not the replay's to clear.
    started = time.process_time()
    for task, calls in solutions * REPLAYS:
        state = world.start(task.today, task.state)
        for call in calls:
            world.call(state, call)
    return REPLAYS * sum(len(calls) for _, calls in solutions) / (time.process_time() - started)


def seconds_to_reset(world: World, tasks: Sequence[Task]) -> float:
    started = time.process_time()
    for task in tasks:
        world.start(task.today, task.state)
    return (time.process_time() - started) / len(tasks)


def share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%}"


if __name__ == "__main__":
    main()
