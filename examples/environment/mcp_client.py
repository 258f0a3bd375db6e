"""Play a task of `toolhone env serve` with MCP's client: python mcp_client.py http://127.0.0.1:8500/mcp"""

import asyncio
import json
import sys

from agent import reply_to
from mcp import Client


async def main():
    async with Client(sys.argv[1]) as server:
        opening = (await server.call_tool("episode_start")).structured_content
        messages, outcome = opening["messages"], {}
        while not outcome.get("done"):
            messages.append(reply := reply_to(messages, opening["tools"]))
            for call in reply.get("tool_calls") or []:
                function = call["function"]
                result = await server.call_tool(function["name"], json.loads(function["arguments"]))
                messages.append(
                    {"role": "tool", "tool_call_id": call["id"], "content": result.content[0].text}
                )
                outcome = result.structured_content or {}
            if not reply.get("tool_calls"):
                outcome = (
                    await server.call_tool("episode_say", {"text": reply["content"]})
                ).structured_content
                messages += outcome["messages"]
        print("reward", outcome["reward"])


asyncio.run(main())
