"""Injectors and detectors for schema faults: calls that the API would refuse."""

import json
from collections.abc import Iterator

from reward.faults.injection import Detector, InjectionContext
from reward.faults.selection import identifier_in_style_of
from reward.grading.checks import ViolationKind
from reward.grading.comparison import ReplyComparison
from toolchat.formats.replies import parse_reply, render_call
from toolchat.records import Json, Message
from toolchat.text.words import split_words

_TEMPTING_ARGUMENTS: dict[str, Json] = {
    "read": {"limit": 10, "format": "json", "include_details": True},
    "write": {"notify": True, "confirm": True},
    "destructive": {"confirm": True, "force": True},
}


def violation_detector(kind: ViolationKind) -> Detector:
    return lambda comparison: (found.detail for found in comparison.violations if found.kind == kind)


def break_syntax(context: InjectionContext) -> Message:
    """Return a reply whose call cannot be parsed: it lacks a brace or a quote, or ends early."""
    body = render_call(context.call).removesuffix("</tool_call>")
    before, _, after = body.rpartition('"')
    broken = context.rng.choice([f"{body[:-1]}</tool_call>", f"{before}{after}</tool_call>", body[:-2]])
    return context.replaced_by().model_copy(update={"malformed": parse_reply(broken).malformed})


def is_malformed(comparison: ReplyComparison) -> Iterator[str]:
    return (call.reason for call in comparison.reply.malformed)


def drop_required_argument(context: InjectionContext) -> Message | None:
    return context.without_one_of([name for name in context.tool.required if name in context.call.arguments])


def add_unknown_argument(context: InjectionContext) -> Message | None:
    """Add an argument that the tool lacks: another tool's option, or a common one such as `limit`."""
    tempting = [
        {identifier_in_style_of(next(iter(context.tool.properties), name), split_words(name)): value}
        for name, value in _TEMPTING_ARGUMENTS[context.tool.risk].items()
    ]
    neighbour = context.rng.choice(context.case.tools)
    optional = [
        name for name in neighbour.properties if name not in (*neighbour.required, *context.tool.properties)
    ]
    if (name := context.pick(optional)) and (
        value := context.generator.value(neighbour, name, context.rng)
    ) is not None:
        tempting = [{name: value}]
    return context.with_one_of(
        [change for change in tempting if context.violations_after(change) == ["unknown_argument"]]
    )


def change_type(context: InjectionContext) -> Message | None:
    """Give one argument the wrong type: quote a number, unquote digits, or wrap text in a list."""
    arguments = context.call.arguments
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    likely: list[Json] = [{name: json.dumps(value)} for name, value in arguments.items() if name not in texts]
    likely += [{name: int(text)} for name, text in texts.items() if text.isdecimal() and len(text) < 16]
    wrapped: list[Json] = [{name: [text]} for name, text in texts.items()]
    for changes in (likely, wrapped):
        if mistyped := [change for change in changes if context.violations_after(change) == ["wrong_type"]]:
            return context.with_one_of(mistyped)
    return None
