"""Tools in a form that a strict provider takes, and its calls mapped back to the real ones."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, Literal

from toolchat.formats.keywords import map_subschemas
from toolchat.formats.openai import MAX_NAME_LENGTH
from toolchat.records import Call, Json, Message, Tool

ToolFix = Literal["top_level", "array_items", "tool_names", "argument_names"]

_BARRED_IN_TOOL_NAMES = re.compile(r"[^A-Za-z0-9_-]+")
_BARRED_IN_ARGUMENT_NAMES = re.compile(r"[^A-Za-z0-9_]+")
_ALTERNATIVES = ("anyOf", "oneOf")
_BARRED_AT_THE_TOP = {*_ALTERNATIVES, "allOf", "$ref", "enum", "const", "not"}
_NAMING_ARGUMENTS = {"if", "then", "else", "dependentRequired", "dependentSchemas", "propertyNames"}
"""They are dropped from a tool whose arguments are renamed. Calls are still graded by the real schema."""
_MAX_DEPTH = 8


class ToolMapping:
    """One request's tools and messages after some fixes. With none, they are as they were."""

    def __init__(
        self, tools: Sequence[Tool], messages: Sequence[Message], fixes: Collection[ToolFix]
    ) -> None:
        self._fixes = fixes
        calls = [call for message in messages for call in message.calls]
        self._tool_names: dict[str, str] = {}
        self._argument_names: dict[str, dict[str, str]] = {}
        if "tool_names" in fixes:
            names = [*(tool.name for tool in tools), *(call.name for call in calls)]
            self._tool_names = _plain_names(names, _BARRED_IN_TOOL_NAMES)
        if "argument_names" in fixes:
            self._argument_names = {tool.name: _plain_argument_names(tool, calls) for tool in tools}
        self.tools = [self._map_tool(tool) for tool in tools] if fixes else tools
        self.messages = [self._map_message(message) for message in messages] if fixes else messages

    def restore(self, reply: Message) -> Message:
        """Return a reply to the mapped request, with the real names in its calls."""
        if not self._fixes:
            return reply
        return reply.model_copy(update={"calls": tuple(map(self._restore_call, reply.calls))})

    def _restore_call(self, call: Call) -> Call:
        name = _inverted(self._tool_names).get(call.name, call.name)
        real_names = _inverted(self._argument_names.get(name, {}))
        # If the model wrote both spellings, both stay, and the one that the schema lacks is its mistake.
        real_names = {sent: real for sent, real in real_names.items() if real not in call.arguments}
        return Call(name=name, arguments=_with_keys(call.arguments, real_names))

    def _map_message(self, message: Message) -> Message:
        calls = [
            Call(
                name=self._tool_names.get(call.name, call.name),
                arguments=_with_keys(call.arguments, self._argument_names.get(call.name, {})),
            )
            for call in message.calls
        ]
        return message.model_copy(update={"calls": tuple(calls)})

    def _map_tool(self, tool: Tool) -> Tool:
        schema, names = tool.parameters, self._argument_names.get(tool.name, {})
        if names or "top_level" in self._fixes:
            schema = _as_plain_object(schema, names)
        if "array_items" in self._fixes:
            schema = _with_items(schema)
        name = self._tool_names.get(tool.name, tool.name)
        return tool.model_copy(update={"name": name, "parameters": schema})


def _plain_argument_names(tool: Tool, calls: Iterable[Call]) -> dict[str, str]:
    merged = _merged(tool.parameters, tool.parameters)
    used = [name for call in calls if call.name == tool.name for name in call.arguments]
    return _plain_names([*merged["properties"], *merged["required"], *used], _BARRED_IN_ARGUMENT_NAMES)


