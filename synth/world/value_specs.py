"""Where a field's values should come from, as far as its name and its schema tell."""

import re
import string
from collections.abc import Iterator, Mapping
from random import Random
from typing import Any, TypeVar

import inflection

from reward.grading.grounding.units import CENT, argument_unit
from synth.world.fakes import FAKES
from synth.world.schemas import is_list, is_object, properties_of, simplest
from synth.world.spec import ValueSpec
from synth.world.values import draw_value
from toolchat.records import Json
from toolchat.schemas import is_id_field, is_valid, items_of, listed_options, type_of
from toolchat.text.words import split_words

T = TypeVar("T")

PAST, SOON, AROUND_NOW = [-120, 0], [1, 45], [-20, 45]
_MAX_DEPTH, _MAX_NESTED_FIELDS, _MAX_LIST_LENGTH = 4, 4, 10
_MAX_SPECS = 300
"""In one field, with all that is nested in it."""
_SERIAL = re.compile(r"\d{3,}$|(?=[A-Za-z]*\d)[A-Za-z0-9]{12,}")
_EXAMPLES_FOLLOW = re.compile(
    r"\b(?:e\.g\.|for example|such as)[,:]? (.{2,200}?)(?:\)|\.\s|\.?$)", re.I | re.M
)
_DATE_WORDS = {"date", "day", "deadline", "dates", "on", "birthday", "dob"}
_MOMENT_WORDS = {"at", "datetime", "timestamp", "since", "until", "created", "updated"}
_FUTURE_WORDS = {
    "due",
    "expires",
    "expiry",
    "expiration",
    "expected",
    "deadline",
    "departs",
    "scheduled",
    "next",
}
_PAST_WORDS = {"paid", "sent", "written", "since", "last", "release", "issued", "oldest"}
_RARELY_TRUE = {"deleted", "archived", "livemode", "disabled", "locked", "refunded", "disputed", "restricted"}


def _table(*rows: tuple[str, T]) -> dict[str, T]:
    return {name: value for names, value in rows for name in names.split(", ")}


_FAKE_BY_ENDING = _table(
    ("email, email address", "email"),
    ("phone, phone number, mobile, caller id", "phone"),
    ("url, uri, href, link, permalink, website, webhook, callback, image", "url"),
    ("domain, domain name, host, hostname", "host"),
    ("ip, ip address, ipv4", "ip_address"),
    ("uuid", "uuid"),
    ("full name, real name, customer name, contact name", "person"),
    ("author, recipient, recipient name, passenger, guest, attendee", "other_person"),
    ("first name, given name", "first_name"),
    ("last name, family name, surname", "last_name"),
    ("username, user name, login, handle, owner", "username"),
    ("assignee, reviewer", "other_username"),
    ("company, company name, organization, business name, publisher", "company"),
    ("street, street address, line1", "street"),
    ("address", "address"),
    ("city, locality, town, location, origin", "city"),
    ("destination, destination city", "other_city"),
    ("region, province", "region"),
    ("postal code, postcode, zip, zip code", "postal_code"),
    ("country", "country"),
    ("country code, iso country, market", "country_code"),
    ("currency, currency code", "currency"),
    ("timezone, time zone, tz", "timezone"),
    ("name, title, nickname", "title"),
    ("description, note, notes, reason, summary, purpose, topic", "note"),
    ("subject", "subject"),
    ("body, message, text, content, comment", "message"),
    ("q, query, search, keyword, term, category, tag, label, folder", "topic"),
    ("repo, slug", "slug"),
    ("branch, head", "branch"),
    ("file, filename, file name", "file_name"),
    ("path", "path"),
)
_VALUES_BY_ENDING: dict[str, list[Any]] = _table(
    ("language, language code, locale", ["en-US", "en-GB", "de-DE", "fr-FR", "es-MX"]),
    ("base", ["main", "develop"]),
)
_RANGE_BY_ENDING: dict[str, tuple[float, float, float]] = _table(
    ("limit, page size, per page, max results", (2, 5, 1)),
    ("quantity, guests, passengers, seats, rooms, nights, replicas, attempts", (1, 6, 1)),
    ("amount, price, total, subtotal, cost, budget, rate, fee, balance", (10, 600, 0.5)),
    ("percent, percentage, volume, popularity", (5, 90, 5)),
    ("minutes, seconds, duration, timeout, time limit, ttl", (15, 120, 15)),
    ("duration ms, position ms, progress ms", (90_000, 360_000, 1000)),
    ("days, hours", (1, 14, 1)),
    ("size, capacity, points, count", (5, 400, 5)),
    ("height, width", (300, 640, 20)),
    ("weight, kg", (1, 30, 0.5)),
    ("rating, stars", (2.5, 5, 0.1)),
    ("exp year", (2027, 2031, 1)),
    ("year", (2015, 2026, 1)),
    ("month", (1, 12, 1)),
    ("age", (18, 70, 1)),
    ("latitude, lat", (25, 60, 0.001)),
    ("longitude, lon, lng", (-120, 20, 0.001)),
)
MONEY = _RANGE_BY_ENDING["amount"]


