"""Each dialect's content parts as text, thinking, tool_use, tool_result and media blocks."""

from collections.abc import Callable
from typing import Any

import inflection

from toolchat.errors import Unreadable
from toolchat.formats.calls.python import decode_json_or_python
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.fields import first_of, mapping, sequence
from toolchat.formats.unread import check_read
from toolchat.records import Json

STEP = {"type": "step"}
"""Ends an assistant's turn, within a message that holds several."""

_Blocks = list[Json] | None
"""None where the part is not of this dialect."""


def blocks_of(part: Any) -> _Blocks:
    """Return a part as blocks, or None if it is of no dialect here. OpenAI's and Anthropic's are not."""
    if not isinstance(part, dict):
        return None
    filled = {key: value for key, value in part.items() if value is not None}  # SDKs dump every field.
    return next((blocks for read in _DIALECTS if (blocks := read(filled)) is not None), None)


def media_block(media_type: Any, *, url: Any = None, data: Any = None) -> Json:
    """Return an image or another file as one of OpenAI's parts."""
    is_address = isinstance(data, str) and data.startswith(("http://", "https://", "data:"))
    address = url or (data if is_address else f"data:{media_type};base64,{data}")
    if str(media_type).startswith("image"):
        return {"type": "image_url", "image_url": {"url": address}}
    return {"type": "file", "file": {"file_data": address}}


def _gemini(given: Json) -> _Blocks:
    part = {inflection.underscore(key): value for key, value in given.items()} if "type" not in given else {}
    match part:
        case {"text": words}:
            return _whole(part, "text thought", _thinking(words) if part.get("thought") else _text(words))
        case {"function_call": dict(call)}:
            _whole(call, "name args")
            return _whole(part, "function_call", _call(call.get("id"), call.get("name"), call.get("args")))
        case {"function_response": dict(result)}:
            _whole(result, "name response scheduling")
            block = _result(result.get("id"), result.get("name"), as_text(result.get("response") or {}))
            return _whole(part, "function_response", block)
        case {"inline_data": dict(file)} | {"file_data": dict(file)}:
            kind, url = first_of(file, "mimeType", "mime_type"), first_of(file, "fileUri", "file_uri")
            return _whole(part, "inline_data file_data", media_block(kind, url=url, data=file.get("data")))
        case {"thought_signature": _}:
            return _whole(part, "thought")
    return None


def _bedrock(part: Json) -> _Blocks:
    match part:
        case {"toolUse": dict(call)}:
            _whole(call, "name input")
            return _whole(part, "toolUse", _call(call.get("toolUseId"), call.get("name"), call.get("input")))
        case {"toolResult": dict(result)}:
            _whole(result, "content")
            content = [
                block for item in sequence(result.get("content") or [], "a result") for block in _shown(item)
            ]
            block = _result(
                result.get("toolUseId"), None, content or "", is_error=result.get("status") == "error"
            )
            return _whole(part, "toolResult", block)
        case {"reasoningContent": {"reasoningText": {"text": words}}}:
            return _whole(part, "reasoningContent", _thinking(words))
        case {"reasoningContent": {"redactedContent": _}}:
            return [{"type": "redacted_thinking"}]
        case {"guardContent": {"text": {"text": words}}}:
            return _whole(part, "guardContent", _text(words))
        case {"image": {"format": kind, "source": {"bytes": data}}} if "type" not in part:
            return _whole(part, "image", media_block(f"image/{kind}", data=data))
        case {"document": {"format": kind, "source": {"bytes": data}}} if "type" not in part:
            return _whole(part, "document", media_block(f"application/{kind}", data=data))
        case {"cachePoint": _}:
            return _whole(part, "cachePoint")
    return None


