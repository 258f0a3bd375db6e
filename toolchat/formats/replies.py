"""A model's raw text as a message: its reasoning, its prose, and its calls in whichever style."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from toolchat.errors import Unreadable
from toolchat.formats.calls import bare, gemma, harmony, xml
from toolchat.formats.calls.objects import REMARK_KEYS, CallAttempt, read_call, remarks_in
from toolchat.formats.calls.python import NAME, decode_json_or_python
from toolchat.formats.calls.unknown import attempts_a_call
from toolchat.records import Call, MalformedCall, Message, Tool

_CALL_TAGS = "tool_call tool_calls TOOLCALL function_call function_calls functioncall tool_use".split()
_JSON_STRING = r'"(?:[^"\\\n]++|\\.)*+"|\\"'
_THOUGHTS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<reasoning>": "</reasoning>",
    "[THINK]": "[/THINK]",
    "<|channel|>analysis<|message|>": "<|end|>",
    "<|channel>thought": "<channel|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|content_thinking|>": "<|end_message|>",
    "to=self<|message|>": "<|eom|>",
}
"""What opens a block of reasoning, and what closes it."""
_MAX_NESTING = 3
_MAX_FALSE_STARTS = 20
"""An unclosed bracket in prose costs a scan to the end of the text. Only so many are followed."""


def tag_pattern(tag: str) -> re.Pattern[str]:
    """Return a regex that captures a tag's body. A closing tag in a JSON string belongs to the string."""
    return re.compile(rf'<{tag}>((?:[^"<\\]++|{_JSON_STRING}|(?!</?{tag}>).)*+)(?:</{tag}>)?', re.DOTALL)


CALL_TAG = tag_pattern("tool_call")
_TAGGED = {tag: tag_pattern(tag) for tag in _CALL_TAGS}
_FENCE = re.compile(
    rf'```(?:[\w-]*+[ \t\r]*+\n|json)?((?:[^"`\\]++|{_JSON_STRING}|(?!```).)*+)(?:```)?', re.DOTALL
)
_OPENS_PAYLOAD = re.compile(rf"\s*+(?:[\[{{<`]|{NAME}\s*+[(<{{]|\Z)")
_NAME_THEN_ARGUMENTS = re.compile(rf"({NAME})\s*+(?:\[CALL_ID\]\w+)?(?:\[ARGS\])?\s*+(?=\{{)")
_DRESSED = re.compile(rf"(?:(?:1[.)]|[-*]) +)?`?{NAME}\(")
_REMARK = re.compile(rf"""["'](?:{"|".join(REMARK_KEYS)})["']""")
_LINE_END = re.compile(r"[ \t\r.;]*+(?:\n|\Z|<[|/])")


def parse_reply(text: str, tools: Sequence[Tool] = ()) -> Message:
    """Parse a model's raw text into a message with its prose, reasoning and calls.

    `tools` gives the values of an XML-style call their types, and helps to tell a call from prose."""
    scan = _ReplyScanner(
        harmony.with_special_tokens(text.strip(), [tool.name for tool in tools]), tools
    ).run()
    words = "".join(scan.prose).strip()
    if not scan.attempts and _DRESSED.match(words) and (calls := scan.calls_alone_in(words, has_spoken=True)):
        scan.attempts, words = calls, ""
    if not scan.attempts and attempts_a_call(answer := scan.text[scan.end_of_thoughts :].strip(), tools):
        scan.attempts, words = [MalformedCall(raw=answer, reason="the call is in no known style")], ""
    words = "\n".join(filter(None, [words, *scan.remarks])) if scan.remarks else words
    return assistant_message(words, scan.attempts, "\n".join(scan.thoughts))


def assistant_message(content: str, attempts: Iterable[CallAttempt], reasoning: str = "") -> Message:
    """Return an assistant message, with the attempts sorted into calls and malformed calls."""
    calls: list[Call] = []
    malformed: dict[MalformedCall, None] = {}
    for attempt in attempts:
        if isinstance(attempt, Call):
            calls.append(attempt)
        else:
            malformed[attempt] = None
    return Message(
        role="assistant", content=content, calls=tuple(calls), malformed=tuple(malformed), reasoning=reasoning
    )