def believable_spec(name: str, schema: Json) -> ValueSpec | None:
    """Return a source of values that mean something, or None if only the API knows what would."""
    return _SpecFinder(is_needed=False).find(name, schema, 0)


def valid_spec(name: str, schema: Json) -> ValueSpec | None:
    """Return the most believable source of values that the schema accepts, or None if there is none."""
    return _SpecFinder(is_needed=True).find(name, schema, 0)


def fits(spec: ValueSpec, schema: Json) -> bool:
    """Whether the schema accepts a few values from a spec."""
    rng = Random(0)
    values = spec.values if spec.values and not spec.length else (draw_value(spec, rng) for _ in range(3))
    return all(value is not None and is_valid(value, schema) for value in values)


def id_spec(noun: str, schema: Json) -> ValueSpec:
    """Return a source of many distinct ids, in the shape of the schema's examples or pattern."""
    schema, prefix = simplest(schema), "".join(split_words(noun))[:3] or "id"
    examples = [text.split(",")[0] for text in schema.get("examples", []) if isinstance(text, str)]
    options = [
        *(ValueSpec(pattern=_shape_of(example)) for example in examples[:1] if _SERIAL.search(example)),
        *([ValueSpec(values=examples)] if len(examples) > 1 else []),
        *([ValueSpec(fake="uuid")] if schema.get("format") == "uuid" else []),
        *([ValueSpec(pattern=_lengthened(schema["pattern"]))] if "pattern" in schema else []),
        ValueSpec(pattern=f"{prefix if prefix.isascii() else 'id'}_[0-9][A-Za-z0-9]{{7}}"),
        ValueSpec(between=[100, 9999]),
    ]
    return next((spec for spec in options if fits(spec, schema)), valid_spec("", schema) or options[-2])


def date_spec(name: str, format: Any) -> ValueSpec:
    """Return a source of moments in the past, in the future or around now, by what the name says."""
    words = split_words(name)
    if {"birth", "birthday", "dob"} & {*words}:
        return ValueSpec(days=[-24_000, -7000], format=format)
    is_past = _PAST_WORDS & {*words} or any(word.endswith("ed") for word in words)
    return ValueSpec(
        days=SOON if _FUTURE_WORDS & {*words} else PAST if is_past else AROUND_NOW, format=format
    )


