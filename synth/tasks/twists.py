"""What makes a request more than a plain call: an amount to work out, no match, a typo, a change of mind."""

from dataclasses import replace
from typing import Any

from reward.faults.binding import transpose_digits
from synth.task import ArgumentLink, PlannedCall, UserRequest
from synth.tasks.arguments import new_values
from synth.tasks.calls import draft_call
from synth.tasks.compliance import within_limits
from synth.tasks.walking import DraftCall, Walk
from synth.world.spec import CHANGES
from toolchat.schemas import is_valid
from toolchat.text.words import spaced

_TRIES_FOR_NO_MATCH = 6
_CHANCE_OF_A_CORRECTION = {"direct": 0.65, "gradual": 0.85}


def derive_an_amount(walk: Walk, goal: DraftCall) -> None:
    """Have the user ask for all or half of a record's amount, which the agent must look up."""
    about = goal.known.get(goal.behaviour.about or "")
    name, field = next(
        ((name, found.up_to) for name, found in goal.behaviour.arguments.items() if found.up_to), ("", "")
    )
    if not (about and field and type(whole := about.record.get(field)) in (int, float)):
        return
    share = walk.rng.choice((1, 0.5))
    amount = float(about.record[field]) * share
    arguments = goal.arguments | {name: int(amount) if amount.is_integer() else amount}
    is_allowed = (
        is_valid(arguments, goal.tool.parameters) and within_limits(arguments, goal.tool) == arguments
    )
    if round(amount, 2) != amount or not is_allowed:
        return
    if about.link and about.link.row.get(field) == whole:
        position = about.link.step
    elif walk.nested and (reader := walk.catalogue.reader_of(about.entity, field)):
        position = len(walk.calls)
        walk.calls.append(
            walk.execute(draft_call(walk, reader, known=goal.known, is_bare=True)).changed(is_look_up=True)
        )
    else:
        return
    goal.arguments = arguments
    goal.links[name] = ArgumentLink(step=position, path=field, noun=spaced(about.entity), share=share)


def with_no_match(walk: Walk, goal: DraftCall) -> UserRequest | None:
    """Return a request for a read with one value changed, so that it finds nothing."""
    names = [name for name in goal.behaviour.with_role("equals", "matches") if name in goal.planned.stated]
    if goal.tool.rules or goal.behaviour.does not in ("search", "read") or not names:
        return None
    for name in walk.rng.choices(names, k=_TRIES_FOR_NO_MATCH):
        other = _other_value(walk, goal, name)
        if other in goal.arguments.values() or not is_valid(other, goal.tool.properties[name]):
            continue
        executed = walk.execute(replace(goal, arguments=goal.arguments | {name: other}))
        if executed.result.status in (200, 404) and not executed.result.page.records:
            walk.calls.append(executed)
            return UserRequest(action="call", steps=(executed.step,))
    return None


def with_a_typo(walk: Walk, goal: DraftCall) -> PlannedCall | None:
    """Return a call with an id that the user has mistyped, if the world refuses that."""
    for name in (name for name in goal.planned.stated if name in goal.nouns):
        mistyped = replace(goal, arguments=goal.arguments | {name: _mistyped(walk, goal.arguments[name])})
        if (
            walk.world.models(goal.tool.name)
            and walk.world.call(walk.state.copy(), mistyped.call).status == 404
        ):
            return walk.execute(mistyped).step
    return None


def with_a_change_of_mind(walk: Walk, request: UserRequest) -> UserRequest:
    """Return a request whose user, asked to confirm, says no, or corrects a value if there is one."""
    goal = walk.calls[-1].draft
    changing = goal.behaviour.with_role(*CHANGES).keys() - goal.nouns.keys()
    names = [
        name
        for name, value in goal.planned.stated.items()
        if name in changing and type(value) in (str, int, float)
    ]
    reads_arguments = any(
        "args." in (rule.that or "") or "calls" in (rule.that or "") for rule in goal.tool.rules
    )
    if not walk.happens(_CHANCE_OF_A_CORRECTION[walk.pace]):
        return request.model_copy(update={"is_called_off": True})
    if names and not reads_arguments:
        name = walk.rng.choice(names)
        about = goal.known[goal.behaviour.about].record if goal.behaviour.about in goal.known else {}
        other = new_values(goal.tool, goal.behaviour, [name], walk.state, {}, about, walk.rng)
        if (first := within_limits(goal.arguments | other, goal.tool)[name]) != goal.arguments[name]:
            return request.model_copy(update={"first_wanted": {name: first}})
    return request


def _other_value(walk: Walk, call: DraftCall, name: str) -> Any:
    """Return another value for a filter, which may well match nothing."""
    value, argument = call.arguments[name], call.behaviour.arguments[name]
    if argument.role == "matches":
        another = str(draft_call(walk, call.tool).arguments.get(name, ""))
        return " ".join(dict.fromkeys([*str(value).split()[:1], *another.split()[-1:]]))
    if argument.names:
        return _mistyped(walk, value)
    return new_values(call.tool, call.behaviour, [name], walk.state, {}, {}, walk.rng).get(name, value)


def _mistyped(walk: Walk, value: Any) -> Any:
    wrong = transpose_digits(str(value), walk.rng) if type(value) in (str, int) else None
    return type(value)(wrong) if wrong else value
