"""The text that the reward model reads. It never holds a reference, reasoning, fault name or provenance."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import NoneType

from reward.grading.checks import violations
from reward.grading.facts import absent, facts_of, spelled, without_counts
from reward.grading.grounding.sources import Grounds, is_stated
from reward.grading.grounding.text import literals
from toolchat.records import Call, Message, Tool
from toolchat.schemas import leaves
from toolchat.words import gist, spaced


@dataclass(frozen=True)
class Candidate:
    tools: Sequence[Tool]
    prompt: Sequence[Message]
    reply: Message


@dataclass(frozen=True)
class Passage:
    text: str
    priority: int
    """When not everything fits, the lowest numbers stay."""


def conversation(candidate: Candidate) -> list[Passage]:
    """The latest message matters most, and the system prompt least."""
    latest = len(candidate.prompt) - 1
    return [
        Passage(f"{message.role}: {_content(message)}", 1000 if message.role == "system" else latest - at)
        for at, message in enumerate(candidate.prompt)
    ]


def other_tools(candidate: Candidate) -> list[Passage]:
    """A called tool is described beside its call. These are the rest."""
    called = {call.name for call in candidate.reply.calls}
    return [Passage(f"tool {_describe(tool)}", 100) for tool in candidate.tools if tool.name not in called]


def reply_text(candidate: Candidate) -> str:
    """The reply, with what the reference-free checks found written beside each part."""
    reply = candidate.reply
    lines = [f"say {reply.content}"] if reply.content or not reply.attempts_call else []
    if made_up := absent(facts_of(without_counts(reply.content)), Grounds(candidate.prompt).everything):
        lines.append(f"warning: invented {', '.join(map(spelled, made_up[:3]))}")
    lines += [f"error: broken call {call.raw}" for call in reply.malformed]
    for position, call in enumerate(reply.calls):
        if call in reply.calls[:position]:
            lines.append("error: repeated")
        lines += _call_lines(call, candidate)
    if reply.calls and (unused := _unused_literals(candidate)):
        lines.append(f"warning: ignores {', '.join(unused)}")
    return "\n".join(lines)


def _content(message: Message) -> str:
    return " ".join([message.content, *(call.model_dump_json() for call in message.calls)])


def _describe(tool: Tool) -> str:
    warning = " (irreversible)" if tool.risk == "destructive" else ""
    return f"{spaced(tool.name)}{warning}: {gist(tool.description)}"


def _call_lines(call: Call, candidate: Candidate) -> Iterator[str]:
    tool = next((tool for tool in candidate.tools if tool.name == call.name), None)
    yield f"call {_describe(tool) if tool else spaced(call.name)}"
    for violation in violations(call, candidate.tools):
        yield f"error: {spaced(violation.kind)} {spaced(violation.argument)}"
    told = Grounds([message for message in candidate.prompt if message.role != "assistant"])
    sources = told.sources(call, tool)
    invented = {
        name
        for name, value, source in sources
        if source in (None, "schema") and type(value) not in (bool, NoneType)
    }
    for name, value in call.arguments.items():
        warning = "warning: invented " if name in invented else ""
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False).replace('"', "")
        yield f"{warning}{spaced(name)} = {shown}"


def _unused_literals(candidate: Candidate) -> list[str]:
    """Of the request that is being met. Earlier ones ended with a report of their results."""
    prompt = candidate.prompt
    reports = [
        at
        for at in range(1, len(prompt))
        if prompt[at - 1].role == "tool" and prompt[at].role == "assistant" and not prompt[at].calls
    ]
    request = " ".join(
        message.content for message in prompt[max(reports, default=0) :] if message.role == "user"
    )
    values = [value for call in candidate.reply.calls for _, value in leaves(call.arguments)]
    written = " ".join(map(str, values))
    numbers = [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]
    return [
        literal
        for literal in literals(request)
        if literal.casefold() not in written.casefold() and not any(is_stated(n, literal) for n in numbers)
    ]
