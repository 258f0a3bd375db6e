"""JSON and YAML as plain data, within the size limits."""

import re
from collections.abc import Hashable, Iterator
from io import StringIO
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote

import yaml
from jiter import from_json

from toolchat.errors import InputError, Unreadable
from toolchat.formats.opened import note_input

MAX_FILE_BYTES = 256 * 2**20
MAX_DEPTH = 100
MAX_ALIAS_NODES = 1_000_000
_CHARACTERS_PER_NODE = 100
"""A long text counts as many nodes."""
_TOO_DEEP = f"nested more than {MAX_DEPTH} levels deep"


class _Loader(yaml.CSafeLoader):
    """YAML 1.2's scalars: `no`, `on` and `2026-03-01` are strings, and `1e-4` is a number."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key must be text", problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is set twice", problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value != "<<":
                key.tag = "tag:yaml.org,2002:str"  # As in JSON: the status code 200 is the key "200".
        return super().construct_mapping(node, deep)


class _Dumper(yaml.SafeDumper):
    """Quotes whatever either YAML 1.1 or 1.2 would read as something other than text."""


for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(?:0|[1-9][0-9]*)",
    "float": r"[-+]?(?:(?:\.[0-9]+|[0-9]+\.[0-9]*)(?:[eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]{1,2})",
    "merge": r"<<",
}.items():
    for _side in (_Loader, _Dumper):
        _side.add_implicit_resolver(f"tag:yaml.org,2002:{_tag}", re.compile(f"(?:{_pattern})$"), None)


def check_size(path: Path) -> None:
    """Raise `InputError` if the file is over 256 MB."""
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(path, "the file is larger than 256 MB", "Split it into several files.")


def read_text(path: Path) -> str:
    check_size(path)
    note_input(path)
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(path, f"cannot be read: {error.strerror}", "Check the path.") from error
    except UnicodeDecodeError as error:
        raise InputError(path, "the file is not UTF-8 text", "Save it as UTF-8.") from error


def read_document(path: Path) -> Any:
    """Return a JSON or YAML file as plain data."""
    parse = parse_json if path.suffix.lower() == ".json" else parse_yaml
    return parse(read_text(path), place=path)


def parse_json(text: str, place: object) -> Any:
    """Return a JSON document's value, or raise an `InputError` that names `place`."""
    try:
        return decode_json(text, allows_duplicates=True)
    except Unreadable as error:
        raise InputError(place, str(error), "Correct it there.") from error


def decode_json(text: str | bytes, *, allows_duplicates: bool = False) -> Any:
    """Return a JSON text's value, or raise `Unreadable` if it is invalid, too deep or repeats a key."""
    try:
        source = text.encode() if isinstance(text, str) else text
        document = from_json(source, allow_inf_nan=False, catch_duplicate_keys=not allows_duplicates)
    except ValueError as error:
        is_deep = "recursion limit" in str(error)
        raise Unreadable(_TOO_DEEP if is_deep else f"not valid JSON: {error}") from error
    brackets = source.count(b"[") + source.count(b"{")
    level = [document] if brackets > MAX_DEPTH else []
    for _ in range(MAX_DEPTH + 1):
        containers = [node for node in level if isinstance(node, dict | list)]
        if not containers:
            return document
        level = [
            child for node in containers for child in (node.values() if isinstance(node, dict) else node)
        ]
    raise Unreadable(_TOO_DEEP)


def parse_yaml(text: str, place: object) -> Any:
    try:
        _check_yaml_limits(text, place)
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{place}{line}", f"not valid YAML: {error.problem}", "Correct it there.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(place, f"not valid YAML: {error}", "Correct it there.") from error


def dump_yaml(document: object, inline_from: int = MAX_DEPTH) -> str:
    """Return a document as YAML. What is nested `inline_from` levels deep is written in brackets."""
    node = _Dumper(StringIO(), sort_keys=False).represent_data(document)
    level = [node]
    for _ in range(inline_from):
        level = [child for parent in level for child in _children_of(parent)]
    for inner in level:
        if isinstance(inner, yaml.CollectionNode):
            inner.flow_style = True
    text: str = yaml.serialize(node, Dumper=_Dumper, allow_unicode=True, width=110)
    return text.removesuffix("\n")


def _children_of(node: yaml.Node) -> list[yaml.Node]:
    if isinstance(node, yaml.MappingNode):
        return [child for _, child in node.value]
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def follow_pointer(document: Any, pointer: str) -> Any:
    """Return the node at a JSON pointer such as `/paths/~1pets`, or raise `LookupError`."""
    try:
        for step in unquote(pointer).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            document = document[int(key) if isinstance(document, list) else key]
    except (TypeError, ValueError) as error:
        raise LookupError(pointer) from error
    return document


def nested_objects(document: Any) -> Iterator[dict[str, Any]]:
    """Yield every JSON object in a document, at any depth."""
    pending = [document]
    while pending:
        if isinstance(node := pending.pop(), dict):
            yield node
        pending += node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()


def _check_yaml_limits(text: str, place: object) -> None:
    """Measure depth and alias expansion on the event stream, before anything is built."""
    open_nodes: list[tuple[str | None, int]] = []
    anchor_sizes: dict[str | None, int] = {}
    nodes = aliased = 0
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append((event.anchor, nodes))
            anchor_sizes[event.anchor] = MAX_ALIAS_NODES + 1  # An alias inside its own anchor never ends.
            if len(open_nodes) > MAX_DEPTH:
                raise InputError(place, _TOO_DEEP, "Flatten it.")
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, start = open_nodes.pop()
            anchor_sizes[anchor] = nodes - start
        elif isinstance(event, yaml.ScalarEvent):
            size = len(event.value) // _CHARACTERS_PER_NODE
            nodes, anchor_sizes[event.anchor] = nodes + size, size
        elif isinstance(event, yaml.AliasEvent):
            size = anchor_sizes.get(event.anchor, 1)
            nodes, aliased = nodes + size, aliased + size
            if aliased > MAX_ALIAS_NODES:
                cause = f"its aliases expand to more than {MAX_ALIAS_NODES:,} nodes"
                raise InputError(place, cause, "Use $ref in place of aliases.")
        nodes += 1
