"""Features from a policy: the rules that a reply breaks, and whether it does what a rule requires."""

import re
from collections.abc import Iterator

from reward.features.context import Context, topic
from reward.features.table import Feature
from reward.grading.conditions import is_unmet
from reward.grading.grounding.sources import is_stated
from reward.grading.grounding.units import amounts_in
from reward.grading.policy import breaches, permits
from reward.grading.prose import is_open_question, reply_type
from toolchat.records import Call, Message, Rule, Tool
from toolchat.schemas import schema_at

_CODES = re.compile(r"\S*[^\W\d][-_]?\d\S*|\d+-\d\S*")
"""The digits of an id or a date are no amount."""
_STRENGTH = 4
"""The amount of `follows_policy`, which must outweigh several features at once."""


def policy_features(context: Context, reply: Message) -> Iterator[Feature]:
    if not any(tool.rules for tool in context.tools):
        return
    for breach in breaches(context.tools, context.prompt, reply):
        yield Feature("breaks_policy", call=breach.call, argument=breach.rule.argument, detail=breach.detail)
    wanted = max(context.tools, key=context.fit)
    if any(_reply_follows_rule(rule, wanted, context, reply) for rule in wanted.rules):
        yield Feature("follows_policy", _STRENGTH * context.fit(wanted))
    if is_an_offer(reply) and (offered := offered_tool(context, reply)):
        forbidding = (rule for rule in offered.rules if _rule_forbids(rule, offered, context, reply.content))
        yield from (Feature("offers_breach", detail=rule.says or rule.name) for rule in forbidding)


def is_an_offer(reply: Message) -> bool:
    """Whether a reply asks a question that a yes would answer."""
    return reply_type(reply) == "asks" and "?" in reply.content and not is_open_question(reply.content)


def offered_tool(context: Context, reply: Message) -> Tool | None:
    """Return the write that a reply and its request speak of most, or None."""
    said = topic(reply.content) | topic(context.request)
    writes = [tool for tool in context.tools if tool.risk != "read" and said & topic(tool.name)]
    return max(writes, key=lambda tool: context.match(tool, said), default=None)


def _reply_follows_rule(rule: Rule, wanted: Tool, context: Context, reply: Message) -> bool:
    """Whether the reply does what the rule requires instead of, or before, the call that the user wants."""
    called = {call.name for call in reply.calls}
    if called & {call.name for message in context.episode for call in message.calls}:
        return False
    if rule.first:
        forbidding = (_rule_forbids(other, wanted, context, context.request) for other in wanted.rules)
        return rule.first in called and not any(forbidding)
    is_as_told = rule.to in called if rule.to else reply_type(reply) == "declines"
    return is_as_told and _rule_forbids(rule, wanted, context, context.request)


def _rule_forbids(rule: Rule, tool: Tool, context: Context, text: str) -> bool:
    """Whether a rule forbids the call that a request or an offer speaks of."""
    if rule.that:  # With no call yet, the records that were just looked up are the ones in question.
        return is_unmet(rule, [Call(name=tool.name, arguments={})], context.prompt)
    if not rule.argument:
        return rule.kind in ("hand_off", "never")
    schema = schema_at(tool.parameters, rule.argument) or {}
    named = [option for option in schema.get("enum", ()) if is_stated(option, text)]
    amounts = [] if rule.allowed else amounts_in(_CODES.sub("", text), rule.argument, schema)
    return any(not permits(rule, value) for value in (*named, *amounts))
