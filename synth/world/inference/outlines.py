"""What one tool's route, name and output schema say, before it is set beside the other tools."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from retrieval.graph.ports import singular
from synth.world.schemas import alternatives, constant_of, is_list, is_object, properties_of, richest
from toolchat.records import Json, Tool
from toolchat.schemas import is_free_text, items_of, type_of
from toolchat.text.words import VERBS, split_words

KEY_NAMES = ("id", "sid", "uuid", "ts")
LISTING = {"list", "search", "find", "query", "browse", "index", "history", "recommend", "suggest"}
_VERBS = VERBS | LISTING | {
    *("info", "lookup", "destroy", "deny", "restrict", "reverse", "expire", "finalize", "detach", "rollback"),
    *("fork", "push", "redact", "invalidate", "override", "login", "logout", "extend", "put", "patch"),
}  # fmt: skip
_NOISE = {
    *("object", "base", "simplified", "response", "schema", "success", "default", "template", "obj", "deleted"),
    *("private", "public", "full", "dto", "model", "resource", "details", "detail", "info", "information", "api"),
    *("a", "an", "the", "all", "new", "my", "current"),
}  # fmt: skip
_WRAPPERS = {"data", "item", "result", "record", "value", "entry", "content"}
_LINKING_WORDS = {"by", "for", "from", "to", "of", "with", "on", "in", "about"}
_MASS_NOUNS = {"contents", "stats", "statistics", "settings", "preferences", "specs"}
_MAX_DEPTH = 3


class Collection(NamedTuple):
    """A noun in a route, with the placeholder after it if there is one."""

    noun: str
    path: str
    """The route up to it, which is the same for every tool on this collection."""
    argument: str | None
    is_plural: bool


class Rows(NamedTuple):
    """Where an output schema has its records."""

    path: str
    schema: Json
    is_list: bool
    noun: str | None
    """What the schema calls them, if it does."""

    @property
    def key(self) -> str | None:
        return key_field(self.schema, self.noun)


@dataclass(frozen=True)
class Outline:
    tool: Tool
    method: str
    verb: str
    """The word for what it does, if its route or its name has one."""
    action: str
    """What follows that word: `topic` in `setTopic`."""
    collections: tuple[Collection, ...]
    """In a tool with no route, the one noun of its name."""
    rows: Rows | None
    has_action: bool
    """Whether its route ends in an action, as in `/orders/{id}/cancel`."""
    text_field: str | None
    """The result's only field, if that is free text. It then says nothing of the records in it."""

    @property
    def last(self) -> Collection:
        return self.collections[-1]

    @property
    def is_rest(self) -> bool:
        """Whether its HTTP method says what it does, as it does not in `POST /users.setPhoto`."""
        return bool(self.method) and "." not in self.last.path


def outline_of(tool: Tool) -> Outline:
    method, _, path = (tool.route or "").partition(" ")
    verb, words = _split_verb(split_words(tool.source_name), method.lower())
    collections, action = _read_route(tool, path, is_read=tool.risk == "read") if path else ([], [])
    if action:
        verb, words = _split_verb(action, "")
    if not collections:
        words = words[2:] if words[:1] == ["or"] else words
        before = next((at for at, word in enumerate(words) if word in _LINKING_WORDS and at), len(words))
        is_addition = verb in ("add", "remove") and words[before : before + 1] in (["to"], ["from"])
        nouns = [
            word for word in words[: None if is_addition else before] if word not in _NOISE | _LINKING_WORDS
        ]
        nouns = nouns[:before] if is_addition else nouns or [verb or "request"]
        noun = noun_of(" ".join(nouns)) or singular(nouns[-1])
        is_plural = singular(nouns[-1]) != nouns[-1] and nouns[-1] not in _MASS_NOUNS
        collections = [Collection(noun, noun, None, is_plural)]
    subject = collections[-1].noun
    fields = properties_of(tool.output or {})
    is_text = len(fields) == 1 and all(
        not noun_of(name) and is_free_text(name, fields[name]) for name in fields
    )
    nouns_named = {subject, noun_of(" ".join(words))}
    rows = find_rows(tool.output, "", (), nouns_named) if tool.output and not is_text else None
    text_field = next(iter(fields)) if is_text else None
    return Outline(
        tool,
        method,
        verb,
        "_".join(words) if action else "",
        tuple(collections),
        rows,
        bool(action),
        text_field,
    )


