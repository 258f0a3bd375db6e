"""Gemma 4's and FunctionGemma's calls: like JSON, but keys are bare, and a token quotes unescaped text."""

import json
import re

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import CallAttempt, read_call
from toolchat.formats.calls.python import decode_json_or_python
from toolchat.records import MalformedCall

OPENS_CALL = r"(?:<\|tool_call>|<start_function_call>)"
_CLOSES_CALL = r"(?:<tool_call\|>|<end_function_call>)"
_QUOTE = r'(?:<\|"\|>|<escape>)'
_QUOTED = rf"{_QUOTE}((?:[^<]++|(?!{_QUOTE})<)*+){_QUOTE}"
_CALL = re.compile(
    rf"{OPENS_CALL}(?P<body>(?:[^<]++|{_QUOTED}|(?!{OPENS_CALL}|{_CLOSES_CALL})<)*+){_CLOSES_CALL}?"
    r"(?:<start_function_response>|<\|tool_response>)?"
)
_NAME_AND_ARGUMENTS = re.compile(r"\s*+call:([^\s{]++)\s*+(.*)", re.DOTALL)
_TEXT_OR_KEY = re.compile(rf'{_QUOTED}|"(?:[^"\\]++|\\.)*+"|(?<=[{{,])\s*+([^"<{{}},:]++)(?=:)')


def read_call_at(text: str, start: int) -> tuple[CallAttempt, int]:
    """Return the call whose opening token is at `start`, and where it ends."""
    tagged = _CALL.match(text, start)
    assert tagged
    raw, named = tagged[0], _NAME_AND_ARGUMENTS.match(tagged["body"])
    if not named:
        return MalformedCall(raw=raw, reason="no call is in the tag"), tagged.end()
    try:
        arguments = decode_json_or_python(_TEXT_OR_KEY.sub(_as_json_string, named[2]))
    except Unreadable as error:
        return MalformedCall(raw=raw, reason=f"the arguments are {error}"), tagged.end()
    return read_call(named[1], arguments, raw), tagged.end()


def _as_json_string(found: re.Match[str]) -> str:
    text = found[1] if found[2] is None else found[2]
    return found[0] if text is None else json.dumps(text, ensure_ascii=False)
