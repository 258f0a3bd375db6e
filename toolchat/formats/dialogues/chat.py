"""Lists of chat messages, as OpenAI (current and legacy), Anthropic, ShareGPT and Hermes write them."""

import json
import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import ValidationError

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import read_call, read_calls
from toolchat.formats.calls.python import decode_json_or_python
from toolchat.formats.dialogues import hermes
from toolchat.formats.dialogues.conversation import Conversation, Result, as_text, split_thought
from toolchat.formats.fields import first_of, mapping, sequence, text
from toolchat.formats.replies import assistant_message
from toolchat.records import Call, Json, MalformedCall, Message

_SPEAKERS = {
    "system": "system developer",
    "user": "user human",
    "assistant": "assistant gpt agent model function_call tool_call",
    "tool": "tool function observation tool_response ipython",
}
_ROLE_OF = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers.split()}
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_BLOCKS = ("tool_use", "tool_result", "thinking", "redacted_thinking")
_FENCED_CALLS = re.compile(r'```(?:json)?\s*(\[\s*\{\s*"name".*\])\s*```', re.DOTALL)


def read_messages(turns: Sequence[Any], conversation: Conversation, *, calls_in_text: bool) -> None:
    """With `calls_in_text`, an assistant's text may hold Hermes tags, or be a fenced list of calls."""
    objects = [mapping(turn, "a message") for turn in turns]
    for is_result, run in groupby(objects, key=lambda turn: _is_result(turn, calls_in_text)):
        if is_result:
            conversation.add_results([each for turn in run for each in _results(turn, calls_in_text)])
            continue
        for turn in run:
            try:
                _read_turn(turn, conversation, calls_in_text)
            except ValidationError as error:
                details = error.errors()[0]
                raise Unreadable(f"a message's {details['loc'][0]} is wrong: {details['msg']}") from error


def speaker_of(turn: Json) -> str:
    return str(first_of(turn, "role", "from")).lower()


def content_of(turn: Json) -> Any:
    return first_of(turn, "content", "value", "refusal")


def _role(turn: Json) -> str:
    if speaker_of(turn) not in _ROLE_OF:
        raise Unreadable(f"a message has the role {speaker_of(turn):.40}, which is not known")
    return _ROLE_OF[speaker_of(turn)]


def _is_result(turn: Json, calls_in_text: bool) -> bool:
    is_tagged = calls_in_text and _role(turn) == "user" and hermes.is_results(content_of(turn))
    return is_tagged or _role(turn) == "tool"


def _results(turn: Json, calls_in_text: bool) -> list[Result]:
    content = content_of(turn)
    if calls_in_text and hermes.is_results(content):
        return hermes.read_results(content)
    return [_result(content, turn.get("tool_call_id"), turn.get("name"))]


def _result(content: Any, call_id: Any, tool: Any = None) -> Result:
    """A result may be any JSON, so a list counts as content parts only if it looks like them."""
    kinds = (*_TEXT_PARTS, "image", "image_url")
    is_parts = isinstance(content, list) and all(
        isinstance(p, dict) and p.get("type") in kinds for p in content
    )
    words, parts = (
        _words(content) if is_parts and content else (as_text("" if content is None else content), ())
    )
    return Result(words, call_id, tool, parts)


def _read_turn(turn: Json, conversation: Conversation, calls_in_text: bool) -> None:
    role, content = _role(turn), content_of(turn)
    if speaker_of(turn) in ("function_call", "tool_call"):
        reasoning, source = split_thought(as_text(content))
        attempts = read_calls(source, source, decode_json_or_python)
        message = assistant_message(text(turn.get("text"), "text"), attempts, reasoning)
    elif role == "assistant":
        message = _assistant_turn(turn, _blocks(content), calls_in_text)
    else:
        blocks = _blocks(content)
        results = [block for block in blocks if block.get("type") == "tool_result"]
        conversation.add_results([_result(each.get("content"), each.get("tool_use_id")) for each in results])
        if any(result.get("is_error") for result in results):
            conversation.report("a result's `is_error` flag was dropped, and its text kept")
        if results and len(results) == len(blocks):
            return
        words, parts = _words(blocks)
        message = Message.model_validate({"role": role, "content": words, "parts": parts})
    labels = {key: turn[key] for key in ("name", "weight") if turn.get(key) is not None}
    conversation.add(Message.model_validate(dict(message) | labels) if labels else message)


def _assistant_turn(turn: Json, blocks: list[Json], calls_in_text: bool) -> Message:
    words, parts = _words(blocks)
    thoughts = [
        text(block.get("thinking"), "thinking") for block in blocks if block.get("type") == "thinking"
    ]
    apart = text(first_of(turn, "reasoning_content", "reasoning", "thinking"), "reasoning")
    reasoning = apart or "\n".join(thoughts)
    if not reasoning and (calls_in_text or "value" in turn):
        reasoning, words = split_thought(words)

    listed = [mapping(call, "a call") for call in sequence(turn.get("tool_calls") or [], "tool_calls")]
    legacy = [mapping(turn["function_call"], "function_call")] if turn.get("function_call") else []
    entries = [*listed, *legacy, *(block for block in blocks if block.get("type") == "tool_use")]
    attempts = [_call(entry) for entry in entries]
    ids = [entry.get("id") for entry, call in zip(entries, attempts, strict=True) if isinstance(call, Call)]
    if calls_in_text and not attempts:
        words, attempts = _calls_in_text(words)
    message = assistant_message(words, attempts, reasoning)
    return message.model_copy(update={"parts": parts, "call_ids": tuple(map(str, ids)) if all(ids) else ()})


def _calls_in_text(words: str) -> tuple[str, list[Call | MalformedCall]]:
    if fenced := _FENCED_CALLS.fullmatch(words.strip()):
        return "", read_calls(fenced[1], words, decode_json_or_python)
    return hermes.read_reply(words)


def _call(entry: Json) -> Call | MalformedCall:
    function = mapping(entry.get("function") or entry, "function")
    arguments = first_of(function, "arguments", "input", "parameters")
    raw = json.dumps(function, ensure_ascii=False)
    return read_call(function.get("name"), {} if arguments is None else arguments, raw)


def _blocks(content: Any) -> list[Json]:
    if not isinstance(content, list):
        return [{"type": "text", "text": text(content, "a message's content")}]
    return [
        {"type": "text", "text": part} if isinstance(part, str) else mapping(part, "a content part")
        for part in content
    ]


def _words(blocks: list[Json]) -> tuple[str, tuple[Json, ...]]:
    """The text among the blocks, and all of them as OpenAI's parts if some are not text."""
    parts = [_as_openai_part(block) for block in blocks if block.get("type") not in _BLOCKS]
    texts = [
        text(first_of(part, "text", "refusal"), "text") for part in parts if part.get("type") in _TEXT_PARTS
    ]
    return "\n".join(texts), tuple(parts) if len(texts) < len(parts) else ()


def _as_openai_part(block: Json) -> Json:
    match block:
        case {"type": "image", "source": {"url": url}}:
            return {"type": "image_url", "image_url": {"url": url}}
        case {"type": "image", "source": {"media_type": media_type, "data": data}}:
            return {"type": "image_url", "image_url": {"url": f"data:{media_type};base64,{data}"}}
    return block
