"""Public training sets that keep their tools or calls in text, or under keys of their own."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.calls.bare import end_of_brackets
from toolchat.formats.calls.python import decode_json_or_python, read_python_calls
from toolchat.formats.dialects.messages import Piece
from toolchat.formats.dialects.requests import without
from toolchat.formats.dialogues import hermes
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.fields import decode_if_json, first_of, mapping, sequence, text
from toolchat.formats.replies import tag_pattern
from toolchat.formats.tools import read_tool, tool_entries
from toolchat.records import Json, Tool

_GLAIVE_TURN = re.compile(r"(?:\A|(?<=\n)|(?<=<\|endoftext\|>)) *(USER|ASSISTANT|FUNCTION RESPONSE): ?")
_GLAIVE_ROLES = {"USER": "user", "ASSISTANT": "assistant", "FUNCTION RESPONSE": "tool"}
_GLAIVE_CALL = re.compile(r"""\{\s*"name":\s*"([^"]+)",\s*"arguments":\s*'(.*)'\s*\}""", re.DOTALL)
_LISTING = re.compile(r"""^\[\s*\{\s*["']name["']""", re.MULTILINE)
_BRACKETED_CALLS = re.compile(r"\s*\[[^\[\]()\n]+\(.*\)\s*\]\s*", re.DOTALL)
_KIMI_DECLARATION = re.compile(r"<\|im_system\|>tool_declare<\|im_middle\|>.*?<\|im_end\|>", re.DOTALL)
_TEACHES_OLMO_TAGS = re.compile(r"[^.\n]*<(?:functions|function_calls)>[^.\n]*\.? ?")
_NEMOTRON_CALL, _NEMOTRON_TOOLS, _NEMOTRON_RESULT = map(
    tag_pattern, ("TOOLCALL", "AVAILABLE_TOOLS", "TOOL_RESPONSE")
)


