"""A large tool cut down to a token budget, giving up the least useful things first."""

import json
import re
from collections.abc import Callable, Collection
from functools import partial

from toolchat.formats.keywords import map_subschemas
from toolchat.formats.openai import tool_row
from toolchat.records import Json, Tool
from toolchat.schemas import unit_of, with_unit
from toolchat.text.words import gist

_PIECE = re.compile(r"[A-Z]?[a-z]{1,10}|[A-Z]{1,3}|\d|[^\w\s]{1,3}|\S")
_STRUCTURE = {"properties", "required", "additionalProperties", "anyOf", "oneOf", "allOf", "items"}
_LONG_ENUM = 30

_Cut = Callable[[Json, int], Json]
"""Changes one level of an argument's schema, given how many objects deep that level lies."""


def count_tokens(value: object) -> int:
    """Estimate a value's tokens as JSON, with no tokenizer, so that it is the same for every model."""
    return len(_PIECE.findall(json.dumps(value, ensure_ascii=False)))


def _shorten(schema: Json, _: int, words: int) -> Json:
    """Drop the schema's title, keep two examples, and shorten its description to `words`."""
    short = {key: value for key, value in schema.items() if key != "title"}
    if len(schema.get("description", "").split()) > words:
        short["description"] = gist(schema["description"], words)
        short = with_unit(short, unit) if (unit := unit_of(schema)) else short
    return short | ({"examples": schema["examples"][:2]} if "examples" in schema else {})


def _drop_nested_descriptions(schema: Json, depth: int) -> Json:
    return {key: value for key, value in schema.items() if not (depth and key in ("description", "examples"))}


def _long_enum_to_examples(schema: Json, _: int) -> Json:
    if len(schema.get("enum", ())) <= _LONG_ENUM:
        return schema
    return {key: value for key, value in schema.items() if key != "enum"} | {"examples": schema["enum"][:3]}


def _flatten(schema: Json, depth: int, below: int) -> Json:
    """Drop the fields of an object that is nested `below` levels or deeper."""
    if depth < below or "properties" not in schema:
        return schema
    return {key: value for key, value in schema.items() if key not in _STRUCTURE}


_CUTS: tuple[tuple[str, _Cut], ...] = (
    ("descriptions were shortened", partial(_shorten, words=40)),
    ("nested fields lost their descriptions", _drop_nested_descriptions),
    ("long enums were dropped", _long_enum_to_examples),
    ("nested objects lost their fields", partial(_flatten, below=2)),
    ("nested objects lost their fields", partial(_flatten, below=1)),
    ("descriptions were shortened", partial(_shorten, words=16)),
)


def compact(tool: Tool, budget: int, pinned: Collection[str] = ()) -> tuple[Tool, list[str]]:
    """Return the tool cut down to a token budget, and what was done to it.

    Required arguments stay, and pinned ones stay untouched. `pinned` holds the names of arguments, and an
    empty name for the tool's own description."""
    causes = []
    for cause, cut in _CUTS:
        if count_tokens(tool_row(tool)) <= budget:
            break
        properties = {
            name: argument if name in pinned else _apply_cut(cut, argument, 0)
            for name, argument in tool.properties.items()
        }
        is_long = "" not in pinned and len(tool.description.split()) > 80
        smaller = _with_properties(
            tool, properties, gist(tool.description, 80) if is_long else tool.description
        )
        causes += [cause] * (smaller != tool)
        tool = smaller

    # A large optional argument costs as much as several small ones. Specs list what matters first.
    properties, excess = tool.properties, count_tokens(tool_row(tool)) - budget
    sizes = {name: count_tokens({name: schema}) for name, schema in properties.items()}
    optional = [name for name in reversed(properties) if name not in pinned and name not in tool.required]
    for name in sorted(
        optional, key=lambda name: (not properties[name].get("deprecated"), -(sizes[name] // 50))
    ):
        if (
            excess <= 0
            and (excess := count_tokens(tool_row(_with_properties(tool, properties))) - budget) <= 0
        ):
            break
        del properties[name]
        excess -= sizes[name]
        causes.append("optional arguments were dropped")
    tool = _with_properties(tool, properties)
    causes = [f"to fit {budget:,} tokens, {cause}" for cause in dict.fromkeys(causes)]
    is_over = count_tokens(tool_row(tool)) > budget
    return tool, causes + [f"what must stay takes more than {budget:,} tokens"] * is_over


def _apply_cut(cut: _Cut, schema: Json, depth: int) -> Json:
    """Return the schema with the cut applied at every level."""
    changed = cut(schema, depth)
    return map_subschemas(changed, lambda child: _apply_cut(cut, child, depth + ("properties" in changed)))


def _with_properties(tool: Tool, properties: Json, description: str | None = None) -> Tool:
    changes = {
        "description": description or tool.description,
        "parameters": tool.parameters | {"properties": properties},
    }
    return tool.model_copy(update=changes).pruned()
