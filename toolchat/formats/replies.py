"""Calls out of a model's raw text: Hermes tags, or bare or fenced JSON. Nothing is evaluated."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.records import Call, MalformedCall, Message

_REASONING = re.compile(r"\A\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
_FENCED = re.compile(r"```(?:json)?(.*?)(?:```\s*)?\Z", re.DOTALL)
_BARE_CALL = re.compile(r"""\[?\s*\{\s*["'](?:name|arguments|parameters)["']""")


def tag_pattern(tag: str) -> re.Pattern[str]:
    """Finds what stands within the tag. A closing tag inside a JSON string belongs to the string."""
    return re.compile(rf'<{tag}>((?:"(?:[^"\\\n]|\\.)*+"|\\"|(?!</?{tag}>).)*+)(?:</{tag}>)?', re.DOTALL)


CALL_TAG = tag_pattern("tool_call")


def parse_reply(text: str) -> Message:
    thought = _REASONING.match(text)
    reasoning = thought[1].strip() if thought else ""
    text = text[thought.end() if thought else 0 :].strip()

    fenced = _FENCED.match(text)
    bare = fenced[1].strip() if fenced else text
    if _BARE_CALL.match(bare):
        return assistant_message("", read_calls(bare, raw=text), reasoning)
    attempts = [call for tag in CALL_TAG.finditer(text) for call in read_calls(tag[1], raw=tag[0])]
    return assistant_message(CALL_TAG.sub("", text).strip(), attempts, reasoning)


def read_call(name: object, arguments: object, raw: str) -> Call | MalformedCall:
    """One call from its parts. `arguments` is an object, or an object written as JSON text."""
    if not isinstance(name, str) or not name:
        return MalformedCall(raw=raw, reason="the call has no name")
    if isinstance(arguments, str):
        try:
            arguments = decode_json(arguments or "{}")
        except Unreadable as error:
            return MalformedCall(raw=raw, reason=f"the arguments are {error}")
    if not isinstance(arguments, dict):
        return MalformedCall(raw=raw, reason="the arguments are not an object")
    return Call(name=name, arguments=arguments)


def assistant_message(content: str, attempts: Iterable[Call | MalformedCall], reasoning: str = "") -> Message:
    attempts = list(attempts)
    return Message(
        role="assistant",
        content=content,
        calls=tuple(call for call in attempts if isinstance(call, Call)),
        malformed=tuple(dict.fromkeys(call for call in attempts if isinstance(call, MalformedCall))),
        reasoning=reasoning,
    )


def render_call(call: Call) -> str:
    return f"<tool_call>{json.dumps(call.model_dump(), ensure_ascii=False)}</tool_call>"


def read_calls(
    source: str, raw: str, decode: Callable[[str], Any] = decode_json
) -> list[Call | MalformedCall]:
    """From the text of one call, or of a list of them."""
    try:
        decoded = decode(source)
    except Unreadable as error:
        return [MalformedCall(raw=raw, reason=str(error))]
    entries = decoded if isinstance(decoded, list) and decoded else [decoded]
    return [
        read_call(entry.get("name"), entry.get("arguments", entry.get("parameters", {})), raw)
        if isinstance(entry, dict)
        else MalformedCall(raw=raw, reason="the call is not an object")
        for entry in entries
    ]
