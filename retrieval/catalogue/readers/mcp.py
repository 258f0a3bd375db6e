"""The tools of live MCP servers, over stdio or HTTP. An import only lists them."""

import os
import re
import shlex
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import urlsplit

import anyio
import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError, RequestTimeoutError
from mcp.types import METHOD_NOT_FOUND, ContentBlock, EmbeddedResource, ResourceLink
from pydantic import BaseModel, ValidationError

from toolchat.errors import InputError
from toolchat.formats.documents import read_document
from toolchat.formats.fields import decode_if_json
from toolchat.records import Json
from toolchat.secrets import finding, placeholders
from toolchat.secrets.redaction import Redactor, shown_command, shown_url

TIMEOUT_SECONDS = 120
"""For all of one server. `npx` and `uvx` may have to install it first."""
_EMPTY_CURSOR_SINCE = "2026-07-28"
"""From this version of the protocol on, an empty cursor leads to another page. Older servers end with one."""
_UNAUTHORIZED = (401, 403)
_KEY_REMEDY = (
    'Name it in a file of servers, as mcp:servers.json, with a valid key under "headers": '
    '{"Authorization": "Bearer ${NAME}"}.'
)
_VARIABLE = re.compile(r"\$\{(?:env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}")

McpToolFunction = Callable[[Json], Any]


class McpServer(BaseModel):
    """An entry of the `mcpServers` file that MCP clients share."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False

    def given(self) -> Json:
        """Return the arguments, URL, variables and headers that the server is started or reached with."""
        return {
            "words": [_expand_variables(word) for word in (*self.args, self.url)],
            "fields": {name: _expand_variables(value) for name, value in (self.env | self.headers).items()},
        }

    def redactor(self) -> Redactor:
        """Return what masks its credentials, should a description or a result repeat one."""
        given = self.given()
        own = (*finding.in_command(given["words"]), *finding.in_fields(given["fields"]))
        return Redactor([*filter(finding.is_distinctive, own), *finding.in_environment()])


@dataclass(frozen=True)
class McpToolList:
    place: str
    server: str
    tools: list[Json]
    warning: str | None


def list_servers(target: str) -> list[McpToolList]:
    """Return each server's list of tools. `target` is an address, a command, or a file of servers."""
    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
        return [
            thread.submit(_list_tools, place, server).result()
            for place, server in _parse_target(target).items()
        ]


@contextmanager
def connect_servers(target: str) -> Iterator[list[tuple[str, dict[str, McpToolFunction]]]]:
    """Yield each server's name, with a function for each of its tools. The servers stay up meanwhile."""
    with start_blocking_portal() as portal, ExitStack() as stack:
        yield [
            stack.enter_context(_connect_server(portal, place, server))
            for place, server in _parse_target(target).items()
        ]


@contextmanager
def _connect_server(
    portal: BlockingPortal, place: str, server: McpServer
) -> Iterator[tuple[str, dict[str, McpToolFunction]]]:
    """Connect to one server, and yield its name and a function for each of its tools."""
    # `closing` keeps the caller's error from the client, which would wrap it in an ExceptionGroup.
    with tempfile.TemporaryFile("w+", errors="replace") as log, closing(ExitStack()) as stack:
        with _explain_errors(place, server, log):
            unopened = Client(_open_transport(server, log), read_timeout_seconds=TIMEOUT_SECONDS)
            client = stack.enter_context(portal.wrap_async_context_manager(unopened))
            # The client checks each result against the listing that it has read itself.
            tools, _ = portal.call(_read_pages, client)
        call = partial(portal.call, _call_tool, client, redact := server.redactor())
        runners: dict[str, McpToolFunction] = {tool["name"]: partial(call, tool["name"]) for tool in tools}
        yield redact(_server_name(client, place)), runners


def _server_name(client: Client, place: str) -> str:
    """Return the name that the server's tools have as their parent."""
    return (client.server_info.name if client.server_info else place).replace("/", " ")


async def _call_tool(client: Client, redact: Redactor, name: str, arguments: Json) -> Any:
    try:
        with anyio.fail_after(TIMEOUT_SECONDS):
            result = await client.call_tool(name, arguments)
    except (ConnectionClosedError, RequestTimeoutError, httpx2.HTTPError) as error:
        raise ConnectionError from error
    text = redact("\n".join(filter(None, map(_text_of, result.content))))
    if result.is_error:
        return {"error": text}
    return decode_if_json(text) if result.structured_content is None else redact(result.structured_content)


def _text_of(part: ContentBlock) -> str:
    """Return the text or URI in a part of a result. An image or a sound has none."""
    if isinstance(part, ResourceLink):
        return str(part.uri)
    return getattr(part.resource if isinstance(part, EmbeddedResource) else part, "text", "")


def _parse_target(target: str) -> dict[str, McpServer]:
    """Return the servers that an address, a command or a file names, by a name that is safe to show."""
    placeholders.check_no_placeholder(target, "execution.live")
    if target.startswith(("http://", "https://")):
        return {shown_url(target): McpServer(url=target)}
    try:
        if target.endswith(".json") and (Path(target).is_file() or " " not in target):
            return _configured_servers(Path(target))
        command, *arguments = shlex.split(target)
    except ValueError as error:
        cause = "this is not an address, a command or a file of servers"
        raise InputError("mcp:", cause, 'Write it like "mcp:python server.py".') from error
    return {shown_command([command, *arguments]): McpServer(command=command, args=arguments)}


