"""The rows that `grade` and `pairs` read: tools, prompt, reference and reply, each as users keep them."""

import re
from functools import lru_cache
from typing import Any

from pydantic_core import from_json, to_json

from reward.grading.actions import turn_for_reference
from reward.grading.comparison import MAX_CALLS
from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import WRAPPER_KEYS
from toolchat.formats.dialogues.answer_keys import first_accepted
from toolchat.formats.fields import decode_if_json, sequence
from toolchat.formats.replies import assistant_message
from toolchat.formats.stored_replies import read_stored_reply, read_turns
from toolchat.formats.tools import read_tool, tool_entries
from toolchat.formats.unread import check_case_read
from toolchat.records import ACTIONS, AcceptedCall, Call, Case, Json, Message, Tool, Turn
from toolchat.validation import validator_of

_CASE_KEYS = ("tools", "prompt", "reference", "alternatives", "action", "system")
_READ_KEYS = frozenset([*_CASE_KEYS, "reply", "chosen", "rejected"])
_NEEDS_RESOLVING = re.compile(rb'"(?:\$ref|allOf|nullable)":')
_MAX_CACHED_BYTES = 2**15


def read_case(row: Json) -> Case:
    """Return the case that a row holds. Recent cases are cached, since several rows often share one."""
    if row.get("reference") is None:
        raise Unreadable("the row has no `reference`")
    check_prompt_read(row)
    source = to_json([row.get(key) for key in _CASE_KEYS], inf_nan_mode="null")
    return _cached_case(source) if len(source) < _MAX_CACHED_BYTES else _parse_case(*map(row.get, _CASE_KEYS))


def read_reply(row: Json, tools: tuple[Tool, ...]) -> Message:
    """Return the row's `reply`. An unknown shape is no fault of the model, so it raises `Unreadable`."""
    if "reply" not in row:
        raise Unreadable("the row has no `reply`")
    try:
        return read_stored_reply(row["reply"], tools)
    except Unreadable as error:
        raise Unreadable(f"a reply cannot be read: {error}") from error


def read_tools(listed: Any) -> tuple[Tool, ...]:
    """Parse a row's list of tools, in any dialect."""
    if isinstance(decode_if_json(listed), str) and listed:
        raise Unreadable("`tools` is not a list")
    tools = []
    for number, entry in enumerate(tool_entries(listed), 1):
        source = to_json(entry)
        try:
            tools.append((_cached_tool if len(source) < _MAX_CACHED_BYTES else _parse_tool)(source))
        except Unreadable as error:
            raise Unreadable(f"tool {number}: {error}") from error
    return tuple(tools)


def check_prompt_read(row: Json) -> None:
    """Raise `Unreadable` if a key that no reader takes, such as `history`, holds a piece of the prompt."""
    check_case_read(row, _READ_KEYS)


def prompt_of(row: Json) -> tuple[Message, ...]:
    check_prompt_read(row)
    return read_prompt(row.get("prompt"), row.get("system"))


def read_prompt(prompt: Any, system: Any = None) -> tuple[Message, ...]:
    """Parse a prompt, given as text or as messages, and put any system prompt before it."""
    if system:
        opening, rest = read_prompt([{"role": "system", "content": system}]), read_prompt(prompt)
        return rest if rest[:1] == opening else (*opening, *rest)
    if prompt is None:
        raise Unreadable("the row has no `prompt`")
    if isinstance(prompt, str) and not isinstance(decode_if_json(prompt), list):
        return (Message(role="user", content=prompt),)
    turns = sequence(prompt, "`prompt`")
    # BFCL wraps each turn's messages in a list of their own.
    turns = [message for turn in turns for message in (turn if isinstance(turn, list) else [turn])]
    return read_turns(turns, calls_in_text=True)


def _parse_case(
    listed: Any, turns: Any, stored_reference: Any, stored_alternatives: Any, action: Any, system: Any
) -> Case:
    tools, prompt = read_tools(listed), read_prompt(turns, system)
    accepted = _parse_answer_key(decode_if_json(stored_reference))
    if accepted is None:
        reference = _parse_reference(stored_reference, tools, "`reference`")
        accepted = None if reference.calls or reference.content.strip() else ()
    else:
        calls = (Call(name=key.name, arguments=first_accepted(key.arguments)) for key in accepted)
        reference = assistant_message("", calls)
    if len(reference.calls) > MAX_CALLS:
        raise Unreadable(f"`reference` has more than {MAX_CALLS} calls")
    if tools and (unknown := {call.name for call in reference.calls} - {tool.name for tool in tools}):
        raise Unreadable(f"`reference` calls {min(unknown)}, which is not among the tools")
    stated = action if action in ACTIONS and action != "call" else None
    alternatives = [
        _parse_reference(other, tools, "an alternative")
        for other in sequence(stored_alternatives or [], "`alternatives`")
    ]
    if not all(0 < len(other.calls) <= MAX_CALLS or other.content.strip() for other in alternatives):
        raise Unreadable(f"an alternative is empty, or has more than {MAX_CALLS} calls")
    return Case(
        id="",
        dialogue_id="",
        split="train",
        tools=tools,
        prompt=prompt,
        reference=reference,
        turn=Turn(action="refuse", wanted=())
        if accepted == ()
        else turn_for_reference(reference, prompt, tools, stated),
        alternatives=tuple(alternatives),
        accepted=accepted,
    )


@lru_cache(maxsize=2048)
def _cached_case(source: bytes) -> Case:
    return _parse_case(*from_json(source))


def _parse_tool(source: bytes) -> Tool:
    tool = read_tool(from_json(source), lambda _: None)
    if _NEEDS_RESOLVING.search(source):
        from retrieval.catalogue.readers.lists import ListReader

        tool = ListReader().self_contained(tool, lambda _: None)
    validator_of(tool.parameters)  # A schema that cannot be used costs its row here, and not the file later.
    return tool


_cached_tool = lru_cache(maxsize=4096)(_parse_tool)


def _parse_answer_key(reference: Any) -> tuple[AcceptedCall, ...] | None:
    """Parse a BFCL answer key, `[{NAME: {ARGUMENT: [VALUE, ...]}}, ...]`. Return None for anything else."""
    if not isinstance(reference, list) or not all(
        isinstance(entry, dict) and len(entry) == 1 for entry in reference
    ):
        return None
    calls = [item for entry in reference for item in entry.items()]
    if not all(isinstance(arguments, dict) and name not in WRAPPER_KEYS for name, arguments in calls):
        return None
    if not all(isinstance(options, list) for _, arguments in calls for options in arguments.values()):
        return None
    return tuple(AcceptedCall(name=name, arguments=arguments) for name, arguments in calls)


def _parse_reference(value: Any, tools: tuple[Tool, ...], what: str) -> Message:
    """Parse a reference or an alternative, and raise `Unreadable` if it is broken or has `weight: 0`."""
    try:
        message = read_stored_reply(value, tools)
    except Unreadable as error:
        raise Unreadable(f"{what} cannot be read: {error}") from error
    if not message.is_target:
        raise Unreadable(f"{what} has `weight: 0`, which marks it as a reply not to learn")
    if message.malformed:
        raise Unreadable(f"{what} holds a broken call: {message.malformed[0].reason}")
    return message
