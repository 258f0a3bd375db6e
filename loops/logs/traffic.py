"""What logs show of each tool in use: how often it is called, with what, and what it returns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from loops.logs.excerpts import LogCases
from loops.logs.records import Log
from reward.grading.history import failure_kind
from toolchat.formats.fields import unquoted
from toolchat.records import Call, Case, Json, Tool
from toolchat.schemas import is_id_field, is_valid, type_of

MAX_KEPT = 200
"""Of each tool's calls, and of its results."""
_EXAMPLES, _MAX_EXAMPLE_LENGTH, _MAX_DEPTH = 12, 200, 6
_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string"}


@dataclass
class Use:
    count: int = 0
    calls: list[tuple[Case, Call]] = field(default_factory=list)
    results: list[Any] = field(default_factory=list)


def traffic_of(logs: Iterable[Log]) -> dict[str, Use]:
    """By tool. Where a reply was found wrong, the right one's calls count in its place."""
    uses: dict[str, Use] = defaultdict(Use)
    for log in logs:
        cases = LogCases(log.dialogue)
        for turn, label in enumerate(log.labels):
            reply = label.reply if label.logged == "wrong" else cases.logged(turn)
            for call in reply.calls if reply else ():
                use = uses[call.name]
                use.count += 1
                use.calls += [(cases.case(turn, [reply]), call)] if len(use.calls) < MAX_KEPT else []
        calls: Sequence[Call] = ()
        for message in log.dialogue.messages:
            calls = message.calls or calls
            if message.answers is not None and not failure_kind(message.content):
                results = uses[calls[message.answers].name].results
                results += [unquoted(message.content)][: MAX_KEPT - len(results)]
    return dict(uses)


def weights_of(traffic: dict[str, Use], tools: Sequence[str]) -> dict[str, float]:
    """Half of the plans follow the traffic. The other half is spread evenly, so no tool goes unseen."""
    counts = {name: traffic[name].count if name in traffic else 0 for name in tools}
    total = sum(counts.values())
    return {name: round((1 + len(tools) * count / total) / 2, 4) for name, count in counts.items() if total}


def with_results(tool: Tool, use: Use | None) -> Tool:
    """The simulator draws on examples. A tool that declares no output takes its results' shape, too."""
    results = [each for each in use.results if isinstance(each, dict | list)] if use else []
    if not results:
        return tool
    return tool.model_copy(
        update={"output": _exemplified(tool.output or _shape_of(results, 0), results, "", 0)}
    )


def _shape_of(values: Sequence[Any], depth: int) -> Json:
    first = next((each for each in values if each is not None), "")
    alike: list[Any] = [each for each in values if type(each) is type(first)]
    if isinstance(first, dict) and depth < _MAX_DEPTH:
        names = dict.fromkeys(name for each in alike for name in each)
        return {
            "type": "object",
            "properties": {name: _shape_of(_fields(alike, name), depth + 1) for name in names},
            "required": [name for name in names if all(each.get(name) is not None for each in alike)],
        }
    if isinstance(first, list) and depth < _MAX_DEPTH:
        return {"type": "array", "items": _shape_of(_items(alike), depth + 1)}
    return {"type": "number" if float in map(type, values) else _TYPES.get(type(first), "string")}


def _exemplified(schema: Any, values: Sequence[Any], name: str, depth: int) -> Any:
    if not (isinstance(schema, dict) and values and depth < _MAX_DEPTH):
        return schema
    if "properties" in schema:
        fields = schema["properties"].items()
        return schema | {
            "properties": {
                key: _exemplified(child, _fields(values, key), key, depth + 1) for key, child in fields
            }
        }
    if "items" in schema:
        return schema | {"items": _exemplified(schema["items"], _items(values), name, depth + 1)}
    plain = dict.fromkeys(each for each in values if type(each) in (str, int, float))
    examples = [each for each in plain if len(str(each)) <= _MAX_EXAMPLE_LENGTH and is_valid(each, schema)]
    # A text's serial is drawn anew, but a number would be the same id in every dialogue.
    is_serial = is_id_field(name) and type_of(schema) != "string"
    return schema | {"examples": examples[:_EXAMPLES]} if examples and not is_serial else schema


def _fields(values: Sequence[Any], name: str) -> list[Any]:
    return [each[name] for each in values if isinstance(each, dict) and name in each]


def _items(values: Sequence[Any]) -> list[Any]:
    return [item for each in values if isinstance(each, list) for item in each]
