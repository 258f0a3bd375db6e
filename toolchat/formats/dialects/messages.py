"""Each dialect's messages as turns with a `role`, and a `content` of text or blocks."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.dialects.parts import STEP, blocks_of, media_block
from toolchat.formats.fields import mapping, object_at, sequence
from toolchat.records import Json

_LANGCHAIN_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
}
_LANGCHAIN_COPIES = ("tool_call_chunks", "chunk_position", "artifact")
"""The chunks repeat the calls, and an artifact is never shown to the model."""
_RESULT_ROLES = ("tool", "function")


class Piece(dict[str, Any]):
    """A part of an assistant's turn. It joins the assistant's messages just before and after it."""


def standard_turns(messages: Iterable[Any]) -> Iterator[Json]:
    """Yield messages of any dialect as turns. One of OpenAI, Anthropic or ShareGPT stays as it is."""
    for given in messages:
        match given:
            case {"role": str(), "content": str()} if len(given) == 2:
                yield given
            case [str(role), str(content)]:  # LangChain's shorthand.
                yield {"role": role, "content": content}
            case _:
                yield from _turns_of(_from_langchain(mapping(given, "a message")))


def is_message(value: Any) -> bool:
    """Whether a value is a message or an item, in any dialect."""
    if not isinstance(value, dict):
        return False
    return bool(value.keys() & {"role", "from", "parts"} or _langchain_type(value) or _is_item(value))


def _turns_of(message: Json) -> Iterator[Json]:
    if (
        message.get("type") == "message"
        and message.get("role") == "assistant"
        and "stop_reason" not in message
    ):
        message = Piece(message)
    if "role" not in message and _is_item(message):
        if (blocks := blocks_of(message)) is None:
            raise Unreadable(f"an item of the type {message['type']!s:.40} has no name")
        yield from _split({"role": "assistant"}, blocks, Piece)
        return
    if "role" not in message and "from" not in message and "parts" not in message and "type" in message:
        raise Unreadable(f"an item has the type {message['type']!s:.40}, which cannot be read")
    kind = type(message)
    if message.get("loss_weight") == 0 and message.get("role") == "assistant":
        message = message | {"weight": 0}
    message = _with_invocations(_with_images(message))
    key = "parts" if message.get("parts") else "content"
    if not isinstance(parts := message.get(key), list):
        yield message
        return
    translated = list(map(blocks_of, parts))
    if key == "content" and not _is_of_a_dialect(message, parts, translated):
        yield message
        return
    blocks = [
        block
        for part, own in zip(parts, translated, strict=True)
        for block in ([part] if own is None else own)
    ]
    # Beside `parts`, Vercel's SDK once kept a copy of their text and calls.
    copies = ("content", "reasoning", "toolInvocations") if key == "parts" and "id" in message else ()
    header = {name: value for name, value in message.items() if name not in (key, *copies)}
    if key == "parts" and header.get("content"):
        raise Unreadable("a message has both `content` and `parts`")
    yield from _split(header | {"role": header.get("role") or header.get("from") or "user"}, blocks, kind)


def _is_of_a_dialect(message: Json, parts: list[Any], translated: list[list[Json] | None]) -> bool:
    """Whether a message's content has another dialect's parts. A tool's own data may look like some."""
    if message.get("role") not in _RESULT_ROLES:
        return any(own is not None for own in translated)
    is_text = all(isinstance(part, dict) and part.keys() == {"type", "value"} for part in parts)
    kinds = {block["type"] for own in translated for block in own or [{"type": None}]}
    return kinds == {"tool_result"} or (is_text and kinds == {"text"})


def _split(header: Json, blocks: list[Any], kind: type[Json]) -> Iterator[Json]:
    """Yield a message's blocks as turns. An assistant's may hold several, with their results in between."""
    results: list[Json] = []
    said: list[Any] = []
    is_assistants = header["role"] in ("assistant", "model")

    def turns() -> Iterator[Json]:
        yield from [kind(header | {"content": said})] if said and is_assistants else []
        yield from (
            {"role": "tool"} | {key: block[key] for key in block if key != "type"} for block in results
        )
        yield from [header | {"content": said}] if said and not is_assistants else []

    for block in blocks:
        block_type = block.get("type") if isinstance(block, dict) else None
        if block is STEP or (is_assistants and results and block_type not in ("tool_use", "tool_result")):
            yield from turns()
            said, results = [], []
        if block is not STEP:
            (results if block_type == "tool_result" else said).append(block)
    yield from turns()
    if not blocks and kind is not Piece:
        yield header | {"content": ""}


def _is_item(message: Json) -> bool:
    """Whether this is one of the items that the Responses API lists beside its messages."""
    kind = str(message.get("type"))
    return kind in ("reasoning", "mcp_call") or kind.startswith(("function_call", "custom_tool_call"))


def _with_images(message: Json) -> Json:
    """Return one of Ollama's messages with its `images` among its content."""
    images, content = message.get("images"), message.get("content") or ""
    if not (isinstance(images, list) and images and isinstance(content, str)):
        return message
    encoded = (image.get("value") if isinstance(image, dict) else image for image in images)
    parts = [{"type": "text", "text": content}, *(media_block("image/png", data=data) for data in encoded)]
    return message | {"images": None, "content": parts}


def _with_invocations(message: Json) -> Json:
    """Return a message from before Vercel's SDK had `parts` with them, in the order that it shows them in."""
    if message.get("parts") or not (used := message.get("toolInvocations")):
        return message
    parts = [
        {"type": "tool-invocation", "toolInvocation": each} for each in sequence(used, "toolInvocations")
    ]
    words = [{"type": "text", "text": message["content"]}] if message.get("content") else []
    return message | {"content": [*words, *parts], "toolInvocations": None}


def _langchain_type(message: Json) -> str | None:
    """Return a message's type, if it is one of LangChain's in any of the three ways that it is stored."""
    name = (
        message["id"][-1]
        if message.get("lc") and isinstance(message.get("id"), list) and message["id"]
        else None
    )
    kind = str(name or message.get("type")).lower().removesuffix("chunk").removesuffix("message")
    has_content = message.keys() & {"content", "data", "kwargs"}
    return kind if has_content and kind in (*_LANGCHAIN_ROLES, "chat") else None


def _from_langchain(given: Json) -> Json:
    if not (kind := _langchain_type(given)):
        return given
    message = object_at(given, "kwargs") or object_at(given, "data") or given
    extras = object_at(message, "additional_kwargs")
    calls = [*sequence(message.get("tool_calls") or [], "tool_calls")]
    for broken in sequence(message.get("invalid_tool_calls") or [], "invalid_tool_calls"):
        calls.append({key: value for key, value in mapping(broken, "a call").items() if key != "error"})
    content = message.get("content")
    if calls and isinstance(content, list):  # The provider's own blocks repeat the calls.
        content = [part for part in content if not _is_a_call(part)]
    provided = {key: extras.get(key) for key in ("refusal", "reasoning_content")}
    provided |= {} if calls else {key: extras.get(key) for key in ("tool_calls", "function_call")}
    own = {
        key: message[key]
        for key in message
        if key not in ("additional_kwargs", "invalid_tool_calls", *_LANGCHAIN_COPIES)
    }
    role = _LANGCHAIN_ROLES.get(kind) or message.get("role")
    return (
        own
        | {"role": role, "content": content, "tool_calls": calls}
        | {key: value for key, value in provided.items() if value}
    )


def _is_a_call(part: Any) -> bool:
    kinds = ("tool_use", "tool_call", "invalid_tool_call", "function_call", "tool_call_chunk")
    return isinstance(part, dict) and part.get("type") in kinds
