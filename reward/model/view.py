"""The text that the network reads. It never holds a reference, reasoning, fault name or provenance."""

import json
from collections.abc import Iterator
from heapq import nlargest
from typing import Any, NamedTuple

from reward.features.context import Context, description_of, topic
from toolchat.records import Call, Message, Tool
from toolchat.text.words import gist, sentences, spaced

REPLY, LATEST, CALLED_TOOL, INSTRUCTION, PARAMETER, EARLIER, OTHER_TOOL, SYSTEM, OLD = range(9)
"""Priorities. When not everything fits, the passage with the highest number is cut first."""
_PARAMETER_WORDS, _RELEVANT_SENTENCES = 16, 3


class Passage(NamedTuple):
    text: str
    priority: float


def conversation_passages(context: Context) -> list[Passage]:
    """Return the prompt as passages. The request has top priority, then the later messages."""
    prompt = context.prompt
    start = len(prompt) - len(context.episode)
    request = max((at for at, message in enumerate(prompt) if message.role == "user"), default=-1)

    def priority(at: int) -> float:
        tier = SYSTEM if prompt[at].role == "system" else EARLIER if at >= start else OLD
        return (LATEST if at in (request, len(prompt) - 1) else tier) - (at == request) / 2 - at / 10**6

    return [
        passage
        for at, message in enumerate(prompt)
        for passage in (
            _system_prompt_passages(message.content, context)
            if message.role == "system" and "\n" in message.content
            else [Passage(f"{message.role}: {_message_text(message)}", priority(at))]
        )
    ]


def tool_passages(context: Context, reply: Message | None = None) -> list[Passage]:
    """Return a passage for each tool, likeliest first, except for the tools that `reply` calls."""
    called = {call.name for call in reply.calls} if reply else set()
    tools = sorted((tool for tool in context.tools if tool.name not in called), key=context.fit, reverse=True)
    return [Passage(f"tool {spaced(tool.name)}{_tool_summary(tool)}", OTHER_TOOL) for tool in tools]


def reply_passages(context: Context, reply: Message) -> list[Passage]:
    """Return the reply as passages, with each value beside its parameter's description."""
    said = [f"say {reply.content}"] if reply.content or not reply.attempts_call else []
    passages = [Passage(text, REPLY) for text in (*said, *(f"broken {call.raw}" for call in reply.malformed))]
    for at, call in enumerate(reply.calls):
        is_first = all(earlier.name != call.name for earlier in reply.calls[:at])
        passages += _call_passages(call, context.tool(call.name) if is_first else None)
    return passages


def _system_prompt_passages(system_prompt: str, context: Context) -> Iterator[Passage]:
    """Yield a system prompt's sentences as passages. Those nearest the request get a high priority."""
    lines = [sentence for line in system_prompt.splitlines() for sentence in sentences(line)]
    shared = [len(topic(line) & topic(context.request)) for line in lines]
    nearest = nlargest(_RELEVANT_SENTENCES, filter(shared.__getitem__, range(len(lines))), shared.__getitem__)
    for at, line in enumerate(lines):
        yield Passage(
            line if at else f"system: {line}", INSTRUCTION if at in nearest else SYSTEM - at / 10**6
        )


def _call_passages(call: Call, tool: Tool | None) -> Iterator[Passage]:
    yield Passage(f"call {spaced(call.name)}", REPLY)
    yield from [Passage(_tool_summary(tool), CALLED_TOOL)] if tool else []
    for name, value in call.arguments.items():
        yield Passage(f"; {spaced(name)} = {_value_text(value)}", REPLY)
        if tool and (described := gist(description_of(tool.properties.get(name, {})), _PARAMETER_WORDS)):
            yield Passage(f"({described})", PARAMETER)


def _message_text(message: Message) -> str:
    calls = (f"call {spaced(call.name)} {_value_text(call.arguments)}" for call in message.calls)
    return " ".join([_strip_quotes(message.content) if message.role == "tool" else message.content, *calls])


def _value_text(value: Any) -> str:
    return value if isinstance(value, str) else _strip_quotes(json.dumps(value, ensure_ascii=False))


def _strip_quotes(text: str) -> str:
    """Remove double quotes, which would be a third of the tokens. Features detect wrong types instead."""
    return text.replace('"', "")


def _tool_summary(tool: Tool) -> str:
    """Return the start of a tool's description, marked as irreversible if the tool is destructive."""
    return f"{' (irreversible)' if tool.risk == 'destructive' else ''}: {gist(tool.description, 32)}"
