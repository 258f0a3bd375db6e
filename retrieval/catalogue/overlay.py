"""An overlay: one file that says what a spec leaves unsaid, and removes what it says needlessly."""

from collections import Counter
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NoReturn, Self

from pydantic import Field, PrivateAttr, field_validator

from retrieval.catalogue.argument_edits import ArgumentEdit, edit_arguments, find_arguments
from toolchat.errors import InputError, did_you_mean
from toolchat.formats.openai import is_accepted_name
from toolchat.formats.settings import read_settings
from toolchat.records import Risk, Tool
from toolchat.settings import Settings


class ToolEdit(Settings):
    name: str | None = None
    description: str | None = None
    risk: Risk | None = None
    """`read` declares the tool read-only, so that `execution.live` may run it."""
    cost: float | None = Field(None, ge=0)
    parent: str | None = None
    include: list[str] | None = None
    """The optional arguments to keep, besides those in `parameters`."""
    exclude: list[str] = []
    parameters: dict[str, ArgumentEdit] = {}

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str | None) -> str | None:
        if name is not None and not is_accepted_name(name):
            raise ValueError("should be at most 64 letters, digits, underscores and hyphens")
        return name


class Overlay(Settings):
    """A pattern picks a tool by its name, its source's name for it, its route or its parent."""

    include: list[str] | None = None
    exclude: list[str] = []
    max_tool_tokens: int | None = Field(None, ge=50)
    parameters: dict[str, ArgumentEdit] = {}
    """For every tool that has the parameter."""
    tools: dict[str, ToolEdit] = {}

    _path: Path | None = PrivateAttr(None)

    @classmethod
    def load(cls, path: Path) -> Self:
        overlay = read_settings(cls, path)
        overlay._path = path
        return overlay

    def apply(self, tools: Sequence[Tool]) -> list[tuple[Tool, set[str]]]:
        """Return each tool that stays, edited, with the named arguments that compaction must spare."""
        self._check_everything_matches(tools)
        kept = [
            tool
            for tool in tools
            if (self.include is None or _matches_any(tool, self.include))
            and not _matches_any(tool, self.exclude)
        ]
        if not kept:
            self._refuse("`include` and `exclude` leave no tools", "Widen them.")
        edited = [self._edit(tool) for tool in kept]
        for name, count in Counter(tool.name for tool, _ in edited).items():
            if count > 1:
                self._refuse(f"{count} tools would be called {name}", "Give each its own name.")
        return edited

    def _edit(self, tool: Tool) -> tuple[Tool, set[str]]:
        """Return the tool with every matching edit applied, later over earlier, and its pinned arguments."""
        edits = [edit for pattern, edit in self.tools.items() if _matches_any(tool, [pattern])]
        if not edits and not self.parameters:
            return tool, set()
        fields: dict[str, Any] = {}
        for edit in edits:
            fields |= edit.model_dump(exclude={"exclude", "parameters"}, exclude_none=True)
        if "risk" in fields:
            fields["read_only"] = fields["risk"] == "read"
        own = [entry for edit in edits for entry in edit.parameters.items()]
        named = {
            path[0]
            for pattern in (*fields.get("include", []), *dict(own))
            for path in find_arguments(tool, pattern)
        }
        unwanted = [pattern for edit in edits for pattern in edit.exclude]
        if fields.pop("include", None) is not None:
            shared = {
                path[0]
                for pattern, edit in self.parameters.items()
                if edit.required or edit.hide
                for path in find_arguments(tool, pattern)
            }
            unwanted += [name for name in tool.properties if name not in {*named, *shared, *tool.required}]
        try:
            edited, renamed = edit_arguments(tool, [*self.parameters.items(), *own], unwanted)
        except ValueError as error:
            self._refuse(f"in {tool.name}, {error.args[0]}", error.args[1])
        pinned = {renamed.get(name, name) for name in named} | ({""} if "description" in fields else set())
        return edited.renamed(fields.pop("name", tool.name)).model_copy(update=fields), pinned

    def _check_everything_matches(self, tools: Sequence[Tool]) -> None:
        """Raise `InputError` for a pattern that matches no tool or argument.

        A misspelt name would otherwise leave a destructive tool unmarked, or a secret unhidden."""
        for pattern in (*(self.include or []), *self.exclude, *self.tools):
            if not any(_matches_any(tool, [pattern]) for tool in tools):
                self._refuse(
                    f"{pattern} matches no tool", _suggest_name(pattern, (tool.name for tool in tools))
                )
        scopes: list[tuple[str, Sequence[Tool], list[str]]] = [("any tool", tools, list(self.parameters))]
        for pattern, edit in self.tools.items():
            picked = [tool for tool in tools if _matches_any(tool, [pattern])]
            scopes.append((pattern, picked, [*(edit.include or []), *edit.exclude, *edit.parameters]))
        for scope, within, patterns in scopes:
            for pattern in patterns:
                if not any(find_arguments(tool, pattern) for tool in within):
                    known = (name for tool in within for name in tool.properties)
                    self._refuse(f"{pattern} is not a parameter of {scope}", _suggest_name(pattern, known))

    def _refuse(self, cause: str, remedy: str) -> NoReturn:
        raise InputError(self._path or "the overlay", cause, remedy)


def _matches_any(tool: Tool, patterns: Iterable[str]) -> bool:
    """Whether a pattern matches the tool's name, original name, route or parent."""
    labels = [label for label in (tool.name, tool.original_name, tool.route, tool.parent) if label]
    return any(label == pattern or fnmatchcase(label, pattern) for pattern in patterns for label in labels)


def _suggest_name(pattern: str, known: Iterable[str]) -> str:
    return did_you_mean(pattern, known) or "`toolhone tools import` shows the names."
