"""Turn a sentence that limits a tool into a rule. The model only chooses, and the program writes the CEL."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from reward.grading.grounding.numbers import numbers_in
from synth.world.questions.answers import (
    YES_OR_NO,
    Interview,
    choice_request,
    chosen,
    json_request,
    log_odds_of_yes,
    object_schema,
)
from toolchat.models.chat import ChatResult, Request, json_in
from toolchat.records import Json
from toolchat.schemas import is_valid
from toolchat.text.words import split_words

READER = "You read the rules that a company gives its support agent. Reply with JSON only."
_JUDGE = "You apply one company rule to one case. Answer Yes or No."
_MIN_GAP, _MIN_LEAN = 2.0, 0.5
"""In log-odds, between a case that is allowed and one that is not. A small model leans to one answer."""
_FOR_NUMBERS = {"more than": "<=", "at least": "<", "less than": ">=", "at most": ">"}
_FOR_OPTIONS = {"equal to": "!=", "anything but": "=="}
"""When a call is forbidden, and the operator that must hold instead."""
_DAYS = {"Before": "days until", "After": "days since"}
_BEFORE_OR_AFTER = "Does the rule count the time before an event, or after it? Answer with one word."
_DAY_EXAMPLES = (
    ("Renew no later than 2 days ahead of the due date.", "Before"),
    ("A fine can be contested within 10 days.", "After"),
    ("No appeal more than 3 days from the decision.", "After"),
    ("A room needs 5 days' notice.", "Before"),
)
_EACH_OR_TOTAL = "Does the rule limit each request alone, or the total of several? Answer Each or Total."
_SURE_OF_A_TOTAL = 0.9
_TOTAL_EXAMPLES = (
    ("A loan is for 6 weeks at most.", "Each"),
    ("Waive no more than 40 in all for one reader.", "Total"),
    ("Fines are capped at 25.", "Each"),
    ("Renewals may not add up to over 9 weeks.", "Total"),
)


class TwoCases(NamedTuple):
    """A rule, and a value of one quantity on each side of it."""

    rule: str
    action: str
    quantity: str
    allowed: Any
    forbidden: Any

    @property
    def questions(self) -> list[str]:
        return [
            f"Rule: {self.rule}\nRequest: {self.action}\nFact: {self.quantity} = {value}\nIs it allowed?"
            for value in (self.allowed, self.forbidden)
        ]

    @property
    def requests(self) -> list[Request]:
        examples = [pair for cases in _EXAMPLES for pair in zip(cases.questions, YES_OR_NO, strict=True)]
        return [choice_request(question, _JUDGE, YES_OR_NO, examples) for question in self.questions]


_EXAMPLES = (
    TwoCases("No renewal after 3 reminders.", "Renew a loan.", "loan's reminders", 1, 7),
    TwoCases("Lost books cannot be reserved.", "Reserve a book.", "book's status", "on loan", "lost"),
)
CONTROLS = (
    TwoCases("Parcels over 30 kg are not accepted.", "Accept a parcel.", "parcel's weight", 4, 55),
    TwoCases("Only drafts may be edited.", "Edit a post.", "post's status", "draft", "published"),
)
"""A model that gets one of these wrong is not trusted with the policy."""


def are_told_apart(results: Sequence[ChatResult], least: float = _MIN_GAP) -> bool:
    """Whether, of each two cases, the model finds the first clearly more allowed than the second."""
    odds = list(map(log_odds_of_yes, results))
    gaps = (allowed - forbidden for allowed, forbidden in zip(odds[::2], odds[1::2], strict=True))
    return all(gap >= least for gap in gaps)


def stems_of(text: str) -> set[str]:
    """Return the starts of a text's longer words, so that "shipped" meets "shipping"."""
    return {word[:4] for word in split_words(text) if len(word) > 3}


def may_be_a_condition(text: str, tool: Json) -> bool:
    """Whether a sentence has a figure, or names an option of something that the tool's rules can read."""
    return bool(numbers_in(text)) or bool(_options_named(text, tool["does"], tool["quantities"]))


def ask_for_condition(text: str, name: str, tool: Json) -> Interview:
    """Return a limit or a condition, or nothing unless the model applies the sentence as that would."""
    ask = _ask_about_a_number if numbers_in(text) else _ask_about_options
    rule = yield from ask(text, tool["does"], tool["quantities"])
    return rule and {"tool": name} | rule


