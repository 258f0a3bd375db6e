"""What names and schemas call a record, and which of its fields is its id."""

import re

from retrieval.graph.ports import singular
from synth.world.schemas import constant_of, properties_of
from toolchat.records import Json
from toolchat.text.words import split_words

_ID_NAMES = ("id", "sid", "uuid")
KEY_NAMES = (*_ID_NAMES, "ts")
NOISE = frozenset(
    """object base simplified response schema success default template obj deleted private public full dto
    model resource details detail info information api a an the all new my current""".split()
)
"""Words that say nothing of what a record is."""
_WRAPPERS = {"data", "item", "result", "record", "value", "entry", "content"}
_VERSION = re.compile(r"v\d+")


def noun_of(name: str) -> str:
    """Return the singular noun in a name: `track` for `SimplifiedTrackObject`, `order` for `orders`."""
    words = [
        word for word in split_words(name) if singular(word) not in NOISE and not _VERSION.fullmatch(word)
    ]
    noun = "_".join([*words[:-1], *map(singular, words[-1:])])
    return "" if noun in _WRAPPERS else noun


def is_plural(word: str) -> bool:
    return singular(word) != word


def child_name(parent: str | None, noun: str) -> str:
    """Return the name of an entity that belongs to another: `order_note` for `order` and `note`."""
    return f"{parent}_{noun}" if parent and not noun.startswith(f"{parent}_") else noun


def key_field(schema: Json, noun: str | None) -> str | None:
    """Return the field that holds a record's own id, if it has one."""
    by_words = {"_".join(split_words(name)): name for name in properties_of(schema)}
    endings = [noun.split("_", cut)[-1] for cut in range(noun.count("_") + 1)] if noun else []
    with_noun = (f"{ending}_{key}" for ending in endings for key in _ID_NAMES)
    return next((by_words[name] for name in (*_ID_NAMES, *with_noun, "ts") if name in by_words), None)


def record_noun(schema: Json, holder: str) -> str | None:
    """Return what an object is called: by a constant, its title, the field that holds it, or its id."""
    properties = properties_of(schema)
    for name in ("object", "type"):
        constant = constant_of(properties.get(name, {}))
        if isinstance(constant, str) and constant != "list":
            return noun_of(constant) or None
    return _noun_in_title(schema.get("title", "")) or noun_of(holder) or _noun_in_first_id(properties) or None


def _noun_in_title(title: str) -> str:
    is_of_a_response = "schema" in title.lower() or "response" in title.lower() or " " in title.strip()
    return "" if is_of_a_response else noun_of(title.rpartition(".")[2])


def _noun_in_first_id(properties: Json) -> str:
    """Return `order` for an object that starts with `order_id`, and has no plain `id`."""
    if len(properties) < 2 or "id" in properties:
        return ""
    *first, last = split_words(next(iter(properties))) or [""]
    return noun_of(" ".join(first)) if last in KEY_NAMES else ""