def noun_of(name: str) -> str:
    """Return the singular noun in a name: `track` for `SimplifiedTrackObject`, `order` for `orders`."""
    words = [
        word for word in split_words(name) if singular(word) not in _NOISE and not re.fullmatch(r"v\d+", word)
    ]
    noun = "_".join([*words[:-1], *map(singular, words[-1:])])
    return "" if noun in _WRAPPERS else noun


def key_field(schema: Json, noun: str | None) -> str | None:
    """Return the field that holds a record's own id, if it has one."""
    by_words = {"_".join(split_words(name)): name for name in properties_of(schema)}
    endings = [noun.split("_", cut)[-1] for cut in range(noun.count("_") + 1)] if noun else []
    own = (f"{ending}_{key}" for ending in endings for key in KEY_NAMES[:3])
    return next((by_words[name] for name in (*KEY_NAMES[:3], *own, "ts") if name in by_words), None)


def record_noun(schema: Json, holder: str) -> str | None:
    """Return what an object's schema calls it: by a constant, its title, its id, or the field that holds it."""
    properties = properties_of(schema)
    for name in ("object", "type"):
        if isinstance(constant := constant_of(properties.get(name, {})), str) and constant != "list":
            return noun_of(constant) or None
    title = schema.get("title", "")
    is_of_a_response = "schema" in title.lower() or "response" in title.lower() or " " in title.strip()
    *first, last = split_words(next(iter(properties), "")) or [""]
    by_id = (
        noun_of(" ".join(first))
        if last in KEY_NAMES and "id" not in properties and len(properties) > 1
        else ""
    )
    return (not is_of_a_response and noun_of(title.rpartition(".")[2])) or noun_of(holder) or by_id or None


def find_rows(schema: Json, holder: str, path: tuple[str, ...], nouns: set[str]) -> Rows:
    """Look through a result's envelopes for its records. `nouns` are those that the tool's name has."""
    shape = richest(schema)
    if is_list(shape):
        return find_rows(items_of(shape), holder, path, nouns)._replace(is_list=True)
    noun = record_noun(shape, holder)
    is_wanted = bool(path) and noun_of(path[-1]) in nouns and singular(path[-1]) == path[-1]
    if len(path) < _MAX_DEPTH and (child := _wrapped_field(shape, noun, nouns, is_wanted=is_wanted)):
        inner = find_rows(
            properties_of(shape)[child], child if noun_of(child) else holder, (*path, child), nouns
        )
        if is_object(inner.schema) or inner.is_list:
            return inner
    return Rows(".".join(path), shape, False, noun)


def choices_in(schema: Json, options: list[str]) -> dict[str, Rows]:
    """Return the rows for each option, if a result has a list, or an alternative, for each kind of record."""
    by_noun = {noun_of(option): option for option in options}
    properties = properties_of(richest(schema))
    found = {
        by_noun[noun_of(name)]: find_rows(child, name, (name,), set())
        for name, child in properties.items()
        if noun_of(name) in by_noun
    }
    for name, child in properties.items() if len(found) < 2 else ():
        for branch in alternatives(items_of(child)):
            if (noun := record_noun(branch, "")) in by_noun:
                found[by_noun[noun or ""]] = Rows(name, branch, True, noun)
    return found if len(found) > 1 and all(rows.is_list for rows in found.values()) else {}


