"""Lists of chat messages, as OpenAI, Anthropic, ShareGPT and Hermes write them, or `dialects` does."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pydantic import ValidationError

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import ARGUMENT_KEYS, CallAttempt, read_calls, stored_calls
from toolchat.formats.dialects.messages import Piece, standard_turns
from toolchat.formats.dialogues import hermes
from toolchat.formats.dialogues.conversation import Conversation, UnlinkedResult, as_text, split_thought
from toolchat.formats.dialogues.parts import content_parts, read_content, read_result_content
from toolchat.formats.fields import decode_if_json, first_key, first_of, mapping, sequence, text
from toolchat.formats.replies import assistant_message
from toolchat.formats.unread import check_message_read, check_read, is_encrypted, unread_error
from toolchat.records import Call, Json, Message

_SPEAKERS = {
    "system": "system developer",
    "user": "user human",
    "assistant": "assistant gpt ai agent model function_call tool_call",
    "tool": "tool function observation tool_response ipython",
}
_ROLE_OF = {speaker: role for role, speakers in _SPEAKERS.items() for speaker in speakers.split()}
_HEADER_KEYS = ("role", "from", "name", "weight")
_CONTENT_KEYS = ("content", "value", "refusal")
_REASONING_KEYS = ("reasoning_content", "reasoning", "thinking", "tool_plan")
_CALL_ID_KEYS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId")
_ECHO_KEYS = (*ARGUMENT_KEYS, "tool_args")
"""Under which a result may repeat its call's arguments."""
_LOSS_KEYS = ("loss", "train", "training")
"""Set to false, they are ms-swift's and Axolotl's way to say `weight: 0`."""
_ASSISTANT_BLOCKS = ("tool_use", "thinking", "redacted_thinking")
_FENCED_CALLS = re.compile(r'```(?:json)?\s*(\[\s*\{\s*"name".*\])\s*```', re.DOTALL)


def is_result_turn(turn: Json) -> bool:
    return _ROLE_OF.get(speaker_of(turn)) == "tool"


def read_messages(turns: Sequence[Any], conversation: Conversation, *, calls_in_text: bool) -> None:
    """Add the turns to the conversation, each one whole, or raise `Unreadable`.

    With `calls_in_text`, an assistant's text may hold Hermes tags, or be a fenced list of calls.
    """
    for is_result, run in groupby(
        standard_turns(turns), key=lambda turn: _is_tool_result(turn, calls_in_text)
    ):
        if is_result:
            conversation.add_results(
                [result for turn in run for result in _read_tool_results(turn, conversation, calls_in_text)]
            )
            continue
        for turn in run:
            try:
                _read_turn(turn, conversation, calls_in_text)
            except ValidationError as error:
                details = error.errors()[0]
                raise Unreadable(f"a message's {details['loc'][0]} is wrong: {details['msg']}") from error


def speaker_of(turn: Json) -> str:
    """Return a turn's `role` or `from` as the file spells it, in lower case."""
    return str(turn.get("role") or turn.get("from")).lower()


def content_of(turn: Json) -> Any:
    return turn.get(_content_key(turn))


def _content_key(turn: Json) -> str:
    return "content" if turn.get("content") else first_key(turn, *_CONTENT_KEYS)


def _role(turn: Json) -> str:
    """Return a turn's role as one of system, user, assistant and tool, or raise `Unreadable`."""
    if not (role := _ROLE_OF.get(speaker := speaker_of(turn))):
        what = "no role" if speaker == "none" else f"the role {speaker:.40}, which is not known"
        raise Unreadable(f"a message has {what}")
    return role


def _check_turn(turn: Json, *read: str) -> None:
    """Raise `Unreadable` if a turn has content outside its header, its text and the `read` keys."""
    check_message_read(turn, (*_HEADER_KEYS, _content_key(turn), *read))


def _is_tool_result(turn: Json, calls_in_text: bool) -> bool:
    role = _role(turn)
    return role == "tool" or (calls_in_text and role == "user" and hermes.is_results(content_of(turn)))


def _read_tool_results(turn: Json, conversation: Conversation, calls_in_text: bool) -> list[UnlinkedResult]:
    content = content_of(turn)
    if calls_in_text and hermes.is_results(content):
        _check_turn(turn)
        return hermes.read_results(content)
    return [_read_tool_result(turn, conversation)]


