"""Hermes: tools, calls and results as tagged JSON within the text of ShareGPT turns."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.objects import read_calls
from toolchat.formats.calls.python import decode_json_or_python
from toolchat.formats.dialogues.conversation import (
    UnlinkedResult,
    as_text,
    results_in_call_order,
    with_thought,
)
from toolchat.formats.dialogues.sharegpt import turn_row
from toolchat.formats.fields import decode_if_json
from toolchat.formats.openai import tool_row
from toolchat.formats.replies import CALL_TAG, tag_pattern
from toolchat.records import Call, Json, MalformedCall, Message, Tool, Transcript

OPENS_CALL = re.compile(r"<tool_call>\s*[\[{]")
_RESULT_TAG, _TOOLS_TAG = tag_pattern("tool_response"), tag_pattern("tools")
_SENTENCE = re.compile(r"(?s).+?(?:(?<=[.!?])\s+|\n\s*|\Z)")
_TAG_INSTRUCTION = re.compile(r"""</?(?:tools|tool_call|tool_response)>|["']FunctionCall["']|^# Tools\s*$""")
"""`FunctionCall` is the title of the schema that Hermes shows for a call."""
_INSTRUCTIONS = (
    "You can call the tools listed here:\n<tools>\n{tools}\n</tools>\n"
    "To call one, write its name and arguments as JSON, like this:\n"
    '<tool_call>\n{{"name": NAME, "arguments": {{...}}}}\n</tool_call>'
)


def listed_tools(system: str) -> list[Any]:
    """Return the definitions within each `<tools>`: a list, or one to a line."""
    definitions = []
    for listing in (tag[1].strip() for tag in _TOOLS_TAG.finditer(system) if _holds_json(tag)):
        try:
            definitions.append(decode_json_or_python(listing))
        except Unreadable:
            definitions += [decode_json_or_python(line) for line in listing.split("\n") if line.strip()]
    return definitions


def without_instructions(system: str, tools: Sequence[Tool]) -> str:
    """Return the system prompt without its tool list and its instructions on Hermes tags.

    Other formats must not repeat those. Only a sentence that names a tag, or leads up to one, is dropped."""
    if system.endswith(ours := _instructions(tools)):
        return system.removesuffix(ours).removesuffix("\n\n")
    if not any(map(_holds_json, _TOOLS_TAG.finditer(system))):
        return system
    for tag in (_TOOLS_TAG, CALL_TAG, _RESULT_TAG):
        system = tag.sub(lambda found: "<tools>\n" if _is_block(found) else found[0], system)
    kept: list[str] = []
    for sentence in _SENTENCE.findall(system):
        if not _TAG_INSTRUCTION.search(sentence):
            kept.append(sentence)
        elif sentence.lstrip().startswith("<tools>") and kept and kept[-1].rstrip().endswith(":"):
            kept.pop()
    return "".join(kept).strip()


def _holds_json(tag: re.Match[str]) -> bool:
    return tag[1].lstrip().startswith(("[", "{"))


def _is_block(tag: re.Match[str]) -> bool:
    """Return whether the tag is closed around JSON, and not only spoken of."""
    return _holds_json(tag) and tag.end(1) < tag.end()


def read_reply(words: str) -> tuple[str, list[Call | MalformedCall]]:
    """Return a reply's text without its `<tool_call>` tags, and the calls in them."""
    tags = list(CALL_TAG.finditer(words)) if OPENS_CALL.search(words) else []
    if not tags:
        return words, []
    attempts = [call for tag in tags for call in read_calls(tag[1], tag[0])]
    before, after = words[: tags[0].start()], CALL_TAG.sub("", words[tags[0].start() :])
    return "\n".join(filter(None, [before.removesuffix("\n"), after.strip()])), attempts


def is_results(content: Any) -> bool:
    """Whether a turn's content is `<tool_response>` tags."""
    return isinstance(content, str) and content.lstrip().startswith("<tool_response>")


def read_results(content: str) -> list[UnlinkedResult]:
    if _RESULT_TAG.sub("", content).strip():
        raise Unreadable("a message has text beside its <tool_response> tags, which cannot be read")
    return [
        _read_result(tag[1].removeprefix("\n").removesuffix("\n")) for tag in _RESULT_TAG.finditer(content)
    ]


def _read_result(body: str) -> UnlinkedResult:
    match decode_if_json(body):
        case {"name": str(tool), "content": content, **others} if not others:
            return UnlinkedResult(as_text(content), tool=tool)
    return UnlinkedResult(body)


def write_hermes(transcript: Transcript) -> Json:
    messages = results_in_call_order(transcript.messages)
    if transcript.tools:
        system = messages.pop(0) if messages[0].role == "system" else Message(role="system")
        content = "\n\n".join(filter(None, [system.content, _instructions(transcript.tools)]))
        messages.insert(0, system.model_copy(update={"content": content}))
    turns: list[Json] = []
    calls: Sequence[Call] = ()
    for is_result, run in groupby(messages, key=lambda message: message.role == "tool"):
        if is_result:
            turns.append(
                {"from": "tool", "value": "\n".join(_tagged_result(result, calls) for result in run)}
            )
            continue
        for message in run:
            calls = message.calls or calls
            lines = [message.content, *(_in_tag("tool_call", call.model_dump()) for call in message.calls)]
            turns.append(turn_row(message, with_thought(message.reasoning, "\n".join(filter(None, lines)))))
    return {"conversations": turns, "tools": as_text([tool_row(tool) for tool in transcript.tools])}


def _instructions(tools: Sequence[Tool]) -> str:
    """Return the system prompt's text that lists the tools and shows how to call one."""
    return _INSTRUCTIONS.format(tools=as_text([tool_row(tool) for tool in tools]))


def _tagged_result(result: Message, calls: Sequence[Call]) -> str:
    """Return a tool's result in a `<tool_response>` tag, with its tool's name."""
    # JSON is nested as JSON where that brings back the very same text.
    value = decode_if_json(result.content)
    content = value if as_text(value) == result.content else result.content
    return _in_tag("tool_response", {"name": calls[result.answers or 0].name, "content": content})


def _in_tag(tag: str, value: Json) -> str:
    return f"<{tag}>\n{as_text(value)}\n</{tag}>"
