"""What a tool takes and gives, under names that match across tools: `order id`, `email`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import inflection

from toolchat.records import Json, Tool
from toolchat.schemas import ID_WORDS, type_of
from toolchat.text.words import split_words

GENERIC_NAMES = frozenset(
    """name title type status state description text message content body data value result count total limit
    page offset cursor size url format key code success error date time created updated object query
    token metadata item number""".split()
)
_PLUMBING = re.compile(r"^(?:next|previous|first|last)? ?page|^(?:starting|ending) ")
_WRAPPERS = frozenset({"data", "item", "result", "record", "value", "entry", "content", "object", "response"})
_NOT_NOUNS = frozenset({"object", "response", "model", "dto", "resource", "simplified", "list", "summary"})
_MAX_DEPTH = 3


@dataclass(frozen=True)
class PortKey:
    words: str
    family: str = ""
    """An id means something only within its own API."""

    @property
    def is_id(self) -> bool:
        return self.words.endswith(" id")


@dataclass(frozen=True)
class Port:
    path: str
    """An argument's name, or the dotted path to a field of the result."""
    key: PortKey
    is_numeric: bool = False


def input_ports(tool: Tool) -> list[Port]:
    """Return the tool's arguments that another tool's result could fill."""
    return [
        Port(name, key, _is_numeric(schema))
        for name, schema in tool.properties.items()
        if type_of(schema) != "boolean"
        and (key := _port_key(tool, name, _owner_of_argument(tool, name), is_argument=True))
    ]


def output_ports(tool: Tool) -> list[Port]:
    """Return the fields of the tool's result that could fill an argument: the shallowest for each key."""
    ports: dict[PortKey, Port] = {}
    for port in sorted(
        _result_ports(tool, tool.output or {}, (), _subject(tool)), key=lambda port: port.path.count(".")
    ):
        ports.setdefault(port.key, port)
    return list(ports.values())


def _result_ports(tool: Tool, schema: Json, path: tuple[str, ...], owner: str) -> Iterator[Port]:
    """Yield a port for each scalar field of a result's schema. `owner` is the entity that it describes."""
    for branch in (*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")):
        yield from _result_ports(tool, branch, path, owner) if isinstance(branch, dict) else ()
    owner = _entity_name(schema.get("title", "")) or owner
    for name, child in schema.get("properties", {}).items() if len(path) < _MAX_DEPTH else ():
        if (
            type_of(child) != "boolean"
            and "properties" not in child
            and (key := _port_key(tool, name, owner))
        ):
            yield Port(".".join((*path, name)), key, _is_numeric(child))
        yield from _result_ports(
            tool, child, (*path, name), owner if _entity_name(name) in _WRAPPERS else _entity_name(name)
        )


def _port_key(tool: Tool, name: str, owner: str, *, is_argument: bool = False) -> PortKey | None:
    """Return the key by which a field matches across tools, or None if its name is too generic."""
    *head, last = split_words(name) or ("",)
    if last in ID_WORDS - {"uri", "uris"}:
        noun = " ".join(head) or owner
        return PortKey(f"{noun} id", tool.family) if noun else None
    words = " ".join((*head, singular(last)))
    # In /customers/{customer}, a bare noun stands for an id.
    if is_argument and re.search(
        rf"{re.escape(inflection.pluralize(last))}/\{{{re.escape(name)}\}}", tool.route or ""
    ):
        return PortKey(f"{words} id", tool.family)
    if words in ("name", "title", "number", "code", "url", "key", "token") and owner:
        return PortKey(f"{owner} {words}")
    return None if not words or words in GENERIC_NAMES or _PLUMBING.match(words) else PortKey(words)


def _owner_of_argument(tool: Tool, name: str) -> str:
    """Return the entity that an argument belongs to: `order` for the `id` in /orders/{id}."""
    before, found, _ = (tool.route or "").partition(f"/{{{name}}}")
    return _entity_name(before.rpartition("/")[2]) if found else _subject(tool)


def _subject(tool: Tool) -> str:
    """Return the entity that a tool is about: the last noun of its route, or else of its name."""
    steps = [step for step in re.split(r"[/.]", (tool.route or " ").split(" ")[1]) if step and step[0] != "{"]
    nouns = [step for step in steps if singular(step.lower()) != step.lower()]
    if nouns:
        return _entity_name(nouns[-1])
    words = [
        word
        for word in split_words(re.split(r"(?i:_(?:by|for|of)_)|By[A-Z]", tool.name)[0])
        if word not in ("details", "info")
    ]
    return singular(words[-1]) if len(words) > 1 else ""


@lru_cache(maxsize=100_000)
def _entity_name(name: str) -> str:
    """Return the singular entity that a name stands for: `order` for `OrdersResponse`."""
    words = [word for word in split_words(name.rpartition(".")[2]) if word not in _NOT_NOUNS]
    return " ".join([*words[:-1], *map(singular, words[-1:])])


@lru_cache(maxsize=100_000)
def singular(word: str) -> str:
    return word if word.endswith(("ss", "us", "data")) else inflection.singularize(word)


def _is_numeric(schema: Json) -> bool:
    return type_of(schema) in ("integer", "number")
