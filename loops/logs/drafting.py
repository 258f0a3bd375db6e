"""An overlay drafted from the traffic, for a person to read and amend."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import starmap
from typing import Any

from loops.logs.traffic import ToolUsage
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import is_stated
from toolchat.privacy.fields import field_at
from toolchat.records import Case, Json, Tool
from toolchat.schemas import is_id_field, is_valid, unit_of

MIN_CALLS = 5
"""Fewer say nothing about what is always so."""
_EXAMPLES = 3
_ALPHABETS = ("0-9", "0-9a-f", "A-Z0-9", "A-Za-z0-9")


def draft_overlay(catalogue: Sequence[Tool], traffic: dict[str, ToolUsage], *, is_overlaid: bool) -> Json:
    """Return an overlay that keeps the tools in use, with edits from their logged calls.

    It uses the spec's own names, even if the catalogue has been through an overlay already.
    """
    ruled = {name for tool in catalogue if tool.rules for name in (tool.name, *tool.companions)}
    used = [tool for tool in catalogue if tool.name in traffic or tool.name in ruled]
    edits = {
        tool.source_name: _draft_tool_edit(tool, traffic.get(tool.name, ToolUsage()), is_overlaid)
        for tool in used
    }
    return {"include": list(edits), "tools": {name: edit for name, edit in edits.items() if edit}}


def _draft_tool_edit(tool: Tool, usage: ToolUsage, is_overlaid: bool) -> Json:
    """Return one tool's overlay entry: the optional arguments to keep, and each argument's edit."""

    def spec_name(name: str) -> str:
        """Return an argument's name in the spec."""
        return tool.wire_name(name) if is_overlaid else name

    parameters = {
        spec_name(name): edit for name in tool.properties if (edit := _draft_argument_edit(name, tool, usage))
    }
    given = {name for _, call in usage.calls for name in call.arguments}
    given |= {rule.argument.partition(".")[0] for rule in tool.rules if rule.argument}
    optional = [name for name in tool.properties if name not in tool.required]
    is_narrower = len(usage.calls) >= MIN_CALLS and not given.issuperset(optional)
    kept = {"include": [spec_name(name) for name in optional if name in given]} if is_narrower else {}
    return kept | ({"parameters": parameters} if parameters else {})


def _draft_argument_edit(name: str, tool: Tool, usage: ToolUsage) -> Json:
    """Return one argument's overlay entry: hidden, required, an id format, a unit or examples."""
    schema = tool.properties[name]
    seen = [
        (call.arguments[name], _user_text(case))
        for case, call in usage.calls
        if name in call.arguments and is_valid(call.arguments[name], schema)
    ]
    counts = Counter(value for value, _ in seen if type(value) in (str, int, float))
    is_always = len(seen) == len(usage.calls) >= MIN_CALLS
    if is_always and is_id_field(name) and len(counts) == 1 and not any(starmap(is_stated, seen)):
        return {"hide": True}
    edit: Json = {"required": True} if is_always and name not in tool.required else {}
    if is_id_field(name):
        shape = "pattern" not in schema and len(counts) >= _EXAMPLES and _infer_id_pattern(list(counts))
        return edit | ({"id_format": shape} if shape else {})
    if not unit_of(schema) and 2 * sum(starmap(_is_in_cents, seen)) > max(len(seen), _EXAMPLES):
        edit["unit"] = "cents"
    if len(counts) > 1 and "enum" not in schema and not field_at(name):
        edit["examples"] = [value for value, _ in counts.most_common(_EXAMPLES)]
    return edit


def _user_text(case: Case) -> str:
    return "\n".join(message.content for message in case.prompt if message.role == "user")


def _is_in_cents(value: Any, said: str) -> bool:
    """Whether an integer is a hundred times a number that the user said."""
    return (
        type(value) is int and value > 0 and any(100 * number.value == value for number in numbers_in(said))
    )


def _infer_id_pattern(ids: list[Any]) -> str | None:
    """Return a regular expression that all these ids match: their prefix, alphabet and lengths."""
    if not all(isinstance(value, str) for value in ids):
        return None
    prefix = re.sub(r"[^_-]*$" if re.search(r"[_-]", ids[0]) else r"[^A-Z]*$", "", os.path.commonprefix(ids))  # noqa: RUF071
    rests = [value.removeprefix(prefix) for value in ids]
    alphabet = next(
        (chars for chars in _ALPHABETS if all(re.fullmatch(f"[{chars}]+", rest) for rest in rests)), None
    )
    lengths = ",".join(map(str, sorted({min(map(len, rests)), max(map(len, rests))})))
    return alphabet and f"{re.escape(prefix)}[{alphabet}]{{{lengths}}}"
