"""An overlay drafted from the traffic, for a person to read and amend."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from loops.logs.traffic import Use
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import is_stated
from toolchat.privacy.fields import field_at
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, is_valid, unit_of

MIN_CALLS = 5
"""Fewer say nothing about what is always so."""
_EXAMPLES = 3
_ALPHABETS = ("0-9", "0-9a-f", "A-Z0-9", "A-Za-z0-9")


def draft_overlay(catalogue: Sequence[Tool], traffic: dict[str, Use], *, is_overlaid: bool) -> Json:
    """In the spec's own names, even if the catalogue has been through an overlay already."""
    ruled = {name for tool in catalogue if tool.rules for name in (tool.name, *tool.companions)}
    used = [tool for tool in catalogue if tool.name in traffic or tool.name in ruled]
    edits = {tool.source_name: _edit(tool, traffic.get(tool.name, Use()), is_overlaid) for tool in used}
    return {"include": list(edits), "tools": {name: edit for name, edit in edits.items() if edit}}


def _edit(tool: Tool, use: Use, is_overlaid: bool) -> Json:
    def spelled(name: str) -> str:
        return tool.wire_name(name) if is_overlaid else name

    parameters = {spelled(name): edit for name in tool.properties if (edit := _argument(name, tool, use))}
    given = {name for _, call in use.calls for name in call.arguments}
    given |= {rule.argument.partition(".")[0] for rule in tool.rules if rule.argument}
    optional = [name for name in tool.properties if name not in tool.required]
    is_narrower = len(use.calls) >= MIN_CALLS and not given.issuperset(optional)
    kept = {"include": [spelled(name) for name in optional if name in given]} if is_narrower else {}
    return kept | ({"parameters": parameters} if parameters else {})


def _argument(name: str, tool: Tool, use: Use) -> Json:
    schema = tool.properties[name]
    seen = [
        (call.arguments[name], "\n".join(each.content for each in case.prompt if each.role == "user"))
        for case, call in use.calls
        if name in call.arguments and is_valid(call.arguments[name], schema)
    ]
    counts = Counter(value for value, _ in seen if type(value) in (str, int, float))
    is_always = len(seen) == len(use.calls) >= MIN_CALLS
    if is_always and is_id_field(name) and len(counts) == 1 and not any(is_stated(*each) for each in seen):
        return {"hide": True}
    edit: Json = {"required": True} if is_always and name not in tool.required else {}
    if is_id_field(name):
        shape = "pattern" not in schema and len(counts) >= _EXAMPLES and _id_format(list(counts))
        return edit | ({"id_format": shape} if shape else {})
    if not unit_of(schema) and 2 * sum(_is_in_cents(*each) for each in seen) > max(len(seen), _EXAMPLES):
        edit["unit"] = "cents"
    if len(counts) > 1 and "enum" not in schema and not field_at(name):
        edit["examples"] = [value for value, _ in counts.most_common(_EXAMPLES)]
    return edit


def _is_in_cents(value: Any, said: str) -> bool:
    return type(value) is int and value > 0 and any(100 * each.value == value for each in numbers_in(said))


def _id_format(ids: list[Any]) -> str | None:
    if not all(isinstance(each, str) for each in ids):
        return None
    prefix = re.sub(r"[^_-]*$" if re.search(r"[_-]", ids[0]) else r"[^A-Z]*$", "", os.path.commonprefix(ids))  # noqa: RUF071
    rests = [each.removeprefix(prefix) for each in ids]
    alphabet = next(
        (each for each in _ALPHABETS if all(re.fullmatch(f"[{each}]+", rest) for rest in rests)), None
    )
    lengths = ",".join(map(str, sorted({min(map(len, rests)), max(map(len, rests))})))
    return alphabet and f"{re.escape(prefix)}[{alphabet}]{{{lengths}}}"
