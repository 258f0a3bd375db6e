"""Calls as JSON objects, under the keys that each provider and model family uses."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.python import decode_json_or_python
from toolchat.formats.documents import decode_json
from toolchat.formats.fields import first_key, first_of
from toolchat.formats.unread import check_read, unread_error, unread_key
from toolchat.records import Call, Json, MalformedCall

CallAttempt = Call | MalformedCall

NAME_KEYS = ("name", "tool_name", "tool", "function", "action")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "input", "action_input", "tool_input", "params")
WRAPPER_KEYS = ("tool_calls", "function", "function_call", "functionCall", "tool_call")
_ID_KEYS = {"id", "call_id", "tool_call_id", "toolCallId", "type", "index", "status"}
THOUGHT_KEYS = ("thought", "reasoning")
REMARK_KEYS = (*THOUGHT_KEYS, "content")
"""Under which a model that writes its calls as JSON says something beside them."""
_LABEL_KEYS = {*NAME_KEYS, *ARGUMENT_KEYS, *_ID_KEYS, *THOUGHT_KEYS}


def read_call(name: object, arguments: object, raw: str) -> CallAttempt:
    """Return the call with this name and arguments, or a malformed one. `arguments` may be JSON text."""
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


def read_calls(source: str, raw: str) -> list[CallAttempt]:
    """Return the calls in the text of one stored call, or of a list of them."""
    try:
        value = decode_json_or_python(source)
    except Unreadable as error:
        return [MalformedCall(raw=raw, reason=str(error))]
    return stored_calls(value, raw)


def stored_calls(value: Any, raw: str | None = None) -> list[CallAttempt]:
    """Return the calls that a program has stored. Raises `Unreadable` if content would be left over."""
    if isinstance(value, list) and value:
        return [call for entry in value for call in stored_calls(entry, raw)]
    if not isinstance(value, dict):
        return calls_in(value, raw)
    if key := wrapper_key(value):
        check_read("a call", value, [key], numbers=True)
        return stored_calls(value[key], raw)
    if _is_named_by_its_key(value):
        name, arguments = name_and_arguments(value)
        if isinstance(arguments, dict) and "name" in arguments and arguments.keys() & ARGUMENT_KEYS:
            raise unread_error("a call", name)  # Its one key is a wrapper of some other format.
    else:
        name_key, arguments_key = first_key(value, *NAME_KEYS), first_key(value, *ARGUMENT_KEYS)
        check_arguments_read(value, arguments_key, [name_key])
        name, arguments = value.get(name_key), value.get(arguments_key)
    raw = json.dumps(value, ensure_ascii=False) if raw is None else raw
    return [read_call(name, {} if arguments is None else arguments, raw)]


def check_arguments_read(entry: Json, arguments_key: str, read: Sequence[str]) -> None:
    """Raise `Unreadable` if a call holds more than its arguments, the `read` keys and metadata."""
    known, arguments = {*read, arguments_key}, entry.get(arguments_key)
    # Where a call has no arguments under their key, even an `order_id` beside its name may be one.
    suspects = entry.keys() - _ID_KEYS if arguments is None else ARGUMENT_KEYS
    for key, value in entry.items():
        if key not in known and key in suspects and value not in (None, "", {}, arguments):
            raise unread_error("a call", key)
    check_read("a call", entry, known, numbers=True)


def calls_in(value: Any, raw: str | None = None) -> list[CallAttempt]:
    """Return the calls that a model wrote: one, a list, or whatever wraps either. A stray key spoils one."""
    if isinstance(value, list) and value:
        return [call for entry in value for call in calls_in(entry, raw)]
    key = wrapper_key(value) if isinstance(value, dict) else None
    if key and not unread_key(value, [key, *REMARK_KEYS]):
        return calls_in(value[key], raw)
    raw = json.dumps(value, ensure_ascii=False) if raw is None else raw
    if not isinstance(value, dict):
        return [MalformedCall(raw=raw, reason="the call is not an object")]
    name, arguments = name_and_arguments(value)
    if key or (name and len(value) > 1 and _has_stray_keys(value)):
        return [MalformedCall(raw=raw, reason="some arguments stand beside the name, not under their key")]
    return [read_call(name, {} if arguments is None else arguments, raw)]


def _has_stray_keys(entry: Json) -> bool:
    """Whether a call object has keys besides one name, one set of arguments and labels."""
    names = {str(entry[key]) for key in NAME_KEYS if entry.get(key)}
    return bool(entry.keys() - _LABEL_KEYS) or len(entry.keys() & ARGUMENT_KEYS) > 1 or len(names) > 1


def remarks_in(value: Any) -> Iterator[tuple[str, str]]:
    """Yield the key and the text of whatever a model says beside the calls that `calls_in` reads."""
    if isinstance(value, list):
        yield from (remark for entry in value for remark in remarks_in(entry))
    elif isinstance(value, dict):
        wrapper = wrapper_key(value)
        for key in REMARK_KEYS if wrapper else THOUGHT_KEYS:
            if remark := value.get(key):
                yield key, remark if isinstance(remark, str) else json.dumps(remark, ensure_ascii=False)
        if wrapper:
            yield from remarks_in(value[wrapper])


def wrapper_key(entry: Json) -> str | None:
    """Return the key, such as `function`, under which this object wraps its calls, or None."""
    return next((key for key in WRAPPER_KEYS if isinstance(entry.get(key), dict | list)), None)


def name_and_arguments(entry: Json) -> tuple[Any, Any]:
    if _is_named_by_its_key(entry):
        return next(iter(entry.items()))
    return first_of(entry, *NAME_KEYS), first_of(entry, *ARGUMENT_KEYS)


def _is_named_by_its_key(entry: Json) -> bool:
    """Return whether it is `{NAME: ARGUMENTS}`, as BFCL's logs write a call."""
    if len(entry) != 1:
        return False
    [(key, value)] = entry.items()
    is_object = isinstance(value, dict) or (isinstance(value, str) and value.startswith("{"))
    return is_object and key not in ARGUMENT_KEYS
