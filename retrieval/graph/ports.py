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
    return [
        Port(name, key, _is_numeric(schema))
        for name, schema in tool.properties.items()
        if type_of(schema) != "boolean"
        and (key := _key(tool, name, _owner_of_argument(tool, name), is_argument=True))
    ]


def output_ports(tool: Tool) -> list[Port]:
    """The shallowest field for each key."""
    ports: dict[PortKey, Port] = {}
    for port in sorted(
        _fields(tool, tool.output or {}, (), _subject(tool)), key=lambda port: port.path.count(".")
    ):
        ports.setdefault(port.key, port)
    return list(ports.values())


def _fields(tool: Tool, schema: Json, path: tuple[str, ...], owner: str) -> Iterator[Port]:
    for branch in (*schema.get("anyOf", []), *schema.get("oneOf", []), schema.get("items")):
        yield from _fields(tool, branch, path, owner) if isinstance(branch, dict) else ()
    owner = _noun(schema.get("title", "")) or owner
    for name, child in schema.get("properties", {}).items() if len(path) < _MAX_DEPTH else ():
        if type_of(child) != "boolean" and "properties" not in child and (key := _key(tool, name, owner)):
            yield Port(".".join((*path, name)), key, _is_numeric(child))
        yield from _fields(tool, child, (*path, name), owner if _noun(name) in _WRAPPERS else _noun(name))


def _key(tool: Tool, name: str, owner: str, *, is_argument: bool = False) -> PortKey | None:
    *head, last = split_words(name) or ("",)
    if last in ID_WORDS - {"uri", "uris"}:
        noun = " ".join(head) or owner
        return PortKey(f"{noun} id", tool.family) if noun else None
    words = " ".join((*head, _singular(last)))
    # In /customers/{customer}, a bare noun stands for an id.
    if is_argument and re.search(
        rf"{re.escape(inflection.pluralize(last))}/\{{{re.escape(name)}\}}", tool.route or ""
    ):
        return PortKey(f"{words} id", tool.family)
    if words in ("name", "title", "number", "code", "url", "key", "token") and owner:
        return PortKey(f"{owner} {words}")
    return None if not words or words in GENERIC_NAMES or _PLUMBING.match(words) else PortKey(words)


def _owner_of_argument(tool: Tool, name: str) -> str:
    before, found, _ = (tool.route or "").partition(f"/{{{name}}}")
    return _noun(before.rpartition("/")[2]) if found else _subject(tool)


def _subject(tool: Tool) -> str:
    """What a tool is about: the last noun of its route, or else of its name."""
    steps = [step for step in re.split(r"[/.]", (tool.route or " ").split(" ")[1]) if step and step[0] != "{"]
    nouns = [step for step in steps if _singular(step.lower()) != step.lower()]
    if nouns:
        return _noun(nouns[-1])
    words = [
        word
        for word in split_words(re.split(r"(?i:_(?:by|for|of)_)|By[A-Z]", tool.name)[0])
        if word not in ("details", "info")
    ]
    return _singular(words[-1]) if len(words) > 1 else ""


@lru_cache(maxsize=100_000)
def _noun(name: str) -> str:
    words = [word for word in split_words(name.rpartition(".")[2]) if word not in _NOT_NOUNS]
    return " ".join([*words[:-1], *map(_singular, words[-1:])])


@lru_cache(maxsize=100_000)
def _singular(word: str) -> str:
    return word if word.endswith(("ss", "us", "data")) else inflection.singularize(word)


def _is_numeric(schema: Json) -> bool:
    return type_of(schema) in ("integer", "number")
