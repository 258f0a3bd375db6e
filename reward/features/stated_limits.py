"""Limits that a system prompt states in prose. Rules compare the numbers, and a model reads which way."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from retrieval.search.lexical import terms
from reward.features.context import Context, description_of
from reward.features.prose_rules import LIKELY, SURE, names_the_action, sentences_about
from reward.features.values import is_given
from reward.grading.consent.claims import Claim
from reward.grading.consent.model import classify_claim
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.text import normalize_text
from reward.grading.grounding.units import amounts_in, argument_unit
from reward.grading.history import successful_calls
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Json, Tool
from toolchat.schemas import leaves

_MONEY = "$"
_UNIT = re.compile(r"%|[ -]([^\W\d_]+)")


class Quantity(NamedTuple):
    amount: float
    unit: str
    """The stem of the word that follows it, `%`, or `$` for any currency."""
    text: str


def crossed_limits(context: Context, tool: Tool, call: Call | None = None, text: str = "") -> Iterator[str]:
    """Yield each sentence of the system prompt whose limit this call, or the action in `text`, is beyond."""
    for sentence in sentences_about(tool, context):
        for limit in _quantities_in(sentence):
            excesses = _excesses(limit, tool, call, text, context)
            if excesses is None:
                held = _latest_values(limit.unit, context) if names_the_action(sentence, tool) else []
                excesses = [value - limit.amount for value in held]
            is_over = all(excess > 0 for excess in excesses)
            is_one_sided = excesses and (is_over or all(excess < 0 for excess in excesses))
            if is_one_sided and _forbids(sentence, limit.text, is_over=is_over):
                yield sentence


def _quantities_in(text: str) -> Iterator[Quantity]:
    plain = normalize_text(text)
    readings = {number.start: number for number in reversed(numbers_in(text))}
    for value, start, end in readings.values():
        if start and unicodedata.category(plain[start - 1]) == "Sc":
            yield Quantity(float(value), _MONEY, plain[start - 1 : end])
        elif plain[start].isdigit() and (found := _UNIT.match(plain, end)):
            units = terms(found[1]) if found[1] else ["%"]
            yield from (Quantity(float(value), unit, plain[start : found.end()]) for unit in units)


def _excesses(
    limit: Quantity, tool: Tool, call: Call | None, text: str, context: Context
) -> list[float] | None:
    """Return by how much each value is above a limit on an argument, or None for a limit on a record.

    A limit on one of the tool's arguments is not about a record: a payment may exceed the largest refund."""
    bounds = {
        name: bound
        for name, schema in tool.properties.items()
        if (bound := _bound_on(limit, name, schema)) is not None
    }
    if call and bounds:
        given = ((name, value) for name, value in call.arguments.items() if name in bounds)
        # An amount that nobody has said may be in cents, whatever its schema leaves unsaid.
        return [
            value - bounds[name]
            for name, value in given
            if _is_amount(value) and is_given(context, value, name, tool.properties[name])
        ]
    if bounds or limit.unit == _MONEY:
        return [said.amount - limit.amount for said in _quantities_in(text) if said.unit == limit.unit]
    return None


def _bound_on(limit: Quantity, name: str, schema: Json) -> float | None:
    """Return the limit in an argument's own unit, or None if it is not a limit on that argument."""
    if schema.get("type") not in ("integer", "number"):
        return None
    is_named = limit.unit in terms(f"{name} {description_of(schema)}")
    if unit := argument_unit(name, schema):
        is_comparable = (unit.measure == "money") == (limit.unit == _MONEY)
        converted = amounts_in(limit.text, name, schema) if is_comparable else []
        return converted[0] if converted and (is_named or limit.unit in (_MONEY, "%")) else None
    return limit.amount if is_named or limit.unit == _MONEY else None


def _latest_values(unit: str, context: Context) -> Sequence[float]:
    """Return the numbers in the latest result that has a field which is named after this unit."""
    for _, result in reversed(list(successful_calls(context.prompt))):
        fields = leaves(decode_if_json(result))
        if values := [value for name, value in fields if _is_amount(value) and unit in terms(name)]:
            return values
    return []


def _is_amount(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100


def _forbids(sentence: str, quantity: str, *, is_over: bool) -> bool:
    """Whether a sentence forbids more than this quantity or, if not `is_over`, less.

    The model takes most bounds to rule out more, so a lower one is known by being no maximum."""

    def denial(hypothesis: str) -> float:
        return classify_claim(Claim(sentence, hypothesis)).contradiction

    is_no_maximum = denial(f"The maximum is {quantity}.") > SURE
    if is_over == is_no_maximum:
        return False
    sides = ("More",) if is_over else ("Less", "More")
    return any(denial(f"{side} than {quantity} is allowed.") > LIKELY for side in sides)
