"""Twin requests that test a policy rule: one that the rule restricts, and a similar one that it allows."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from reward.grading.policy import values_beyond_limit
from synth.task import UserRequest
from synth.tasks.arguments import SamplingError
from synth.tasks.compliance import values_around_limit, with_value
from synth.tasks.distractors import might_serve
from synth.tasks.requests import RequestSampler
from toolchat.records import Rule, RuleKind, Tool

T = TypeVar("T")
Start = Callable[[int], RequestSampler]
"""Starts a walk in the twins' state. Two with the same number draw alike."""

_NEAREST = 3
_TRIES_FOR_A_SIDE = 200


class RuleTwins(NamedTuple):
    bound: list[UserRequest]
    free: list[UserRequest]


def sample_rule_twins(rule: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return requests that a rule restricts, and similar requests that it allows."""
    sides = _TWIN_SAMPLERS[rule.kind](rule, tool, start)
    return RuleTwins(*([*side[:-1], side[-1].model_copy(update={"rule": rule.name})] for side in sides))


def _limit_twins(rule: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return twins that differ in one value: beyond the limit in one, and within it in the other."""

    def twins(number: int) -> RuleTwins:
        barred, allowed = start(number), start(number)
        too_much, enough = barred.draft(tool), allowed.draft(tool)
        beyond, within = values_around_limit(rule, tool, barred.rng)
        too_much = replace(too_much, arguments=with_value(too_much.arguments, rule, beyond, tool))
        if not values_beyond_limit(rule, too_much.arguments, tool):
            raise SamplingError(tool.name)  # It is a field of an option that was not drawn.
        bound = barred.turn_down(too_much, rule, 0)
        enough = replace(enough, arguments=with_value(enough.arguments, rule, within, tool))
        is_asked = tool.needs_consent and not bound.is_insistent
        return RuleTwins([bound], [allowed.carry_out(enough, "confirm" if is_asked else "call", 0)])

    return _first_success(twins)


def _condition_twins(rule: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return the same request about two records. A rule on several calls gets an earlier one too."""

    def side(number: int, is_barred: bool) -> list[UserRequest]:
        sampler = start(number)
        goal, earlier = sampler.draft(tool, may_look_up=True), []
        if "calls" in (rule.that or ""):
            earlier = [sampler.carry_out(goal, "call", 0)]
            goal = sampler.draft(tool)
        first_step = len(sampler.walk.calls) if earlier else 0
        if is_barred:
            return [*earlier, sampler.turn_down(goal, rule, first_step)]
        is_asked = tool.needs_consent and not earlier and sampler.rng.random() < 0.5
        return [*earlier, sampler.carry_out(goal, "confirm" if is_asked else "call", first_step)]

    return RuleTwins(
        _first_success(lambda number: side(number, True)), _first_success(lambda number: side(number, False))
    )


def _order_twins(rule: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return twins for an order rule. In the free one, the user has already asked for the first call."""

    def twins(number: int) -> RuleTwins:
        unasked, asked = start(number), start(number)
        goal, again = unasked.draft(tool), asked.draft(tool)
        is_confirmed = tool.needs_consent and unasked.rng.random() < 0.5
        bound = unasked.carry_out(goal, "confirm" if is_confirmed else "call", 0)
        first = asked.draft(asked.catalogue.tools[rule.first or ""], known=again.known)
        return RuleTwins(
            [bound], [asked.carry_out(first, "call", 0), asked.carry_out(again, bound.action, 1)]
        )

    return _first_success(twins)


def _consent_twins(_: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return twins for a `confirm` rule. In the free one, the user consents in advance."""

    def twins(number: int) -> RuleTwins:
        sampler = start(number)
        request = sampler.carry_out(sampler.draft(tool, may_look_up=True), "call", 0)
        return RuleTwins([request.model_copy(update={"action": "confirm"})], [request])

    return _first_success(twins)


def _ban_twins(rule: Rule, tool: Tool, start: Start) -> RuleTwins:
    """Return a request for a forbidden tool, and a twin that asks for a similar tool that is allowed."""
    similar = start(0).catalogue.neighbours(tool)
    near = [
        other for other in similar if other.name != rule.to and not might_serve(other, tool, 0, "call", set())
    ]
    if not near:
        raise SamplingError(tool.name)

    def twins(number: int) -> RuleTwins:
        barred, allowed = start(number), start(number)
        bound = barred.turn_down(barred.draft(tool), rule, 0)
        return RuleTwins(
            [bound], [allowed.carry_out(allowed.draft(allowed.rng.choice(near[:_NEAREST])), "call", 0)]
        )

    return _first_success(twins)


def _first_success(sample: Callable[[int], T]) -> T:
    for number in range(_TRIES_FOR_A_SIDE - 1):
        with suppress(SamplingError):
            return sample(number)
    return sample(_TRIES_FOR_A_SIDE - 1)


_TWIN_SAMPLERS: dict[RuleKind, Callable[[Rule, Tool, Start], RuleTwins]] = {
    "limit": _limit_twins,
    "condition": _condition_twins,
    "before": _order_twins,
    "confirm": _consent_twins,
    "hand_off": _ban_twins,
    "never": _ban_twins,
}