class _SpecFinder:
    def __init__(self, *, is_needed: bool) -> None:
        self._is_needed, self._specs_left = is_needed, _MAX_SPECS

    def find(self, name: str, schema: Json, depth: int) -> ValueSpec | None:
        self._specs_left -= 1
        if self._specs_left < 0 or depth > _MAX_DEPTH:
            return None
        return next(
            (spec for spec in self._candidates(name, simplest(schema), depth) if fits(spec, schema)), None
        )

    def _candidates(self, name: str, schema: Json, depth: int) -> Iterator[ValueSpec]:
        kind = type_of(schema)
        if options := [option for option in listed_options(schema) if is_valid(option, schema)]:
            yield ValueSpec(values=options)
        elif kind == "boolean":
            is_rare = _RARELY_TRUE & {*split_words(name)}
            yield ValueSpec(
                values=[False] if is_rare else [True, False] if schema.get("default") else [False, True]
            )
        elif is_object(schema):
            yield from self._objects(schema, depth)
        elif is_list(schema):
            yield from self._lists(name, schema, depth)
        elif kind in ("integer", "number"):
            yield from self._numbers(name, schema)
        elif kind == "string":
            yield from self._texts(name, schema)

    def _objects(self, schema: Json, depth: int) -> Iterator[ValueSpec]:
        properties, required = properties_of(schema), schema.get("required", [])
        fields = {name: self.find(name, properties.get(name, {}), depth + 1) for name in required}
        if not required and depth < 2:
            optional = ((name, believable_spec(name, child)) for name, child in _scalars(properties))
            fields = dict([found for found in optional if found[1]][:_MAX_NESTED_FIELDS])
        if all(fields.values()) and (fields or self._is_needed):
            yield ValueSpec(fields={name: spec for name, spec in fields.items() if spec})

    def _lists(self, name: str, schema: Json, depth: int) -> Iterator[ValueSpec]:
        # A list's description and format usually speak of its items.
        item = {key: schema[key] for key in ("description", "format") if key in schema} | items_of(schema)
        listed = [
            value for values in schema.get("examples", []) if isinstance(values, list) for value in values
        ]
        spec = self.find(
            inflection.singularize(name), ({"examples": listed} if listed else {}) | item, depth + 1
        )
        shortest = min(int(schema.get("minItems", 1)) or 1, _MAX_LIST_LENGTH)
        if spec and f"other_{spec.fake}" in FAKES:
            spec = ValueSpec(fake=f"other_{spec.fake}")
        if spec and not spec.length and not spec.as_text:
            yield spec.model_copy(
                update={"length": [shortest, max(shortest, min(schema.get("maxItems", 2), 2))]}
            )
        if self._is_needed:
            yield ValueSpec(values=[[]])

    def _numbers(self, name: str, schema: Json) -> Iterator[ValueSpec]:
        words, examples = (
            split_words(name),
            [value for value in schema.get("examples", []) if value is not None],
        )
        if schema.get("format") == "unix-time" or {*words[-1:]} & {*_MOMENT_WORDS, "ts", "date"}:
            yield date_spec(name, "unix-time")
        if len(examples) > 1:
            yield ValueSpec(values=examples)
        usual = _by_ending(words, _RANGE_BY_ENDING)
        if usual == MONEY and type_of(schema) == "integer" and argument_unit(name, schema) == CENT:
            usual = (500, 30_000, 50)
        if is_id_field(name):
            usual = (100, 9999, 1)
        is_bounded = bool(schema.keys() & {"maximum", "exclusiveMaximum"})
        if usual or is_bounded or self._is_needed:
            yield _range_spec(usual or (1, 100 if is_bounded else 12, 1), schema, is_guess=not usual)
            yield from (ValueSpec(values=[value]) for value in (*examples, schema.get("minimum", 0)))

    def _texts(self, name: str, schema: Json) -> Iterator[ValueSpec]:
        words, description = split_words(name), schema.get("description", "")
        examples = [text for text in schema.get("examples", []) if isinstance(text, str)]
        examples = [text for text in examples if text not in ("string", "", name, name.lower())]
        known = list(_known_kinds(name, schema))
        if is_id_field(name) and words[-1] not in ("uri", "uris"):
            yield from [id_spec(" ".join(words[:-1]), schema)] if self._is_needed else []
            return
        examples = examples or ([] if known else _examples_in_prose(description))
        # One example would be every record's value, so a known kind goes before it.
        if len(examples) > 1 and not (known and known[0].days):
            yield ValueSpec(values=examples)
        yield from known
        for example in examples[:1]:
            is_serial = " " not in example and _SERIAL.search(example)
            yield from [ValueSpec(pattern=_shape_of(example))] if is_serial else []
            yield ValueSpec(values=[example])
        if not self._is_needed:
            return
        if "pattern" in schema:
            yield ValueSpec(pattern=_lengthened(schema["pattern"]))
        if {*words[-1:]} & {"key", "token", "code", "number", "secret", "password", "hash", "sha"}:
            yield ValueSpec(
                pattern="[a-f0-9]{12}" if words[-1] not in ("code", "number") else "[A-Z]{3}[0-9]{4}"
            )
        if {*words[-1:]} & {"status", "state"}:
            yield ValueSpec(values=["active"])
        yield ValueSpec(fake="title")
        yield ValueSpec(pattern=f"[A-Z]{{{min(int(schema.get('minLength', 2)), 200)}}}")


