"""The tools of live MCP servers, over stdio or HTTP. An import only lists them."""

import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from pydantic import BaseModel, ValidationError

from retrieval.readers.references import shown_url
from toolchat.errors import InputError
from toolchat.formats.documents import read_document
from toolchat.formats.fields import unquoted
from toolchat.records import Json

TIMEOUT_SECONDS = 120
"""For all of one server. `npx` and `uvx` may have to install it first."""


class Server(BaseModel):
    """An entry of the `mcpServers` file that MCP clients share."""

    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str = ""
    headers: dict[str, str] = {}
    type: str = ""
    disabled: bool = False


@dataclass(frozen=True)
class Listing:
    place: str
    server: str
    tools: list[Json]
    warning: str | None


def list_servers(target: str) -> list[Listing]:
    """`target` is an address, a command, or a file of servers."""
    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
        return [thread.submit(_list, place, server).result() for place, server in _servers(target).items()]


@contextmanager
def calling(target: str) -> Iterator[dict[str, Callable[[Json], Any]]]:
    """A function for each tool of the servers, which stay up meanwhile."""
    runners: dict[str, Callable[[Json], Any]] = {}
    with tempfile.TemporaryFile("w+") as log, start_blocking_portal() as portal, ExitStack() as stack:
        for place, server in _servers(target).items():
            names = [tool["name"] for tool in _list(place, server).tools]
            client = stack.enter_context(portal.wrap_async_context_manager(Client(_transport(server, log))))
            runners |= {name: partial(portal.call, _call, client, name) for name in names}
        yield runners


async def _call(client: Client, name: str, arguments: Json) -> Any:
    with anyio.fail_after(TIMEOUT_SECONDS):
        result = await client.call_tool(name, arguments)
    text = "\n".join(getattr(part, "text", "") for part in result.content)
    return {"error": text} if result.is_error else result.structured_content or unquoted(text)


def _servers(target: str) -> dict[str, Server]:
    if target.startswith(("http://", "https://")):
        return {shown_url(target): Server(url=target)}
    try:
        if target.endswith(".json") and (Path(target).is_file() or " " not in target):
            return _configured_servers(Path(target))
        command, *arguments = shlex.split(target)
    except ValueError as error:
        cause = "this is not an address, a command or a file of servers"
        raise InputError("mcp:", cause, 'Write it like "mcp:python server.py".') from error
    # Later arguments may hold a key.
    return {shlex.join([command, *arguments[:1]]): Server(command=command, args=arguments)}


def _configured_servers(path: Path) -> dict[str, Server]:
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
            server = Server.model_validate(entry)
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise InputError(f"{path}, {name}", f"{key or 'it'} has the wrong type", "Correct it.") from None
        if not server.disabled:
            servers[f"{path}, {name}"] = server.model_copy(
                update={"cwd": str(path.parent / (server.cwd or ""))}
            )
    return servers


def _list(place: str, server: Server) -> Listing:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            return anyio.run(_list_pages, place, server, log)
        except Exception as error:
            failure: BaseException = error
            while isinstance(failure, BaseExceptionGroup):
                failure = failure.exceptions[0]
            log.seek(0)
            last_words = log.read().strip().rpartition("\n")[2]
            why = f"no answer in {TIMEOUT_SECONDS} s" if isinstance(failure, TimeoutError) else str(failure)
            if server.url:
                why = why.replace(_expanded(server.url), place)
            cause = (
                f"the MCP server did not list its tools: {why or type(failure).__name__}. {last_words:.300}"
            )
            remedy = (
                "Check the address; a spec's must end in .json or .yaml."
                if server.url
                else "Try the command alone."
            )
            raise InputError(place, cause, remedy) from None


async def _list_pages(place: str, server: Server, log: TextIO) -> Listing:
    tools: list[Json] = []
    cursors: list[str | None] = [None]
    warning = None
    with anyio.fail_after(TIMEOUT_SECONDS):
        async with Client(_transport(server, log)) as client:
            while not warning:
                page = await client.list_tools(cursor=cursors[-1])
                listed = [tool.model_dump(by_alias=True, exclude_unset=True) for tool in page.tools]
                is_repeat = bool(listed) and listed == tools[-len(listed) :]
                tools += listed
                if not page.next_cursor:
                    break
                if page.next_cursor in cursors or is_repeat:
                    warning = "the server's cursor does not advance, so later pages could not be read"
                cursors.append(page.next_cursor)
            name = client.server_info.name if client.server_info else place
    return Listing(place, name, tools, warning)


@asynccontextmanager
async def _transport(server: Server, log: TextIO) -> AsyncIterator[Any]:
    url = _expanded(server.url)
    headers = {name: _expanded(value) for name, value in server.headers.items()}
    if not url:
        # As in a shell, the server sees the environment. The SDK would give it almost none.
        environment = dict(os.environ) | {name: _expanded(value) for name, value in server.env.items()}
        arguments = [_expanded(argument) for argument in server.args]
        process = StdioServerParameters(
            command=server.command, args=arguments, env=environment, cwd=server.cwd
        )
        async with stdio_client(process, errlog=log) as streams:
            yield streams
    elif server.type == "sse" or url.rstrip("/").endswith("/sse"):
        async with sse_client(url, headers) as streams:
            yield streams
    else:
        import httpx2

        async with (
            httpx2.AsyncClient(headers=headers, timeout=TIMEOUT_SECONDS) as http,
            streamable_http_client(url, http_client=http) as streams,
        ):
            yield streams


def _expanded(text: str) -> str:
    """`${NAME}` comes from the environment, so that no key need be written down."""
    return os.path.expandvars(text)