def _open_telemetry(part: Json) -> _Blocks:
    match part:
        case {"type": "text", "content": words} if "text" not in part:
            return _whole(part, "content", _text(words))
        case {"type": "reasoning" | "thinking", "content": str(words)}:
            return _whole(part, "content", _thinking(words))
        case {"type": "tool_call", "name": name} if "args" not in part:
            return _whole(part, "name arguments", _call(part.get("id"), name, part.get("arguments")))
        case {"type": "tool_call_response"}:
            shown = as_text(
                first_of(part, "response", "result") if part.keys() & {"response", "result"} else ""
            )
            return _whole(part, "name response result", _result(part.get("id"), part.get("name"), shown))
        case {"type": "blob" | "uri"}:
            kind = first_of(part, "mime_type", "modality")
            return _whole(
                part, "modality uri content", media_block(kind, url=part.get("uri"), data=part.get("content"))
            )
    return None


def _vercel_model(part: Json) -> _Blocks:
    call_id, name = part.get("toolCallId"), part.get("toolName")
    match part:
        case {"type": "tool-call"}:
            return _whole(part, "toolName input args", _call(call_id, name, first_of(part, "input", "args")))
        case {"type": "tool-result", "output": {"type": str(kind), "value": value}} if (
            kind in _VERCEL_OUTPUTS
        ):
            shown = (
                [block for item in value for block in _shown(item)] if kind == "content" else as_text(value)
            )
            return _whole(
                part, "toolName output input", _result(call_id, name, shown, is_error="error" in kind)
            )
        case {"type": "tool-result"}:
            shown = as_text(first_of(part, "output", "result") if part.keys() & {"output", "result"} else "")
            block = _result(call_id, name, shown, is_error=bool(part.get("isError")))
            return _whole(part, "toolName output result input args", block)
        case {"type": "reasoning", "text": words}:
            return _whole(part, "text", _thinking(words))
        case {"type": "redacted-reasoning"}:
            return [{"type": "redacted_thinking"}]
        case {"type": "image", "image": str(data)}:
            return _whole(part, "image", media_block(part.get("mediaType", "image/*"), data=data))
        case {"type": "file" | "media"} if part.keys() & {"mediaType", "mimeType"}:
            block = media_block(
                first_of(part, "mediaType", "mimeType"), url=part.get("url"), data=part.get("data")
            )
            return _whole(part, "url data filename", block)
    return None


def _vercel_ui(part: Json) -> _Blocks:
    match part:
        case {"type": "step-start"}:
            return [STEP]
        case {"type": "tool-invocation", "toolInvocation": dict(used)}:
            _whole(used, "toolName args result")
            call_id, name = used.get("toolCallId"), used.get("toolName")
            results = [_result(call_id, name, as_text(used["result"]))] if "result" in used else []
            return _whole(part, "toolInvocation", _call(call_id, name, used.get("args")), *results)
        case {"type": str(kind), "toolCallId": call_id} if kind == "dynamic-tool" or kind.startswith("tool-"):
            name = part.get("toolName") or kind.removeprefix("tool-")
            is_error, blocks = (
                "errorText" in part,
                [_call(call_id, name, first_of(part, "input", "rawInput"))],
            )
            if is_error or part.get("state") == "output-available":
                shown = as_text(part["errorText"] if is_error else part.get("output"))
                blocks.append(_result(call_id, name, shown, is_error=is_error))
            return _whole(part, "toolName title input rawInput output errorText", *blocks)
        case {"type": str(kind)} if kind.startswith(("source", "data-")):  # The SDK shows no model these.
            return []
    return None


def _langchain(part: Json) -> _Blocks:
    match part:
        case {"type": "tool_call" | "invalid_tool_call"} if "value" not in part:
            return _whole(
                part, "name args error extras", _call(part.get("id"), part.get("name"), part.get("args"))
            )
        case {"type": "reasoning", "reasoning": words}:
            return _whole(part, "reasoning details extras", _thinking(words))
        case {"type": "reasoning_content", "reasoning_content": {"text": words}}:
            return _whole(part, "reasoning_content", _thinking(words))
        case {"type": "image" | "audio" | "file" | "video" as kind} if part.keys() & {"base64", "url"}:
            block = media_block(part.get("mime_type", kind), url=part.get("url"), data=part.get("base64"))
            return _whole(part, "base64 url", block)
    return None


