"""One value for one schema: the most believable source that the schema accepts."""

import re
import string
from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from itertools import islice
from random import Random
from typing import Any

import inflection

from reward.grading.grounding.units import CENT, argument_unit
from synth.values.kinds import NUMBER_KINDS, TEXT_KINDS, Scene, kind_of
from synth.values.patterns import draw_matching
from toolchat.records import Json
from toolchat.schemas import is_id_field, is_valid, items_of, type_of
from toolchat.text.words import split_words

MAX_LIST_LENGTH = 10
_ATTEMPTS = 4
_MAX_DRAWS = 2000
"""For one value. Each level of a nested schema multiplies them, by its length or by its attempts."""
_MAX_ID_LENGTH = 200

_OPTIONS_FOLLOW = re.compile(
    r"\b(?:can be|one of|either|(?:valid|possible|allowed) \w+)\b(.{0,200})", re.I | re.S
)
_EXAMPLES_FOLLOW = re.compile(
    r"\b(?:e\.g\.|for example|such as)[,:]? (.{2,200}?)(?:\)|\.\s|\.?$)", re.I | re.M
)
_QUOTED = re.compile(r"[`'\"]([\w.+-]{1,30})[`'\"]")
_SERIAL = re.compile(r"\d{3,}$|(?=[A-Za-z]*\d)[A-Za-z0-9]{12,}")


def draw(name: str, schema: Json, scene: Scene, *, required: bool) -> Any:
    """A value, or None. An optional parameter gets none rather than a made-up one that means nothing."""
    return _draw(name, schema, scene, required, iter(range(_MAX_DRAWS)))


def _draw(name: str, schema: Json, scene: Scene, required: bool, budget: Iterator[int]) -> Any:
    repeated = None
    for _ in islice(budget, _ATTEMPTS):
        for value in _candidates(name, schema, scene, required, budget):
            if value in (None, "", [], {}) or not is_valid(value, schema):
                continue
            if isinstance(value, bool) or value not in scene.used:
                scene.used.append(value)
                return value
            repeated = value  # A flight from a city to itself is valid, and a last resort.
            break
    return repeated


def listed_options(schema: Json) -> list[Any]:
    """The values of an enum, or those that the description lists: "Can be: `daily` or `monthly`"."""
    if "const" in schema or "enum" in schema:
        return [option for option in schema.get("enum", [schema.get("const")]) if option not in (None, "")]
    listing = _OPTIONS_FOLLOW.search(schema.get("description", ""))
    options = _QUOTED.findall(re.split(r"\.\s", listing[1])[0]) if listing else []
    return options if len(options) > 1 and type_of(schema) == "string" else []


def _candidates(
    name: str, schema: Json, scene: Scene, required: bool, budget: Iterator[int]
) -> Iterator[Any]:
    rng, kind = scene.rng, type_of(schema)
    if options := listed_options(schema):
        unusual = [option for option in options if option != schema.get("default")]
        yield rng.choice(options if required else unusual or options)
    elif "anyOf" in schema and "properties" not in schema:
        shared = {key: value for key, value in schema.items() if key != "anyOf"}
        for branch in schema["anyOf"]:
            yield from _candidates(name, shared | branch, scene, required, budget)
    elif kind == "boolean":
        yield not schema["default"] if "default" in schema and not required else rng.random() < 0.6
    elif kind == "object":
        yield _object(schema, scene, required, budget)
    elif kind == "array":
        yield _list(name, schema, scene, required, budget)
    elif kind in ("integer", "number"):
        yield from _numbers(name, schema, scene, required)
    elif kind == "string":
        yield from _texts(name, schema, scene, required)


def _object(schema: Json, scene: Scene, required: bool, budget: Iterator[int]) -> Json | None:
    properties, needed = schema.get("properties", {}), schema.get("required", [])
    names = [name for name in properties if name in needed] or list(properties)[:2]
    drawn = {
        name: _draw(name, properties[name], scene, required and (name in needed or not needed), budget)
        for name in names
    }
    return {name: value for name, value in drawn.items() if value is not None} or None


def _list(name: str, schema: Json, scene: Scene, required: bool, budget: Iterator[int]) -> list[Any]:
    examples = [each for each in schema.get("examples", []) if isinstance(each, list) and 0 < len(each) <= 4]
    if examples and "examples" not in items_of(schema):
        return list(scene.rng.choice(examples))
    # A list's description and format usually speak of its items.
    item = {key: schema[key] for key in ("description", "format") if key in schema} | items_of(schema)
    length = max(schema.get("minItems", 1), min(scene.rng.randint(1, 2), schema.get("maxItems", 2)))
    singular = inflection.singularize(name)
    drawn = [_draw(singular, item, scene, required, budget) for _ in range(min(int(length), MAX_LIST_LENGTH))]
    return [value for at, value in enumerate(drawn) if value is not None and value not in drawn[:at]]


