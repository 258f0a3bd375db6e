"""When two values are the same: under a reference message, and under BFCL's answer keys."""

import re
import unicodedata
from collections.abc import Callable
from typing import Any

from toolchat.formats.dialogues.answer_keys import OMITTED
from toolchat.records import Json
from toolchat.schemas import schema_for
from toolchat.text.words import split_words

_BFCL_IGNORES = re.compile(r"[ ,./_*^-]+")
_SECRETS = frozenset({"password", "passphrase", "secret", "token"})
_CASED = re.compile(
    r"(?:[~.]*/|\w+://[^/\s]+/(?=\S)).*|[\w-]++/[\w./-]*\.\w+|(?=.*\d)(?=.*[a-z][\d_]*+[A-Z])[\w-]+"
)
"""A path, a URL with a path, or an id in mixed case."""

TextEquivalence = Callable[[str, str, str, Json], bool]
"""Says whether two different texts count as the same, given their argument's name and schema."""


def same_value(
    left: Any, right: Any, schema: Any = None, name: str = "", is_equivalent: TextEquivalence | None = None
) -> bool:
    """Whether two JSON values are equal for grading. 1 equals 1.0, and text mostly ignores case."""
    match left, right:
        case str(), str():
            if left == right or _is_same_text(left, right, name, schema := schema_for(left, schema)):
                return True
            return bool(is_equivalent and is_equivalent(left, right, name, schema))
        case list(), list():
            items = schema_for(left, schema).get("items")
            pairs = zip(left, right, strict=False)
            return len(left) == len(right) and all(
                same_value(*pair, items, name, is_equivalent) for pair in pairs
            )
        case dict(), dict():
            properties = schema_for(left, schema).get("properties", {})
            return all(
                same_value(left[key], right[key], properties.get(key), key, is_equivalent)
                if key in left and key in right
                else is_default((left | right)[key], properties.get(key))
                for key in left | right
            )
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


def _is_same_text(left: str, right: str, name: str, schema: Json) -> bool:
    """Whether two strings differ only in outer spaces, the spelling of UTC, or case that does not matter."""
    if left in schema.get("enum", ()) and right in schema["enum"]:  # `m` and `M` may be two options.
        return False
    if schema.get("format") == "date-time" and left.replace("Z", "+00:00") == right.replace("Z", "+00:00"):
        return True
    left, right = (unicodedata.normalize("NFC", text.strip() or text) for text in (left, right))
    if left.casefold() != right.casefold():
        return False
    is_secret = schema.get("format") == "password" or _SECRETS.intersection(split_words(name)[-1:])
    return left == right or not (is_secret or _CASED.fullmatch(left) or _CASED.fullmatch(right))


def is_default(value: Any, schema: Any) -> bool:
    return isinstance(schema, dict) and "default" in schema and same_value(value, schema["default"])


def is_accepted(value: Any, options: list[Any], schema: Any = None) -> bool:
    """Whether a value is among a BFCL answer key's options, ignoring case, spaces and some punctuation."""
    if type(value) is str and value in options:
        return True
    return any(_matches_option(value, option, schema) for option in options)


def may_be_omitted(options: list[Any], schema: Any) -> bool:
    """Whether an answer key's options allow the argument to be left out."""
    has_default = isinstance(schema, dict) and "default" in schema
    return OMITTED in options or (has_default and is_accepted(schema["default"], options))


def _matches_option(value: Any, option: Any, schema: Any) -> bool:
    match value, option:
        case str(), str():
            return _normalize_like_bfcl(value) == _normalize_like_bfcl(option)
        case list(), list():
            items = schema_for(value, schema).get("items")
            pairs = zip(value, option, strict=False)
            return len(value) == len(option) and all(_matches_option(*pair, items) for pair in pairs)
        case dict(), dict():
            properties = schema_for(value, schema).get("properties", {})
            listed = {
                key: listing if isinstance(listing, list) else [listing] for key, listing in option.items()
            }
            return all(
                is_accepted(child, listed[key], properties.get(key))
                if key in listed
                else is_default(child, properties.get(key))
                for key, child in value.items()
            ) and all(
                may_be_omitted(listed[key], properties.get(key)) for key in listed.keys() - value.keys()
            )
    return isinstance(value, bool) == isinstance(option, bool) and bool(value == option)


def _normalize_like_bfcl(text: str) -> str:
    return _BFCL_IGNORES.sub("", text).lower().replace("'", '"')
