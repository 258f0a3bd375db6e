"""A request to a model's API, and its response, as one row with `messages` and `tools`."""

from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.dialects.messages import is_message
from toolchat.formats.fields import decode_if_json, first_of, mapping, object_at, sequence
from toolchat.formats.unread import check_read
from toolchat.records import Json


def without(row: Json, *keys: str) -> Json:
    return {key: value for key, value in row.items() if key not in keys}


def is_conversation(value: Any) -> bool:
    value = decode_if_json(value)
    return isinstance(value, list) and bool(value) and is_message(value[0])


def is_responses_request(row: Json) -> bool:
    """Whether a row is of the Responses API. Plain words as `input` may also be an Alpaca row's."""
    has_its_keys = row.keys() & {"instructions", "tools", "previous_response_id"} or is_conversation(
        row.get("output")
    )
    return is_conversation(row.get("input")) or (isinstance(row.get("input"), str) and bool(has_its_keys))


def from_responses(row: Json) -> Json:
    given, instructions = row["input"], row.get("instructions")
    items = sequence(given, "`input`") if is_conversation(given) else [{"role": "user", "content": given}]
    system = instructions if isinstance(instructions, list) else [{"role": "system", "content": instructions}]
    messages = [*(system if instructions else []), *items]
    return without(row, "input", "instructions") | {"messages": messages}


def has_listed_tools(row: Json) -> bool:
    return isinstance(row.get("messages"), list) and any(map(_is_listing, row["messages"]))


def with_listed_tools(row: Json) -> Json:
    """Return a row whose `tools` has those that an MCP server has listed among the Responses API's items."""
    listed = [item.get("tools") or [] for item in row["messages"] if _is_listing(item)]
    messages = [item for item in row["messages"] if not _is_listing(item)]
    return row | {"messages": messages, "tools": [row.get("tools") or [], *listed]}


def _is_listing(item: Any) -> bool:
    return isinstance(item, dict) and item.get("type") == "mcp_list_tools"


def from_gemini(row: Json) -> Json:
    config, contents = object_at(row, "config"), decode_if_json(row["contents"])
    system = first_of(row | config, "systemInstruction", "system_instruction")
    messages = [_as_content(system) | {"role": "system"}] if system else []
    messages += map(_as_content, contents if isinstance(contents, list) else [contents])
    read = ("contents", "config", "systemInstruction", "system_instruction")
    return without(row, *read) | {
        "messages": messages,
        "tools": first_of(row, "tools") or config.get("tools"),
    }


def from_converse(row: Json) -> Json:
    return without(row, "toolConfig") | {"tools": row["toolConfig"]}


def messages_in_response(value: Any) -> list[Any]:
    """Return the messages in a response of any provider or tracing service, or raise `Unreadable`."""
    decoded = decode_if_json(value)
    if decoded in (None, "", [], {}):
        return []
    if (found := _unwrapped(decoded)) is not None:
        return found
    if isinstance(value, str):
        return [{"role": "assistant", "content": value}]
    keys = f"its keys are {', '.join(decoded):.80}" if isinstance(decoded, dict) else "it is no message"
    raise Unreadable(f"the response is in no known format; {keys}")


def unwrapped_response(value: Any) -> list[Any] | None:
    """Return the messages within a whole response, or None if this is a bare message, or no response."""
    return None if is_message(value) or not isinstance(value, dict) else _unwrapped(value)


def _unwrapped(value: Any) -> list[Any] | None:
    match value:
        case (
            {"choices": [_, _, *_]} | {"candidates": [_, _, *_]} | {"generations": [_, _, *_] | [[_, _, *_]]}
        ):
            raise Unreadable("it has several `choices`; give each one a row")
        case {"choices": [{"message": dict(message)} as choice]}:
            check_read("a choice", choice, ["message"])
            return [{"role": "assistant"} | message]
        case {"candidates": [{"content": dict(content)}]}:
            return [content | {"role": "model"}]
        case {"generations": [[{"message": dict(message)}] | {"message": dict(message)}]}:
            return [message]
        case {"type": "message", "role": _, "content": content}:  # Anthropic's, beside its own remarks.
            return [{"role": value["role"], "content": content}]
        case dict() if is_message(value):
            return [value]
        case [first, *_] if is_message(first):
            return list(value)
        case dict():
            inner = (value.get(key) for key in ("output", "message", "messages", "body", "response"))
            found = (_unwrapped(each) for each in inner if isinstance(each, dict | list))
            return next((messages for messages in found if messages is not None), None)
    return None


def _as_content(value: Any) -> Json:
    """Return Gemini's content, for which its SDK also takes words, a part or a list of either."""
    if is_message(value):
        return mapping(value, "a content")
    parts = value if isinstance(value, list) else [value]
    return {"role": "user", "parts": [{"text": part} if isinstance(part, str) else part for part in parts]}