def _ask_about_a_number(text: str, action: str, quantities: Json) -> Interview:
    numbers = numbers_in(text)
    if len({number.start for number in numbers}) > 1:  # One comparison would keep only a part of it.
        return {}
    phrases = [phrase for phrase, found in quantities.items() if "options" not in found]
    if any(phrase.startswith(_DAYS["Before"]) for phrase in phrases):
        [result] = yield [choice_request(text, _BEFORE_OR_AFTER, list(_DAYS), _DAY_EXAMPLES)]
        others = tuple(start for word, start in _DAYS.items() if word != chosen(result, list(_DAYS)))
        phrases = [phrase for phrase in phrases if not phrase.startswith(others)]
    if totals := [phrase for phrase in phrases if quantities[phrase]["reads"].startswith("sum(")]:
        [result] = yield [choice_request(text, _EACH_OR_TOTAL, ("Each", "Total"), _TOTAL_EXAMPLES)]
        # A needless total would bar a second, fair request.
        if chosen(result, ("Each", "Total"), _SURE_OF_A_TOTAL) != "Total":
            phrases = [phrase for phrase in phrases if phrase not in totals]
    values = [f"{float(number.value):.15g}" for number in numbers]
    if not (reply := (yield from _ask_when_forbidden(text, action, phrases, _FOR_NUMBERS, values))):
        return {}
    quantity, operator, value = (
        quantities[reply["quantity"]],
        _FOR_NUMBERS[reply["is"]],
        float(reply["value"]),
    )
    low, high = math.floor(value / 3), math.ceil(value * 3) + 1
    sides = (low, high) if operator.startswith("<") else (high, low)
    if not are_told_apart((yield TwoCases(text, action, reply["quantity"], *sides).requests)):
        return {}
    value = round(value * quantity.get("scale", 1), 6)
    value = int(value) if value.is_integer() else value
    if (argument := quantity.get("argument")) and operator in ("<=", ">="):
        return {"kind": "limit", "argument": argument, "max" if operator == "<=" else "min": value}
    return {"kind": "condition", "that": f"{quantity['reads']} {operator} {value}", "says": text}


def _ask_about_options(text: str, action: str, quantities: Json) -> Interview:
    named = _options_named(text, action, quantities)
    values = [str(option) for options in named.values() for option in options]
    if not (reply := (yield from _ask_when_forbidden(text, action, list(named), _FOR_OPTIONS, values))):
        return {}
    quantity, operator, options = (
        quantities[reply["quantity"]],
        _FOR_OPTIONS[reply["is"]],
        named[reply["quantity"]],
    )
    if not (others := [option for option in quantity["options"] if option not in options]):
        return {}
    sides = (options[0], others[-1]) if operator == "==" else (others[0], options[0])
    # The sentence names the option, so all that is left to confirm is on which side that is.
    if not are_told_apart((yield TwoCases(text, action, reply["quantity"], *sides).requests), _MIN_LEAN):
        return {}
    tests = (f"{quantity['reads']} {operator} {json.dumps(option, ensure_ascii=False)}" for option in options)
    return {"kind": "condition", "that": (" || " if operator == "==" else " && ").join(tests), "says": text}


def _ask_when_forbidden(
    text: str, action: str, phrases: Sequence[str], comparisons: Iterable[str], values: Iterable[str]
) -> Interview:
    if not phrases:
        return {}
    choices = {"quantity": phrases, "is": comparisons, "value": values}
    schema = object_schema({key: {"enum": list(dict.fromkeys(options))} for key, options in choices.items()})
    [result] = yield [json_request(_question(text, action, phrases), READER, schema, _CONDITION_EXAMPLES)]
    reply: Json = json_in(result)
    return reply if is_valid(reply, schema) else {}


def _options_named(text: str, action: str, quantities: Json) -> dict[str, list[Any]]:
    """Return the options that a sentence names, by quantity. "Cancelled" may only be the action's verb."""
    said = (stems_of(text) | {*split_words(text)}) - stems_of(action)

    def is_named(option: Any, phrase: str) -> bool:
        name = phrase.removesuffix(" in the request").rpartition("'s ")[2] if option is True else option
        words = split_words(name) if isinstance(name, str) else []
        return bool(words) and all(word[:4] in said for word in words)

    named = {
        phrase: [option for option in quantity.get("options", ()) if is_named(option, phrase)]
        for phrase, quantity in quantities.items()
    }
    return {phrase: options for phrase, options in named.items() if options}


def _question(rule: str, action: str, quantities: Sequence[str]) -> str:
    return (
        f"Rule: {rule}\nAction: {action}\nQuantities: {'; '.join(quantities)}\nWhen is the action forbidden?"
    )


_LOAN = ("loan's status", "weeks in the request", "days until the loan's due date", "reader's category")
_CONDITION_EXAMPLES = tuple(
    (_question(rule, "Renew a loan.", _LOAN), json.dumps({"quantity": quantity, "is": how, "value": value}))
    for rule, quantity, how, value in (
        ("A loan cannot be renewed by over 6 weeks.", _LOAN[1], "more than", "6"),
        ("Only loans that are current can be renewed.", _LOAN[0], "anything but", "current"),
        ("Renew no later than 2 days before the book is due.", _LOAN[2], "less than", "2"),
        ("Guests may not renew.", _LOAN[3], "equal to", "guest"),
        ("Renewals of up to 4 weeks are fine.", _LOAN[1], "more than", "4"),
    )
)
