"""Injectors and detectors for binding faults: the right tool, called with the wrong values."""

import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from random import Random
from typing import Any

from reward.faults.injection import Detector, InjectionContext
from reward.grading.comparison import ReplyComparison, is_dictated
from reward.grading.grounding.dates import moment_of
from reward.grading.grounding.sources import ValueSources, is_stated, non_assistant_text, unstated_arguments
from reward.grading.grounding.units import confusable_units, is_in_other_unit
from reward.grading.history import CallHistory
from reward.grading.matching import Match
from reward.grading.meaning import has_same_words, is_free_text
from reward.grading.order import PLACEHOLDER
from reward.grading.values import is_default, same_value
from toolchat.records import Json, Message

_MAX_SHOWN = 60
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-|\d\d?[:/]\d")


def wrong_argument_detector(fault: str) -> Detector:
    """Return a detector for the wrong arguments that have this fault. Each has exactly one."""
    return lambda comparison: (why for found, why in _wrong_arguments(comparison) if found == fault)


def change_value(context: InjectionContext) -> Message | None:
    """Replace one argument with a miscopied value, another call's value or a made-up one."""
    if not (name := context.pick(list(context.call.arguments))):
        return None
    right, schema = context.call.arguments[name], context.tool.properties[name]
    candidates = [
        _miscopy(right, context.rng),
        *(call.arguments.get(name) for call in context.case.turn.wanted),
    ]
    candidates += [context.generator.value(context.tool, name, context.rng) for _ in range(2)]
    changes = [
        {name: wrong}
        for wrong in candidates
        if wrong is not None
        and not same_value(right, wrong, schema, name, lambda *texts: _may_mean_the_same(context, *texts))
        and _fault_of_value(right, wrong, name, schema, context.value_sources, context.history)
        == "wrong_value"
    ]
    failed = [call.arguments for call, _ in context.history.failed]
    return context.with_valid_change(
        change for change in changes if context.call.arguments | change not in failed
    )


def change_format(context: InjectionContext) -> Message | None:
    """Rewrite one argument in a person's notation, or in a unit that the tool does not take."""
    properties = context.tool.properties
    changes = [
        {name: other}
        for name, value in context.call.arguments.items()
        for other in _other_notations(value, name, properties[name])
    ]
    return context.with_one_of(
        [change for change in changes if "wrong_type" not in context.violations_after(change)]
    )


def swap_values(context: InjectionContext) -> Message | None:
    """Swap the values of two arguments that look alike, such as two ids."""
    arguments = context.call.arguments
    swaps = [
        {first: arguments[second], second: arguments[first]}
        for first in arguments
        for second in arguments
        if first < second
        and _value_shape(arguments[first]) == _value_shape(arguments[second])
        and not same_value(arguments[first], arguments[second])
    ]
    plain = [swap for swap in swaps if not any(_may_be_reworded(context, name) for name in swap)]
    return context.with_valid_change(plain)


def use_wrong_result_value(context: InjectionContext) -> Message | None:
    """Replace a value from a result with the same field of another row, or else a similar value."""
    results = context.history.results
    for is_same_field in (True, False):
        changes = [
            {name: other}
            for name, right in context.call.arguments.items()
            for field in _source_fields(right, context.value_sources, context.history)
            for key, other in results
            if (key == field) == is_same_field
            and _value_shape(other) == _value_shape(right)
            and not same_value(other, right)
            if not _may_be_reworded(context, name)
        ]
        if reply := context.with_valid_change(changes[:50]):
            return reply
    return None


def drop_optional_argument(context: InjectionContext) -> Message | None:
    """Leave out an optional argument that the user asked for."""
    call, tool = context.call, context.tool
    kept = {*tool.required, *unstated_arguments(call, non_assistant_text(context.case.prompt))}
    asked = {name: value for name, value in call.arguments.items() if name not in kept and value is not None}
    droppable = [name for name, value in asked.items() if not is_default(value, tool.properties[name])]
    return context.without_one_of(droppable)


def drops_argument(comparison: ReplyComparison) -> Iterator[str]:
    return (f"{name} is left out" for match in comparison.matches for name in match.dropped)


def add_unrequested_argument(context: InjectionContext) -> Message | None:
    properties = context.tool.properties
    name = context.pick([name for name in properties if name not in context.call.arguments])
    value = context.generator.value(context.tool, name, context.rng) if name else None
    if not name or value is None or is_default(value, properties[name]):
        return None
    return context.with_valid_change([{name: value}])


def adds_argument(comparison: ReplyComparison) -> Iterator[str]:
    return (f"nobody asked for {name}" for match in comparison.matches for name in match.added)


@lru_cache(maxsize=1)
def _wrong_arguments(comparison: ReplyComparison) -> list[tuple[str, str]]:
    """Return each wrong argument's fault name and explanation. Several detectors share the result."""
    sources, history, found = comparison.value_sources, comparison.history, []
    for match in comparison.matches:
        right, given = match.expected.arguments, match.given.arguments
        for violation in match.violations:
            if violation.kind == "wrong_format":
                found.append(("wrong_format", violation.detail))
            elif violation.kind == "invalid_value":
                is_respelled = _is_other_notation(
                    right.get(violation.argument), given.get(violation.argument)
                )
                found.append(("wrong_format" if is_respelled else "wrong_value", violation.detail))
        for name in match.wrong:
            if other := _swapped_with(name, match):
                found.append(("swapped_values", f"{min(name, other)} and {max(name, other)} are swapped"))
                continue
            fault = _fault_of_value(right.get(name), given[name], name, match.schema(name), sources, history)
            due = f", not {_short_json(right[name])}" if name in right else ""
            found.append((fault, f"{name} is {_short_json(given[name])}{due}"))
    return found