def from_glaive(row: Json) -> Json:
    """Glaive v2 has its tools one after another in `system`, and its turns in one text."""
    system = text(row.get("system"), "`system`").removeprefix("SYSTEM:").strip()
    start = system.find("{") if "{" in system else len(system)
    tools, position = [], start
    while position < len(system):
        end = end_of_brackets(system, position)
        tools.append(decode_json_or_python(system[position:end]))
        position = len(system) - len(system[end:].lstrip(" \r\n,"))
    before, *pieces = _GLAIVE_TURN.split(text(row["chat"], "`chat`"))
    if before.strip():
        raise Unreadable("`chat` does not start with USER: or ASSISTANT:")
    turns = [
        _glaive_turn(_GLAIVE_ROLES[speaker], said)
        for speaker, said in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    return without(row, "chat") | {
        "system": system[:start].rstrip(" -\r\n"),
        "messages": turns,
        "tools": tools,
    }


def _glaive_turn(role: str, said: str) -> Json:
    words, tag, call = said.strip().removesuffix("<|endoftext|>").strip().partition("<functioncall>")
    if not tag or role != "assistant":
        return {"role": role, "content": words + tag + call}
    # The arguments are JSON between single quotes, whatever quotes they hold themselves.
    quoted = _GLAIVE_CALL.fullmatch(call.strip())
    function = (
        {"name": quoted[1], "arguments": quoted[2].replace("\\'", "'")}
        if quoted
        else decode_json_or_python(call)
    )
    return {"role": role, "content": words.strip(), "function_call": function}


def is_toolace(row: Json) -> bool:
    if not (isinstance(row.get("system"), str) and "conversations" in row) or row.get("tools"):
        return False
    return (bool(_LISTING.search(row["system"])) and "<tools>" not in row["system"]) or any(
        map(_is_bracketed, _turns(row, "conversations"))
    )


def from_toolace(row: Json) -> Json:
    """ToolACE lists its tools in `system`, and then teaches a notation for calls, which is left out."""
    system = row["system"]
    if not (listing := _LISTING.search(system)):
        raise Unreadable("it has calls as text, and its system prompt lists no tools as JSON")
    listed = decode_json_or_python(system[listing.start() : end_of_brackets(system, listing.start())])
    tools, turns = _tools_in(listed), list[Json]()
    for turn in _turns(row, "conversations"):
        if _is_bracketed(turn):
            turns.append(turn | {"value": "", "tool_calls": _python_calls(turn["value"], tools)})
        elif turn.get("from") == "tool" and (results := _named_results(turn.get("value"))):
            turns += results
        else:
            turns.append(turn)
    *opening, lead_in = system[: listing.start()].rstrip().split("\n")
    kept = "\n".join(opening if lead_in.endswith(":") else [*opening, lead_in])
    return row | {"system": kept.strip(), "conversations": turns, "tools": listed}


def _is_bracketed(turn: Json) -> bool:
    return turn.get("from") in ("assistant", "gpt") and bool(
        _BRACKETED_CALLS.fullmatch(str(turn.get("value")))
    )


def _named_results(value: Any) -> list[Json]:
    listed = decode_if_json(value)
    if not (
        isinstance(listed, list)
        and all(isinstance(each, dict) and each.keys() == {"name", "results"} for each in listed)
    ):
        return []
    return [{"role": "tool", "name": each["name"], "content": as_text(each["results"])} for each in listed]


def from_toucan(row: Json) -> Json:
    """Toucan repeats its tools in the system prompt, and gives each call a message of its own."""
    turns = []
    for turn in _turns(row, "messages"):
        if turn.get("role") == "system":
            listing = _KIMI_DECLARATION.sub("", text(turn.get("content"), "a system prompt"))
            turns += (
                [turn | {"content": words}]
                if (words := hermes.without_instructions(listing, ()).strip())
                else []
            )
        else:
            turns.append(Piece(turn) if turn.get("role") == "assistant" else turn)
    return without(row, "available_tools") | {
        "messages": turns,
        "tools": row.get("tools") or row["available_tools"],
    }


def is_dolci(row: Json) -> bool:
    listed = row.get("messages")
    return isinstance(listed, list) and any(
        isinstance(turn, dict)
        and (turn.get("function_calls") or turn.get("functions") or turn.get("role") == "environment")
        for turn in listed
    )


def from_dolci(row: Json) -> Json:
    """Dolci has its tools on a message, and calls and results one to a line."""
    given = _turns(row, "messages")
    listed = [row.get("tools") or [], *(turn["functions"] for turn in given if turn.get("functions"))]
    tools, turns, calls = _tools_in(listed), list[Json](), list[Json]()
    for turn in given:
        plain = without(turn, "functions", "function_calls")
        if turn.get("function_calls"):
            calls = list(_calls_by_line(text(turn["function_calls"], "`function_calls`"), tools))
            turns.append(plain | {"tool_calls": calls})
        elif turn.get("role") == "environment":
            lines = text(turn.get("content"), "a result").strip().split("\n")
            is_split = len(lines) == len(calls) > 1
            turns += (
                plain | {"role": "tool", "content": line}
                for line in (lines if is_split else [turn.get("content")])
            )
        elif turn.get("role") == "system":
            turns.append(
                plain | {"content": _TEACHES_OLMO_TAGS.sub("", text(turn.get("content"), "content")).strip()}
            )
        else:
            turns.append(plain)
    return row | {"messages": turns, "tools": listed}


def _calls_by_line(source: str, tools: Sequence[Tool]) -> Iterator[Json]:
    position = 0
    while source[position:].strip():
        end = end_of_brackets(source, position)
        yield from _python_calls(source[position:end].strip(" \r\n,;"), tools)
        position = end


def from_when2call(row: Json) -> Json:
    sides = {"chosen": row["chosen_response"], "rejected": row.get("rejected_response")}
    return without(row, "chosen_response", "rejected_response") | sides


def has_nemotron_tags(row: Json) -> bool:
    return any(
        "<TOOLCALL>[" in "".join(str(turn.get("content")).split())
        for turn in _tagged_turns(row)
        if turn.get("role") == "assistant"
    )


def from_nemotron(row: Json) -> Json:
    """Nemotron's sets, and When2Call, put calls, results and sometimes the tools in tags in capitals."""
    tools = [row.get("tools") or []]

    def untagged(turn: Any) -> Any:
        if not (isinstance(turn, dict) and isinstance(words := turn.get("content"), str)):
            return turn
        if turn.get("role") == "assistant" and (tags := _NEMOTRON_CALL.findall(words)):
            calls = [call for body in tags for call in _calls_or_text(body)]
            return turn | {"content": _NEMOTRON_CALL.sub("", words).strip(), "tool_calls": calls}
        if turn.get("role") != "assistant" and (result := _NEMOTRON_RESULT.fullmatch(words.strip())):
            return turn | {"role": "tool", "content": result[1]}
        if turn.get("role") == "system" and (listings := _NEMOTRON_TOOLS.findall(words)):
            tools.extend(
                [] if tools[0] else [decode_json_or_python(body) for body in listings if body.strip()]
            )
            lines = _NEMOTRON_TOOLS.sub("", words).split("\n")
            return turn | {"content": "\n".join(line for line in lines if "<TOOL" not in line).strip()}
        return turn

    sides = {
        key: list(map(untagged, row[key])) if isinstance(row[key], list) else untagged(row[key])
        for key in _TAGGED_KEYS
        if key in row
    }
    return row | sides | {"tools": tools}


_TAGGED_KEYS = ("messages", "prompt", "completion", "chosen", "rejected")


def _tagged_turns(row: Json) -> Iterator[Json]:
    for side in map(row.get, _TAGGED_KEYS):
        for turn in side if isinstance(side, list) else [side]:
            if (
                isinstance(turn, dict)
                and isinstance(words := turn.get("content"), str)
                and "<TOOLCALL>" in words
            ):
                yield turn


def _calls_or_text(body: str) -> list[Any]:
    """Return a tag's calls. Broken ones are kept as one call's arguments, and so read as malformed."""
    try:
        listed = decode_json_or_python(body)
    except Unreadable:
        return [{"name": "", "arguments": body}]
    return listed if isinstance(listed, list) else [listed]


def _python_calls(source: str, tools: Sequence[Tool]) -> list[Json]:
    return [
        {"name": call.name, "arguments": json.dumps(call.arguments)}
        for call in read_python_calls(source.strip(), tools)
    ]


def _tools_in(listed: Any) -> list[Tool]:
    return [read_tool(entry, lambda _: None) for entry in tool_entries(listed)]


def _turns(row: Json, key: str) -> list[Json]:
    return [mapping(turn, "a message") for turn in sequence(first_of(row, key), f"`{key}`")]
