"""Where a field's values should come from, as far as its name and its schema tell."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from random import Random
from typing import Any

import inflection

from reward.grading.grounding.units import CENT, argument_unit
from synth.world.endings import FAKE_BY_ENDING, RANGE_BY_ENDING, VALUES_BY_ENDING, Span, by_ending
from synth.world.fakes import FAKES
from synth.world.patterns import SERIAL, lengthened, pattern_like
from synth.world.schemas import is_list, is_number, is_object, properties_of, simplest
from synth.world.spec import STATUS_FIELDS, Range, ValueSpec
from synth.world.values import draw_value
from toolchat.records import Json
from toolchat.schemas import is_id_field, is_valid, items_of, listed_options, type_of
from toolchat.text.words import split_words

PAST: Range = [-120, 0]
SOON: Range = [0, 45]
AROUND_NOW: Range = [-20, 45]
_MAX_DEPTH, _MAX_NESTED_FIELDS, _MAX_LIST_LENGTH = 4, 4, 10
_SAMPLES = 3
_MAX_SPECS = 300
"""In one field, with all that is nested in it."""
_EXAMPLES_FOLLOW = re.compile(
    r"\b(?:e\.g\.|for example|such as)[,:]? (.{2,200}?)(?:\)|\.\s|\.?$)", re.I | re.M
)
_DATE_WORDS = {"date", "day", "deadline", "dates", "birthday", "dob"}
_MOMENT_WORDS = {"at", "datetime", "timestamp", "since", "until", "created", "updated"}
_FUTURE_WORDS = frozenset("due expires expiry expiration expected deadline departs scheduled next".split())
_MOMENT_ENDINGS = (["date", "time"], ["start", "time"], ["end", "time"])
_PAST_WORDS = {"paid", "sent", "written", "since", "last", "release", "issued", "oldest"}
_RARELY_TRUE = {"deleted", "archived", "livemode", "disabled", "locked", "refunded", "disputed", "restricted"}


MONEY = RANGE_BY_ENDING["amount"]
_CENTS, _SERIAL_NUMBERS = (500, 30_000, 50), (100, 9999, 1)


def believable_spec(name: str, schema: Json) -> ValueSpec | None:
    """Return a source of values that mean something, or None if only the API knows what would."""
    return _SpecFinder(is_needed=False).find(name, schema, 0)


def valid_spec(name: str, schema: Json) -> ValueSpec | None:
    """Return the most believable source of values that the schema accepts, or None if there is none."""
    return _SpecFinder(is_needed=True).find(name, schema, 0)


def fits(spec: ValueSpec, schema: Json) -> bool:
    """Whether the schema accepts a few values from a spec."""
    return all(value is not None and is_valid(value, schema) for value in _samples(spec))


def gives_keys(spec: ValueSpec) -> bool:
    """Whether a spec's values can be the keys of records."""
    return all(type(value) in (str, int) for value in _samples(spec))


def id_spec(noun: str, schema: Json) -> ValueSpec:
    """Return a source of many distinct ids, in the shape of the schema's examples or pattern."""
    schema, prefix = simplest(schema), "".join(split_words(noun))[:3]
    prefixed = ValueSpec(pattern=f"{prefix if prefix and prefix.isascii() else 'id'}_[0-9][A-Za-z0-9]{{7}}")
    candidates = (*_declared_ids(schema), prefixed, ValueSpec(between=[100, 9999]))
    return (
        next((spec for spec in candidates if fits(spec, schema)), None) or valid_spec("", schema) or prefixed
    )


def date_spec(name: str, format: Any) -> ValueSpec:
    """Return a source of moments in the past, in the future or around now, by what the name says."""
    words = set(split_words(name))
    if words & {"birth", "birthday", "dob"}:
        return ValueSpec(days=[-24_000, -7000], format=format)
    if words & _FUTURE_WORDS:
        return ValueSpec(days=SOON, format=format)
    is_past = words & _PAST_WORDS or any(word.endswith("ed") for word in words)
    return ValueSpec(days=PAST if is_past else AROUND_NOW, format=format)


