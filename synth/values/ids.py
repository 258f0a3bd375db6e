"""Which arguments are ids, what of, and whether a person would know one by heart."""

import re
import string
from random import Random
from typing import Any

import inflection

from retrieval.graph.tool_graph import ToolGraph
from toolchat.records import Json, Tool
from toolchat.schemas import ID_WORDS, is_id_field, is_valid, items_of, leaves, type_of
from toolchat.text.words import split_words

_DESCRIBED_AS_ID = re.compile(r"(?:The |An? )?(?:\w+ )?(?:IDs?|[Ii]dentifier)\b|Timestamp of")
_PRINTED_ON_PAPER = re.compile(r"[A-Z]{2,4}-\d{1,6}|[a-z]+(?:-[a-z]+)*|\d{1,5}")
_SHAPE_KEYS = ("pattern", "examples", "enum", "format")


def id_nouns(tool: Tool, graph: ToolGraph) -> dict[str, str]:
    """For each argument that is an id, the noun that it identifies."""
    nouns = {
        port.path: port.key.words.removesuffix(" id") for port in graph.inputs[tool.name] if port.key.is_id
    }
    for name, schema in tool.properties.items():
        words = [word for word in split_words(name) if word not in ID_WORDS]
        is_in_route = f"/{{{name}}}" in (tool.route or "") and words[-1:] in (["token"], ["key"])
        is_id = is_id_field(name) or _DESCRIBED_AS_ID.match(schema.get("description", "")[:40])
        if name not in nouns and (is_id or is_in_route) and type_of(schema) in ("string", "array"):
            plain = [{"ts": "message"}.get(word, word) for word in words if word != "token"]
            nouns[name] = inflection.singularize(" ".join(plain)) or "item"
    scalars = (
        name
        for name in nouns
        if type_of(tool.properties[name]) != "object" and "enum" not in tool.properties[name]
    )
    return {name: nouns[name].removesuffix(" exposed") for name in scalars}


def is_recitable(value: Any, schema: Json) -> bool:
    """An order number that a spec gives a readable shape is on the user's receipt. A database key is not."""
    has_shape = _has_shape(schema) or type_of(schema) == "integer"
    return has_shape and all(_PRINTED_ON_PAPER.fullmatch(str(each)) for _, each in leaves(value))


def as_internal(value: Any, noun: str, schema: Json, rng: Random) -> Any:
    """Where the spec gives an id no shape, it gets the look of a key."""
    if _has_shape(schema):
        return value
    keys = [new_key(noun, rng) for _ in leaves(value)]
    return next(
        (each for each in (keys, keys[0]) if type(each) is type(value) and is_valid(each, schema)), value
    )


def new_key(noun: str, rng: Random) -> str:
    prefix, rest = (
        "".join(split_words(noun))[:3] or "id",
        rng.choices(string.ascii_letters + string.digits, k=7),
    )
    return f"{prefix}_{rng.choice(string.digits)}{''.join(rest)}"


def _has_shape(schema: Json) -> bool:
    return any(key in each for each in (schema, items_of(schema)) for key in _SHAPE_KEYS)
