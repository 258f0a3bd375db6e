"""Clues in a call's arguments: where each value is from, and whether it suits its parameter."""

import re
from collections.abc import Generator, Iterator, Sequence
from itertools import combinations, islice
from typing import Any

from retrieval.lexical import terms
from reward.evidence.clues import Clue
from reward.evidence.context import MAX_REQUEST_CHARACTERS, Context, description_of, share_in, topic
from reward.evidence.shapes import described_default, examples_of, fits_template, is_like_examples
from reward.grading.grounding.dates import days_in, moment_of
from reward.grading.grounding.sources import MAX_VALUES, is_stated
from reward.grading.grounding.text import contains, is_quoted, plain
from reward.grading.grounding.units import is_unconverted
from reward.grading.meaning import is_composed
from reward.grading.order import PLACEHOLDER
from reward.grading.prose import ID_SUFFIXES, negations
from reward.grading.values import is_default, same_value
from toolchat.records import Call, Json, Tool
from toolchat.schemas import leaves, type_of, typed_leaves
from toolchat.words import split_words

_BLANKS = {"", "null", "none", "n/a", "na", "unknown", "unspecified", "undefined", "string", "?", "..."}
_STAND_IN = re.compile(
    r"(?i)^(?:your|my|example|sample|placeholder|dummy)(?:[_ .-]|\b)|^x{3,}$|12345|^\[[a-z ]+\]$"
)
_CORRECTS = re.compile(r"(?i)\b(?:sorry|actually|i meant?|make (?:that|it)|instead|rather|correction|wait)\b")
_QUOTATION = re.compile(r"""(?<!\w)(['"])(\S.{0,300}?)\1(?!\w)""")
_CODE = re.compile(r"\b[A-Z]+[-_]\d+\b")
_FLAG_FILLERS = set(terms("include enable use"))
_CLAUSE_END = re.compile(r"[,.;!?] | and | but ")
_STANDS_FOR = r"""['"]?(?: (?:for|is|means|represents|indicates)| ?[:=]) ?([^,;.]+)"""
_RELATIVE_DAY = re.compile(r"(?i)\b(?:tomorrow|yesterday|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b")
_NEAR = 40
"""Characters before a value in which its label is looked for."""


def argument_clues(context: Context, call: Call, tool: Tool, siblings: Sequence[Call]) -> Iterator[Clue]:
    """`siblings` are all of the reply's calls, since one of them may hold what this one lacks."""
    used = [value for each in siblings for _, value in islice(leaves(each.arguments), MAX_VALUES)]
    for argument, whole in call.arguments.items():
        schema, is_required = tool.properties.get(argument, {}), argument in tool.required
        if not is_required and _is_left_at_default(whole, schema):
            yield Clue("spelled_default", argument=argument)
            yield from _omission_clues(context, tool, argument, used)
            continue
        scalars = list(islice(typed_leaves(whole, argument, schema), MAX_VALUES))
        for name, value, own in scalars:
            described = {"description": description_of(schema)} | own
            for kind, amount in _value_clues(context, value, name, described, is_required, used):
                yield Clue(kind, amount / len(scalars), argument=argument, detail=f"{value!s:.60}")
    for argument in (name for name in tool.properties if name not in (*call.arguments, *tool.required)):
        yield from _omission_clues(context, tool, argument, used)
    yield from _placement_clues(context, call)


def is_given(context: Context, value: Any, name: str, schema: Json) -> bool:
    source = context.grounds.source_of(value, name, schema)
    return source not in (None, "schema") or _is_code_for_request(context, str(value), schema)


def is_id(name: str) -> bool:
    return not ID_SUFFIXES.isdisjoint(split_words(name)[-1:])


def speaks_of_a_day(text: str) -> bool:
    return bool(days_in(text) or _RELATIVE_DAY.search(text))


def choices_named(text: str, schema: Json) -> list[Any]:
    items = schema.get("items")
    options = schema.get("enum") or (items.get("enum", []) if isinstance(items, dict) else [])
    return [each for each in options[:MAX_VALUES] if isinstance(each, str) and _names(text, each)]


def _names(text: str, option: str) -> bool:
    return share_in(topic(option), topic(text)) == 1 or (len(option) > 2 and contains(text, option))