class _SpecFinder:
    """Tries sources from the most believable down. If one `is_needed`, even meaningless ones."""

    def __init__(self, *, is_needed: bool) -> None:
        self._is_needed, self._specs_left = is_needed, _MAX_SPECS

    def find(self, name: str, schema: Json, depth: int) -> ValueSpec | None:
        self._specs_left -= 1
        if self._specs_left < 0 or depth > _MAX_DEPTH:
            return None
        candidates = self._candidates(name, simplest(schema), depth)
        return next((spec for spec in candidates if fits(spec, schema)), None)

    def _candidates(self, name: str, schema: Json, depth: int) -> Iterator[ValueSpec]:
        if options := [option for option in listed_options(schema) if is_valid(option, schema)]:
            yield ValueSpec(values=options)
        elif type_of(schema) == "boolean":
            yield _flag_spec(name, schema)
        elif is_object(schema):
            yield from self._objects(schema, depth)
        elif is_list(schema):
            yield from self._lists(name, schema, depth)
        elif is_number(schema):
            yield from self._numbers(name, schema)
        elif type_of(schema) == "string":
            yield from self._texts(name, schema)

    def _objects(self, schema: Json, depth: int) -> Iterator[ValueSpec]:
        """Yield an object of the required fields or, if there are none, of a few that mean something."""
        properties, required = properties_of(schema), schema.get("required", [])
        found = {name: self.find(name, properties.get(name, {}), depth + 1) for name in required}
        fields = {name: spec for name, spec in found.items() if spec}
        if len(fields) < len(found):
            return
        if not required and depth < 2:
            fields = dict(islice(_believable_scalars(properties), _MAX_NESTED_FIELDS))
        if fields or self._is_needed:
            yield ValueSpec(fields=fields)

    def _lists(self, name: str, schema: Json, depth: int) -> Iterator[ValueSpec]:
        spec = self.find(inflection.singularize(name), _item_schema(schema), depth + 1)
        if (
            spec and f"other_{spec.fake}" in FAKES
        ):  # A record has one person and one place, and a list several.
            spec = ValueSpec(fake=f"other_{spec.fake}")
        if spec and not (spec.length or spec.as_text):
            shortest = min(int(schema.get("minItems", 1)) or 1, _MAX_LIST_LENGTH)
            longest = max(shortest, min(schema.get("maxItems", 2), 2))
            yield spec.model_copy(update={"length": [shortest, longest]})
        if self._is_needed:
            yield ValueSpec(values=[[]])

    def _numbers(self, name: str, schema: Json) -> Iterator[ValueSpec]:
        examples = [value for value in schema.get("examples", []) if value is not None]
        if schema.get("format") == "unix-time" or _last_word(name) in (*_MOMENT_WORDS, "ts", "date"):
            yield date_spec(name, "unix-time")
        if len(examples) > 1:
            yield ValueSpec(values=examples)
        usual, is_bounded = _usual_span(name, schema), "maximum" in schema or "exclusiveMaximum" in schema
        if usual or is_bounded or self._is_needed:
            yield _range_spec(usual or (1, 100 if is_bounded else 12, 1), schema, is_guess=not usual)
            yield from (ValueSpec(values=[value]) for value in (*examples, schema.get("minimum", 0)))

    def _texts(self, name: str, schema: Json) -> Iterator[ValueSpec]:
        if is_id_field(name) and _last_word(name) not in ("uri", "uris"):
            if self._is_needed:
                yield id_spec(" ".join(split_words(name)[:-1]), schema)
            return
        yield from _believable_texts(name, schema)
        if self._is_needed:
            yield from _any_texts(name, schema)


def _samples(spec: ValueSpec) -> Iterable[Any]:
    if spec.values and not spec.length:
        return spec.values
    rng = Random(0)
    return (draw_value(spec, rng) for _ in range(_SAMPLES))


def _last_word(name: str) -> str:
    return "".join(split_words(name)[-1:])


def _declared_ids(schema: Json) -> Iterator[ValueSpec]:
    examples = [text.partition(",")[0] for text in schema.get("examples", []) if isinstance(text, str)]
    if examples and SERIAL.search(examples[0]):
        yield ValueSpec(pattern=pattern_like(examples[0]))
    if len(examples) > 1:
        yield ValueSpec(values=examples)
    if schema.get("format") == "uuid":
        yield ValueSpec(fake="uuid")
    if "pattern" in schema:
        yield ValueSpec(pattern=lengthened(schema["pattern"]))


def _flag_spec(name: str, schema: Json) -> ValueSpec:
    """Return a flag's values. The first is the one that a new record starts with."""
    if name.lower() in ("ok", "success"):  # A call that fails gives an error instead.
        return ValueSpec(values=[True])
    if _RARELY_TRUE.intersection(split_words(name)):
        return ValueSpec(values=[False])
    return ValueSpec(values=[True, False] if schema.get("default") else [False, True])


def _believable_scalars(properties: Json) -> Iterator[tuple[str, ValueSpec]]:
    for name, child in properties.items():
        is_scalar = type_of(simplest(child)) in ("string", "integer", "number")
        if is_scalar and (spec := believable_spec(name, child)):
            yield name, spec


def _item_schema(schema: Json) -> Json:
    """Return the schema of a list's items, with the list's own hints, since those usually speak of them."""
    hints = {key: schema[key] for key in ("description", "format") if key in schema}
    examples = [
        item for example in schema.get("examples", []) if isinstance(example, list) for item in example
    ]
    return ({"examples": examples} if examples else {}) | hints | items_of(schema)


def _usual_span(name: str, schema: Json) -> Span | None:
    if is_id_field(name):
        return _SERIAL_NUMBERS
    usual = by_ending(split_words(name), RANGE_BY_ENDING)
    is_in_cents = usual == MONEY and type_of(schema) == "integer" and argument_unit(name, schema) == CENT
    return _CENTS if is_in_cents else usual


