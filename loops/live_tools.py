"""Which of a run's tools may really run under `execution.live`, checked and said before any does."""

from collections import defaultdict
from collections.abc import Sequence

from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.stages.index import read_configured_catalogue
from toolchat.errors import InputError
from toolchat.progress import console
from toolchat.records import Tool

_NAMES_SHOWN = 30


def check_live_tools(config: Config, folder: RunFolder) -> None:
    """Refuse a permission that could reach the wrong tool, and name the tools that are simulated instead."""
    if not config.execution.live:
        return
    tools = list(folder.stage(SETUP, "index").rows(Tool)) or read_configured_catalogue(config).tools
    if not set(config.tools) <= set(config.execution.live):
        _check_namesakes(tools, config)
    if simulated := [tool.name for tool in tools if not config.execution.permits(tool)]:
        others = len(simulated) - _NAMES_SHOWN
        names = ", ".join(simulated[:_NAMES_SHOWN]) + (f" and {others:,} more" if others > 0 else "")
        console.print(
            f"These tools are simulated instead of run, since they are not declared read-only: {names}. "
            "To run one for real, name it in execution.allow. Before a new run, you can also declare a read "
            "with MCP's readOnlyHint, or with `risk: read` in the overlay."
        )


def _check_namesakes(tools: Sequence[Tool], config: Config) -> None:
    """A real tool is found by its source's name for it, which two sources may share."""
    namesakes: dict[str, dict[bool, str]] = defaultdict(dict)
    for tool in tools:
        namesakes[tool.source_name][config.execution.permits(tool)] = tool.name
    for name, by_permission in namesakes.items():
        if len(by_permission) > 1:
            permitted, other = by_permission[True], by_permission[False]
            cause = f"{permitted} may run and {other} may not, but their sources call both {name}"
            remedy = "Exclude the one that is not live in an overlay, or name both in execution.allow."
            raise InputError("execution.live", cause, remedy)
