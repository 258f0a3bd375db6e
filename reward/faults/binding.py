"""Faults of binding: the right tool, given the wrong values."""

import json
import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from random import Random
from typing import Any

from reward.faults.injection import Detector, InjectionContext, listed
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


def has_slip(kind: str) -> Detector:
    """Each wrong argument is of exactly one kind."""
    return lambda seen: listed([finding for found, finding in _slips(seen) if found == kind])


def change_value(site: InjectionContext) -> Message | None:
    """A careless copy, another value from the conversation, or a guess."""
    if not (name := site.pick(list(site.call.arguments))):
        return None
    right, schema = site.call.arguments[name], site.tool.properties[name]
    candidates = [_miscopied(right, site.rng), *(call.arguments.get(name) for call in site.case.turn.wanted)]
    candidates += [site.improviser.value(site.tool, name, site.rng) for _ in range(2)]
    changes = [
        {name: wrong}
        for wrong in candidates
        if wrong is not None
        and not same_value(right, wrong, schema, name, lambda *texts: _may_mean_the_same(site, *texts))
        and _kind_of_slip(right, wrong, name, schema, site.grounds, site.history) == "wrong_value"
    ]
    failed = [call.arguments for call, _ in site.history.failed]
    untried = [each for each in changes if site.call.arguments | each not in failed]
    return site.with_one_of([each for each in untried if not site.broken_by(each)])


def change_format(site: InjectionContext) -> Message | None:
    """The value as a person would write it, or in the unit that they would think in."""
    properties = site.tool.properties
    changes = [
        {name: other}
        for name, value in site.call.arguments.items()
        for other in _other_notations(value, name, properties[name])
    ]
    return site.with_one_of([each for each in changes if "wrong_type" not in site.broken_by(each)])


def swap_values(site: InjectionContext) -> Message | None:
    """Only values that look alike get mixed up."""
    arguments = site.call.arguments
    swaps = [
        {first: arguments[second], second: arguments[first]}
        for first in arguments
        for second in arguments
        if first < second
        and _shape(arguments[first]) == _shape(arguments[second])
        and not same_value(arguments[first], arguments[second])
    ]
    plain = [swap for swap in swaps if not any(_is_free_text(site, name) for name in swap)]
    return site.with_one_of([swap for swap in plain if not site.broken_by(swap)])


def take_other_result(site: InjectionContext) -> Message | None:
    """The same field of another row, or failing that a value that looks like it."""
    results = site.history.results
    for is_same_field in (True, False):
        changes = [
            {name: other}
            for name, right in site.call.arguments.items()
            for field in _fields_holding(right, site.grounds, site.history)
            for key, other in results
            if (key == field) == is_same_field
            and _shape(other) == _shape(right)
            and not same_value(other, right)
            if not _is_free_text(site, name)
        ]
        if fitting := [each for each in changes[:50] if not site.broken_by(each)]:
            return site.with_one_of(fitting)
    return None


def drop_optional(site: InjectionContext) -> Message | None:
    arguments, properties = site.call.arguments, site.tool.properties
    unasked = unstated_arguments(site.call, non_assistant_text(site.case.prompt))
    asked = (
        name
        for name in arguments
        if name not in (*site.tool.required, *unasked) and arguments[name] is not None
    )
    return site.without_one_of([name for name in asked if not is_default(arguments[name], properties[name])])


def drops_argument(seen: ReplyComparison) -> str | None:
    return listed([f"{name} is left out" for match in seen.matches for name in match.dropped])


def add_unrequested(site: InjectionContext) -> Message | None:
    properties = site.tool.properties
    name = site.pick([name for name in properties if name not in site.call.arguments])
    value = site.improviser.value(site.tool, name, site.rng) if name else None
    if not name or value is None or is_default(value, properties[name]) or site.broken_by({name: value}):
        return None
    return site.with_one_of([{name: value}])


def adds_argument(seen: ReplyComparison) -> str | None:
    return listed([f"nobody asked for {name}" for match in seen.matches for name in match.added])


@lru_cache(maxsize=1)
def _slips(seen: ReplyComparison) -> list[tuple[str, str]]:
    return list(_sorted_out(seen))


def _sorted_out(seen: ReplyComparison) -> Iterator[tuple[str, str]]:
    for match in seen.matches:
        right, given = match.expected.arguments, match.given.arguments
        out_of_range = [each for each in match.violations if each.kind in ("wrong_format", "invalid_value")]
        for each in out_of_range:
            name = each.argument
            is_respelled = name in right and name in given and _is_respelled(right[name], given[name])
            yield (
                "wrong_format" if is_respelled or each.kind == "wrong_format" else "wrong_value",
                each.detail,
            )
        for name in match.wrong:
            if other := _swapped_with(name, match):
                yield "swapped_values", f"{min(name, other)} and {max(name, other)} are swapped"
                continue
            kind = _kind_of_slip(
                right.get(name), given[name], name, match.schema(name), seen.grounds, seen.history
            )
            due = f", not {_shown(right[name])}" if name in right else ""
            yield kind, f"{name} is {_shown(given[name])}{due}"


