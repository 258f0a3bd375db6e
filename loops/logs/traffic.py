"""What logs show of each tool in use: how often it is called, with what, and what it returns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from loops.logs.excerpts import LogCases
from loops.logs.records import Log
from reward.grading.history import successful_calls
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Case, Json, Tool
from toolchat.schemas import is_id_field, is_valid, type_of

MAX_KEPT = 200
"""Of each tool's calls, and of its results."""
_EXAMPLES, _MAX_EXAMPLE_LENGTH, _MAX_DEPTH = 12, 200, 6
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass
class ToolUsage:
    """One tool's logged calls and results."""

    count: int = 0
    calls: list[tuple[Case, Call]] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)


def usage_by_tool(logs: Iterable[Log]) -> dict[str, ToolUsage]:
    """Return each tool's logged calls and results. A wrong reply's calls give way to the right one's."""
    usages: dict[str, ToolUsage] = defaultdict(ToolUsage)
    for log in logs:
        cases = LogCases(log.dialogue)
        for turn, label in enumerate(log.labels):
            reply = label.reply if label.logged == "wrong" else cases.logged(turn)
            for call in reply.calls if reply else ():
                usage = usages[call.name]
                usage.count += 1
                usage.calls += [(cases.case(turn, [reply]), call)] if len(usage.calls) < MAX_KEPT else []
        for call, result in successful_calls(log.dialogue.messages):
            results = usages[call.name].results
            results += [decode_if_json(result)][: MAX_KEPT - len(results)]
    return dict(usages)


def weights_from_traffic(traffic: dict[str, ToolUsage], tools: Sequence[str]) -> dict[str, float]:
    """Return each tool's sampling weight: half by its share of calls, and half even, so none goes unseen."""
    counts = {name: traffic[name].count if name in traffic else 0 for name in tools}
    total = sum(counts.values())
    return {name: round((1 + len(tools) * count / total) / 2, 4) for name, count in counts.items() if total}


def with_logged_results(tool: Tool, usage: ToolUsage | None) -> Tool:
    """Return the tool with logged values as examples in its output schema, which is inferred if missing."""
    results = [value for value in usage.results if isinstance(value, dict | list)] if usage else []
    if not results:
        return tool
    return tool.model_copy(
        update={"output": _with_examples(tool.output or _infer_schema(results, 0), results, "", 0)}
    )


def _infer_schema(values: Sequence[Any], depth: int) -> Json:
    first = next((value for value in values if value is not None), "")
    alike: list[Any] = [value for value in values if type(value) is type(first)]
    if isinstance(first, dict) and depth < _MAX_DEPTH:
        names = dict.fromkeys(name for value in alike for name in value)
        return {
            "type": "object",
            "properties": {name: _infer_schema(_field_values(alike, name), depth + 1) for name in names},
            "required": [name for name in names if all(value.get(name) is not None for value in alike)],
        }
    if isinstance(first, list) and depth < _MAX_DEPTH:
        return {"type": "array", "items": _infer_schema(_list_items(alike), depth + 1)}
    return {"type": "number" if float in map(type, values) else _TYPES.get(type(first), "string")}


def _with_examples(schema: Any, values: Sequence[Any], name: str, depth: int) -> Any:
    """Return the schema with valid logged values as the `examples` of its leaves."""
    if not (isinstance(schema, dict) and values and depth < _MAX_DEPTH):
        return schema
    if "properties" in schema:
        fields = schema["properties"].items()
        return schema | {
            "properties": {
                key: _with_examples(child, _field_values(values, key), key, depth + 1)
                for key, child in fields
            }
        }
    if "items" in schema:
        return schema | {"items": _with_examples(schema["items"], _list_items(values), name, depth + 1)}
    plain = dict.fromkeys(value for value in values if type(value) in (str, int, float))
    examples = [
        value for value in plain if len(str(value)) <= _MAX_EXAMPLE_LENGTH and is_valid(value, schema)
    ]
    # A text's serial is drawn anew, but a number would be the same id in every dialogue.
    is_serial = is_id_field(name) and type_of(schema) != "string"
    return schema | {"examples": examples[:_EXAMPLES]} if examples and not is_serial else schema


def _field_values(values: Sequence[Any], name: str) -> list[Any]:
    return [value[name] for value in values if isinstance(value, dict) and name in value]


def _list_items(values: Sequence[Any]) -> list[Any]:
    return [item for value in values if isinstance(value, list) for item in value]