def _wrapped_field(schema: Json, noun: str | None, nouns: set[str], *, is_wanted: bool) -> str | None:
    """Return the field that holds the records, if this object is only an envelope around them."""
    properties = properties_of(schema)
    holders = [name for name, child in properties.items() if _holds_records(name, child)]
    if (
        "ok" not in properties and len(properties) > 1
    ):  # Elsewhere, a list of plain values is a record's field.
        holders = [name for name in holders if not _is_plain_list(properties[name])]
    is_page = any(is_list(richest(properties[name])) for name in holders) and bool(
        {*properties} & {"limit", "has_more", "page", "next", "total", "ok"}
    )
    is_wanted |= constant_of(properties.get("object", {})) not in (None, "list", "search_result")
    if not holders or (key_field(schema, noun) and "ok" not in properties) or (is_wanted and not is_page):
        return None
    if not (is_page or "ok" in properties or len(properties) - len(holders) <= 2):
        return None

    def promise(name: str) -> tuple[bool, ...]:
        shape = richest(properties[name])
        row = richest(items_of(shape)) if is_list(shape) else shape
        is_named = any(noun_of(name) in wanted.split("_") for wanted in nouns)
        return (
            is_named,
            not noun_of(name),
            is_list(shape) and is_object(row),
            len(properties_of(row)) > 8,
            bool(key_field(row, noun_of(name))),
        )

    return max(holders, key=promise)


def _is_plain_list(schema: Json) -> bool:
    return is_list(shape := richest(schema)) and not is_object(richest(items_of(shape)))


def _holds_records(name: str, schema: Json) -> bool:
    shape = richest(schema)
    if {*split_words(name)} & {
        "metadata",
        "meta",
        "paging",
        "cursors",
        "pagination",
        "errors",
        "warnings",
        "links",
    }:
        return False
    return type_of(shape) == "array" or bool(properties_of(shape))


def _split_verb(words: list[str], method: str) -> tuple[str, list[str]]:
    """Return a name's verb and its other words. In `orders_index` and `issue_create` the verb comes last."""
    if method and words[:1] == [method] and len(words) > 1 and method != "get":
        return "", words[1:]
    places = [0, len(words) - 1, *range(1, len(words) - 1)]
    at = next((at for at in places if words[at : at + 1] and words[at] in _VERBS), None)
    return ("", words) if at is None else (words[at], [*words[:at], *words[at + 1 :]])


def _read_route(tool: Tool, path: str, *, is_read: bool) -> tuple[list[Collection], list[str]]:
    """Return a route's nouns, and the words of its last step if that names an action."""
    path = path.removesuffix(".json")
    is_rpc = path.count("/") == 1 and "." in path
    steps = [step for step in re.split(r"[/.:]" if is_rpc else r"[/:]", path) if step]
    steps = [step for step in steps if not re.fullmatch(r"api|v\d[\w.]*|[\d.-]+", step)]
    arguments = {tool.wire_name(name): name for name in reversed(tool.properties)}
    action = split_words(steps[-1]) if steps and not steps[-1].startswith("{") else []
    is_verb = bool(action) and action[0] in (LISTING | {"get"} if is_read and not is_rpc else _VERBS)
    is_action = len(steps) > 1 and (
        is_rpc or (is_verb and singular(action[-1]) == action[-1]) or "by" in action
    )
    collections: list[Collection] = []
    for step in steps[: -1 if is_action else None]:
        if not step.startswith("{"):
            words = split_words(step) or [step]
            before = "".join(f"{last.path}{'/{}' if last.argument else ''}" for last in collections[-1:])
            noun = noun_of(step) or singular(words[-1])
            collections.append(
                Collection(
                    noun, f"{before}{'.' if is_rpc else '/'}{step}", None, singular(words[-1]) != words[-1]
                )
            )
        elif collections and not collections[-1].argument:
            name = arguments.get(step.strip("{}"))
            if name and "enum" not in tool.properties[name]:
                collections[-1] = collections[-1]._replace(argument=name)
    return collections, action if is_action else []
