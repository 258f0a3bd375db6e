"""Features from a policy: the rules that a reply breaks, and whether it does what a rule requires."""

import re
from collections.abc import Iterator

from reward.features.context import Context
from reward.features.table import Feature
from reward.grading.conditions import is_unmet
from reward.grading.grounding.sources import is_stated
from reward.grading.grounding.units import amounts_in
from reward.grading.policy import breaches, permits
from reward.grading.prose import reply_type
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


def _reply_follows_rule(rule: Rule, wanted: Tool, context: Context, reply: Message) -> bool:
    """Whether the reply does what the rule requires instead of, or before, the call that the user wants."""
    called = {call.name for call in reply.calls}
    if called & {call.name for message in context.episode for call in message.calls}:
        return False
    if rule.first:
        forbidding = (_rule_forbids_request(other, wanted, context) for other in wanted.rules)
        return rule.first in called and not any(forbidding)
    is_as_told = rule.to in called if rule.to else reply_type(reply) == "declines"
    return is_as_told and _rule_forbids_request(rule, wanted, context)


def _rule_forbids_request(rule: Rule, tool: Tool, context: Context) -> bool:
    if rule.that:  # With no call yet, the records that were just looked up are the ones in question.
        return is_unmet(rule, [Call(name=tool.name, arguments={})], context.prompt)
    if not rule.argument:
        return rule.kind in ("hand_off", "never")
    schema = schema_at(tool.parameters, rule.argument) or {}
    named = [option for option in schema.get("enum", ()) if is_stated(option, context.request)]
    amounts = [] if rule.allowed else amounts_in(_CODES.sub("", context.request), rule.argument, schema)
    return any(not permits(rule, value) for value in (*named, *amounts))