def _configured_servers(path: Path) -> dict[str, McpServer]:
    """Return the enabled servers in an `mcpServers` file."""
    match read_document(path):
        case {"mcpServers": dict(entries)} | {"servers": dict(entries)}:
            pass
        case _:
            raise InputError(
                path, "there is no `mcpServers` in it", "For a saved list of tools, drop `mcp:`."
            )
    servers = {}
    for name, entry in entries.items():
        try:
            server = McpServer.model_validate(entry)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{path}, {name}", f"{key or 'it'} has the wrong type", "Correct it.") from None
        if not server.disabled:
            servers[f"{path}, {name}"] = server.model_copy(
                update={"cwd": str(path.parent / (server.cwd or ""))}
            )
    return servers


def _list_tools(place: str, server: McpServer) -> McpToolList:
    async def read(log: TextIO) -> McpToolList:
        with anyio.fail_after(TIMEOUT_SECONDS):
            async with Client(_open_transport(server, log)) as client:
                tools, warning = await _read_pages(client)
                name = _server_name(client, place)
        return McpToolList(place, *server.redactor()((name, tools)), warning)

    with tempfile.TemporaryFile("w+", errors="replace") as log, _explain_errors(place, server, log):
        return anyio.run(read, log)


async def _read_pages(client: Client) -> tuple[list[Json], str | None]:
    """Return the tools from every page of a server's list, and a warning if some may be missing."""
    tools: list[Json] = []
    cursors: list[str | None] = [None]
    may_be_empty = client.protocol_version >= _EMPTY_CURSOR_SINCE
    deadline = anyio.current_time() + TIMEOUT_SECONDS
    while True:
        try:
            with anyio.fail_after(deadline - anyio.current_time()):
                page = await client.list_tools(cursor=cursors[-1])
        except MCPError as error:
            if error.code != METHOD_NOT_FOUND:
                raise
            return tools, "the server offers no tools"
        listed = [tool.model_dump(by_alias=True, exclude_unset=True) for tool in page.tools]
        is_repeat = bool(listed) and listed == tools[-len(listed) :]
        tools += listed
        if page.next_cursor is None or not (page.next_cursor or may_be_empty):
            return tools, None
        if page.next_cursor in cursors or is_repeat:
            return tools, "the server's cursor does not advance, so later pages could not be read"
        cursors.append(page.next_cursor)


@contextmanager
def _explain_errors(place: str, server: McpServer, log: TextIO) -> Iterator[None]:
    """Turn an error in the block into an `InputError` with the server's last log line, secrets masked."""
    try:
        yield
    except Exception as error:
        failure: BaseException = error
        while isinstance(failure, BaseExceptionGroup):
            failure = failure.exceptions[0]
        if isinstance(failure, httpx2.HTTPStatusError) and failure.response.status_code in _UNAUTHORIZED:
            complaint = "refused the key" if server.headers else "needs a key"
            cause = f"the MCP server {complaint} (HTTP {failure.response.status_code})"
            raise InputError(place, cause, _KEY_REMEDY) from None
        log.seek(0)
        redact = Redactor([*finding.maybe_secret(server.given()), *finding.in_environment()])
        last_words = redact(log.read()).strip().rpartition("\n")[2]
        why = f"no answer in {TIMEOUT_SECONDS} s" if isinstance(failure, TimeoutError) else str(failure)
        remedy = "Try the command alone."
        if server.url:
            why = why.replace(_expand_variables(server.url), place)
            remedy = "Check the address; a spec's must end in .json or .yaml."
        why = redact(why) or type(failure).__name__
        cause = f"the MCP server did not list its tools: {why}. {last_words:.300}"
        raise InputError(place, cause, remedy) from None


@asynccontextmanager
async def _open_transport(server: McpServer, log: TextIO) -> AsyncIterator[Any]:
    """Yield the streams to a server, over stdio, SSE or streamable HTTP."""
    url = _expand_variables(server.url)
    headers = {name: _expand_variables(value) for name, value in server.headers.items()}
    if not url:
        # As in a shell, the server sees the environment. The SDK would give it almost none.
        environment = dict(os.environ) | {
            name: _expand_variables(value) for name, value in server.env.items()
        }
        environment.pop(placeholders.VARIABLE, None)  # It has the keys of the run's other servers.
        arguments = [_expand_variables(argument) for argument in server.args]
        process = StdioServerParameters(
            command=server.command, args=arguments, env=environment, cwd=server.cwd
        )
        async with stdio_client(process, errlog=log) as streams:
            yield streams
    elif server.type == "sse" or (not server.type and urlsplit(url).path.rstrip("/").endswith("/sse")):
        async with sse_client(url, headers) as streams:
            yield streams
    else:
        async with (
            _http_client(headers) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams


@asynccontextmanager
async def _http_client(headers: dict[str, str]) -> AsyncIterator[httpx2.AsyncClient]:
    """Yield a client. If the block fails after a key was refused, raise that. The SDK hides it."""
    refusals: list[httpx2.Response] = []

    async def note_refusal(response: httpx2.Response) -> None:
        if response.status_code in _UNAUTHORIZED and response.request.method == "POST":
            refusals.append(response)

    hooks = {"response": [note_refusal]}
    async with httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS, event_hooks=hooks) as http:
        try:
            yield http
        except Exception:
            if refusals:
                refusals[-1].raise_for_status()
            raise


def _expand_variables(text: str) -> str:
    """Replace each `${NAME}` from the environment, so that no key need be written down."""

    def value_of(found: re.Match[str]) -> str:
        if found["default"] is None:
            return os.environ.get(found["name"], found[0])
        return os.environ.get(found["name"]) or found["default"]

    return _VARIABLE.sub(value_of, text)