def render_call(call: Call) -> str:
    """Return the call as JSON in `<tool_call>` tags."""
    return f"<tool_call>{json.dumps(call.model_dump(), ensure_ascii=False)}</tool_call>"


def render_reply(message: Message) -> str:
    """Return a reply's prose and calls as one text, without its reasoning."""
    parts = [message.content, *map(render_call, message.calls), *(call.raw for call in message.malformed)]
    return "\n".join(filter(None, parts))


@dataclass(slots=True)
class _ReplyScanner:
    """One pass from left to right, so that whatever stands inside a call or a thought opens nothing."""

    text: str
    tools: Sequence[Tool]
    depth: int = 0
    has_spoken: bool = False
    false_starts: int = 0
    end_of_thoughts: int = 0
    prose: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What is said within a call's JSON."""
    attempts: list[CallAttempt] = field(default_factory=list)

    def run(self) -> Self:
        """Scan the whole text, and collect its prose, thoughts and calls."""
        position = 0
        while position < len(self.text) and (opening := _OPENING.search(self.text, position)):
            self.add_prose(position, opening.start())
            position = _READERS[str(opening.lastgroup)](self, opening)
        self.add_prose(position, len(self.text))
        return self

    def add_prose(self, start: int, end: int) -> int:
        """Keep a span of the text as prose, and return its end."""
        if words := self.text[start:end]:
            self.prose.append(words)
            self.has_spoken = self.has_spoken or not words.isspace()
        return end

    def calls_alone_in(self, text: str, *, has_spoken: bool) -> list[CallAttempt]:
        """Return the calls in a tag or a fence, if it holds nothing else."""
        if self.depth == _MAX_NESTING:
            return []
        for source in dict.fromkeys([text, bare.strip_code_markup(text)]):
            inner = _ReplyScanner(source.strip(), self.tools, self.depth + 1, has_spoken).run()
            if inner.attempts and not "".join(inner.prose).strip(" \r\n\t,;"):
                self.thoughts += inner.thoughts
                self.remarks += inner.remarks
                return inner.attempts
        return []

    def keep_remarks(self, pieces: Iterable[str]) -> None:
        """Keep what these calls' JSON holds beside their names and arguments."""
        for piece in filter(_REMARK.search, pieces):
            with suppress(Unreadable):
                for key, remark in remarks_in(decode_json_or_python(piece)):
                    (self.remarks if key == "content" else self.thoughts).append(remark)

    def has_tool(self, name: str) -> bool:
        return any(tool.name == name for tool in self.tools)


# Each reader is given the match that opens its style, and returns where the scan goes on.


