"""Calls as JSON objects, under the keys that each provider and model family uses."""

import json
from collections.abc import Callable
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.documents import decode_json
from toolchat.formats.fields import first_of
from toolchat.records import Call, Json, MalformedCall

Attempt = Call | MalformedCall

NAME_KEYS = ("name", "tool_name", "tool", "function", "action")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input", "tool_input", "params")
WRAPPER_KEYS = ("tool_calls", "function", "function_call", "functionCall", "tool_call")
_LABEL_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, "id", "call_id", "type", "index", "status", "thought", "reasoning"}


def decode_call(source: str) -> Any:
    """Parsers differ on which of two values for one key counts, so such a call has no one meaning."""
    value = decode_json(source)
    _KEY_CHECKER.decode(source)
    return value


def _check_keys(entries: list[tuple[str, Any]]) -> None:
    if len(dict(entries)) < len(entries):
        raise Unreadable("not valid JSON: a key is given twice")


_KEY_CHECKER = json.JSONDecoder(object_pairs_hook=_check_keys)


def read_call(name: object, arguments: object, raw: str) -> Attempt:
    """One call from its parts. `arguments` is an object, or an object written as JSON text."""
    if not isinstance(name, str) or not name:
        return MalformedCall(raw=raw, reason="the call has no name")
    if isinstance(arguments, str):
        try:
            arguments = decode_call(arguments or "{}")
        except Unreadable as error:
            return MalformedCall(raw=raw, reason=f"the arguments are {error}")
    if not isinstance(arguments, dict):
        return MalformedCall(raw=raw, reason="the arguments are not an object")
    return Call(name=name, arguments=arguments)


def read_calls(source: str, raw: str, decode: Callable[[str], Any] = decode_json) -> list[Attempt]:
    """From the text of one call, or of a list of them."""
    try:
        return calls_in(decode(source), raw, is_strict=False)
    except Unreadable as error:
        return [MalformedCall(raw=raw, reason=str(error))]


def calls_in(value: Any, raw: str | None = None, *, is_strict: bool = True) -> list[Attempt]:
    """From a decoded call, a list of them, or whatever wraps either. A data set may add keys of its own."""
    if isinstance(value, list) and value:
        return [call for entry in value for call in calls_in(entry, raw, is_strict=is_strict)]
    if isinstance(value, dict) and (wrapped := unwrapped(value)) is not value:
        return calls_in(wrapped, raw, is_strict=is_strict)
    raw = json.dumps(value, ensure_ascii=False) if raw is None else raw
    if not isinstance(value, dict):
        return [MalformedCall(raw=raw, reason="the call is not an object")]
    name, arguments = parts_of(value)
    has_strays = len(value) > 1 and (value.keys() - _LABEL_KEYS or len(value.keys() & ARGUMENT_KEYS) > 1)
    if name and has_strays and (is_strict or arguments is None):
        return [MalformedCall(raw=raw, reason="some arguments stand beside the name, not under their key")]
    return [read_call(name, {} if arguments is None else arguments, raw)]


def unwrapped(entry: Json) -> Any:
    return next((entry[key] for key in WRAPPER_KEYS if isinstance(entry.get(key), dict | list)), entry)


def parts_of(entry: Json) -> tuple[Any, Any]:
    """The name and the arguments. BFCL's logs write a call as `{NAME: ARGUMENTS}`."""
    if len(entry) == 1:
        [(key, value)] = entry.items()
        is_object = isinstance(value, dict) or (isinstance(value, str) and value.startswith("{"))
        if is_object and key not in ARGUMENT_KEYS:
            return key, value
    return first_of(entry, *NAME_KEYS), first_of(entry, *ARGUMENT_KEYS)
