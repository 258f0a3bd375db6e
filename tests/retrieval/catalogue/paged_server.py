"""An MCP server with five tools, two to a page: `paged_server.py stdio | stuck | SOCKET_DESCRIPTOR`."""

import os
import socket
import sys

import anyio
import uvicorn
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

HINTS = [{"readOnlyHint": True}, {"destructiveHint": True}, {"destructiveHint": False}, None, None]
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}


async def list_tools(_, params):
    start = int(params.cursor) if params and params.cursor else 0
    tools = [
        types.Tool(
            name=f"step.{number}", description=os.getenv("GREETING"), input_schema=SCHEMA, annotations=hints
        )
        for number, hints in enumerate(HINTS)
    ]
    following = "2" if sys.argv[1] == "stuck" else str(start + 2) if start + 2 < len(tools) else None
    return types.ListToolsResult(tools=tools[start : start + 2], next_cursor=following)


async def call_tool(_, params):
    return types.CallToolResult(content=[types.TextContent(text=f'{{"ran": "{params.name}"}}')])


async def serve_stdio(server):
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


if __name__ == "__main__":
    steps = Server("steps", on_list_tools=list_tools, on_call_tool=call_tool)
    if sys.argv[1].isdigit():
        listener = socket.socket(fileno=int(sys.argv[1]))
        uvicorn.Server(uvicorn.Config(steps.streamable_http_app(), log_level="error")).run([listener])
    else:
        anyio.run(serve_stdio, steps)