def _typed_values(part: Json) -> _Blocks:
    match part:
        case {"type": "text", "value": words} if "text" not in part:
            return _whole(part, "value", _text(words))
        case {"type": "reasoning", "value": words}:
            return _whole(part, "value", _thinking(words))
        case {"type": "tool_call" | "tool_calls", "value": value}:
            listed = decode_json_or_python(value) if isinstance(value, str) else value
            calls = [mapping(call, "a call") for call in (listed if isinstance(listed, list) else [listed])]
            return _whole(part, "value", *(call | {"type": "tool_use"} for call in calls))
        case {"type": "image_url", "value": url}:
            return _whole(part, "value", media_block("image", url=url))
    return None


def _responses(part: Json) -> _Blocks:
    match part:
        case {"type": "function_call"}:
            call = _call(first_of(part, "call_id", "id"), part.get("name"), part.get("arguments"))
            return _whole(part, "name arguments", call)
        case {"type": "custom_tool_call", "name": name}:
            return _whole(part, "name input", _call(part.get("call_id"), name, {"input": part.get("input")}))
        case {"type": "function_call_output" | "custom_tool_call_output"}:
            return _whole(part, "output name", _result(part.get("call_id"), None, part.get("output", "")))
        case {"type": "mcp_call", "name": name}:
            shown = as_text(part.get("error") or part.get("output", ""))
            result = _result(part.get("id"), name, shown, is_error="error" in part)
            return _whole(
                part,
                "name arguments output error",
                _call(part.get("id"), name, part.get("arguments")),
                result,
            )
        case {"type": "reasoning"}:
            pieces = [
                *sequence(part.get("summary", []), "a summary"),
                *sequence(part.get("content", []), "content"),
            ]
            thoughts = [block for piece in pieces for block in _piece_of_reasoning(piece)]
            hidden = [{"type": "redacted_thinking"}] * ("encrypted_content" in part)
            return _whole(part, "summary content encrypted_content", *thoughts, *hidden)
    return None


def _piece_of_reasoning(piece: Any) -> list[Json]:
    if "text" not in mapping(piece, "a piece of reasoning"):
        raise Unreadable("a piece of reasoning has no `text`")
    return _whole(piece, "text", _thinking(piece["text"]))


def _shown(item: Any) -> list[Json]:
    """Return one item of a tool's result as text or media."""
    if isinstance(item, dict) and item.keys() == {"json"}:
        return [_text(as_text(item["json"]))]
    return blocks_of(item) or [mapping(item, "a part of a result")]


def _whole(part: Json, read: str, *blocks: Json) -> list[Json]:
    """Return the blocks, or raise `Unreadable` if the part has content under any other key than these."""
    check_read("a content part", part, read.split())
    return list(blocks)


def _text(words: Any) -> Json:
    return {"type": "text", "text": words}


def _thinking(words: Any) -> Json:
    return {"type": "thinking", "thinking": words}


def _call(call_id: Any, name: Any, arguments: Any) -> Json:
    return {"type": "tool_use", "id": call_id, "name": name, "input": {} if arguments is None else arguments}


def _result(call_id: Any, name: Any, content: Any, *, is_error: bool = False) -> Json:
    return {
        "type": "tool_result",
        "tool_use_id": call_id,
        "name": name,
        "content": content,
        "is_error": is_error,
    }


_VERCEL_OUTPUTS = ("text", "json", "error-text", "error-json", "content")
_DIALECTS: tuple[Callable[[Json], _Blocks], ...] = (
    _gemini,
    _bedrock,
    _open_telemetry,
    _vercel_model,
    _vercel_ui,
    _langchain,
    _typed_values,
    _responses,
)
