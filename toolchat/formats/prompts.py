"""Tools and calls as plain chat text, for templates and servers that would silently drop them."""

import json
from collections.abc import Sequence
from itertools import groupby

from toolchat.formats.replies import render_call, render_reply
from toolchat.records import Call, Json, Message, Tool
from toolchat.schemas import type_of
from toolchat.text.words import gist


def _example_tool(name: str, description: str, **types: str) -> Tool:
    properties = {argument: {"type": kind} for argument, kind in types.items()}
    return Tool(
        name=name, description=description, parameters={"properties": properties, "required": [*types]}
    )


_PING = _example_tool("ping", "Ping a host.", host="string")
_LEND = _example_tool("lend_book", "Lend a book.", title="string", days="integer")
_DEMONSTRATIONS = (
    ([_PING], "Is alpha up?", render_call(Call(name="ping", arguments={"host": "alpha"}))),
    (
        [_LEND],
        "Lend Emma for 3 days.",
        render_call(Call(name="lend_book", arguments={"title": "Emma", "days": 3})),
    ),
)
"""Told the format, a small model repeats the instruction. Shown it, the model calls."""
_REPORT = (
    Message(role="tool", content='{"title": "Emma", "status": "lent", "shelf": 12}'),
    Message(role="assistant", content="Emma is lent to you for 3 days."),
)
"""Shown calls alone, it answers every result with another call."""
_INSTRUCTION = "Use only the tools listed last. If no call is right, reply in words."


def with_tools_as_text(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Json]:
    """Return chat rows with the tools, calls and results written as text, after a few worked examples."""
    rows = _as_text_rows(messages)
    if not tools:
        return rows
    system = [row["content"] for row in rows if row["role"] == "system"]
    first, *later = (row for row in rows if row["role"] != "system")
    shown = [{"role": "system", "content": "\n\n".join([*system, _INSTRUCTION])}]
    for offered, request, reply in _DEMONSTRATIONS:
        shown += [
            {"role": "user", "content": _prepend_tool_list(offered, request)},
            {"role": "assistant", "content": reply},
        ]
    if any(message.role == "tool" for message in messages):
        shown += _as_text_rows(_REPORT)
    return [*shown, first | {"content": _prepend_tool_list(tools, first["content"])}, *later]


def _as_text_rows(messages: Sequence[Message]) -> list[Json]:
    """Return rows of plain text. Parallel results share one, as many templates want speakers to alternate."""
    rows: list[Json] = []
    for are_results, run in groupby(messages, lambda message: message.role == "tool"):
        if are_results:
            results = (f"<tool_response>{message.content}</tool_response>" for message in run)
            rows.append({"role": "user", "content": "\n".join(results)})
        else:
            rows += [{"role": message.role, "content": render_reply(message)} for message in run]
    return rows


def _prepend_tool_list(tools: Sequence[Tool], request: str) -> str:
    fields = {"name", "description", "parameters"}
    listing = (json.dumps(tool.model_dump(include=fields), ensure_ascii=False) for tool in tools)
    return "\n".join(["Tools:", *listing, "", request])


def abridge(tool: Tool) -> Tool:
    """Return the tool with a short description, and only the name and type of each argument."""
    types = {name: {"type": type_of(schema)} for name, schema in tool.properties.items()}
    parameters = {"properties": types, "required": tool.required}
    return tool.model_copy(update={"description": gist(tool.description, 16), "parameters": parameters})