def _read_thought(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a block of reasoning, and return where the scan goes on."""
    closing = _THOUGHTS[opening["thought"]]
    thought = scan.text[opening.end() : at if (at := scan.text.find(closing, opening.end())) >= 0 else None]
    scan.thoughts.append(thought.strip())
    scan.end_of_thoughts = opening.end() + len(thought) + len(closing)
    return scan.end_of_thoughts


def _read_end_of_thought(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Take all before a lone `</think>` as reasoning, and return where the scan goes on.

    Some templates open the block themselves, so that the reply only closes it."""
    if not scan.thoughts:
        scan.thoughts = [scan.text[: opening.start()].strip()]
        scan.prose, scan.remarks, scan.attempts, scan.has_spoken = [], [], [], False
        scan.end_of_thoughts = opening.end()
    return opening.end()


def _read_tagged_calls(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect the calls in a tag such as `<tool_call>`, and return where the scan goes on."""
    tagged = _TAGGED[opening[0][1:-1]].match(scan.text, opening.start())
    assert tagged
    raw, body = tagged[0], tagged[1].strip()
    is_only_spoken_of = scan.has_spoken and not (_OPENS_PAYLOAD.match(body) or scan.has_tool(body))
    if is_only_spoken_of or scan.text.startswith(f"`{opening[0]}` ", max(opening.start() - 1, 0)):
        return scan.add_prose(*opening.span())
    if named := xml.read_named_first(body, raw, scan.tools):
        calls = [named]
    elif body.startswith(("<", "`")):
        calls = scan.calls_alone_in(body, has_spoken=False)
    else:
        calls = bare.read_calls_only(body, scan.tools)
        scan.keep_remarks(bare.bracketed_pieces_at(body, 0)[0] if _REMARK.search(body) else [])
    broken = (
        [attempt.reason for attempt in calls if isinstance(attempt, MalformedCall)]
        if calls
        else ["no call is in the tag"]
    )
    scan.attempts += [attempt for attempt in calls if isinstance(attempt, Call)]
    scan.attempts += [MalformedCall(raw=raw, reason=reason) for reason in broken[:1]]
    return tagged.end()


def _read_calls_after_marker(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect the calls after Llama's, Mistral's or Granite's marker, and return where the scan goes on."""
    if named := _NAME_THEN_ARGUMENTS.match(scan.text, opening.end()):
        return _read_arguments(named[1], scan, opening.start(), named.end())
    if scan.text.startswith(("[]", "<function"), opening.end()):
        return opening.end()
    pieces, end = bare.bracketed_pieces_at(scan.text, opening.end())
    if not pieces:
        scan.attempts.append(
            MalformedCall(raw=scan.text[opening.start() :], reason="no call follows the marker")
        )
        return len(scan.text)
    # Llama calls its built-in tools as `NAME.call(...)`.
    pieces = [
        re.sub(rf"^({NAME})(?<=\.call)\(", lambda found: f"{found[1][:-5]}(", piece) for piece in pieces
    ]
    scan.attempts += [call for piece in pieces for call in bare.read_piece(piece, scan.tools)]
    scan.keep_remarks(pieces)
    return end


def _read_call_after_header(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a call whose name is in a header, as in ReAct, and return where the scan goes on."""
    name = next(filter(None, opening.group("react", "after", "before", "deepseek", "kimi", "alone")))
    name = _name_in_call_id(name, scan) if opening["kimi"] else name
    if opening["alone"] and not scan.has_tool(name):
        return scan.add_prose(*opening.span())
    end = _read_arguments(name, scan, opening.start(), opening.end())
    return end + len("\n```") if scan.text.startswith("\n```", end) else end


def _name_in_call_id(call_id: str, scan: _ReplyScanner) -> str:
    """Return the tool that an id of Kimi's names, or "". It imitates whatever ids its history has."""
    unprefixed = re.sub(r"^functions?[._:-]?", "", call_id)
    names = (name for own in (call_id, unprefixed) for name in (own, re.sub(r"[:_-]?\d+$", "", own)))
    usual = re.fullmatch(rf"(?:functions\.)?({NAME}):\d+|functions\.({NAME})", call_id)
    own = (usual[1] or usual[2]) if usual else ""
    return own if scan.has_tool(own) else next(filter(scan.has_tool, names), own)


def _read_action_without_object(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a ReAct action that has no JSON input as malformed, and return where the scan goes on."""
    if not scan.has_tool(opening["action"]):
        return scan.add_prose(*opening.span())
    scan.attempts.append(MalformedCall(raw=opening[0], reason="the action's input is not an object"))
    return opening.end()


def _read_self_closing_call(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a call written as `<tool name="value"/>`, and return where the scan goes on."""
    if not scan.has_tool(opening["empty"]):
        return scan.add_prose(*opening.span())
    scan.attempts.append(xml.read_attributes(opening["empty"], opening["attributes"], opening[0], scan.tools))
    return opening.end()


def _read_arguments(name: str, scan: _ReplyScanner, start: int, bracket: int) -> int:
    """Collect the call whose JSON arguments start at `bracket`, and return where they end."""
    end = bare.end_of_brackets(scan.text, bracket)
    scan.attempts.append(read_call(name, scan.text[bracket:end], scan.text[start:end]))
    return end


def _read_xml_call(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a call in XML style, and return where the scan goes on."""
    name, tag = opening["name"] or opening["element"], opening["tag"] or opening["element"]
    if opening["element"] and not scan.has_tool(name):
        return scan.add_prose(*opening.span())
    attempt, end = xml.read_element(scan.text, name, tag, opening.span(), scan.tools)
    scan.attempts.append(attempt)
    return end


def _read_gemma_call(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    attempt, end = gemma.read_call_at(scan.text, opening.start())
    scan.attempts.append(attempt)
    return end


def _read_code_fence(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect a code fence's calls, or keep it as prose if it holds more, and return its end."""
    fence = _FENCE.match(scan.text, opening.start())
    assert fence
    calls = scan.calls_alone_in(fence[1], has_spoken=scan.has_spoken)
    scan.attempts += calls
    return fence.end() if calls else scan.add_prose(*fence.span())


def _read_untagged_calls(scan: _ReplyScanner, opening: re.Match[str]) -> int:
    """Collect JSON or Python calls that no tag announces, and return where the scan goes on."""
    if scan.false_starts == _MAX_FALSE_STARTS:
        return scan.add_prose(*opening.span())
    (first, *rest), end = bare.bracketed_pieces_at(scan.text, opening.end() - len(opening[0].lstrip()))
    opens_reply = not scan.has_spoken
    # Where its sentence goes on, a call is only spoken of.
    stands_alone = _LINE_END.match(scan.text, end) or (opens_reply and first[0] in "[{")
    if stands_alone and (calls := bare.read_if_call(first, scan.tools, opens_reply=opens_reply)):
        scan.attempts += [*calls, *(call for piece in rest for call in bare.read_piece(piece, scan.tools))]
        scan.keep_remarks([first, *rest])
        return end
    is_unclosed = end == len(scan.text) and not scan.text.endswith((")", "]", "}"))
    scan.false_starts += is_unclosed
    return scan.add_prose(opening.start(), opening.end() if is_unclosed else end)


def _skip_special_token(_: _ReplyScanner, opening: re.Match[str]) -> int:
    return opening.end()


_BAR, _GAP = "\N{FULLWIDTH VERTICAL LINE}", "\N{LOWER ONE EIGHTH BLOCK}"
_MARKUP = (
    rf"{harmony.TURN_START}to={NAME}<\|message\|>",
    rf"(?:\A|<\|message_model\|>){NAME}<\|content_invoke_tool_json\|>",
    r"<\|(?:start\|>assistant|channel\|>(?:final|commentary)|\w+\|>)",
    rf"<{_BAR}[\w{_GAP}]++{_BAR}>",
    "</s>",
    xml.AROUND_CALLS,
)
_HEADERS = (
    rf"^Action: *+(?P<react>{NAME})\s*+Action Input:",
    *harmony.HEADERS,
    rf"<{_BAR}tool{_GAP}call{_GAP}begin{_BAR}>(?:function<{_BAR}[^>]++>)?(?P<deepseek>{NAME})[^{{]{{0,30}}",
    r"<\|tool_call_begin\|>\s*+(?P<kimi>[^\s<]++)\s*+<\|tool_call_argument_begin\|>",
    rf"^(?P<alone>{NAME})(?=\n?\{{)",
)
_STYLES: tuple[tuple[Callable[[_ReplyScanner, re.Match[str]], int], str], ...] = (
    (_read_thought, f"(?:{harmony.TURN_START}(?=to=))?(?P<thought>{'|'.join(map(re.escape, _THOUGHTS))})"),
    (_read_end_of_thought, r"</think>|<channel\|>"),
    (_read_gemma_call, gemma.OPENS_CALL),
    (_read_tagged_calls, f"<(?:{'|'.join(_CALL_TAGS)})>"),
    (_read_calls_after_marker, r"(?:\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call\|>)\s*+"),
    (_read_call_after_header, rf"(?:{'|'.join(_HEADERS)})\s*+(?=\{{)"),
    (_read_action_without_object, rf"^Action: *+(?P<action>{NAME})[ \r]*+$(?:\nAction Input:.*)?"),
    (_read_self_closing_call, rf'<(?P<empty>{NAME})(?P<attributes>(?: +{NAME}="[^"<>]*+")*+) */>'),
    (_read_xml_call, rf"{xml.OPENS_CALL}|<(?P<element>{NAME})>(?=\s*+<)"),
    (_read_code_fence, "```"),
    (_skip_special_token, "|".join(_MARKUP)),
    (_read_untagged_calls, rf"{bare.JSON_START}|(?:^[ \t]*+|(?<=>)|(?=\[)){bare.PYTHON_START}"),
)
_READERS = {reader.__name__: reader for reader, _ in _STYLES}
_ANY_STYLE = "|".join(f"(?P<{reader.__name__}>{pattern})" for reader, pattern in _STYLES)
# The look-ahead spares most of a text's characters the whole list.
_OPENING = re.compile(rf"(?:(?=[<\[{{`])|^|(?<=>))(?:{_ANY_STYLE})", re.MULTILINE)
