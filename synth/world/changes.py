"""The values that a call's arguments give to a record's fields."""

import math
from typing import Any

from synth.world.dates import add_days
from synth.world.errors import CallRefused, spoken
from synth.world.filters import sort_key
from synth.world.records import known_fields
from synth.world.resolution import ResolvedCall
from synth.world.spec import CHANGES, Role, ValueSpec
from toolchat.records import Json


def changed_fields(call: ResolvedCall, record: Json) -> Json:
    """Return the fields that the arguments change in a record, with their new values."""
    changes: Json = {}
    for argument, value in call.given:
        if argument.role == "spreads" and isinstance(value, dict):
            changes |= known_fields(value, call.entity)
        if argument.role not in CHANGES or not (name := argument.field):
            continue
        limit = call.about.get(argument.up_to or "", math.inf)
        if argument.up_to and sort_key(value) > sort_key(limit):
            owner = spoken(call.behaviour.about or "")
            raise CallRefused(400, f"{name} cannot be more than the {owner}'s {limit}.")
        old = changes.get(name, record.get(name))
        changes[name] = _new_value(argument.role, old, value, name, call.entity.fields[name])
    return changes


def _new_value(role: Role, old: Any, value: Any, name: str, spec: ValueSpec) -> Any:
    """Return a field's value after an argument with this role has been applied to it."""
    if role == "writes":
        return _written(old, value, spec)
    if role in ("increases", "decreases"):
        return _sum(old, _number(value) if role == "increases" else -_number(value), name, spec)
    items, held = value if isinstance(value, list) else [value], old or []
    if role == "adds":
        return [*(item for item in items if item not in held), *held]
    return [item for item in held if item not in items]


def _written(old: Any, value: Any, spec: ValueSpec) -> Any:
    """Return a value as its field holds it. An object keeps the keys that the new one leaves out."""
    if isinstance(old, dict) and isinstance(value, dict):
        return old | value
    holds_a_list = spec.length and not spec.as_text
    return [value] if holds_a_list and not isinstance(value, list) else value


def _number(value: Any) -> float:
    is_text, number, _ = sort_key(value)
    if is_text or not math.isfinite(number):
        raise CallRefused(400, f"{value} is not a number.")
    return number


def _sum(old: Any, amount: float, name: str, spec: ValueSpec) -> Any:
    """Return a number with an amount added, or a date that many days later."""
    if spec.days:
        return add_days(old, int(amount))
    _, held, _ = sort_key(old)
    total = round(held + amount, 6)
    if total < 0:
        raise CallRefused(409, f"{name} is only {old}.")
    total = int(total) if total == int(total) else total
    return str(total) if spec.as_text else total
