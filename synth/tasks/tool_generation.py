"""New tools from a domain's description, after LoopTool: its areas, crossed with jobs and shapes."""

import math
import re
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from retrieval.catalogue.readers.lists import ListReader
from synth.prompts import few_shot_prompt
from synth.settings import GrowSettings
from toolchat.errors import Unreadable
from toolchat.formats.openai import is_accepted_name
from toolchat.formats.tools import read_tool
from toolchat.identity import seeded
from toolchat.models.chat import Completion, ModelSettings, Request, json_in
from toolchat.models.client import complete_all
from toolchat.records import Json, Message, Reject, Tool
from toolchat.validation import validator_of

_JOBS = (
    "looks one thing up",
    "searches with filters",
    "creates something",
    "changes something",
    "deletes something",
)
_SHAPES = (
    "one or two parameters",
    "an enum parameter",
    "a date parameter",
    "a list parameter",
    "an optional number",
)
_SCHEMA: Json = {
    "type": "object",
    "properties": {
        "title": {"type": "string"},
        "does": {"type": "string"},
        "properties": {"type": "object"},
        "required": {"type": "array"},
    },
    "required": ["title", "does", "properties", "required"],
}
_INSTRUCTIONS = "You design one API tool, as a JSON object."
_EXAMPLE = (
    "Domain: a library. Area: loans. The tool changes something, and has an optional number.",
    '{"title": "renew_loan", "does": "Extend a loan.", "properties": {"book_title": {"type": "string", '
    '"description": "The book."}, "weeks": {"type": "integer", "description": "How long."}}, '
    '"required": ["book_title"]}',
)
_TOOLS_PER_AREA = 5


def grow_tools(
    settings: GrowSettings,
    known: Sequence[Tool],
    writer: ModelSettings,
    seed: int,
    response_cache: Path | None,
) -> list[Tool | Reject]:
    """Have the writer model design new tools for a domain. Return a tool or a reject for each one."""
    areas = _ask_for_areas(settings, writer, seed, response_cache)
    subjects = list(zip(range(settings.count), cycle(areas)))
    requests = []
    for number, area in subjects:
        rng = seeded(seed, "grow", number)
        job = _JOBS[number // len(areas) % len(_JOBS)]
        request = f"Domain: {settings.domain}. Area: {area}. The tool {job}, and has {rng.choice(_SHAPES)}."
        messages = few_shot_prompt(request, _INSTRUCTIONS, [_EXAMPLE])
        requests.append(Request(messages=messages, seed=rng.randrange(2**31), json_schema=_SCHEMA))

    results: list[Tool | Reject] = []
    names = {"renew_loan", *(tool.name for tool in known)}
    for (number, area), outcome in zip(subjects, complete_all(writer, requests, response_cache), strict=True):
        try:
            tool = _parse_tool(json_in(outcome))
            if tool.name in names:
                raise Unreadable(f"there is a {tool.name} already")
        except Unreadable as error:
            results.append(Reject(id=f"grown tool {number + 1}", reason="not_grown", detail=str(error)))
            continue
        names.add(tool.name)
        results.append(tool.model_copy(update={"parent": f"grown/{area}"}))
    return results


def _ask_for_areas(
    settings: GrowSettings, writer: ModelSettings, seed: int, response_cache: Path | None
) -> list[str]:
    count = math.ceil(settings.count / _TOOLS_PER_AREA)
    request = f"List {count} areas of this domain, one to a line, in a word or two each: {settings.domain}"
    [outcome] = complete_all(
        writer, [Request(messages=(Message(role="user", content=request),), seed=seed)], response_cache
    )
    lines = outcome.message.content.splitlines() if isinstance(outcome, Completion) else []
    areas = (re.sub(r"^[\W\d]+|[:*].*|/", "", line).strip() for line in lines)
    return list(dict.fromkeys(area for area in areas if 0 < len(area.split()) <= 4))[:count] or ["general"]


def _parse_tool(design: object) -> Tool:
    """Parse the writer model's JSON into a tool, and raise `Unreadable` if it is not a valid one."""
    match design:
        case {
            "title": str(name),
            "does": str(description),
            "properties": dict(properties),
            "required": list(required),
        }:
            parameters = {"type": "object", "properties": properties, "required": required}
        case _:
            raise Unreadable("the writer's reply is not a tool")
    if not (
        is_accepted_name(name)
        and description
        and all(isinstance(argument, str) and argument in properties for argument in required)
    ):
        raise Unreadable("its name, its description or what it requires is not usable")
    tool = read_tool({"name": name, "description": description, "parameters": parameters}, lambda _: None)
    tool = ListReader().self_contained(tool, lambda _: None)
    validator_of(tool.parameters)
    return tool
