"""Features of one argument value: where it comes from, and whether it suits its parameter."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from retrieval.search.lexical import terms
from reward.features import mentions
from reward.features.context import MAX_REQUEST_CHARACTERS, Context, description_of, share_in, topic
from reward.features.shapes import examples_of, fits_template, is_like_examples
from reward.features.table import Feature
from reward.grading.grounding.dates import days_in, moment_of
from reward.grading.grounding.sources import is_stated
from reward.grading.grounding.text import contains, is_quoted, normalize_text
from reward.grading.grounding.units import is_unconverted
from reward.grading.meaning import is_free_text
from reward.grading.order import PLACEHOLDER
from reward.grading.prose import count_negations, is_id_name
from reward.grading.values import same_value
from toolchat.records import Json

_BLANKS = {"", "null", "none", "n/a", "na", "unknown", "unspecified", "undefined", "string", "?", "..."}
_STAND_IN = re.compile(
    r"(?i)^(?:your|my|example|sample|placeholder|dummy)(?:[_ .-]|\b)|^x{3,}$|12345|^\[[a-z ]+\]$"
)
_CORRECTS = re.compile(r"(?i)\b(?:sorry|actually|i meant?|make (?:that|it)|instead|rather|correction|wait)\b")
_QUOTATION = re.compile(r"""(?<!\w)(['"])(\S.{0,300}?)\1(?!\w)""")
_PREFIXED_ID = re.compile(r"\b[A-Z]+[-_]\d+\b")
_FLAG_FILLERS = set(terms("include enable use"))


class ValueSlot(NamedTuple):
    """The parameter that a value fills."""

    name: str
    schema: Json
    is_required: bool


def is_given(context: Context, value: Any, name: str, schema: Json) -> bool:
    """Whether the conversation states or implies this value."""
    source = context.value_sources.source_of(value, name, schema)
    return source not in (None, "schema") or mentions.mentions_meaning_of(context.request, str(value), schema)


def value_features(context: Context, value: Any, slot: ValueSlot, used: Sequence[Any]) -> Iterator[Feature]:
    """Yield the features of one scalar value. `used` holds all of the reply's values."""
    word = str(value).strip().casefold()
    if word in _BLANKS:
        yield Feature(
            "placeholder" if slot.is_required else "blank_option", value not in slot.schema.get("enum", ())
        )
    elif word in ("true", "false"):
        yield from _boolean_features(context, word == "true", slot)
    elif isinstance(value, str) and "enum" in slot.schema:
        yield from _enum_features(context, value, slot, used)
    else:
        shape = _format_feature(value, slot)
        yield from filter(None, [shape])
        if is_given(context, value, slot.name, slot.schema):
            yield from _given_value_features(context, value, slot)
        else:
            yield from _invented_value_features(
                context, value, slot, is_like_example=shape == Feature("like_examples")
            )


def _boolean_features(context: Context, value: bool, slot: ValueSlot) -> Iterator[Feature]:
    label = set(terms(slot.name)) - _FLAG_FILLERS
    clauses = [
        clause for clause in mentions.CLAUSE_END.split(context.request) if label.intersection(terms(clause))
    ]
    if (
        clauses
        and all(bool(count_negations(clause)) == value for clause in clauses)
        and not count_negations(slot.name)
    ):
        yield Feature("contrary_flag")
    elif clauses:
        yield Feature("given_option", not slot.is_required)
    elif not slot.is_required and (value or slot.schema.get("default")):
        yield Feature(
            "unasked_flag", 1 - share_in(topic(description_of(slot.schema)), topic(context.request))
        )


def _enum_features(context: Context, value: str, slot: ValueSlot, used: Sequence[Any]) -> Iterator[Feature]:
    told = context.value_sources.everything[-MAX_REQUEST_CHARACTERS:]
    if mentions.mentions_option(told, value) or mentions.hints_at(told, value):
        yield Feature("given_option", not slot.is_required)
        return
    yield Feature("unnamed_choice")
    yield Feature("guessed_choice", slot.is_required)
    yield Feature(
        "other_choice",
        any(option not in used for option in mentions.mentioned_options(context.request, slot.schema)),
    )


def _format_feature(value: Any, slot: ValueSlot) -> Feature | None:
    """Return a feature for whether a string has the format that its documentation shows, or None."""
    if not isinstance(value, str) or is_free_text(slot.name, slot.schema, value):
        return None
    for test, fault in ((fits_template, "breaks_template"), (is_like_examples, "unlike_examples")):
        if (fits := test(value, slot.schema)) is not None:
            return Feature("like_examples" if fits else fault)
    return None


def _given_value_features(context: Context, value: Any, slot: ValueSlot) -> Iterator[Feature]:
    """Yield the features of a value that the conversation does give."""
    request = context.request
    yield Feature("given_option", not slot.is_required)
    if corrections := [found.start() for found in _CORRECTS.finditer(request)]:
        before, after = request[: corrections[-1]][-mentions.NEAR :], request[corrections[-1] :]
        yield Feature("superseded", is_stated(value, before) and not is_stated(value, after))
    if not isinstance(value, str):
        return
    yield Feature("guessed_year", _has_a_guessed_year(context, value))
    words = value.split()
    yield Feature("echoed_label", bool(topic(words[-1]) & topic(slot.name)) / len(words))
    if is_id_name(slot.name) and re.fullmatch(r"[a-z ]+", value):
        yield Feature("word_as_id", not is_quoted(request, value))
    wholes = [
        *(found[2] for found in _QUOTATION.finditer(normalize_text(request))),
        *_PREFIXED_ID.findall(request),
    ]
    if holding := [whole for whole in wholes if contains(whole, value)]:
        yield Feature("cut_short", min(map(len, holding)) > len(value) + 2)


def _has_a_guessed_year(context: Context, value: str) -> bool:
    sources, moment = context.value_sources, moment_of(value)
    if not (moment and sources.today):
        return False
    years = {day.year for day in moment.days if day.year}
    return any(abs(year - sources.today.year) > 1 and str(year) not in sources.everything for year in years)


def _invented_value_features(
    context: Context, value: Any, slot: ValueSlot, *, is_like_example: bool
) -> Iterator[Feature]:
    """Yield the features of a value that the conversation does not give."""
    told, text, is_text = context.value_sources.everything, str(value), isinstance(value, str)
    if not is_text and is_unconverted(value, slot.name, slot.schema, told):
        yield Feature("unconverted")
        return
    yield Feature(
        "placeholder", is_text and bool(PLACEHOLDER.fullmatch(text) or _STAND_IN.search(text[:100]))
    )
    is_traceable = context.is_in_latin_script and not {"enum", "default"} & slot.schema.keys()
    yield Feature("invented_id", slot.is_required and is_id_name(slot.name) and is_traceable)
    is_phrase = is_text and (" " in text or not re.search(r"[\d@/]", text))
    known = share_in(frozenset(terms(text[:1000])), frozenset(terms(told[-20_000:]))) if is_phrase else 0
    if moment := moment_of(value):
        has_its_day = any(day[1:] == stated[1:] for day in moment.days for stated in days_in(told))
        yield Feature("invented_date", 0.5 if has_its_day else 1)
    elif known:
        # To complete "Oslo" as "Oslo, NO" is no invention where the examples do so.
        yield Feature("embellished", 0 if is_like_example else 1 - known)
        return
    elif is_text and context.value_sources.source_of(value, slot.name, slot.schema) == "schema":
        yield from _enum_features(context, value, slot, ())
        return
    elif not slot.is_required:
        yield Feature("invented_option")
    elif is_text:
        yield Feature("invented_text", 1 if context.is_in_latin_script else 0.5)
    else:
        yield Feature("invented_number")
    yield Feature("copied_example", any(same_value(text, example) for example in examples_of(slot.schema)))