def _known_kinds(name: str, schema: Json) -> Iterator[ValueSpec]:
    """Yield the everyday kinds of text that a format, a description or a name points to."""
    words, format, description = split_words(name), schema.get("format", ""), schema.get("description", "")
    described = split_words(description[:200])
    if format in ("date", "date-time", "time"):
        yield date_spec(name, format)
    elif {*words[-1:]} & _MOMENT_WORDS or words[-2:] in (
        ["date", "time"],
        ["start", "time"],
        ["end", "time"],
    ):
        yield date_spec(name, "time" if "HH:MM" in description and "YYYY" not in description else "date-time")
    elif {*words[-1:], *words[:1]} & _DATE_WORDS - {"on"} or words[1:][-1:] == ["on"]:
        yield date_spec(name, "date")
    elif words[-1:] == ["time"]:
        yield ValueSpec(days=[0, 0], format="time")
    fake = _by_ending(split_words(format), _FAKE_BY_ENDING) or _by_ending(words, _FAKE_BY_ENDING)
    if words[:1] == ["address"] and words[1:2] == ["of"]:
        fake = "address"
    elif fake in (None, "city") and ("city" in words or "city" in described[:4]):
        fake = "other_city" if "to" in words else "city"
    elif fake == "country" and {"iso", "letter", "alpha"} & {*described}:
        fake = "country_code"
    elif fake == "currency" and "lowercase" in described:
        fake = "currency_in_lower_case"
    if fake:
        yield ValueSpec(fake=fake)
    if values := _by_ending(words, _VALUES_BY_ENDING):
        yield ValueSpec(values=values)
    is_money = not fake and {*described[:3]} & {"price", "cost", "amount"}
    if usual := _by_ending(words, _RANGE_BY_ENDING) or (MONEY if is_money else None):
        yield _range_spec(usual, {}, is_guess=False).model_copy(update={"as_text": True})


def _range_spec(usual: tuple[float, float, float], schema: Json, *, is_guess: bool) -> ValueSpec:
    """Return the usual range of such numbers. A schema that gives both its bounds knows better."""
    low, high, step = usual
    step = schema.get("multipleOf") or (max(int(step), 1) if type_of(schema) == "integer" else step)
    floor = schema.get("minimum", schema.get("exclusiveMinimum", -1e15) + step)
    ceiling = schema.get("maximum", schema.get("exclusiveMaximum", 1e15) - step)
    is_narrow = ceiling - floor <= 10 * (high - low)
    if is_narrow and (is_guess or usual == MONEY or ceiling <= 1):
        low, high, step = floor, ceiling, 0.01 if ceiling <= 1 and type_of(schema) == "number" else step
    elif high < floor or low > ceiling:
        low, high = (floor, floor + high - low) if high < floor else (ceiling - high + low, ceiling)
    bounds = [max(low, floor), min(high, ceiling)]
    if type_of(schema) == "integer":
        bounds = [int(bound) for bound in bounds]
    return ValueSpec(between=bounds, step=step)


def _by_ending(words: list[str], table: Mapping[str, T]) -> T | None:
    """The longest ending wins: `domain name` before `name`. In `number of seats`, that is `seats`."""
    words = words[: words.index("in")] if "in" in words[1:-1] and words[-1] not in table else words
    endings = (" ".join(words[start:]) for start in range(len(words)))
    return next((table[ending] for ending in endings if ending in table), None)


def _scalars(properties: Mapping[str, Json]) -> Iterator[tuple[str, Json]]:
    for name, child in properties.items():
        if type_of(simplest(child)) in ("string", "integer", "number"):
            yield name, child


def _examples_in_prose(description: str) -> list[str]:
    """Return those in "such as 'AAPL' or 'MSFT'", or in "(e.g., rock, jazz)"."""
    if not (found := _EXAMPLES_FOLLOW.search(description)):
        return []
    listed = re.findall(r"[`'\"]([^`'\"=]+)[`'\"]", found[1]) or re.split(r",| or ", found[1])
    return [text.strip() for text in listed if re.fullmatch(r"(?! ?etc)[\w /:@+.-]{2,40}", text)]


def _shape_of(example: str) -> str:
    """Return a pattern for ids like this one: `ORD-[0-9]{5}` for `ORD-48213`."""
    pattern, position = "", 0
    for serial in _SERIAL.finditer(example[:200]):
        ranges = {
            "0-9": string.digits,
            "a-f": "abcdef",
            "a-z": string.ascii_lowercase[6:],
            "A-Z": string.ascii_uppercase,
        }
        used = [name for name, characters in ranges.items() if {*characters} & {*serial[0]}]
        alphabet = "".join(name for name in used if name != "a-f" or "a-z" not in used)
        pattern += f"{_literal(example[position : serial.start()])}[{alphabet}]{{{len(serial[0])}}}"
        position = serial.end()
    return pattern + _literal(example[position:200])


def _literal(text: str) -> str:
    return re.escape(text).replace(r"\-", "-")


def _lengthened(pattern: str) -> str:
    """Return a pattern whose open-ended runs are long enough for ids to differ.

    Of several first letters it keeps one, since another tool may accept fewer: `C` for `^[CGD]`.
    """
    pattern = re.sub(r"^\^\[([A-Z])[A-Z]{1,3}\]", r"^\1", pattern)
    return re.sub(r"\{[0-7],\}", "{8}", pattern)
