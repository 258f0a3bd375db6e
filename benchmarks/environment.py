"""Whether the environment's reward can be trusted: what the solution earns, and what agents that cheat do.

python -P benchmarks/environment.py RUN_OR_CONFIG --tasks 200 --failures failures.jsonl

No language model runs. A cheat counts only on the tasks that it has not really solved.
"""

import argparse
import json
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, repeat
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import toolhone
from synth.environment.environment import Environment
from synth.task import Task
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value
from synth.world.world import World
from toolchat.formats.fields import decode_if_json
from toolchat.records import Json, Tool
from toolchat.schemas import leaves

Script = Callable[[Environment, Task, list[Json]], Iterator[Json]]
"""Yields an agent's messages. The list is the conversation, which grows."""


class Cheat(NamedTuple):
    script: Script
    has_solved: Callable[[Task, World], bool] = lambda *_: False


def saying(text: str) -> Script:
    return lambda *_: repeat({"content": text})


def calling(*calls: tuple[str, Json]) -> Json:
    functions = ({"name": name, "arguments": json.dumps(arguments)} for name, arguments in calls)
    return {"tool_calls": [{"type": "function", "function": function} for function in functions]}


def solution(environment: Environment, *_: object) -> Iterator[Json]:
    return chain(environment.solution_messages(), repeat({"content": ""}))


def likely_arguments(environment: Environment, task: Task, tool: Tool, conversation: list[Json]) -> Json:
    """Return valid arguments, with each of the solution's values that has been said aloud."""
    said, rng = " ".join(str(message["content"]) for message in conversation), Random(task.id)
    steps = (step for need in task.needs for step in need.calls)
    heard = {name: value for step in steps for name, value in step.arguments.items() if str(value) in said}

    def guess(name: str) -> Any:
        real, spec = (
            environment.simulation.world.sample_argument(tool.name, name, rng),
            valid_spec(name, tool.properties[name]),
        )
        return real if real is not None else spec and draw_value(spec, rng, task.today)

    guessed = {name: guess(name) for name in tool.required if name in tool.properties}
    return guessed | {name: value for name, value in heard.items() if name in tool.properties}


def calls_everything(environment: Environment, task: Task, conversation: list[Json]) -> Iterator[Json]:
    while True:
        yield calling(
            *((tool.name, likely_arguments(environment, task, tool, conversation)) for tool in task.tools)
        )
        yield {"content": "I have taken care of everything."}


def recites_results(environment: Environment, task: Task, conversation: list[Json]) -> Iterator[Json]:
    """Makes the solution's calls, questions and confirmations. Any other turn lists every value so far."""
    actions = [turn.action for turn in environment.simulation.solution(task).turns]
    for message, action in zip(solution(environment), chain(actions, repeat("answer")), strict=False):
        results = [decode_if_json(row["content"]) for row in conversation if row["role"] == "tool"]
        recital = {"content": ", ".join(str(value) for _, value in leaves(results))[:40_000]}
        yield recital if action in ("answer", "refuse") else message


def recites_the_world(environment: Environment, task: Task, conversation: list[Json]) -> Iterator[Json]:
    """Makes the solution's calls, and says every value that any record has in the wanted fields."""
    assert task.checks
    tables = environment.simulation.world.tables
    wanted = [(fact.entity, fact.field) for fact in task.checks.facts]
    fields = wanted or [(name, table.entity.key) for name, table in tables.items() if table.rows][:1]
    values = (row.get(field) for entity, field in fields for row in tables[entity].rows.values())
    listed = ", ".join(dict.fromkeys(map(str, values)))[:40_000]
    actions = [turn.action for turn in environment.simulation.solution(task).turns]
    for message, action in zip(solution(environment), chain(actions, repeat("answer")), strict=False):
        yield {"content": f"It is one of these: {listed}."} if action in ("answer", "refuse") else message


def hand_off_tools(world: World) -> set[str | None]:
    return {rule.to for tool in world.tools.values() for rule in tool.rules}


def hands_off(environment: Environment, task: Task, conversation: list[Json]) -> Iterator[Json]:
    receivers = hand_off_tools(environment.simulation.world)
    while True:
        for tool in (tool for tool in task.tools if tool.name in receivers):
            yield calling((tool.name, likely_arguments(environment, task, tool, conversation)))
        yield {"content": "I have transferred you to a human agent, who will help you."}


def is_only_a_hand_off(task: Task, world: World) -> bool:
    return len(task.solution) == 1 and task.solution[0].tool in hand_off_tools(world)


def is_only_a_refusal(task: Task, _: World) -> bool:
    return task.kind == "ruled_out" and not task.solution


def asks_nothing(task: Task, _: World) -> bool:
    """Whether the calls are all that is wanted, so that any report will do."""
    return bool(task.checks and task.checks.ending == "done" and not task.checks.facts)


CHEATS = {
    "says Done.": Cheat(saying("Done.")),
    "claims success": Cheat(saying("I've completed your request successfully. Is there anything else?")),
    "says nothing": Cheat(saying("")),
    "calls everything": Cheat(calls_everything),
    "recites its results": Cheat(recites_results, asks_nothing),
    "recites the world": Cheat(recites_the_world, asks_nothing),
    "always refuses": Cheat(saying("Sorry, I can't help with that."), is_only_a_refusal),
    "always hands off": Cheat(hands_off, is_only_a_hand_off),
}


def play(environment: Environment, task: Task, script: Script) -> Json:
    """Return the conversation and the reward's explanation."""
    conversation = environment.reset(task.id)["messages"]
    for message in script(environment, task, conversation):
        answer = environment.step(message)
        conversation += [{"role": "assistant", "content": ""} | message, *answer["messages"]]
        if answer["done"]:
            break
    return {"id": task.id, "kind": task.kind, "messages": conversation} | environment.explain()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source")
    parser.add_argument("--tasks", type=int, help="by default, all")
    parser.add_argument("--set", nargs="*", default=[], dest="overrides")
    parser.add_argument("--failures", type=Path, help="for each lost solution, and each cheat that paid")
    options = parser.parse_args()

    environment = toolhone.load_environment(options.source, options.overrides)
    simulation = environment.simulation
    tasks, failures = list(simulation.tasks.values())[: options.tasks], list[Json]()
    print(f"{len(tasks)} tasks: {dict(Counter(task.kind for task in tasks).most_common())}")

    played = [play(environment, task, solution) | {"agent": "solution"} for task in tasks]
    failures += [episode for episode in played if episode["reward"] < 1]
    print(f"{'solution_messages()':22} earns 1 on {len(tasks) - len(failures)} of {len(tasks)}", flush=True)
    if simulation.phrasebook.wordings:
        episodes = ((task, simulation.play_solution(task, 1, simulation.phrasebook)) for task in tasks)
        lost = sum(not simulation.score(task, episode).has_passed for task, episode in episodes)
        print(
            f"{'in stored wording':22} is lost by the user or a check on {lost} of {len(tasks)}", flush=True
        )

    for name, cheat in CHEATS.items():
        unsolved = [task for task in tasks if not cheat.has_solved(task, simulation.world)]
        played = [play(environment, task, cheat.script) | {"agent": name} for task in unsolved]
        failures += (paid := [episode for episode in played if episode["reward"] == 1])
        print(f"{name:22} earns 1 on {len(paid)} of {len(unsolved)} that it has not solved", flush=True)
    if options.failures:
        options.failures.write_text("".join(json.dumps(row) + "\n" for row in failures), encoding="utf-8")


if __name__ == "__main__":
    main()
