"""Real tools: the functions of a Python module, or an MCP server's."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from pydantic import validate_call
from pydantic_core import to_jsonable_python

from retrieval.catalogue.sources import MCP_PREFIX
from synth.settings import ExecutionSettings
from toolchat.errors import InputError, WorkError
from toolchat.records import Call, Json, Tool
from toolchat.secrets.finding import in_environment
from toolchat.secrets.redaction import Redactor, without_url_keys

PYTHON_PREFIX = "python:"

ToolFunction = Callable[[Json], Any]


class LiveTools:
    """Runs real tools, and only those that the settings permit."""

    def __init__(
        self, servers: Sequence[tuple[str, dict[str, ToolFunction]]], settings: ExecutionSettings
    ) -> None:
        self._servers, self._settings = servers, settings
        self._redact = Redactor(in_environment())

    def may_run(self, tool: Tool) -> bool:
        return self._function_for(tool) is not None

    def call(self, tool: Tool, call: Call) -> Any:
        """Run a real tool and return its result, with secrets redacted. An exception becomes an error."""
        function = self._function_for(tool)
        assert function
        # An overlay may have renamed arguments. The tool knows only its own names.
        arguments = {tool.wire_name(name): value for name, value in call.arguments.items()}
        try:
            return self._redact(function(arguments))
        except (ConnectionError, TimeoutError) as error:  # An outage is not the tool's answer.
            cause = f"{tool.name} could not be reached ({type(error).__name__})"
            raise WorkError(f"execution.live: {cause}. The same command resumes.") from error
        except Exception as error:  # Someone else's code. Its failure costs one dialogue.
            return {"error": self._redact(without_url_keys(f"{type(error).__name__}: {error}"))[:300]}

    def _function_for(self, tool: Tool) -> ToolFunction | None:
        """Return the function that runs this tool, or None if there is none or it is not permitted."""
        if not self._settings.permits(tool):
            return None
        name = tool.source_name
        offers = [(server, functions[name]) for server, functions in self._servers if name in functions]
        if len(offers) > 1:  # One server's `search` may be a read, and another's not.
            offers = [(server, function) for server, function in offers if server == tool.family]
            if len(offers) != 1:
                cause = f"several sources have a tool called {name}, and its parent names none of them"
                remedy = f"In an overlay, set the parent of {tool.name} to its server's or module's name."
                raise InputError("execution.live", cause, remedy)
        return offers[0][1] if offers else None


@contextmanager
def connect_live_tools(settings: ExecutionSettings) -> Iterator[LiveTools]:
    """Yield the real tools in `execution.live`, with MCP servers connected until the block ends."""
    servers: list[tuple[str, dict[str, ToolFunction]]] = []
    with ExitStack() as stack:
        for source in dict.fromkeys(settings.live):
            if source.startswith(MCP_PREFIX):
                from retrieval.catalogue.readers.mcp import connect_servers

                servers += stack.enter_context(connect_servers(source.removeprefix(MCP_PREFIX)))
            else:
                module = source.removeprefix(PYTHON_PREFIX)
                servers.append((module, _public_functions(module)))
        yield LiveTools(servers, settings)


def _public_functions(module_name: str) -> dict[str, ToolFunction]:
    """Import a module, and return its public functions by name, wrapped to take and return JSON."""
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise InputError(
            "execution.live", f"{module_name} cannot be imported: {error}", "Put it on PYTHONPATH."
        ) from error
    functions = inspect.getmembers(module, inspect.isfunction)
    return {
        name: _with_json_interface(function)
        for name, function in functions
        if function.__module__ == module.__name__ and name[0] != "_"
    }


def _with_json_interface(function: Callable[..., Any]) -> ToolFunction:
    """Wrap a Python function, sync or async, to take JSON arguments and return a JSON result."""

    def run(arguments: Json) -> Any:
        result = validate_call(function)(**arguments)
        return to_jsonable_python(
            asyncio.run(result) if inspect.iscoroutine(result) else result, fallback=str
        )

    return run
