"""A transcript cut up for training: by turn, by role, or as the program that its calls make."""

import keyword
import re
from collections.abc import Callable, Iterator
from typing import Any

from toolchat.formats.fields import decode_if_json
from toolchat.formats.openai import message_rows, tool_row, without_reasoning
from toolchat.records import Call, Json, Transcript

_WORD = re.compile(r"\w+", re.ASCII)


def by_turn(transcript: Transcript) -> Iterator[Json]:
    """Yield a prompt and a completion for each target turn. Chat templates drop earlier turns' reasoning."""
    tools, messages = [tool_row(tool) for tool in transcript.tools], transcript.messages
    history = message_rows(without_reasoning(messages), for_templates=True)
    for at, completion in enumerate(message_rows(messages, for_templates=True)):
        if messages[at].is_target:
            yield {"tools": tools, "prompt": history[:at], "completion": [completion]}


def by_role(transcript: Transcript) -> Iterator[Json]:
    """Yield two rows for each turn: a planner's, and a caller's or a summarizer's, after alpha-UMi."""
    targets = (message for message in transcript.messages if message.is_target)
    for row, message in zip(by_turn(transcript), targets, strict=True):
        step = (
            f"Next: call {', '.join(call.name for call in message.calls)}."
            if message.calls
            else "Next: reply."
        )
        yield {"role": "planner", **row, "completion": [{"role": "assistant", "content": step}]}
        yield {"role": "caller" if message.calls else "summarizer", **row, "plan": step}


def as_python(transcript: Transcript) -> Iterator[Json]:
    """Yield one row with the dialogue's calls as a Python function, after ToolCoder.

    A value that only an earlier result holds is read from there. The function is never run."""
    lines: list[str] = []
    returned: dict[str, str] = {}
    said, names, count = set[str](), list[str](), 0
    for message in transcript.messages:
        if message.role == "user":
            said.update(_WORD.findall(message.content))
            lines += [f"    # {line}" for line in message.content.splitlines()]
        elif message.is_target and message.calls:
            names = [f"result_{count + at + 1}" for at in range(len(message.calls))]
            count += len(names)
            lines += [
                f"    {name} = {_call_as_python(call, returned)}"
                for name, call in zip(names, message.calls, strict=True)
            ]
        elif message.calls:
            names = []
        elif message.answers is not None and names:
            for value, path in _id_like_values(decode_if_json(message.content), names[message.answers]):
                if not said.issuperset(_WORD.findall(value)):
                    returned.setdefault(value, path)
    if count:
        code = "\n".join(["def plan():", *lines, f"    return result_{count}"])
        yield {"tools": [tool_row(tool) for tool in transcript.tools], "plan": code.replace("\0", "")}


def _call_as_python(call: Call, returned: dict[str, str]) -> str:
    """Return a call as Python source, reading the values in `returned` from earlier results."""
    values = {
        name: returned.get(value, repr(value)) if isinstance(value, str) else repr(value)
        for name, value in call.arguments.items()
    }
    named = [f"{name}={value}" for name, value in values.items() if _is_python_name(name)]
    others = [f"{name!r}: {value}" for name, value in values.items() if not _is_python_name(name)]
    callee = call.name if _is_python_name(call.name) else f"tools[{call.name!r}]"
    return f"{callee}({', '.join(named + (['**{' + ', '.join(others) + '}'] if others else []))})"


def _id_like_values(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """Yield each string with a digit in a result, and the Python expression that reaches it."""
    if isinstance(value, str) and re.search(r"\d", value):
        yield value, path
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield from _id_like_values(child, f"{path}[{key!r}]")


def _is_python_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name)


VIEWS: dict[str, Callable[[Transcript], Iterator[Json]]] = {
    "turns": by_turn,
    "roles": by_role,
    "python": as_python,
}
