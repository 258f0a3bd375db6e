"""Checks that a reader has lost nothing: the keys that it leaves must be metadata, and not content."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.fields import decode_if_json
from toolchat.records import Json

_METADATA_WORDS = frozenset(
    """id ids uuid index idx role type kind object status state version source model provider fingerprint tier
    at time timestamp ts date datetime created updated duration elapsed latency timings ms seconds
    usage tokens cost logprobs score scores rating ratings feedback label labels tag tags category
    metadata meta lang language locale channel format signature control annotations citations""".split()
)
"""A key that ends in one of these describes a message, and is no part of it: `trace_id`, `createdAt`."""
_METADATA_KEYS = frozenset(
    """finish_reason native_finish_reason stop_reason done_reason stop_sequence model_name agent agent_name
    author sender user username user_name session caller requestor provider_options
    content_filter_results prompt_filter_results""".split()
)
_SENDER_KEYS = frozenset("country header headers metrics models".split())
"""On a message these tell how it came about. On a call they may be arguments."""
_PROMPT_KEYS = frozenset(
    """system system_prompt system_message system_instruction instructions messages conversations
    conversation history chat_history prompt tools functions tool_calls function_call
    image images audio audios video videos""".split()
)
"""The keys under which rows hold a piece of a prompt, or the calls of its reply."""
_REPLY_KEYS = frozenset("reply response responses completion output choices chosen rejected".split())
_LOOSE_KEYS = frozenset("instruction input question query answer answers".split())
"""Beside a whole dialogue these label it. Beside half of one, they are the rest."""
_CONTENT_WORDS = frozenset(
    """text content contents value body data payload message parts prompt input output result response reply
    answer refusal error reasoning thinking thought thoughts analysis plan caption transcript attachment
    audio image images video file files url tool call calls function action recipient
    args kwargs arguments parameters""".split()
)
"""A key with one of these holds content, however short its value."""
_ONE_WORD = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_OPAQUE_WORDS = frozenset({"signature"})
_LABEL_WORDS = _OPAQUE_WORDS | {"type", "index", "format", "role", "finish_reason"}
_ENCRYPTED_TYPES = ("reasoning.encrypted", "redacted_thinking")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def check_read(what: str, node: Json, read: Collection[str], *, numbers: bool = False) -> None:
    """Raise `Unreadable` if a message, part or call holds content outside the keys that were read."""
    if key := unread_key(node, read, numbers=numbers):
        raise unread_error(what, key)


def check_message_read(turn: Json, read: Collection[str]) -> None:
    """Raise `Unreadable` if a message has unread content. Labels such as `"mood": "calm"` are allowed."""
    if unread_key(turn, read):
        says_something = any(turn.get(key) for key in read if key not in ("role", "from", "name", "weight"))
        labels = [key for key in turn if _is_label(key, turn[key])] if says_something else []
        check_read("a message", {key: turn[key] for key in turn if key in read or key not in labels}, read)


def check_case_read(row: Json, read: Collection[str]) -> None:
    """Raise `Unreadable` if a row with a prompt and replies has a piece of them that was not read."""
    _check_row(row, read, [key for key in row if key not in read and _snake_case(key) in _PROMPT_KEYS])


def check_dialogue_read(row: Json, read: Collection[str], *, is_whole: bool) -> None:
    """Raise `Unreadable` if a row has a piece of its dialogue that was not read.

    Data sets add columns of every kind, so here a key counts only if it is named or shaped like such a piece.
    """
    others = (key for key in row if key not in read and not is_metadata(key))
    _check_row(row, read, [key for key in others if _is_dialogue_part(key, row[key], is_whole)])


def unread_key(node: Json, read: Collection[str], *, numbers: bool = False) -> str | None:
    """Return a key that was not read, and holds content.

    An unknown key does, unless it is named as metadata, is empty, or repeats what was read.
    With `numbers`, so does a bare number or flag, which beside a message is a mere counter or mark.
    """
    others = [key for key in node if key not in read and not is_metadata(key)]
    return _first_with_new_content(node, others, read, numbers) if others else None


def unread_error(what: str, key: str) -> Unreadable:
    """Return the error that says that the content under this key cannot be read."""
    return Unreadable(
        f"{what} has `{key:.40}`, which cannot be read; if it is no content, put it in `metadata`"
    )


def is_contained_in(copy: Any, original: Any) -> bool:
    """Return whether every value in `copy` is in `original` too, however either is laid out."""
    values = set(scalars(copy, _LABEL_WORDS))
    return bool(values) and values <= set(scalars(original))


def is_encrypted(value: Any) -> bool:
    """Return whether this is reasoning that only its provider can read."""
    return isinstance(value, dict) and value.get("type") in _ENCRYPTED_TYPES


def _check_row(row: Json, read: Collection[str], pieces: list[str]) -> None:
    """Raise `Unreadable` if any of the keys in `pieces` holds content that was not read."""
    if key := _first_with_new_content(row, pieces, read, numbers=False):
        raise unread_error("the row", key)


def _is_label(key: str, value: Any) -> bool:
    """Whether a message's extra key is a one-word label, and not content."""
    if key in _SENDER_KEYS:
        return True
    is_one_word = isinstance(value, str) and _ONE_WORD.fullmatch(value)
    return bool(is_one_word) and _CONTENT_WORDS.isdisjoint(_snake_case(key).split("_"))


def _is_dialogue_part(key: str, value: Any, is_whole: bool) -> bool:
    """Whether a row's extra key is named or shaped like a part of its dialogue."""
    name = _snake_case(key)
    if name in _PROMPT_KEYS or name in _REPLY_KEYS or (name in _LOOSE_KEYS and not is_whole):
        return True
    first = next(iter(value), None) if isinstance(value := _decode_container(value), list) else value
    return isinstance(first, dict) and (
        {"role", "content"} <= first.keys() or {"from", "value"} <= first.keys()
    )


def _first_with_new_content(
    node: Json, keys: Iterable[str], read: Collection[str], numbers: bool
) -> str | None:
    """Return the first of `keys` whose content is not also under a `read` key, or None."""
    for key in keys:
        values = list(scalars(node[key], _OPAQUE_WORDS))
        is_content = numbers or isinstance(_decode_container(node[key]), dict) or str in map(type, values)
        if values and is_content and not is_contained_in(node[key], [node.get(name) for name in read]):
            return key
    return None


def scalars(value: Any, skipped: Collection[str] = ()) -> Iterator[Any]:
    """Yield the scalars in a value, also from JSON text, except encrypted ones and `skipped` keys'."""
    value = _decode_container(value)
    if isinstance(value, dict):
        fields = () if is_encrypted(value) else value.items()
        value = [child for key, child in fields if not _key_ends_in(key, skipped)]
    if isinstance(value, list):
        for child in value:
            yield from scalars(child, skipped)
    elif isinstance(value, str):
        yield from filter(None, [value.strip()])
    elif value is not None:
        yield value


def _key_ends_in(key: str, endings: Collection[str]) -> bool:
    name = _snake_case(key)
    return name in endings or name.rpartition("_")[2] in endings


def _decode_container(value: Any) -> Any:
    return (
        decode_if_json(value) if isinstance(value, str) and value.lstrip().startswith(("{", "[")) else value
    )


@lru_cache(maxsize=1024)
def is_metadata(key: str) -> bool:
    return _snake_case(key) in _METADATA_KEYS or _key_ends_in(key, _METADATA_WORDS)


@lru_cache(maxsize=1024)
def _snake_case(key: str) -> str:
    return "_".join(_WORD.findall(key)).lower()
