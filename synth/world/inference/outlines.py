"""What one tool's route, name and output schema say, before it is set beside the other tools."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from retrieval.graph.ports import singular
from synth.world.inference.nouns import NOISE, is_plural, noun_of
from synth.world.inference.rows import Rows, find_rows
from synth.world.schemas import properties_of
from toolchat.records import Json, Tool
from toolchat.schemas import is_free_text
from toolchat.text.words import VERBS, split_words

LISTING = frozenset("list search find query browse index history recommend suggest".split())
CREATING = frozenset("create add post place open submit register schedule upload new insert".split())
DELETING = frozenset("delete remove destroy erase purge drop".split())
_RARER_VERBS = frozenset(
    """info lookup destroy deny restrict reverse expire finalize detach rollback fork push redact invalidate
    override login logout extend put patch""".split()
)
_VERBS = VERBS | LISTING | _RARER_VERBS
_LINKING_WORDS = {"by", "for", "from", "to", "of", "with", "on", "in", "about"}
_MASS_NOUNS = {"contents", "stats", "statistics", "settings", "preferences", "specs"}
_PREFIX_STEP = re.compile(r"api|v\d[\w.]*|[\d.-]+")


class Collection(NamedTuple):
    """A noun in a route, with the placeholder after it if there is one."""

    noun: str
    path: str
    """The route up to it, which is the same for every tool on this collection."""
    argument: str | None
    is_plural: bool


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
    def is_read(self) -> bool:
        return self.tool.risk == "read"

    @property
    def is_rest(self) -> bool:
        """Whether its HTTP method says what it does, as it does not in `POST /users.setPhoto`."""
        return bool(self.method) and "." not in self.last.path

    @property
    def is_in_a_namespace(self) -> bool:
        """Whether its route only groups it with others, as `chat` does in `chat.delete`."""
        return bool(self.method) and not self.is_rest

    @property
    def looks_like_creation(self) -> bool:
        """Whether its verb is one that creates, or it posts to a collection."""
        is_on_a_collection = self.is_rest and not (self.has_action or self.last.argument)
        return self.verb in CREATING or (self.method == "POST" and is_on_a_collection)

    @cached_property
    def row_fields(self) -> dict[str, Json]:
        return properties_of(self.rows.schema) if self.rows else {}

    @property
    def described_rows(self) -> Rows | None:
        """Its rows, unless the output schema leaves the records unsaid, as one with only `ok` does."""
        if not self.rows:
            return None
        is_closed = self.rows.schema.get("additionalProperties") is False
        return self.rows if self.rows.is_list or is_closed or self.row_fields.keys() - {"ok"} else None


def outline_of(tool: Tool) -> Outline:
    method, _, path = (tool.route or "").partition(" ")
    collections, action = _read_route(tool, path)
    verb, words = _split_verb(action) if action else _split_name(tool, method.lower())
    if not collections:
        words = words[2:] if words[:1] == ["or"] else words  # As in `create_or_update_file`.
        collections = [_collection_in_name(verb, words)]
    text_field = _only_text_field(tool.output or {})
    nouns = {collections[-1].noun, noun_of(" ".join(words))}
    return Outline(
        tool=tool,
        method=method,
        verb=verb,
        action="_".join(words) if action else "",
        collections=tuple(collections),
        rows=find_rows(tool.output, nouns) if tool.output and text_field is None else None,
        has_action=bool(action),
        text_field=text_field,
    )


def _only_text_field(output: Json) -> str | None:
    fields = properties_of(output)
    texts = [name for name, schema in fields.items() if is_free_text(name, schema) and not noun_of(name)]
    return texts[0] if texts and len(fields) == 1 else None


def _split_name(tool: Tool, method: str) -> tuple[str, list[str]]:
    """Return a name's verb and its other words. One that only repeats the HTTP method is no verb."""
    words = split_words(tool.source_name)
    repeats_method = len(words) > 1 and words[0] == method != "get"
    return ("", words[1:]) if repeats_method else _split_verb(words)


def _split_verb(words: list[str]) -> tuple[str, list[str]]:
    """Return the verb among some words, and the others. In `orders_index` it comes last."""
    places = [0, len(words) - 1, *range(1, len(words) - 1)] if words else []
    at = next((at for at in places if words[at] in _VERBS), None)
    return ("", words) if at is None else (words[at], [*words[:at], *words[at + 1 :]])


def _collection_in_name(verb: str, words: list[str]) -> Collection:
    """Return what a tool with no route works on: `order` in `find_orders_by_date`."""
    end = next((at for at, word in enumerate(words) if at and word in _LINKING_WORDS), len(words))
    nouns = [word for word in words[:end] if word not in NOISE and word not in _LINKING_WORDS]
    nouns = nouns or [verb or "request"]
    noun = noun_of(" ".join(nouns)) or singular(nouns[-1])
    return Collection(noun, noun, None, is_plural(nouns[-1]) and nouns[-1] not in _MASS_NOUNS)


def _read_route(tool: Tool, path: str) -> tuple[list[Collection], list[str]]:
    """Return a route's nouns, and the words of its last step if that names an action."""
    path = path.removesuffix(".json")
    is_rpc = path.count("/") == 1 and "." in path
    steps = re.split(r"[/.:]" if is_rpc else r"[/:]", path)
    steps = [step for step in steps if step and not _PREFIX_STEP.fullmatch(step)]
    has_action = len(steps) > 1 and (is_rpc or _is_action(steps[-1], tool))
    action = split_words(steps[-1]) if has_action and not steps[-1].startswith("{") else []
    return _collections(tool, steps[:-1] if has_action else steps, "." if is_rpc else "/"), action


def _is_action(step: str, tool: Tool) -> bool:
    """Whether a route's last step is a verb, such as `cancel` or `findByStatus`, and not a noun."""
    words = [] if step.startswith("{") else split_words(step)
    verbs = LISTING | {"get"} if tool.risk == "read" else _VERBS
    return bool(words) and ((words[0] in verbs and not is_plural(words[-1])) or "by" in words)


def _collections(tool: Tool, steps: list[str], separator: str) -> list[Collection]:
    schemas = tool.properties
    arguments = {tool.wire_name(name): name for name in reversed(schemas)}
    collections: list[Collection] = []
    path = ""
    for step in steps:
        if not step.startswith("{"):
            last_word = (split_words(step) or [step])[-1]
            path += f"{separator}{step}"
            collections.append(
                Collection(noun_of(step) or singular(last_word), path, None, is_plural(last_word))
            )
        elif collections and not collections[-1].argument:
            name = arguments.get(step.strip("{}"))
            if name and "enum" not in schemas[name]:
                collections[-1] = collections[-1]._replace(argument=name)
                path += "/{}"
    return collections
