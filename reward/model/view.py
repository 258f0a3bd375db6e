"""The text that the network reads. It never holds a reference, reasoning, fault name or provenance."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from reward.evidence.clues import KINDS, MILDLY_AGAINST, Clue
from reward.evidence.context import Context, description_of
from toolchat.records import Call, Message, Tool
from toolchat.words import gist, spaced

REPLY, LATEST, CALLED_TOOL, PARAMETER, EARLIER, OTHER_TOOL, SYSTEM, OLD = range(8)
"""When not everything fits, what has the highest number goes first."""
_PARAMETER_WORDS = 16
_UNSPOKEN = {"unfitting_tool", "outranked_tool", "unexplained", "passes_over_tool", "declines_despite_tool"}
"""These come from counting shared words. The network is there to judge the same by meaning."""


class Passage(NamedTuple):
    text: str
    priority: float


def conversation(context: Context) -> list[Passage]:
    """The request matters most, then the rest from the latest back."""
    prompt = context.prompt
    start, request = len(prompt) - len(context.episode), _last_of_user(prompt)

    def priority(at: int) -> float:
        tier = SYSTEM if prompt[at].role == "system" else EARLIER if at >= start else OLD
        return (LATEST if at in (request, len(prompt) - 1) else tier) - (at == request) / 2 - at / 10**6

    return [Passage(f"{each.role}: {_content(each)}", priority(at)) for at, each in enumerate(prompt)]


def offer(context: Context, reply: Message | None = None) -> list[Passage]:
    """The tools, the likeliest first. Those that `reply` calls are described beside its calls instead."""
    called = {call.name for call in reply.calls} if reply else set()
    tools = sorted((tool for tool in context.tools if tool.name not in called), key=context.fit, reverse=True)
    return [Passage(f"tool {spaced(tool.name)}{_purpose(tool)}", OTHER_TOOL) for tool in tools]


def annotated(context: Context, reply: Message, clues: Sequence[Clue]) -> list[Passage]:
    """The reply, with each value beside its parameter's description and what the checks found."""
    warnings = [
        each for each in clues if KINDS[each.kind].lean < MILDLY_AGAINST and each.kind not in _UNSPOKEN
    ]
    said = [f"say {reply.content}"] if reply.content or not reply.attempts_call else []
    passages = [Passage(text, REPLY) for text in (*said, *(f"broken {call.raw}" for call in reply.malformed))]
    for at, call in enumerate(reply.calls):
        is_first = all(earlier.name != call.name for earlier in reply.calls[:at])
        own = [clue for clue in warnings if clue.call == at]
        passages += _call_passages(call, context.tool(call.name) if is_first else None, own)
    return [*passages, *_warned([clue for clue in warnings if clue.call is None])]


def _call_passages(call: Call, tool: Tool | None, warnings: Sequence[Clue]) -> Iterator[Passage]:
    yield Passage(f"call {spaced(call.name)}", REPLY)
    yield from [Passage(_purpose(tool), CALLED_TOOL)] if tool else []
    for name, value in call.arguments.items():
        yield Passage(f"; {spaced(name)} = {_written(value)}", REPLY)
        if tool and (described := gist(description_of(tool.properties.get(name, {})), _PARAMETER_WORDS)):
            yield Passage(f"({described})", PARAMETER)
        yield from _warned([clue for clue in warnings if clue.argument == name])
    yield from _warned([clue for clue in warnings if clue.argument not in call.arguments])


def _warned(clues: Sequence[Clue]) -> list[Passage]:
    kinds = dict.fromkeys(spaced(clue.kind) for clue in clues)
    return [Passage(f"! {', '.join(kinds)}", CALLED_TOOL)] if kinds else []


def _last_of_user(prompt: Sequence[Message]) -> int:
    return max((at for at, message in enumerate(prompt) if message.role == "user"), default=-1)


def _content(message: Message) -> str:
    calls = (f"call {spaced(call.name)} {_written(call.arguments)}" for call in message.calls)
    return " ".join([_unquoted(message.content) if message.role == "tool" else message.content, *calls])


def _written(value: Any) -> str:
    return value if isinstance(value, str) else _unquoted(json.dumps(value, ensure_ascii=False))


def _unquoted(text: str) -> str:
    """Quotes would be a third of its tokens. A wrong type shows as a clue."""
    return text.replace('"', "")


def _purpose(tool: Tool) -> str:
    return f"{' (irreversible)' if tool.risk == 'destructive' else ''}: {gist(tool.description, 32)}"
