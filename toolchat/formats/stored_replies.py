"""A reply as a program has stored it: raw text, a message, a chat completion, or a list of calls."""

from collections.abc import Iterable, Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import (
    ARGUMENT_KEYS,
    NAME_KEYS,
    THOUGHT_KEYS,
    WRAPPER_KEYS,
    CallAttempt,
    calls_in,
    remarks_in,
    stored_calls,
)
from toolchat.formats.dialects.messages import is_message
from toolchat.formats.dialects.requests import unwrapped_response
from toolchat.formats.dialogues.chat import read_messages
from toolchat.formats.dialogues.conversation import Conversation
from toolchat.formats.fields import decode_if_json
from toolchat.formats.replies import assistant_message, parse_reply
from toolchat.formats.unread import check_read, unread_error
from toolchat.records import MalformedCall, Message, Tool

_MESSAGE_KEYS = ("role", "content", "tool_calls", "function_call", "refusal", "parts", "lc")


def read_stored_reply(value: Any, tools: Sequence[Tool]) -> Message:
    """Return a reply as a message, in whichever shape it was stored, or raise `Unreadable`."""
    match value:
        case str():
            stored = decode_if_json(value) if value.startswith("{") else None
            is_stored = isinstance(stored, dict) and stored.get("role") == "assistant"
            return read_stored_reply(stored, tools) if is_stored else parse_reply(value, tools)
        case None | []:
            return parse_reply("" if value is None else "[]")
        case {"choices": [_, _, *_]}:
            raise Unreadable("it has several `choices`; give each one a row")
        case {"choices": [{"message": inner} as choice]}:
            check_read("a completion", value, ["choices"])
            check_read("a choice", choice, ["message"])
            return read_stored_reply(inner, tools)
        case {"message": {"role": _} as inner}:
            check_read("a completion", value, ["message"])
            return read_stored_reply(inner, tools)
        case dict() if (messages := unwrapped_response(value)) is not None:
            return _read_one_turn(messages, tools)
        case [only] if _has_any_key(only, "role", "lc"):
            return read_stored_reply(only, tools)
        case [*texts] if all(isinstance(words, str) for words in texts):
            return parse_reply("\n".join(texts), tools)
        case [*items] if _has_item_of_type(items, "reasoning", "message"):
            is_content = _has_item_of_type(items, "text", "tool-call")
            return _read_one_turn([{"role": "assistant", "content": items}] if is_content else items, tools)
        case [*blocks] if _has_item_of_type(blocks, "text", "thinking", "tool-call") or any(
            map(_is_untyped_part, blocks)
        ):
            return read_stored_reply({"content": blocks}, tools)
        case [*turns] if any(_has_any_key(turn, "role") for turn in turns):
            raise Unreadable("it is several messages, and should be one")
    if _has_any_key(value, *_MESSAGE_KEYS) or (is_message(value) and "data" in value):
        return _read_one_turn(
            [value if "lc" in value or "data" in value else {"role": "assistant"} | value], tools
        )
    thoughts = (thought for _, thought in remarks_in(value))
    return assistant_message("", _listed_calls(value, tools), _join_lines(thoughts))


def _read_one_turn(turns: list[Any], tools: Sequence[Tool]) -> Message:
    """Return the reply in one message, or in the items of one turn, with any calls left in its text."""
    message, *others = read_turns(turns, calls_in_text=False)
    if others:
        raise Unreadable("it is several messages, and should be one")
    if message.role != "assistant":
        raise Unreadable(f"its role is {message.role}")
    if message.parts:
        raise Unreadable("it holds an image, audio or a file")
    # A server that fails to recognise a call leaves it in the text.
    written = parse_reply(message.content, tools)
    further = [call for call in written.calls if call not in message.calls]
    reply = assistant_message(
        written.content,
        [*message.calls, *further, *message.malformed, *written.malformed],
        _join_lines([message.reasoning, written.reasoning]),
    )
    return reply if message.is_target else reply.model_copy(update={"weight": 0})


def _listed_calls(value: Any, tools: Sequence[Tool]) -> list[CallAttempt]:
    """Return the calls in one object or a list. A tool's own arguments beside its name are a model's slip."""
    if isinstance(value, list):
        return [call for entry in value for call in _entry_calls(entry, tools)]
    # Outside a list, `{NAME: ARGUMENTS}` is also how a provider's envelope looks.
    if isinstance(value, dict) and len(value) == 1 and tools:
        [key] = value
        if key not in (*NAME_KEYS, *ARGUMENT_KEYS, *WRAPPER_KEYS, *(tool.name for tool in tools)):
            raise unread_error("it", key)
    return _entry_calls(value, tools)


def _entry_calls(entry: Any, tools: Sequence[Tool]) -> list[CallAttempt]:
    """Return the calls in one stored entry."""
    if not isinstance(entry, dict):
        return stored_calls(entry)
    if len(entry) == 1 and any(tool.name in entry for tool in tools):
        return calls_in(entry)
    try:
        return stored_calls({key: entry[key] for key in entry if key not in THOUGHT_KEYS})
    except Unreadable:
        own = {name for tool in tools if tool.name == entry.get("name") for name in tool.properties}
        if own & entry.keys() and isinstance(written := calls_in(entry)[0], MalformedCall):
            return [written]
        raise


def _join_lines(texts: Iterable[str]) -> str:
    return "\n".join(filter(None, texts))


def _has_item_of_type(items: list[Any], *kinds: str) -> bool:
    return any(isinstance(item, dict) and item.get("type") in kinds for item in items)


def _is_untyped_part(value: Any) -> bool:
    """Whether this is a part of Gemini's or Bedrock's that no list of calls has."""
    return isinstance(value, dict) and "name" not in value and _has_any_key(value, "text", "toolUse")


def _has_any_key(value: Any, *keys: str) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(keys)


def read_turns(turns: list[Any], *, calls_in_text: bool) -> tuple[Message, ...]:
    """Return the messages of a part of a conversation, in which a result's call may be missing."""
    conversation = Conversation(lambda _: None, takes_stray_results=True)
    read_messages(turns, conversation, calls_in_text=calls_in_text)
    if turns and not conversation.messages:
        raise Unreadable("it holds no message")
    return tuple(conversation.messages)