def _range_spec(usual: Span, schema: Json, *, is_guess: bool) -> ValueSpec:
    """Return the usual range of such numbers, within the schema's. One with close bounds may know better."""
    (low, high, step), is_whole = usual, type_of(schema) == "integer"
    step = schema.get("multipleOf") or (max(int(step), 1) if is_whole else step)
    floor = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf) + step)
    ceiling = schema.get("maximum", schema.get("exclusiveMaximum", math.inf) - step)
    width, is_share = high - low, ceiling <= 1
    if ceiling - floor <= 10 * width and (is_guess or is_share or usual == MONEY):
        low, high = floor, ceiling
        step = 0.01 if is_share and not is_whole else step
    elif high < floor:
        low, high = floor, floor + width
    elif low > ceiling:
        low, high = ceiling - width, ceiling
    bounds = sorted([max(low, floor), min(high, ceiling)])
    return ValueSpec(between=[int(bound) for bound in bounds] if is_whole else bounds, step=step)


def _believable_texts(name: str, schema: Json) -> Iterator[ValueSpec]:
    known, placeholders = list(_known_kinds(name, schema)), ("string", "", name, name.lower())
    examples = [
        text for text in schema.get("examples", []) if isinstance(text, str) and text not in placeholders
    ]
    if not (examples or known):
        examples = _examples_in_prose(schema.get("description", ""))
    if len(examples) > 1 and not (known and known[0].days):
        yield ValueSpec(values=examples)
    yield from known  # Before a single example, which would be every record's value.
    for example in examples[:1]:
        if " " not in example and SERIAL.search(example):
            yield ValueSpec(pattern=pattern_like(example))
        yield ValueSpec(values=[example])


def _any_texts(name: str, schema: Json) -> Iterator[ValueSpec]:
    """Yield texts that may fit, though they mean nothing."""
    last = _last_word(name)
    if "pattern" in schema:
        yield ValueSpec(pattern=lengthened(schema["pattern"]))
    if last in ("code", "number"):
        yield ValueSpec(pattern="[A-Z]{3}[0-9]{4}")
    elif last in ("key", "token", "secret", "password", "hash", "sha"):
        yield ValueSpec(pattern="[a-f0-9]{12}")
    elif last in STATUS_FIELDS:
        yield ValueSpec(values=["active"])
    yield ValueSpec(fake="title")
    yield ValueSpec(pattern=f"[A-Z]{{{min(int(schema.get('minLength', 2)), 200)}}}")


def _known_kinds(name: str, schema: Json) -> Iterator[ValueSpec]:
    """Yield the everyday kinds of text that a format, a description or a name points to."""
    words, described = split_words(name), split_words(schema.get("description", "")[:200])
    if moment := _moment_spec(name, schema):
        yield moment
    if fake := _fake_kind(words, described, schema.get("format", "")):
        yield ValueSpec(fake=fake)
    if values := by_ending(words, VALUES_BY_ENDING):
        yield ValueSpec(values=values)
    is_money = not fake and {"price", "cost", "amount"}.intersection(described[:3])
    if usual := by_ending(words, RANGE_BY_ENDING) or (MONEY if is_money else None):
        yield _range_spec(usual, {}, is_guess=False).model_copy(update={"as_text": True})


def _moment_spec(name: str, schema: Json) -> ValueSpec | None:
    words, last, description = split_words(name), _last_word(name), schema.get("description", "")
    if schema.get("format") in ("date", "date-time", "time"):
        return date_spec(name, schema["format"])
    if last in _MOMENT_WORDS or words[-2:] in _MOMENT_ENDINGS:
        is_time_of_day = "HH:MM" in description and "YYYY" not in description
        return date_spec(name, "time" if is_time_of_day else "date-time")
    if _DATE_WORDS.intersection([*words[:1], last]) or (len(words) > 1 and last == "on"):
        return date_spec(name, "date")
    return ValueSpec(days=[0, 0], format="time") if last == "time" else None


def _fake_kind(words: list[str], described: list[str], format: str) -> str | None:
    fake = by_ending(split_words(format), FAKE_BY_ENDING) or by_ending(words, FAKE_BY_ENDING)
    if words[:2] == ["address", "of"]:
        return "address"
    if fake in (None, "city") and "city" in (*words, *described[:4]):
        return "other_city" if "to" in words else "city"
    if fake == "country" and {"iso", "letter", "alpha"}.intersection(described):
        return "country_code"
    return "currency_in_lower_case" if fake == "currency" and "lowercase" in described else fake


def _examples_in_prose(description: str) -> list[str]:
    """Return those in "such as 'red' or 'blue'", or in "(e.g., red, blue)"."""
    if not (found := _EXAMPLES_FOLLOW.search(description)):
        return []
    listed = re.findall(r"[`'\"]([^`'\"=]+)[`'\"]", found[1]) or re.split(r",| or ", found[1])
    return [text.strip() for text in listed if re.fullmatch(r"(?! ?etc)[\w /:@+.-]{2,40}", text)]