def _kind_of_slip(
    right: Any, given: Any, name: str, schema: Json, grounds: ValueSources, history: CallHistory
) -> str:
    if _fields_holding(right, grounds, history):
        is_returned = any(same_value(given, value) for _, value in history.results)
        if is_returned or PLACEHOLDER.fullmatch(str(given)):
            return "wrong_reference"
    if (
        type(right) in (int, float)
        and type(given) in (int, float)
        and is_in_other_unit(given, right, name, schema)
    ):
        return "wrong_format"
    return "wrong_format" if _is_respelled(right, given) else "wrong_value"


def _fields_holding(value: Any, grounds: ValueSources, history: CallHistory) -> list[str]:
    """The fields of earlier results that a value comes from, unless the user gave it."""
    fields = [key for key, returned in history.results if same_value(returned, value)]
    return [] if not fields or is_stated(value, grounds.texts["user"]) else list(dict.fromkeys(fields))


def _is_respelled(right: Any, given: Any) -> bool:
    if not (isinstance(right, str) and isinstance(given, str)):
        return False
    if re.sub(r"[\W_]", "", right).casefold() == re.sub(r"[\W_]", "", given).casefold():
        return True
    if not (_DATE_OR_TIME.match(right) and (ours := moment_of(right)) and (theirs := moment_of(given))):
        return given.isdecimal() and bool(re.fullmatch(rf"[A-Za-z]+[-_]{given}", right))
    return ours.time == theirs.time and (ours.days == theirs.days or bool(ours.days & theirs.days))


def _swapped_with(name: str, match: Match) -> str | None:
    right, given = match.expected.arguments, match.given.arguments
    others = (other for other in match.wrong[:50] if other != name and other in right and name in right)
    return next((o for o in others if same_value([given[name], given[o]], [right[o], right[name]])), None)


def _other_notations(value: Any, name: str, schema: Json) -> list[Any]:
    if type(value) in (int, float) and value:
        ratios = (unit.size / other.size for unit, other in confusable_units(name, schema))
        amounts = (round(value * ratio, 6) for ratio in ratios if 1e-3 <= ratio <= 1e3)
        return [int(each) if each % 1 == 0 else each for each in amounts if each and each == round(each, 2)]
    if not isinstance(value, str) or is_free_text(name, schema, value):
        return []
    if re.match(r"\d{4}-\d\d-\d\d", value) and (moment := moment_of(value)):
        day, clock = date.fromisoformat(value[:10]), f" {moment.time:%H:%M}" if moment.time else ""
        return [f"{day:%B} {day.day}, {day.year}{clock}", f"{day:%m/%d/%Y}{clock}"]
    if value in schema.get("enum", []):
        spoken = (value.replace("_", " "), value.replace("_", " ").capitalize())
        return [each for each in spoken if each not in schema["enum"]]
    prefixed = re.fullmatch(r"[A-Za-z]+[-_](\d+)", value)
    return [prefixed[1]] if prefixed else []


def _miscopied(value: Any, rng: Random) -> Any:
    """A flag flipped, a number or a day off, two digits transposed, or the last part of a list lost."""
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
    return transposed(value, rng) or value.rpartition(",")[0] or None


def transposed(text: str, rng: Random) -> str | None:
    """With two neighbouring digits in each other's place, if it has two that differ."""
    if not (pairs := [found.start() for found in re.finditer(r"(?=(\d)(?!\1)\d)", text)]):
        return None
    at = rng.choice(pairs)
    return f"{text[:at]}{text[at + 1]}{text[at]}{text[at + 2 :]}"


def _may_mean_the_same(site: InjectionContext, right: str, wrong: str, name: str, schema: Json) -> bool:
    return is_free_text(name, schema, right) and (
        not is_dictated(right, site.grounds) or has_same_words(right, wrong)
    )


def _is_free_text(site: InjectionContext, name: str) -> bool:
    value = site.call.arguments[name]
    if not isinstance(value, str):
        return isinstance(value, dict | list)
    return is_free_text(name, site.tool.properties[name], value) and not is_dictated(value, site.grounds)


def _shape(value: Any) -> object:
    """Alike for two ids, two dates or two names."""
    if isinstance(value, str):
        return (
            any(map(str.isdigit, value)),
            "@" in value,
            " " in value and value[:1].isdigit(),
            value[:1].isalpha(),
        )
    return "number" if type(value) in (int, float) else type(value)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_SHOWN else f"{text[:_MAX_SHOWN]}…"