def _read_tool_result(node: Json, conversation: Conversation) -> UnlinkedResult:
    key = _content_key(node)
    echoes = [
        name
        for name in _ECHO_KEYS
        if name in node and conversation.was_called_with(decode_if_json(node[name]))
    ]
    read = (*_HEADER_KEYS, key, "tool_name", "is_error", *echoes)
    if node.get(key) in (None, ""):
        check_read("a tool result", node, read, numbers=True)
    check_message_read(node, read)
    if node.get("is_error"):
        conversation.report("a result's `is_error` flag was dropped, and its text kept")
    words, parts = read_result_content(node.get(key))
    return UnlinkedResult(words, first_of(node, *_CALL_ID_KEYS), first_of(node, "name", "tool_name"), parts)


def _read_turn(turn: Json, conversation: Conversation, calls_in_text: bool) -> None:
    """Add one turn that is not a tool's to the conversation."""
    if speaker_of(turn) in ("function_call", "tool_call"):
        message = _read_call_turn(turn)
    elif (role := _role(turn)) == "assistant":
        message = _read_assistant_turn(turn, conversation, calls_in_text)
    else:
        _check_turn(turn)
        content = content_of(turn)
        if results := _blocks_of_type(content, "tool_result"):
            conversation.add_results([_read_tool_result(block, conversation) for block in results])
            if len(results) == len(content):
                return
        words, parts = read_content(content, ["tool_result"])
        message = Message.model_validate({"role": role, "content": words, "parts": parts})
    labels = {key: turn[key] for key in ("name", "weight") if turn.get(key) is not None}
    if message.role == "assistant" and any(turn.get(key) is False for key in _LOSS_KEYS):
        labels["weight"] = 0
    message = Message.model_validate(dict(message) | labels) if labels else message
    if speaker_of(turn) == "function_call":
        conversation.add_call(message)
    else:
        conversation.add(message, is_a_piece=isinstance(turn, Piece) or speaker_of(turn) == "tool_call")


def _read_call_turn(turn: Json) -> Message:
    """Return the message for one of ShareGPT's `function_call` turns."""
    _check_turn(turn, "text")
    reasoning, source = split_thought(as_text(content_of(turn)))
    attempts = read_calls(source, source)
    return assistant_message(text(turn.get("text"), "text"), attempts, reasoning)


def _read_assistant_turn(turn: Json, conversation: Conversation, calls_in_text: bool) -> Message:
    content, reasoning_key = content_of(turn), first_key(turn, *_REASONING_KEYS)
    _check_turn(turn, reasoning_key, "tool_calls", "function_call")
    if turn.get("name") and "arguments" in turn:  # A call with no arguments has no other content to show.
        raise unread_error("a message", "arguments")
    words, parts = read_content(content, _ASSISTANT_BLOCKS)
    thoughts = [
        text(turn.get(reasoning_key), "reasoning"),
        *map(_thinking_text, _blocks_of_type(content, "thinking")),
    ]
    reasoning = "\n".join(dict.fromkeys(filter(None, thoughts)))
    if not reasoning and (calls_in_text or "value" in turn):
        reasoning, words = split_thought(words)
    lists = (value for value in turn.values() if isinstance(value, list))
    if any(is_encrypted(block) for blocks in lists for block in blocks):
        conversation.report("reasoning that its provider has encrypted was left out")

    listed = [mapping(call, "a call") for call in sequence(turn.get("tool_calls") or [], "tool_calls")]
    legacy = [mapping(turn["function_call"], "function_call")] if turn.get("function_call") else []
    entries = [*listed, *legacy, *_blocks_of_type(content, "tool_use")]
    found = [
        (first_of(entry, *_CALL_ID_KEYS, "id"), call) for entry in entries for call in _read_call_entry(entry)
    ]
    attempts = [call for _, call in found]
    ids = [call_id for call_id, call in found if isinstance(call, Call)]
    if calls_in_text and not attempts:
        words, attempts = _calls_in_text(words)
    message = assistant_message(words, attempts, reasoning)
    return message.model_copy(update={"parts": parts, "call_ids": tuple(map(str, ids)) if all(ids) else ()})


def _blocks_of_type(content: Any, kind: str) -> list[Json]:
    parts = content_parts(content) if isinstance(content, list) else ()
    return [part for part in parts if part.get("type") == kind]


def _thinking_text(block: Json) -> str:
    check_read("a thinking block", block, ["thinking"])
    return text(block.get("thinking"), "thinking")


def _read_call_entry(entry: Json) -> list[CallAttempt]:
    function = entry.get("function")
    return stored_calls(
        entry | {"function": decode_if_json(function)} if isinstance(function, str) else entry
    )


def _calls_in_text(words: str) -> tuple[str, list[CallAttempt]]:
    """Return a text without its calls, and those calls, from Hermes tags or a fenced list."""
    if fenced := _FENCED_CALLS.fullmatch(words.strip()):
        return "", read_calls(fenced[1], words)
    return hermes.read_reply(words)
