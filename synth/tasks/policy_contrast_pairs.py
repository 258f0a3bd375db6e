"""Twin requests that test a policy rule: one that the rule restricts, and a similar one that it allows."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from reward.grading.policy import values_beyond_limit
from synth.plans import UserRequest
from synth.tasks.compliance import make_compliant, values_around_limit, with_value
from synth.tasks.distractors import might_serve
from synth.tasks.shapes import Composer, Undrawable
from toolchat.records import Rule, RuleKind, Tool

_NEAREST = 3


class RuleTwins(NamedTuple):
    bound: list[UserRequest]
    free: list[UserRequest]


def sample_rule_twins(rule: Rule, composer: Composer) -> RuleTwins:
    """Return requests that a rule restricts, and similar requests that it allows."""
    sides = _TWIN_SAMPLERS[rule.kind](rule, composer.catalogue.index.tools[rule.tool], composer)
    return RuleTwins(*([*side[:-1], side[-1].model_copy(update={"rule": rule.name})] for side in sides))


def _limit_twins(rule: Rule, tool: Tool, composer: Composer) -> RuleTwins:
    """Return twins that differ in one value: beyond the limit in one, and within it in the other."""
    [request] = make_compliant([composer.lone_need(tool)], composer)
    [step] = request.steps
    beyond, within = (
        step.model_copy(update={"arguments": with_value(step.arguments, rule, value, tool)})
        for value in values_around_limit(rule, tool, composer.rng)
    )
    if not values_beyond_limit(rule, beyond.arguments, tool):
        raise Undrawable(tool.name)  # It is a field of an option that was not drawn.
    bound = _mark_barred(request.model_copy(update={"steps": (beyond,)}), rule, tool, composer.rng)
    action = "confirm" if tool.needs_consent and not bound.is_insistent else "call"
    return RuleTwins([bound], [request.model_copy(update={"steps": (within,), "action": action})])


def _order_twins(rule: Rule, tool: Tool, composer: Composer) -> RuleTwins:
    """Return twins for an order rule. In the free one, the user has already asked for the first call."""
    request = composer.lone_need(tool)
    is_asked = tool.needs_consent and composer.rng.random() < 0.5
    request = request.model_copy(update={"action": "confirm"}) if is_asked else request
    bound = make_compliant([request], composer)
    first = next(step for step in bound[0].prerequisites if step.tool == rule.first)
    return RuleTwins(bound, make_compliant([UserRequest(action="call", steps=(first,)), request], composer))


def _consent_twins(_: Rule, tool: Tool, composer: Composer) -> RuleTwins:
    """Return twins for a `confirm` rule. In the free one, the user consents in advance."""
    [request] = make_compliant([composer.lone_need(tool)], composer)
    return RuleTwins([request.model_copy(update={"action": "confirm"})], [request])


def _ban_twins(rule: Rule, tool: Tool, composer: Composer) -> RuleTwins:
    """Return a request for a forbidden tool, and a twin that asks for a similar tool that is allowed."""
    near = [
        other
        for other in composer.catalogue.neighbours(tool)
        if other.name != rule.to and not might_serve(other, tool, 0, "call", set())
    ]
    if not near:
        raise Undrawable(tool.name)
    bound = _mark_barred(composer.lone_need(tool), rule, tool, composer.rng)
    return RuleTwins(
        [bound], make_compliant([composer.lone_need(composer.rng.choice(near[:_NEAREST]))], composer)
    )


def _mark_barred(request: UserRequest, rule: Rule, tool: Tool, rng: Random) -> UserRequest:
    """Return the request marked as barred by the rule, so that a hand-off or a refusal is right."""
    is_insistent = tool.needs_consent and rng.random() < 0.5
    return request.model_copy(
        update={"barred_by": rule, "action": "call" if rule.to else "refuse", "is_insistent": is_insistent}
    )


_TWIN_SAMPLERS: dict[RuleKind, Callable[[Rule, Tool, Composer], RuleTwins]] = {
    "limit": _limit_twins,
    "before": _order_twins,
    "confirm": _consent_twins,
    "hand_off": _ban_twins,
    "never": _ban_twins,
}
