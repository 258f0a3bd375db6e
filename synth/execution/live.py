"""Real tools: the functions of a Python module, or an MCP server's."""

import asyncio
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from typing import Any

from pydantic import validate_call
from pydantic_core import to_jsonable_python

from retrieval.sources import MCP_PREFIX
from toolchat.errors import InputError
from toolchat.records import Call, Json, Tool

PYTHON_PREFIX = "python:"

Runner = Callable[[Json], Any]


class LiveTools:
    """Only a read is ever run, unless `allowed` names the tool."""

    def __init__(self, runners: dict[str, Runner], allowed: Sequence[str]) -> None:
        self._runners, self._allowed = runners, allowed

    def may_run(self, tool: Tool) -> bool:
        return tool.source_name in self._runners and (tool.risk == "read" or tool.name in self._allowed)

    def call(self, tool: Tool, call: Call) -> Any:
        assert self.may_run(tool)
        # An overlay may have renamed arguments. The tool knows only its own names.
        arguments = {tool.wire_name(name): value for name, value in call.arguments.items()}
        try:
            return self._runners[tool.source_name](arguments)
        except Exception as error:  # Someone else's code. Its failure costs one dialogue.
            return {"error": f"{type(error).__name__}: {error}"[:300]}


@contextmanager
def connected(sources: Sequence[str], allowed: Sequence[str]) -> Iterator[LiveTools]:
    runners: dict[str, Runner] = {}
    with ExitStack() as stack:
        for source in sources:
            if source.startswith(MCP_PREFIX):
                from retrieval.readers.mcp import calling

                runners |= stack.enter_context(calling(source.removeprefix(MCP_PREFIX)))
            else:
                runners |= _functions_of(source.removeprefix(PYTHON_PREFIX))
        yield LiveTools(runners, allowed)


def _functions_of(module_name: str) -> dict[str, Runner]:
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise InputError(
            "execution.live", f"{module_name} cannot be imported: {error}", "Put it on PYTHONPATH."
        ) from error
    functions = inspect.getmembers(module, inspect.isfunction)
    return {
        name: _runner(each)
        for name, each in functions
        if each.__module__ == module.__name__ and name[0] != "_"
    }


def _runner(function: Callable[..., Any]) -> Runner:
    def run(arguments: Json) -> Any:
        result = validate_call(function)(**arguments)
        return to_jsonable_python(
            asyncio.run(result) if inspect.iscoroutine(result) else result, fallback=str
        )

    return run
