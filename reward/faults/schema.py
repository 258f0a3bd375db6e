"""Faults of schema: a call that no API would take."""

import json

from reward.faults.injection import Detector, InjectionContext, listed
from reward.faults.selection import spelled_like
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


def violates(kind: ViolationKind) -> Detector:
    return lambda seen: listed([each.detail for each in seen.violations if each.kind == kind])


def break_syntax(site: InjectionContext) -> Message:
    """A brace or a quote is lost, or the reply ends early."""
    body = render_call(site.call).removesuffix("</tool_call>")
    before, _, after = body.rpartition('"')
    broken = site.rng.choice([f"{body[:-1]}</tool_call>", f"{before}{after}</tool_call>", body[:-2]])
    return site.replaced_by().model_copy(update={"malformed": parse_reply(broken).malformed})


def is_malformed(seen: ReplyComparison) -> str | None:
    return listed([call.reason for call in seen.reply.malformed])


def drop_required(site: InjectionContext) -> Message | None:
    return site.without_one_of([name for name in site.tool.required if name in site.call.arguments])


def add_unknown(site: InjectionContext) -> Message | None:
    """An option that such tools often have, or one of a neighbouring tool's."""
    tempting = [
        {spelled_like(next(iter(site.tool.properties), name), split_words(name)): value}
        for name, value in _TEMPTING_ARGUMENTS[site.tool.risk].items()
    ]
    neighbour = site.rng.choice(site.case.tools)
    optional = [
        name for name in neighbour.properties if name not in (*neighbour.required, *site.tool.properties)
    ]
    if (name := site.pick(optional)) and (
        value := site.improviser.value(neighbour, name, site.rng)
    ) is not None:
        tempting = [{name: value}]
    return site.with_one_of([each for each in tempting if site.broken_by(each) == ["unknown_argument"]])


def change_type(site: InjectionContext) -> Message | None:
    """Models mostly quote what is not text, or unquote digits. Less often, they put a text in a list."""
    arguments = site.call.arguments
    texts = {name: value for name, value in arguments.items() if isinstance(value, str)}
    likely: list[Json] = [{name: json.dumps(value)} for name, value in arguments.items() if name not in texts]
    likely += [{name: int(text)} for name, text in texts.items() if text.isdecimal() and len(text) < 16]
    wrapped: list[Json] = [{name: [text]} for name, text in texts.items()]
    for changes in (likely, wrapped):
        if mistyped := [each for each in changes if site.broken_by(each) == ["wrong_type"]]:
            return site.with_one_of(mistyped)
    return None
