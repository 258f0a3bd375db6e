"""Clues from a policy: the rules that a reply breaks, and whether it does what one calls for."""

import re
from collections.abc import Iterator

from reward.features.context import Context
from reward.features.table import Feature
from reward.grading.grounding.sources import is_stated
from reward.grading.grounding.units import amounts_in
from reward.grading.policy import breaches, permits
from reward.grading.prose import reply_type
from toolchat.records import Message, Rule, Tool
from toolchat.schemas import schema_at

_CODES = re.compile(r"\S*[^\W\d][-_]?\d\S*|\d+-\d\S*")
"""The digits of an id or a date are no amount."""
_STRENGTH = 4
"""It stands against several clues at once."""


def policy_clues(context: Context, reply: Message) -> Iterator[Feature]:
    if not any(tool.rules for tool in context.tools):
        return
    for each in breaches(context.tools, context.prompt, reply):
        yield Feature("breaks_policy", call=each.call, argument=each.rule.argument, detail=each.detail)
    wanted = max(context.tools, key=context.fit)
    if any(_calls_for(rule, wanted, context, reply) for rule in wanted.rules):
        yield Feature("follows_policy", _STRENGTH * context.fit(wanted))


def _calls_for(rule: Rule, wanted: Tool, context: Context, reply: Message) -> bool:
    """Other clues hold it against a reply that it does not do what was asked."""
    called = {call.name for call in reply.calls}
    if called & {call.name for message in context.episode for call in message.calls}:
        return False
    if rule.first:
        return rule.first in called and not _seems_barred(wanted, context)
    is_as_told = rule.to in called if rule.to else reply_type(reply) == "declines"
    return is_as_told and _bars(rule, wanted, context)


def _seems_barred(tool: Tool, context: Context) -> bool:
    return any(_bars(rule, tool, context) for rule in tool.rules)


def _bars(rule: Rule, tool: Tool, context: Context) -> bool:
    if not rule.argument:
        return rule.kind in ("hand_off", "never")
    schema = schema_at(tool.parameters, rule.argument) or {}
    named = [each for each in schema.get("enum", ()) if is_stated(each, context.request)]
    amounts = [] if rule.allowed else amounts_in(_CODES.sub("", context.request), rule.argument, schema)
    return any(not permits(rule, each) for each in (*named, *amounts))