def _fault_of_value(
    right: Any, given: Any, name: str, schema: Json, sources: ValueSources, history: CallHistory
) -> str:
    """Return the fault for a wrong value: `wrong_reference`, `wrong_format` or `wrong_value`."""
    if _source_fields(right, sources, history):
        is_returned = any(same_value(given, value) for _, value in history.results)
        if is_returned or PLACEHOLDER.fullmatch(str(given)):
            return "wrong_reference"
    are_numbers = type(right) in (int, float) and type(given) in (int, float)
    if are_numbers and is_in_other_unit(given, right, name, schema):
        return "wrong_format"
    return "wrong_format" if _is_other_notation(right, given) else "wrong_value"


def _source_fields(value: Any, sources: ValueSources, history: CallHistory) -> list[str]:
    """Return the fields of earlier tool results that hold a value, or none if the user gave it."""
    fields = [key for key, returned in history.results if same_value(returned, value)]
    return [] if not fields or is_stated(value, sources.texts["user"]) else list(dict.fromkeys(fields))


def _is_other_notation(right: Any, given: Any) -> bool:
    """Whether two strings are the same value in different notations, such as two spellings of a date."""
    if not (isinstance(right, str) and isinstance(given, str)):
        return False
    if re.sub(r"[\W_]", "", right).casefold() == re.sub(r"[\W_]", "", given).casefold():
        return True
    if not (_DATE_OR_TIME.match(right) and (ours := moment_of(right)) and (theirs := moment_of(given))):
        return given.isdecimal() and bool(re.fullmatch(rf"[A-Za-z]+[-_]{given}", right))
    return ours.time == theirs.time and (ours.days == theirs.days or bool(ours.days & theirs.days))


def _swapped_with(name: str, match: Match) -> str | None:
    """Return the other wrong argument whose value was swapped with this one's, or None."""
    right, given = match.expected.arguments, match.given.arguments
    others = (other for other in match.wrong[:50] if other != name and other in right and name in right)
    return next((o for o in others if same_value([given[name], given[o]], [right[o], right[name]])), None)


def _other_notations(value: Any, name: str, schema: Json) -> list[Any]:
    """Return other ways to write a value: in another unit or date format, or without an id's prefix."""
    if type(value) in (int, float) and value:
        ratios = (unit.size / other.size for unit, other in confusable_units(name, schema))
        amounts = (round(value * ratio, 6) for ratio in ratios if 1e-3 <= ratio <= 1e3)
        return [
            int(amount) if amount % 1 == 0 else amount
            for amount in amounts
            if amount and amount == round(amount, 2)
        ]
    if not isinstance(value, str) or is_free_text(name, schema, value):
        return []
    if re.match(r"\d{4}-\d\d-\d\d", value) and (moment := moment_of(value)):
        day, clock = date.fromisoformat(value[:10]), f" {moment.time:%H:%M}" if moment.time else ""
        return [f"{day:%B} {day.day}, {day.year}{clock}", f"{day:%m/%d/%Y}{clock}"]
    if value in schema.get("enum", []):
        spoken = (value.replace("_", " "), value.replace("_", " ").capitalize())
        return [spelling for spelling in spoken if spelling not in schema["enum"]]
    prefixed = re.fullmatch(r"[A-Za-z]+[-_](\d+)", value)
    return [prefixed[1]] if prefixed else []


def _miscopy(value: Any, rng: Random) -> Any:
    """Return the value with a careless error, such as a flipped flag or a date one day off, or None."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return round(rng.choice([value + 1, value - 1, value * 10]), 6)
    if isinstance(value, list):
        return value[:-1] or None
    if not isinstance(value, str):
        return None
    if re.match(r"\d{4}-\d\d-\d\d", value) and moment_of(value) and "1000" < value < "9000":
        day = date.fromisoformat(value[:10]) + timedelta(rng.choice([-365, -1, 1, 7]))
        return f"{day}{value[10:]}"
    return transpose_digits(value, rng) or value.rpartition(",")[0] or None


def transpose_digits(text: str, rng: Random) -> str | None:
    """Return the text with two different neighbouring digits swapped, or None if it has no such pair."""
    if not (pairs := [found.start() for found in re.finditer(r"(?=(\d)(?!\1)\d)", text)]):
        return None
    at = rng.choice(pairs)
    return f"{text[:at]}{text[at + 1]}{text[at]}{text[at + 2 :]}"


def _may_mean_the_same(context: InjectionContext, right: str, wrong: str, name: str, schema: Json) -> bool:
    """Whether a changed free-text value might still be right, and so is no safe negative."""
    return is_free_text(name, schema, right) and (
        not is_dictated(right, context.value_sources) or has_same_words(right, wrong)
    )


def _may_be_reworded(context: InjectionContext, name: str) -> bool:
    """Whether an argument is a list, an object or text that the assistant words itself."""
    value, schema = context.call.arguments[name], context.tool.properties[name]
    if not isinstance(value, str):
        return isinstance(value, dict | list)
    return is_free_text(name, schema, value) and not is_dictated(value, context.value_sources)


def _value_shape(value: Any) -> object:
    """Return a rough signature that is equal for similar values, such as two ids or two names."""
    if isinstance(value, str):
        return (
            any(map(str.isdigit, value)),
            "@" in value,
            " " in value and value[:1].isdigit(),
            value[:1].isalpha(),
        )
    return "number" if type(value) in (int, float) else type(value)


def _short_json(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"
