"""The environment as an MCP server. A task's tools are its tools, beside three that run the episode."""

from typing import Any

import mcp_types as types
from mcp.server.lowlevel.server import NotificationOptions, Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import Receive, Scope, Send

from loops.environment.serving.clients import AtCapacity, Client, Clients
from reward.grading.history import failure_kind
from toolchat.errors import InputError
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json

START, SAY, STOP = "episode_start", "episode_say", "episode_stop"
_OWN_TOOLS = [
    types.Tool(
        name=START,
        description="Start a task. Returns the system prompt, the user's first message and the task's tools.",
        input_schema={
            "type": "object",
            "properties": {"task_id": {"type": "string"}, "seed": {"type": "integer"}},
        },
    ),
    types.Tool(
        name=SAY,
        description="Send the user a message. Returns their answer or, once they have left, the reward.",
        input_schema={"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]},
    ),
    types.Tool(
        name=STOP, description="End the episode. Returns its reward.", input_schema={"type": "object"}
    ),
]
_INSTRUCTIONS = (
    f"Call {START}. Then do what the user wants with the task's tools, and talk to them with {SAY}."
)


class _ChangingTools(Server[Any]):
    """Declares that its tools change, as they do with each task."""

    def create_initialization_options(self, *_: Any, **__: Any) -> Any:
        return super().create_initialization_options(NotificationOptions(tools_changed=True))


class McpEndpoint:
    """An ASGI app. A client is an MCP session or, in versions without them, its address's `?client=`."""

    def __init__(self, clients: Clients) -> None:
        self._clients = clients
        server = _ChangingTools(
            "toolhone",
            instructions=_INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        self.sessions = StreamableHTTPSessionManager(server, session_idle_timeout=clients.idle_timeout)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        version = request.headers.get("mcp-protocol-version")
        if version and version not in HANDSHAKE_PROTOCOL_VERSIONS and not request.query_params.get("client"):
            return await _request_for_a_session(version)(scope, receive, send)
        if request.method == "DELETE":
            self._clients.drop(_key_of(request))
        return await self.sessions.handle_request(scope, receive, send)

    async def _list_tools(self, context: Any, _: Any) -> types.ListToolsResult:
        client = self._clients.find(_key_of(context.request))
        functions = (tool["function"] for tool in (client.tools if client else ()))
        offered = (
            types.Tool(name=tool["name"], description=tool["description"], input_schema=tool["parameters"])
            for tool in functions
        )
        return types.ListToolsResult(tools=[*_OWN_TOOLS, *offered])

    async def _call_tool(self, context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
        key, arguments = _key_of(context.request), call.arguments or {}
        try:
            if call.name == START:
                return _result(await self._start(context, key, arguments))
            if not (client := self._clients.find(key)):
                raise InputError(call.name, "no episode is running, or it has timed out", f"Call {START}.")
            if call.name == STOP:
                answer = await self._clients.stop(client) | {"done": True}
            else:
                answer = await self._clients.step(client, _as_message(call.name, arguments))
        except (InputError, AtCapacity) as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        if answer["done"]:
            self._clients.drop(key)
        return _result(answer) if call.name in (SAY, STOP) or answer["done"] else _tool_result(answer)

    async def _start(self, context: Any, key: str, arguments: Json) -> Json:
        client: Client = self._clients.admit(key)
        try:
            opening = await self._clients.reset(client, arguments.get("task_id"), arguments.get("seed"))
        finally:
            if not client.task_id:
                self._clients.drop(key)
        if context.protocol_version in HANDSHAKE_PROTOCOL_VERSIONS:
            await context.session.send_tool_list_changed()
        return opening


def _key_of(request: Request) -> str:
    name = request.query_params.get("client")
    return f"named {name}" if name else f"session {request.headers.get('mcp-session-id')}"


def _request_for_a_session(version: str) -> JSONResponse:
    """Return the error at which a client falls back to a version of the protocol that has sessions."""
    error = {
        "code": types.UNSUPPORTED_PROTOCOL_VERSION,
        "message": "This version has no sessions. Use an earlier one, or add ?client=NAME to the address.",
        "data": {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": version},
    }
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)


def _as_message(name: str, arguments: Json) -> Json:
    if name != SAY:
        return {"tool_calls": [{"type": "function", "function": {"name": name, "arguments": arguments}}]}
    if not isinstance(text := arguments.get("text"), str):
        raise InputError(SAY, "it has no `text`", "Give the message as a string.")
    return {"content": text}


def _result(answer: Json) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=as_text(answer))], structured_content=answer)


def _tool_result(answer: Json) -> types.CallToolResult:
    """Return a call's result as its real server would: its text, marked if it is an error."""
    [text] = (row["content"] for row in answer["messages"])
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=bool(failure_kind(text)))
