"""Reads a server's refusal, and finds the change to the request that it asks for.

The rules go by the kind of refusal, never by a model's name. None touches the model, or what is said."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from toolchat.formats.fields import decode_if_json
from toolchat.models.chat import LIMIT_KEYS
from toolchat.models.tool_mapping import ToolFix
from toolchat.records import Json

SIGNATURE_PLACEHOLDER = "skip_thought_signature_validator"
"""What Gemini documents for a call that it did not make itself."""
REASONING_PLACEHOLDER = " "
"""Some providers take an empty string for a missing one."""

_OPTIONAL_PARAMETERS = ("temperature", "seed", "logprobs", "top_logprobs", "response_format")
_OPTIONAL_ON_MESSAGES = ("reasoning_content", "reasoning", "reasoning_details", "thinking_blocks")
_NEVER_SET = {"model", "messages", "tools", "tool_choice", "stream", "n", *LIMIT_KEYS}
_TOOL_WORDS = r"tools?|tool[ _]choice|function[ _]calling"
_UNSUPPORTED = re.compile(
    r"(?i)unsupported|not (be |currently )?(support|allow|permit|enabled|available)|n't support|deprecated"
    r"|unknown (name|field|param)|unrecogni[sz]ed|unexpected (field|keyword)|extra_forbidden|unavailable"
    r"|no endpoints found that support|requires --"
)
_NEAR = 80
"""In characters. An error may echo the whole request, so a name counts only this close to the complaint."""
_VALUE = r"""['"`]?(?P<value>[\w.-]*\w)"""
_ASKS_FOR_VALUE = (
    re.compile(rf"""\b[Ss]et ['"`]?(?P<name>[a-z]+_\w+|temperature)['"`]? to {_VALUE}"""),
    re.compile(rf"""\b(?P<name>[a-z]+_\w+|temperature)['"`]? (must|may only) be set to {_VALUE}"""),
    re.compile(rf"""\b(?P<name>temperature)\W+only {_VALUE} is allowed"""),
)
_ASKS_FOR_MINIMUM = re.compile(
    r"(?P<name>max_(\w+_)?tokens|temperature)\b.{0,80}?"
    r"(>=|at least|greater than or equal to|minimum( value)? (of|is)) ?(?P<value>\d+(\.\d+)?)"
)
_TOOL_FIXES: dict[ToolFix, tuple[str, str]] = {
    "top_level": (
        r"\b(anyOf|oneOf|allOf|any_of)\b|top.level|must (be|have) .{0,30}type.{1,4}object",
        "takes only a plain object as a tool's schema, so alternatives are merged into one",
    ),
    "array_items": (
        r"missing .?items|items\W+(missing|is required)|must (have|specify) .{0,4}items",
        "wants `items` on every array, so a schema that has none gets an empty one",
    ),
    "argument_names": (
        r"(?i)property (key|name)|(parameter|argument) name",
        "refuses some argument names, so they are renamed there and back",
    ),
    "tool_names": (
        r"(?i)(function|tool|custom)[ ._]name",
        "refuses some tool names, so they are renamed there and back",
    ),
}
"""The words in which providers refuse a kind of schema, and what the user is told."""


@dataclass(frozen=True)
class Adaptation:
    """A change to the requests for one endpoint: to their bodies, or to their tools."""

    note: str
    """What the user is told. It also tells one adaptation from another."""
    change: Callable[[Json], Json] = field(default=lambda body: body, compare=False)
    tool_fix: ToolFix | None = None


def adaptations_for(refusal: str, body: Json) -> Iterator[Adaptation]:
    """Yield the adaptations that a refusal of this body may be asking for, likeliest first."""
    refusal = _unescaped(refusal)
    for rule in (_set_value, _raise_to_minimum, _add_placeholder, _fix_tools, _do_without):
        yield from rule(refusal, body)


def refuses_tools(refusal: str, body: Json) -> bool:
    """Whether the server says that it takes no tools at all."""
    parameters = [re.escape(name) for name in body if name not in ("model", "messages", "tools")]
    return _unsupported_among([_TOOL_WORDS, *parameters], _unescaped(refusal)) == _TOOL_WORDS


def _set_value(refusal: str, _body: Json) -> Iterator[Adaptation]:
    for pattern in _ASKS_FOR_VALUE:
        if (asked := pattern.search(refusal)) and asked["name"] not in _NEVER_SET:
            name, value, is_for_tools = asked["name"], decode_if_json(asked["value"]), "tools" in refusal
            note = f"asks for {name}: {asked['value']}{' with tools' * is_for_tools}, so that is sent"
            yield Adaptation(note, partial(_with_value, name, value, is_for_tools))


def _raise_to_minimum(refusal: str, _body: Json) -> Iterator[Adaptation]:
    if asked := _ASKS_FOR_MINIMUM.search(refusal):
        # A gateway may name the limit as the API behind it does, such as `max_output_tokens`.
        names = ("temperature",) if asked["name"] == "temperature" else LIMIT_KEYS
        note = f"takes no {names[-1]} under {asked['value']}, so a lower one is raised to that"
        yield Adaptation(note, partial(_at_least, names, decode_if_json(asked["value"])))


def _add_placeholder(refusal: str, _body: Json) -> Iterator[Adaptation]:
    if not re.search(r"(?i)missing|passed back|required", refusal):
        return
    if "thought_signature" in refusal:
        note = "wants a thought signature on earlier calls, so those that it did not make get a placeholder"
        yield Adaptation(note, partial(_with_replies, _with_signature))
    if "reasoning_content" in refusal:
        note = "wants reasoning_content on earlier replies, so those that have none get a blank one"
        yield Adaptation(note, partial(_with_replies, _with_reasoning))


def _fix_tools(refusal: str, _body: Json) -> Iterator[Adaptation]:
    for fix, (wording, note) in _TOOL_FIXES.items():
        if re.search(wording, refusal):
            yield Adaptation(note, tool_fix=fix)


def _do_without(refusal: str, body: Json) -> Iterator[Adaptation]:
    """Yield the adaptation that drops or renames the field which the server does not support."""
    parameters = [name for name in (*_OPTIONAL_PARAMETERS, "max_tokens") if name in body]
    on_messages = [name for name in _OPTIONAL_ON_MESSAGES if any(name in row for row in body["messages"])]
    name = _unsupported_among([*parameters, *on_messages], refusal)
    if name == "max_tokens":
        note = "refuses max_tokens, so it is sent as max_completion_tokens"
        yield Adaptation(note, _rename_limit)
    elif name in on_messages:
        note = f"refuses {name} on earlier replies, so it is left out"
        yield Adaptation(note, partial(_with_replies, partial(_without, {name})))
    elif name and not (
        name == "response_format" and "Invalid schema" in refusal
    ):  # That is one schema's fault.
        dropped = {name, "top_logprobs"} if name == "logprobs" else {name}
        yield Adaptation(f"refuses {name}, so it is left out", partial(_without, dropped))


def _unsupported_among(names: Iterable[str], refusal: str) -> str | None:
    """Return the name, or pattern, that stands closest to a complaint that something is unsupported."""
    complaints = list(_UNSUPPORTED.finditer(refusal))
    distances = [
        (max(complaint.start() - mention.end(), mention.start() - complaint.end()), name)
        for name in names
        for mention in re.finditer(rf"(?i)\b(?:{name})\b", refusal)
        for complaint in complaints
    ]
    distance, name = min(distances, default=(0, None))
    return name if distance <= _NEAR else None


def _unescaped(refusal: str) -> str:
    """Return a JSON error's text with plain quotes and signs, however often a gateway has wrapped it."""
    for escaped, plain in ((r"\\+u003e", ">"), (r"\\+u0027", "'"), (r'\\+"', '"'), (r"\\+n", " ")):
        refusal = re.sub(escaped, plain, refusal)
    return refusal


def _without(names: set[str], fields: Json) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def _rename_limit(body: Json) -> Json:
    return {"max_completion_tokens" if name == "max_tokens" else name: value for name, value in body.items()}


def _with_value(name: str, value: Any, is_for_tools: bool, body: Json) -> Json:
    return body if is_for_tools and "tools" not in body else body | {name: value}


def _at_least(names: Iterable[str], minimum: float, body: Json) -> Json:
    return body | {name: max(body[name], minimum) for name in names if name in body}


def _with_replies(change: Callable[[Json], Json], body: Json) -> Json:
    return body | {
        "messages": [change(row) if row["role"] == "assistant" else row for row in body["messages"]]
    }


def _with_reasoning(row: Json) -> Json:
    return {"reasoning_content": REASONING_PLACEHOLDER} | row


def _with_signature(row: Json) -> Json:
    """Return the reply with a signature on its first call, which is where Gemini signs parallel calls."""
    if "tool_calls" not in row:
        return row
    first, *others = row["tool_calls"]
    placeholder = {"extra_content": {"google": {"thought_signature": SIGNATURE_PLACEHOLDER}}}
    return row | {"tool_calls": [placeholder | first, *others]}
