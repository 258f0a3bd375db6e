"""The text that the network reads. It never holds a reference, reasoning, fault name or provenance."""

import json
import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from random import Random
from typing import Any, NamedTuple

from reward.features.context import Context, description_of, topic
from toolchat.records import Call, Message, Tool
from toolchat.text.words import gist, sentences, spaced

REPLY, LATEST, CALLED_TOOL, INSTRUCTION, PARAMETER, EARLIER, OTHER_TOOL, SYSTEM, OLD = range(9)
"""When not everything fits, what has the highest number goes first."""
_PARAMETER_WORDS, _RELEVANT_SENTENCES = 16, 3
_PLAIN_WORD = re.compile(r" [a-z]+\b")
_ECHOES_DROPPED = 0.85


class Passage(NamedTuple):
    text: str
    priority: float


def conversation_passages(context: Context) -> list[Passage]:
    """The request matters most, then the rest from the latest back."""
    prompt = context.prompt
    start, request = len(prompt) - len(context.episode), _last_of_user(prompt)

    def priority(at: int) -> float:
        tier = SYSTEM if prompt[at].role == "system" else EARLIER if at >= start else OLD
        return (LATEST if at in (request, len(prompt) - 1) else tier) - (at == request) / 2 - at / 10**6

    return [
        passage
        for at, each in enumerate(prompt)
        for passage in (
            _instructions(each.content, context)
            if each.role == "system" and "\n" in each.content
            else [Passage(f"{each.role}: {_content(each)}", priority(at))]
        )
    ]


def tool_passages(context: Context, reply: Message | None = None) -> list[Passage]:
    """The tools, the likeliest first. Those that `reply` calls are described beside its calls instead."""
    called = {call.name for call in reply.calls} if reply else set()
    tools = sorted((tool for tool in context.tools if tool.name not in called), key=context.fit, reverse=True)
    return [Passage(f"tool {spaced(tool.name)}{_purpose(tool)}", OTHER_TOOL) for tool in tools]


def reply_passages(context: Context, reply: Message) -> list[Passage]:
    """The reply, with each value beside its parameter's description."""
    said = [f"say {reply.content}"] if reply.content or not reply.attempts_call else []
    passages = [Passage(text, REPLY) for text in (*said, *(f"broken {call.raw}" for call in reply.malformed))]
    for at, call in enumerate(reply.calls):
        is_first = all(earlier.name != call.name for earlier in reply.calls[:at])
        passages += _call_passages(call, context.tool(call.name) if is_first else None)
    return passages


def drop_tool_keywords(context: Context, rng: Random) -> Context:
    """Without most of the words that the user shares with a tool's name or description.

    Written requests echo their tool far more than real ones do. Trained on them alone,
    a network takes a request in other words for one that no tool can meet.
    """
    echoes = frozenset().union(
        *(topic(f"{tool.name} {gist(tool.description, 32)}") for tool in context.tools)
    )

    def unless_echoed(word: re.Match[str]) -> str:
        return "" if topic(word[0]) & echoes and rng.random() < _ECHOES_DROPPED else word[0]

    prompt = [
        each.model_copy(update={"content": _PLAIN_WORD.sub(unless_echoed, each.content)})
        if each.role == "user"
        else each
        for each in context.prompt
    ]
    return Context(context.tools, prompt)


def _instructions(system_prompt: str, context: Context) -> Iterator[Passage]:
    """A long one never fits whole. Its sentences that speak most of the request go before the tools."""
    lines = [sentence for line in system_prompt.splitlines() for sentence in sentences(line)]
    shared = [len(topic(line) & topic(context.request)) for line in lines]
    nearest = nlargest(_RELEVANT_SENTENCES, filter(shared.__getitem__, range(len(lines))), shared.__getitem__)
    for at, line in enumerate(lines):
        yield Passage(
            line if at else f"system: {line}", INSTRUCTION if at in nearest else SYSTEM - at / 10**6
        )


def _call_passages(call: Call, tool: Tool | None) -> Iterator[Passage]:
    yield Passage(f"call {spaced(call.name)}", REPLY)
    yield from [Passage(_purpose(tool), CALLED_TOOL)] if tool else []
    for name, value in call.arguments.items():
        yield Passage(f"; {spaced(name)} = {_written(value)}", REPLY)
        if tool and (described := gist(description_of(tool.properties.get(name, {})), _PARAMETER_WORDS)):
            yield Passage(f"({described})", PARAMETER)


def _last_of_user(prompt: Sequence[Message]) -> int:
    return max((at for at, message in enumerate(prompt) if message.role == "user"), default=-1)


def _content(message: Message) -> str:
    calls = (f"call {spaced(call.name)} {_written(call.arguments)}" for call in message.calls)
    return " ".join([_unquoted(message.content) if message.role == "tool" else message.content, *calls])


def _written(value: Any) -> str:
    return value if isinstance(value, str) else _unquoted(json.dumps(value, ensure_ascii=False))


def _unquoted(text: str) -> str:
    """Quotes would be a third of its tokens. A wrong type is for the evidence to find."""
    return text.replace('"', "")


def _purpose(tool: Tool) -> str:
    return f"{' (irreversible)' if tool.risk == 'destructive' else ''}: {gist(tool.description, 32)}"
