"""Calls out of a model's raw text: Hermes tags, or bare or fenced JSON. Nothing is evaluated."""

import json
import re
from collections.abc import Iterable
from typing import Any

from pydantic_core import from_json

from toolchat.records import Call, MalformedCall, Message

_REASONING = re.compile(r"\A\s*<think>(.*?)(?:</think>|\Z)", re.DOTALL)
# A closing tag inside a JSON string belongs to the string.
_TAGGED = re.compile(
    r'<tool_call>((?:"(?:[^"\\\n]|\\.)*+"|(?!</?tool_call>).)*+)(?:</tool_call>)?', re.DOTALL
)
_FENCED = re.compile(r"```(?:json)?(.*?)(?:```\s*)?\Z", re.DOTALL)
_BARE_CALL = re.compile(r"""\[?\s*\{\s*["'](?:name|arguments|parameters)["']""")


def parse_reply(text: str) -> Message:
    thought = _REASONING.match(text)
    reasoning = thought[1].strip() if thought else ""
    text = text[thought.end() if thought else 0 :].strip()

    fenced = _FENCED.match(text)
    bare = fenced[1].strip() if fenced else text
    if _BARE_CALL.match(bare):
        return assistant_message("", _read_calls(bare, raw=text), reasoning)
    attempts = [call for tag in _TAGGED.finditer(text) for call in _read_calls(tag[1], raw=tag[0])]
    return assistant_message(_TAGGED.sub("", text).strip(), attempts, reasoning)


def read_call(name: object, arguments: object, raw: str) -> Call | MalformedCall:
    """One call from its parts. `arguments` is an object, or an object written as JSON text."""
    if not isinstance(name, str) or not name:
        return MalformedCall(raw=raw, reason="the call has no name")
    if isinstance(arguments, str):
        try:
            arguments = _decode(arguments or "{}")
        except ValueError as error:
            return MalformedCall(raw=raw, reason=f"the arguments are not JSON: {error}")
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


def _read_calls(source: str, raw: str) -> list[Call | MalformedCall]:
    try:
        decoded = _decode(source)
    except ValueError as error:
        return [MalformedCall(raw=raw, reason=f"not JSON: {error}")]
    entries = decoded if isinstance(decoded, list) and decoded else [decoded]
    return [
        read_call(entry.get("name"), entry.get("arguments", entry.get("parameters", {})), raw)
        if isinstance(entry, dict)
        else MalformedCall(raw=raw, reason="the call is not an object")
        for entry in entries
    ]


def _decode(source: str) -> Any:
    return from_json(source, allow_inf_nan=False)