def _is_left_at_default(value: Any, schema: Json) -> bool:
    if "default" in schema:
        return is_default(value, schema) or str(value).casefold() == str(schema["default"]).casefold()
    return str(value).casefold().removesuffix(".0") == described_default(schema)


def _value_clues(
    context: Context, value: Any, name: str, schema: Json, is_required: bool, used: Sequence[Any]
) -> Iterator[tuple[str, float]]:
    if value is None or (isinstance(value, str) and value.strip().casefold() in _BLANKS):
        if value not in schema.get("enum", ()):
            yield "placeholder" if is_required else "blank_option", 1
    elif isinstance(value, bool) or str(value).casefold() in ("true", "false"):
        yield from _flag_clues(context, str(value).casefold() == "true", name, schema, is_required)
    elif isinstance(value, str) and "enum" in schema:
        yield from _choice_clues(context, value, schema, is_required, used)
    else:
        is_shaped = yield from _shape_clues(value, name, schema)
        if is_given(context, value, name, schema):
            yield "given_option", not is_required
            yield from _given_value_clues(context, value, name)
        else:
            yield from _unsourced_clues(context, value, name, schema, is_required, is_shaped)


def _choice_clues(
    context: Context, value: str, schema: Json, is_required: bool, used: Sequence[Any]
) -> Iterator[tuple[str, float]]:
    told = context.grounds.everything[-MAX_REQUEST_CHARACTERS:]
    is_hinted = any(
        word.startswith(own) or own.startswith(word)
        for own in topic(value)
        for word in topic(told)
        if min(len(own), len(word)) > 2
    )
    if _names(told, value) or is_hinted:
        yield "given_option", not is_required
        return
    yield "unnamed_choice", 1
    if any(each not in used for each in choices_named(context.request, schema)):
        yield "other_choice", 1


def _flag_clues(
    context: Context, value: bool, name: str, schema: Json, is_required: bool
) -> Iterator[tuple[str, float]]:
    label = set(terms(name)) - _FLAG_FILLERS
    clauses = [each for each in _CLAUSE_END.split(context.request) if label.intersection(terms(each))]
    if clauses and all(bool(negations(each)) == value for each in clauses) and not negations(name):
        yield "contrary_flag", 1
    elif clauses:
        yield "given_option", not is_required
    elif not is_required and (value or schema.get("default")):
        yield "unasked_flag", 1 - share_in(topic(description_of(schema)), topic(context.request))


def _shape_clues(value: Any, name: str, schema: Json) -> Generator[tuple[str, float], None, bool]:
    """Returns whether the value has a shape that its documentation asks for."""
    if not isinstance(value, str) or is_composed(name, schema, value):
        return False
    if (fits := fits_template(value, schema)) is not None:
        yield ("like_examples", 1) if fits else ("breaks_template", 1)
    elif (fits := is_like_examples(value, schema)) is not None:
        yield ("like_examples", 1) if fits else ("unlike_examples", 1)
    return bool(fits)


def _given_value_clues(context: Context, value: Any, name: str) -> Iterator[tuple[str, float]]:
    request, text = context.request, str(value)
    if isinstance(value, str) and (words := text.split()) and topic(words[-1]) & topic(name):
        yield "echoed_label", 1 / len(words)
    if is_id(name) and re.fullmatch(r"[a-z ]+", text) and not is_quoted(request, text):
        yield "word_as_id", 1
    quotations = [found[2] for found in _QUOTATION.finditer(plain(request))]
    holding = [each for each in (*quotations, *_CODE.findall(request)) if contains(each, text)]
    if holding and isinstance(value, str) and all(len(each) > len(text) + 2 for each in holding):
        yield "cut_short", 1
    corrections = list(_CORRECTS.finditer(request))
    if corrections and not is_stated(value, request[corrections[-1].start() :]):
        last_words = request[: corrections[-1].start()][-_NEAR:]
        yield from [("superseded", 1)] if is_stated(value, last_words) else []


