"""Features of a call's arguments: their values, omitted options, and values in the wrong argument."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from reward.features.context import Context, description_of, share_in, topic
from reward.features.mentions import CLAUSE_END, NEAR, mentioned_options, mentions_a_day
from reward.features.shapes import described_default
from reward.features.table import Feature
from reward.features.values import ValueSlot, value_features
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


def argument_features(
    context: Context, call: Call, tool: Tool, siblings: Sequence[Call]
) -> Iterator[Feature]:
    """Yield the features of one call's arguments. `siblings` are all of the reply's calls."""
    used = [value for sibling in siblings for _, value in islice(leaves(sibling.arguments), MAX_VALUES)]
    schemas, required = tool.properties, tool.required
    for argument, whole in call.arguments.items():
        schema = schemas.get(argument, {})
        if argument not in required and _equals_default(whole, schema):
            yield Feature("spelled_default", argument=argument)
            yield from _omission_features(context, tool, argument, used)
            continue
        scalars = list(islice(typed_leaves(whole, argument, schema), MAX_VALUES))
        for name, value, own in scalars:
            slot = ValueSlot(name, {"description": description_of(schema)} | own, argument in required)
            for feature in value_features(context, value, slot, used):
                yield Feature(
                    feature.kind, feature.amount / len(scalars), argument=argument, detail=f"{value!s:.60}"
                )
    for argument in (name for name in schemas if name not in call.arguments and name not in required):
        yield from _omission_features(context, tool, argument, used)
    yield from _placement_features(context, call)


def _equals_default(value: Any, schema: Json) -> bool:
    if "default" in schema:
        return is_default(value, schema) or str(value).casefold() == str(schema["default"]).casefold()
    return str(value).casefold().removesuffix(".0") == described_default(schema)


def _omission_features(context: Context, tool: Tool, argument: str, used: Sequence[Any]) -> Iterator[Feature]:
    """Yield features if the request seems to ask for an optional argument that the call leaves out."""
    schema, request = tool.properties.get(argument, {}), context.request
    explained_terms = topic(" ".join(map(str, used))) | topic(tool.name)
    named = [choice for choice in mentioned_options(request, schema) if not topic(choice) <= explained_terms]
    if wanted := [choice for choice in named if not _equals_default(choice, schema)]:
        yield Feature("dropped_choice", argument=argument, detail=wanted[0])
    elif "date" in topic(f"{argument} {schema.get('format', '')}"):
        is_unused = mentions_a_day(request) and not any(map(moment_of, used))
        yield Feature("dropped_option", is_unused, argument=argument)
    elif not named and (type_of(schema) != "boolean" or not schema.get("default")):
        others = topic(" ".join(name for name in tool.properties if name != argument))
        yield Feature(
            "dropped_option",
            share_in(topic(argument) - explained_terms - others, topic(request)),
            argument=argument,
        )


def _placement_features(context: Context, call: Call) -> Iterator[Feature]:
    """Yield features for values that are reused or swapped, judged by the request's words before each."""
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
            labels[name] = _label_terms(" ".join(before.split()[-3:]))
            yield Feature("reused", (list(texts.values()).count(text) > 1) / 2, argument=name, detail=text)

    def suits(holder: str, name: str) -> int:
        return len(labels[holder] & _label_terms(name))

    for one, other in combinations(labels, 2):
        is_swapped = suits(one, other) > suits(one, one) and suits(other, one) > suits(other, other)
        if is_swapped and type(call.arguments[one]) is type(call.arguments[other]):
            yield Feature("misplaced", argument=one, detail=f"it may belong to {other}")


def _label_terms(text: str) -> frozenset[str]:
    """Return a text's topic terms, plus "from" or "to" if it has a word for a start or an end."""
    words = set(re.findall(r"[a-z]+", text.casefold()))
    return topic(text) | {end for end, signs in _ENDS.items() if words & signs}