def _numbers(name: str, schema: Json, scene: Scene, required: bool) -> Iterator[Any]:
    words, rng, examples = split_words(name), scene.rng, schema.get("examples", [])
    maker = kind_of(words, NUMBER_KINDS)
    if schema.get("format") == "unix-time" and required:
        yield int(datetime.combine(scene.later(timedelta(days=7)), time(), UTC).timestamp())
    if len(examples) > 1:
        yield rng.choice(examples)
    if maker and argument_unit(name, schema) == CENT:
        yield round(100 * maker(scene))
    if maker:
        yield int(maker(scene)) if type_of(schema) == "integer" else maker(scene)
    if is_id_field(name):
        yield rng.randint(100, 99999)
    if not required:
        return
    yield from examples[:1]
    low: Any = schema.get("minimum", schema.get("exclusiveMinimum", 0))
    high = schema.get("maximum", schema.get("exclusiveMaximum", low + 20))
    yield rng.randint(int(low), max(int(low), min(int(high), int(low) + 100))) or 1
    yield from (round((low + high) / 2, 2), low, high, schema.get("multipleOf"))


def _texts(name: str, schema: Json, scene: Scene, required: bool) -> Iterator[Any]:
    words, rng = split_words(name), scene.rng
    is_id = is_id_field(name)
    if words[-1:] == ["country"] and re.search(r"ISO|two-letter|alpha-2", schema.get("description", "")):
        words = ["country", "code"]
    by_format = kind_of(split_words(schema.get("format", "")), TEXT_KINDS)
    by_name = None if is_id and words[-1] != "uuid" else kind_of(words, TEXT_KINDS)
    if not required and words[-1:] in (["category"], ["type"], ["value"]):
        by_name = None  # Only the API knows these, so a guess is for when one must be given.
    placeholders = {"string", name, name.lower()}
    examples = [
        each for each in schema.get("examples", []) if isinstance(each, str) and each not in placeholders
    ]

    if not (examples or by_format):
        examples = _examples_in_prose(schema.get("description", ""))

    # One example would be every dialogue's value, so a known kind goes before it.
    if examples and (len(examples) > 1 or not (by_format or by_name)):
        yield _with_new_serials(rng.choice(examples), rng)
    for maker in filter(None, (by_format, by_name)):
        yield maker(scene)
    yield from examples[:1]
    if not required:
        return
    if "pattern" in schema:
        yield draw_matching(schema["pattern"], rng)
    if words[-1:] in (["amount"], ["price"]) and (price := kind_of(words, NUMBER_KINDS)):
        yield f"{price(scene):.2f}"
    if words[-1:] in (["uri"], ["uris"]):
        yield TEXT_KINDS["uri"](scene)
    if is_id or words[-1:] in (["key"], ["token"], ["code"], ["number"]):
        yield f"{words[0][:3].upper() if len(words) > 1 else 'A'}-{scene.characters(string.digits, 5)}"
    yield TEXT_KINDS["name"](scene)
    yield scene.characters(string.ascii_uppercase, min(int(schema.get("minLength", 2)), 200))


def _examples_in_prose(description: str) -> list[str]:
    """From "such as 'AAPL' or 'MSFT'", or "(e.g., rock, jazz)"."""
    found = _EXAMPLES_FOLLOW.search(description)
    if not found:
        return []
    listed = re.findall(r"[`'\"]([^`'\"=]+)[`'\"]", found[1]) or re.split(r",| or ", found[1])
    return [each.strip() for each in listed if re.fullmatch(r"(?! ?etc)[\w /:@+.-]{2,40}", each)]


def _with_new_serials(example: str, rng: Random) -> str:
    """`ORD-48213` becomes another id of the same shape. Other examples are left alone."""

    def redraw(serial: re.Match[str]) -> str:
        is_hex = all(char in string.hexdigits for char in serial[0])
        letters = ("abcdef", "ABCDEF") if is_hex else (string.ascii_lowercase, string.ascii_uppercase)
        alphabets = (string.digits, *letters)
        return "".join(
            rng.choice(next((each for each in alphabets if char in each), char)) for char in serial[0]
        )

    is_id = " " not in example and not example.isdigit() and len(example) <= _MAX_ID_LENGTH
    return _SERIAL.sub(redraw, example) if is_id else example