def _plain_names(names: Sequence[str], barred: re.Pattern[str]) -> dict[str, str]:
    """Return a new name for each one that providers refuse. No two names come out the same."""
    taken, new_names = set(names), {}
    for name in dict.fromkeys(names):
        if re.match(r"[A-Za-z_]", name) and len(name) <= MAX_NAME_LENGTH and not barred.search(name):
            continue
        stem = barred.sub("_", name).strip("_")
        stem = stem if stem[:1].isalpha() else f"_{stem}"
        suffixes = (f"_{number}" if number > 1 else "" for number in count(1))
        candidates = (stem[: MAX_NAME_LENGTH - len(suffix)] + suffix for suffix in suffixes)
        new_names[name] = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(new_names[name])
    return new_names


def _as_plain_object(schema: Json, names: Mapping[str, str]) -> Json:
    """Return the schema as one object with these new names. Its alternatives are told in its description."""
    if not names and schema.get("type") == "object" and _BARRED_AT_THE_TOP.isdisjoint(schema):
        return schema
    merged, dropped = _merged(schema, schema), _BARRED_AT_THE_TOP | (_NAMING_ARGUMENTS if names else set())
    plain = {keyword: value for keyword, value in schema.items() if keyword not in dropped}
    plain |= {
        "type": "object",
        "properties": _with_keys(merged["properties"], names),
        "required": [names.get(name, name) for name in merged["required"]],
    }
    notes = [schema["description"]] if "description" in schema else []
    for keyword, amount in zip(_ALTERNATIVES, ("at least one", "exactly one"), strict=True):
        branches = (_merged(branch, schema) for branch in schema.get(keyword, ()))
        sets = [[names.get(name, name) for name in branch["required"]] for branch in branches]
        if sets and all(sets) and any(other != sets[0] for other in sets):
            listed = ", ".join(json.dumps(arguments, ensure_ascii=False) for arguments in sets)
            notes.append(f"Give {amount} of these sets of arguments: {listed}.")
    return plain | ({"description": " ".join(notes)} if notes else {})


def _merged(schema: Any, root: Json, depth: int = 0) -> Json:
    """Return the `properties` of a schema and all its branches, and those `required` in any case."""
    if not isinstance(schema, dict) or depth > _MAX_DEPTH:
        return {"properties": {}, "required": []}
    parts = [{"properties": schema.get("properties", {}), "required": schema.get("required", [])}]
    parts += [_merged(part, root, depth + 1) for part in (*schema.get("allOf", ()), _target_of(schema, root))]
    for keyword in _ALTERNATIVES:
        if branches := [_merged(branch, root, depth + 1) for branch in schema.get(keyword, ())]:
            first, *others = (branch["required"] for branch in branches)
            required = [name for name in first if all(name in other for other in others)]
            parts.append({"properties": _joined_properties(branches, "anyOf"), "required": required})
    required = list(dict.fromkeys(name for part in parts for name in part["required"]))
    return {"properties": _joined_properties(parts, "allOf"), "required": required}


def _joined_properties(parts: Sequence[Json], keyword: str) -> Json:
    """Return the properties of all parts. Where they describe one differently, `keyword` joins them."""
    schemas: dict[str, list[Any]] = {}
    for part in parts:
        for name, schema in part["properties"].items():
            if schema not in schemas.setdefault(name, []):
                schemas[name].append(schema)
    return {name: found[0] if len(found) == 1 else {keyword: found} for name, found in schemas.items()}


def _target_of(schema: Json, root: Json) -> Any:
    """Return the definition that the schema's `$ref` points to, or None."""
    section, _, name = schema.get("$ref", "").removeprefix("#/").partition("/")
    return root.get(section, {}).get(name) if section in ("$defs", "definitions") else None


def _with_items(schema: Any) -> Any:
    """Return the schema with `items` on every array. An empty one allows what none did."""
    if not isinstance(schema, dict):
        return schema
    mapped, declared = map_subschemas(schema, _with_items), schema.get("type")
    is_array = "array" in (declared if isinstance(declared, list) else [declared])
    return mapped | {"items": {}} if is_array and schema.get("items", True) is True else mapped


def _with_keys(values: Json, names: Mapping[str, str]) -> Json:
    return {names.get(key, key): value for key, value in values.items()}


def _inverted(names: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in names.items()}
