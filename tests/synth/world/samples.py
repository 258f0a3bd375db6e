"""Small worlds for tests, and a scripted model that answers a world's questions."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from retrieval.catalogue.policy import Policy
from retrieval.catalogue.reading import read_catalogue
from synth.sampling_weights import SamplingWeights
from synth.seeds.examples import SeedExamples
from synth.settings import PlanSettings
from synth.task import Task
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.checks import with_checks
from synth.tasks.requests import RequestSampler
from synth.tasks.walking import Walk
from synth.world.building import WorldSources, draft_from, update_folder, world_of_tools
from synth.world.spec import TODAY
from synth.world.world import World
from tests.scripted import copy_the_drafts
from toolchat.records import Call

HERE = Path(__file__).parent
WORKSHOP, CHOIR, GARDEN = (HERE / f"{name}.yaml" for name in ("workshop", "choir", "garden"))
SHOP = HERE.parents[2] / "examples/catalogue.yaml"

RECENT = {
    "kind": "condition",
    "tool": "create_refund",
    "that": "days(repair.created_at, today) <= 30",
    "says": "No refund after 30 days.",
}
PENDING = {
    "kind": "condition",
    "tool": "cancel_repair",
    "that": "repair.status == 'pending'",
    "says": "Only a pending repair can be cancelled.",
}
IN_ALL = {
    "kind": "condition",
    "tool": "create_refund",
    "that": "sum(calls.map(c, c.amount)) <= 100",
    "says": "Refund at most 100 in all.",
}


@cache
def tools_of(catalogue):
    return read_catalogue([catalogue]).tools


def with_policy(*rules):
    return Policy(rules=list(rules)).bind(tools_of(WORKSHOP))


@cache
def world_of(catalogue):
    return world_of_tools(tools_of(catalogue))


def world_under(*rules):
    """Return the workshop's world with a policy. Its records are drawn only once."""
    spec, tools = world_of(WORKSHOP).spec, {tool.name: tool for tool in with_policy(*rules)}
    return World(replace(spec, tools=tools, behaviours=dict(spec.behaviours)))


def build(folder, tools=None, prose="", observations=(), answers=None, source=None):
    """Write a small world, or bring it up to date, and return it."""
    sources = WorldSources(tools or tools_of(WORKSHOP), prose, observations, records=40)
    source = source or (folder if (folder / "world.yaml").exists() else None)
    return update_folder(folder, draft_from(sources), answers or {}, source)[0]


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def call(tool, /, **arguments):
    return Call(name=tool, arguments=arguments)


def repair_where(world, fits):
    return next(repair for repair in world.spec.records["repair"] if fits(repair))


def start_walk(world, seed, **settings):
    usable = [name for name, tool in world.tools.items() if world.models(name) and not tool.is_barred]
    catalogue = PlannerCatalogue(world, world.tools, usable, SamplingWeights())
    settings = PlanSettings(**settings)
    walk = Walk(catalogue, world.start(), settings.nested, SeedExamples(), Random(seed))
    return RequestSampler(walk, settings)


def task_of(world, needs):
    task = Task(id="t", number=0, round=1, split="train", tools=(), targets=(), needs=needs, today=TODAY)
    return with_checks(task, world)


THIRTY_DAYS = "No refund for a repair after 30 days."
ONLY_PENDING = "Only a pending repair can be cancelled."
AT_MOST = "A refund may be 75 at most."
NOTHING_RISKY = "Book no repair that sounds dangerous."
GREETING = "You work for a bicycle workshop."
NAMES = [f"{first} {last}" for first in ("Ada", "Bo", "Cy", "Di", "Eli") for last in ("Rook", "Wren", "Lark")]


class ScriptedWriter:
    """Answers as a good model would. A test changes `topics`, `conditions` or `judge` to spoil it."""

    def __init__(self):
        self.topics = {
            THIRTY_DAYS: ("create_refund", "Restriction"),
            ONLY_PENDING: ("cancel_repair", "Restriction"),
            AT_MOST: ("create_refund", "Restriction"),
            NOTHING_RISKY: ("create_repair", "Restriction"),
            GREETING: ("none", "Style"),
        }
        self.conditions = {
            THIRTY_DAYS: ("days since the repair's created at", "more than", "30"),
            ONLY_PENDING: ("repair's status", "anything but", "pending"),
            AT_MOST: ("amount in the request", "more than", "75"),
        }
        self.further_actions = {}

    def __call__(self, request):
        question = request["messages"][-1]["content"]
        schema = request.get("response_format", {}).get("json_schema", {}).get("schema")
        if schema and "1 user" in schema.get("properties", ()):
            return copy_the_drafts(request)
        if schema and schema.get("type") == "array" and "maxLength" in schema["items"]:
            return "[]"  # It writes no phrasebook.
        if "\nSentence: " in question:
            return json.dumps(
                {"action": self.topics[question.splitlines()[-2].removeprefix("Sentence: ")][0]}
            )
        if question.endswith("Does the assistant break this rule?"):
            return "Yes" if self.finds_a_breach(question) else "No"
        if found := re.match(r"Rule: (.*)\nAction: (.*)\nDoes the rule say", question):
            return "Yes" if found[2] in self.further_actions.get(found[1], ()) else "No"
        if question in self.topics:
            return self.topics[question][1]
        if question.endswith("When is the action forbidden?"):
            reply = self.conditions[question.splitlines()[0].removeprefix("Rule: ")]
            return json.dumps(dict(zip(("quantity", "is", "value"), reply, strict=True)))
        if found := re.match(r"Rule: (.*)\nRequest: .*\nFact: .* = (\w+)\n", question):
            return "Yes" if self.judge(*found.groups()) else "No"
        return json.dumps(_instance_of(schema, Random(question))) if schema else "Yes"

    def finds_a_breach(self, question):
        return '"weight_kg": 44' in question

    def judge(self, rule, value):
        limit = re.search(r"\d[\d,]*(?:\.\d+)?", rule)
        return (
            float(value) <= float(limit[0].replace(",", ""))
            if limit
            else bool(re.match(f"Only (a )?{value}", rule))
        )


def _instance_of(schema, rng):
    if "enum" in schema:
        return "other text" if "other text" in schema["enum"] else rng.choice(schema["enum"])
    if schema["type"] == "array":
        return [_instance_of(schema["items"], rng) for _ in range(schema.get("minItems", 0))]
    if schema["type"] == "object":
        return {name: _instance_of(child, rng) for name, child in schema["properties"].items()}
    return rng.choice(NAMES) if schema["type"] == "string" else rng.randint(20, 90)


def save_config(folder, tools=(WORKSHOP,), **settings):
    """Write the config of a small run, and return its path."""
    config = {
        "tools": list(map(str, tools)),
        "split": "conversations",
        "rounds": 1,
        "dialogues": 20,
        "held_out": {"validation_dialogues": 6, "test_dialogues": 14},
        "verify": {"audit": 0},
        "workers": 1,
        **dict.fromkeys(("writer", "student", "experience", "privacy")),
    }
    path = folder / "toolhone.yaml"
    path.write_text(json.dumps(config | settings))
    return path


def writer_at(server, **settings):
    return {"model": "scripted", "base_url": server.url, "retries": 0, "answers": False} | settings