def _unsourced_clues(
    context: Context, value: Any, name: str, schema: Json, is_required: bool, is_shaped: bool
) -> Iterator[tuple[str, float]]:
    told, text = context.grounds.everything, str(value)
    if isinstance(value, int | float) and is_unconverted(value, name, schema, told):
        yield "unconverted", 1
        return
    if isinstance(value, str) and (PLACEHOLDER.fullmatch(text) or _STAND_IN.search(text[:100])):
        yield "placeholder", 1
    words = frozenset(terms(text[:1000]))
    is_code = not isinstance(value, str) or (" " not in value and bool(re.search(r"[\d@/]", value)))
    known = 0 if is_code else share_in(words, frozenset(terms(told[-20_000:])))
    if moment := moment_of(value):
        has_its_day = any(day[1:] == each[1:] for day in moment.days for each in days_in(told))
        yield "invented_date", 0.5 if has_its_day else 1
    elif known:
        # To complete "Oslo" as "Oslo, NO" is no invention where the examples do so.
        yield "embellished", 0 if is_shaped else 1 - known
        return
    elif isinstance(value, str) and context.grounds.source_of(value, name, schema) == "schema":
        yield from _choice_clues(context, value, schema, is_required, ())
        return
    elif not is_required:
        yield "invented_option", 1
    elif isinstance(value, str):
        yield "invented_text", 1 if context.shares_a_script else 0.5
    else:
        yield "invented_number", 1
    if any(same_value(text, each) for each in examples_of(schema)):
        yield "copied_example", 1


def _is_code_for_request(context: Context, value: str, schema: Json) -> bool:
    """As in "1 for small, 2 for large", where the request says "large"."""
    meanings = re.findall(rf"(?<![\w.]){re.escape(value[:40])}{_STANDS_FOR}", description_of(schema))
    return any(topic(each) & topic(context.request) for each in meanings)


def _omission_clues(context: Context, tool: Tool, argument: str, used: Sequence[Any]) -> Iterator[Clue]:
    schema, request = tool.properties.get(argument, {}), context.request
    spent = topic(" ".join(map(str, used))) | topic(tool.name)
    named = [each for each in choices_named(request, schema) if not topic(each) <= spent]
    if wanted := [each for each in named if not _is_left_at_default(each, schema)]:
        yield Clue("dropped_choice", argument=argument, detail=wanted[0])
    elif "date" in topic(f"{argument} {schema.get('format', '')}"):
        yield Clue(
            "dropped_option", speaks_of_a_day(request) and not any(map(moment_of, used)), argument=argument
        )
    elif not named and (type_of(schema) != "boolean" or not schema.get("default")):
        others = topic(" ".join(name for name in tool.properties if name != argument))
        if spoken := share_in(topic(argument) - spent - others, topic(request)):
            yield Clue("dropped_option", spoken, argument=argument)


def _placement_clues(context: Context, call: Call) -> Iterator[Clue]:
    request = plain(context.request).casefold()
    plain_values = {
        name: str(value).casefold().removesuffix(".0")
        for name, value in islice(call.arguments.items(), 30)
        if type(value) in (str, int, float) and value != ""
    }
    labels = {}
    for name, text in plain_values.items():
        if len(places := list(re.finditer(rf"(?<!\w){re.escape(text[:100])}(?!\w)", request))) == 1:
            before = _CLAUSE_END.split(request[: places[0].start()][-_NEAR:])[-1]
            for other in plain_values.values():  # What comes before another value is that one's label.
                before = before.rpartition(f" {other} ")[2]
            labels[name] = _labels(" ".join(before.split()[-3:]))
            yield Clue(
                "reused", (list(plain_values.values()).count(text) > 1) / 2, argument=name, detail=text
            )

    def suits(holder: str, name: str) -> int:
        return len(labels[holder] & _labels(name))

    for one, other in combinations(labels, 2):
        is_swapped = suits(one, other) > suits(one, one) and suits(other, one) > suits(other, other)
        if is_swapped and type(call.arguments[one]) is type(call.arguments[other]):
            yield Clue("misplaced", argument=one, detail=f"it may belong to {other}")


def _labels(text: str) -> frozenset[str]:
    """With the two small words that tell a start from an end."""
    words = set(re.findall(r"[a-z]+", text.casefold()))
    ends = {
        "from": {"from", "origin", "source", "start", "departure"},
        "to": {"to", "destination", "target", "end"},
    }
    return topic(text) | {end for end, signs in ends.items() if words & signs}
