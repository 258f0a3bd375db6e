"""What an overlay can do to one argument, at any depth of a tool's schema."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from pydantic import Field, field_validator

from toolchat.formats.keywords import map_subschemas
from toolchat.records import Json, Tool
from toolchat.schemas import branches_of, is_valid, with_unit
from toolchat.settings import Settings
from toolchat.text.patterns import schema_pattern

ArgumentPath = tuple[str, ...]


class ArgumentEdit(Settings):
    name: str | None = Field(None, min_length=1)
    description: str | None = None
    unit: str | None = Field(None, min_length=1)
    id_format: str | None = None
    """A regular expression that the whole id matches."""
    examples: list[Any] | None = None
    required: bool | None = None
    hide: bool | None = None
    """The runtime injects it, so no model should see it."""

    @field_validator("id_format")
    @classmethod
    def _check_id_format(cls, pattern: str | None) -> str | None:
        if schema_pattern(_anchored(pattern or "")) is None:
            raise ValueError("should be a regular expression, as JSON Schema's `pattern` takes it")
        return pattern


def find_arguments(tool: Tool, pattern: str) -> list[ArgumentPath]:
    """Return the paths of the arguments that a dotted pattern matches.

    `address.city` reaches into objects, lists and alternatives. `*` matches within one name."""
    if pattern in tool.properties:
        return [(pattern,)]
    return list(dict.fromkeys(_matching_paths(tool.parameters, pattern.split("."))))


def edit_arguments(
    tool: Tool, edits: Sequence[tuple[str, ArgumentEdit]], unwanted: Sequence[str]
) -> tuple[Tool, dict[str, str]]:
    """Return the edited tool, and the new name of each renamed argument.

    A `ValueError` holds a cause and a remedy."""
    merged: dict[ArgumentPath, Json] = {}
    for pattern, edit in edits:
        for path in find_arguments(tool, pattern):
            merged[path] = merged.get(path, {}) | edit.model_dump(exclude_none=True)
    by_path = {path: ArgumentEdit.model_validate(fields) for path, fields in merged.items()}
    excluded = {path for pattern in unwanted for path in find_arguments(tool, pattern)}
    if nested := [path for path, edit in by_path.items() if len(path) > 1 and (edit.name or edit.hide)]:
        raise ValueError(
            f"{'.'.join(nested[0])} is nested", "Only an outermost one can be renamed or hidden."
        )

    renamed = {path[0]: edit.name for path, edit in by_path.items() if edit.name}
    hidden = [path[0] for path, edit in by_path.items() if edit.hide]
    wire = {name: f"argument:{name}" for name in renamed} | tool.wire
    changes = {
        "parameters": _edit_schema(tool.parameters, (), by_path, excluded),
        "wire": {renamed.get(name, name): target for name, target in wire.items()},
        "injected": (*tool.injected, *(renamed.get(name, name) for name in hidden)),
        "examples": tuple(
            {renamed.get(name, name): example[name] for name in example} for example in tool.examples
        ),
    }
    return tool.model_copy(update=changes).pruned(), renamed


def _matching_paths(schema: Json, steps: list[str]) -> Iterator[ArgumentPath]:
    step, *below = steps
    for branch in branches_of(schema):
        for name, child in branch.get("properties", {}).items():
            if name == step or fnmatchcase(name, step):
                yield from ((name, *rest) for rest in (_matching_paths(child, below) if below else [()]))


def _edit_schema(
    schema: Json, above: ArgumentPath, edits: dict[ArgumentPath, ArgumentEdit], excluded: set[ArgumentPath]
) -> Json:
    """Return the schema with its arguments edited, renamed, hidden or excluded, at every depth."""
    rest = {key: value for key, value in schema.items() if key != "properties"}
    edited = schema | map_subschemas(rest, lambda child: _edit_schema(child, above, edits, excluded))
    if "properties" not in schema:
        return edited
    properties: Json = {}
    required = [name for name in schema.get("required", []) if name not in schema["properties"]]
    for name, child in schema["properties"].items():
        path, edit = (*above, name), edits.get((*above, name), ArgumentEdit())
        is_required = name in schema.get("required", []) if edit.required is None else edit.required
        if path in excluded and is_required and not edit.hide:
            raise ValueError(f"{'.'.join(path)} is required", "Use `hide: true` if the runtime supplies it.")
        if path in excluded or edit.hide:
            continue
        if (edit.name or name) in properties:
            raise ValueError(f"two parameters would be called {edit.name or name}", "Rename one of them.")
        properties[edit.name or name] = _apply_annotations(
            _edit_schema(child, path, edits, excluded), edit, name
        )
        required += [edit.name or name] * is_required
    edited["properties"] = properties
    if required or "required" in schema:
        edited["required"] = required
    return edited


def _apply_annotations(schema: Json, edit: ArgumentEdit, name: str) -> Json:
    schema = schema | edit.model_dump(include={"description", "examples"}, exclude_none=True)
    if edit.unit:
        schema = with_unit(schema, edit.unit)
    if edit.id_format:
        pattern = {"pattern": _anchored(edit.id_format)}
        schema |= {"items": schema["items"] | pattern} if isinstance(schema.get("items"), dict) else pattern
    for example in edit.examples or []:
        if not is_valid(example, schema):
            raise ValueError(f"the example {example!r:.60} does not fit {name}", "Correct it, or its quotes.")
    return schema


def _anchored(pattern: str) -> str:
    """Return the regex anchored at both ends, so that it must match the whole value."""
    body = pattern.removeprefix("^").removesuffix("$")
    return f"^(?:{body})$" if "|" in body else f"^{body}$"
