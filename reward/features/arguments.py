"""Clues in a call's arguments: each one's values, those that are left out, and those that changed places."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from reward.features.context import Context, description_of, share_in, topic
from reward.features.mentions import CLAUSE_END, NEAR, choices_named, speaks_of_a_day
from reward.features.shapes import described_default
from reward.features.table import Feature
from reward.features.values import Slot, value_clues
from reward.grading.grounding.dates import moment_of
from reward.grading.grounding.sources import MAX_VALUES
from reward.grading.grounding.text import normalize_text
from reward.grading.values import is_default
from toolchat.records import Call, Json, Tool
from toolchat.schemas import leaves, type_of, typed_leaves

_MAX_PLACED = 30
_ENDS = {
    "from": {"from", "origin", "source", "start", "departure"},
    "to": {"to", "destination", "target", "end"},
}


def argument_clues(context: Context, call: Call, tool: Tool, siblings: Sequence[Call]) -> Iterator[Feature]:
    """`siblings` are all of the reply's calls, since one of them may hold what this one lacks."""
    used = [value for each in siblings for _, value in islice(leaves(each.arguments), MAX_VALUES)]
    schemas, required = tool.properties, tool.required
    for argument, whole in call.arguments.items():
        schema = schemas.get(argument, {})
        if argument not in required and _is_left_at_default(whole, schema):
            yield Feature("spelled_default", argument=argument)
            yield from _omission_clues(context, tool, argument, used)
            continue
        scalars = list(islice(typed_leaves(whole, argument, schema), MAX_VALUES))
        for name, value, own in scalars:
            slot = Slot(name, {"description": description_of(schema)} | own, argument in required)
            for clue in value_clues(context, value, slot, used):
                yield Feature(
                    clue.kind, clue.amount / len(scalars), argument=argument, detail=f"{value!s:.60}"
                )
    for argument in (name for name in schemas if name not in call.arguments and name not in required):
        yield from _omission_clues(context, tool, argument, used)
    yield from _placement_clues(context, call)


def _is_left_at_default(value: Any, schema: Json) -> bool:
    if "default" in schema:
        return is_default(value, schema) or str(value).casefold() == str(schema["default"]).casefold()
    return str(value).casefold().removesuffix(".0") == described_default(schema)


def _omission_clues(context: Context, tool: Tool, argument: str, used: Sequence[Any]) -> Iterator[Feature]:
    schema, request = tool.properties.get(argument, {}), context.request
    spent = topic(" ".join(map(str, used))) | topic(tool.name)
    named = [each for each in choices_named(request, schema) if not topic(each) <= spent]
    if wanted := [each for each in named if not _is_left_at_default(each, schema)]:
        yield Feature("dropped_choice", argument=argument, detail=wanted[0])
    elif "date" in topic(f"{argument} {schema.get('format', '')}"):
        is_unused = speaks_of_a_day(request) and not any(map(moment_of, used))
        yield Feature("dropped_option", is_unused, argument=argument)
    elif not named and (type_of(schema) != "boolean" or not schema.get("default")):
        others = topic(" ".join(name for name in tool.properties if name != argument))
        yield Feature(
            "dropped_option", share_in(topic(argument) - spent - others, topic(request)), argument=argument
        )


def _placement_clues(context: Context, call: Call) -> Iterator[Feature]:
    """A value's label is the few words before it in the request."""
    request = normalize_text(context.request).casefold()
    texts = {
        name: str(value).casefold().removesuffix(".0")
        for name, value in islice(call.arguments.items(), _MAX_PLACED)
        if type(value) in (str, int, float) and value != ""
    }
    labels = {}
    for name, text in texts.items():
        if len(places := list(re.finditer(rf"(?<!\w){re.escape(text[:100])}(?!\w)", request))) == 1:
            before = CLAUSE_END.split(request[: places[0].start()][-NEAR:])[-1]
            for other in texts.values():
                before = before.rpartition(f" {other} ")[2]
            labels[name] = _labels(" ".join(before.split()[-3:]))
            yield Feature("reused", (list(texts.values()).count(text) > 1) / 2, argument=name, detail=text)

    def suits(holder: str, name: str) -> int:
        return len(labels[holder] & _labels(name))

    for one, other in combinations(labels, 2):
        is_swapped = suits(one, other) > suits(one, one) and suits(other, one) > suits(other, other)
        if is_swapped and type(call.arguments[one]) is type(call.arguments[other]):
            yield Feature("misplaced", argument=one, detail=f"it may belong to {other}")


def _labels(text: str) -> frozenset[str]:
    """With the two small words that tell a start from an end."""
    words = set(re.findall(r"[a-z]+", text.casefold()))
    return topic(text) | {end for end, signs in _ENDS.items() if words & signs}
