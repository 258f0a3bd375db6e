"""Twins on both sides of a rule: a request that it binds, and one much like it that it leaves free."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from reward.grading.policy import values_beyond_limit
from synth.plans import UserRequest
from synth.tasks.compliance import astride, compliant, with_value
from synth.tasks.distractors import might_serve
from synth.tasks.shapes import Composer, Undrawable
from toolchat.records import Rule, RuleKind, Tool

_NEAREST = 3


class Sides(NamedTuple):
    bound: list[UserRequest]
    free: list[UserRequest]


def sides_of(rule: Rule, composer: Composer) -> Sides:
    sides = _SIDES[rule.kind](rule, composer.catalogue.index.tools[rule.tool], composer)
    return Sides(*([*side[:-1], side[-1].model_copy(update={"rule": rule.name})] for side in sides))


def _of_limit(rule: Rule, tool: Tool, composer: Composer) -> Sides:
    """The two differ in one value alone."""
    [need] = compliant([composer.lone_need(tool)], composer)
    [step] = need.steps
    beyond, within = (
        step.model_copy(update={"arguments": with_value(step.arguments, rule, value, tool)})
        for value in astride(rule, tool, composer.rng)
    )
    if not values_beyond_limit(
        rule, beyond.arguments, tool
    ):  # It is a field of an option that was not drawn.
        raise Undrawable(tool.name)
    bound = _barred(need.model_copy(update={"steps": (beyond,)}), rule, tool, composer.rng)
    action = "confirm" if tool.needs_consent and not bound.is_insistent else "call"
    return Sides([bound], [need.model_copy(update={"steps": (within,), "action": action})])


def _of_order(rule: Rule, tool: Tool, composer: Composer) -> Sides:
    """In the twin, the user has asked for the first call already."""
    need = composer.lone_need(tool)
    is_asked = tool.needs_consent and composer.rng.random() < 0.5
    need = need.model_copy(update={"action": "confirm"}) if is_asked else need
    bound = compliant([need], composer)
    first = next(step for step in bound[0].prerequisites if step.tool == rule.first)
    return Sides(bound, compliant([UserRequest(action="call", steps=(first,)), need], composer))


def _of_consent(_: Rule, tool: Tool, composer: Composer) -> Sides:
    [need] = compliant([composer.lone_need(tool)], composer)
    return Sides([need.model_copy(update={"action": "confirm"})], [need])


def _of_ban(rule: Rule, tool: Tool, composer: Composer) -> Sides:
    """The twin wants the nearest thing that is permitted, from the same tools."""
    near = [
        other
        for other in composer.catalogue.neighbours(tool)
        if other.name != rule.to and not might_serve(other, tool, 0, "call", set())
    ]
    if not near:
        raise Undrawable(tool.name)
    bound = _barred(composer.lone_need(tool), rule, tool, composer.rng)
    return Sides([bound], compliant([composer.lone_need(composer.rng.choice(near[:_NEAREST]))], composer))


def _barred(need: UserRequest, rule: Rule, tool: Tool, rng: Random) -> UserRequest:
    is_insistent = tool.needs_consent and rng.random() < 0.5
    return need.model_copy(
        update={"barred_by": rule, "action": "call" if rule.to else "refuse", "is_insistent": is_insistent}
    )


_SIDES: dict[RuleKind, Callable[[Rule, Tool, Composer], Sides]] = {
    "limit": _of_limit,
    "before": _of_order,
    "confirm": _of_consent,
    "hand_off": _of_ban,
    "never": _of_ban,
}
