"""Tools and calls as plain chat text, for templates and servers that would silently drop them."""

import json
from collections.abc import Sequence

from toolchat.formats.replies import render_call
from toolchat.records import Json, Message, Tool
from toolchat.schemas import type_of
from toolchat.words import gist

_INSTRUCTIONS = """\
You can call these tools:
{tools}

To call a tool, reply with <tool_call>{{"name": ..., "arguments": {{...}}}}</tool_call> and nothing else. \
Otherwise reply in words."""


def with_tools_as_text(messages: Sequence[Message], tools: Sequence[Tool]) -> list[Json]:
    rows = [
        {"role": message.role, "content": message.content + "\n".join(map(render_call, message.calls))}
        for message in messages
    ]
    if not tools:
        return rows
    listing = "\n".join(
        json.dumps(tool.model_dump(include={"name", "description", "parameters"}), ensure_ascii=False)
        for tool in tools
    )
    instructions = _INSTRUCTIONS.format(tools=listing)
    if rows and rows[0]["role"] == "system":
        instructions = f"{rows.pop(0)['content']}\n\n{instructions}"
    return [{"role": "system", "content": instructions}, *rows]


def abridge(tool: Tool) -> Tool:
    """The tool with a short description, and only the name and type of each argument."""
    types = {name: {"type": type_of(schema)} for name, schema in tool.properties.items()}
    parameters = {"properties": types, "required": tool.required}
    return tool.model_copy(update={"description": gist(tool.description, 16), "parameters": parameters})
