"""One argument in a person's words: what it is called, and how its value is written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from random import Random
from typing import Any, NamedTuple

import inflection

from reward.grading.grounding.dates import moment_of
from reward.grading.grounding.units import CENT, argument_unit
from synth.phrasing.implied import as_price, implied
from toolchat.records import Json, Tool
from toolchat.schemas import ID_WORDS, items_of, listed_options, unit_of
from toolchat.text.words import join_and, spaced, split_words

_SPELLED = {
    **{word: word.upper() for word in ("id", "sid", "uuid", "sku", "uri", "url", "ip", "sms", "mms", "sip")},
    **{word: f"{word[:-1].upper()}s" for word in ("ids", "sids", "uris", "urls")},
    **{"q": "query", "ttl": "TTL", "min": "minimum", "max": "maximum", "num": "number of", "iso": "ISO"},
}
_NOUNS = {"to": "recipient", "from": "sender"}
_DATE = re.compile(r"\d{4}-(?:0\d|1[0-2])-[0-3]\d(T\d\d:\d\d:00Z)?")
_IMPLIED_SHARE = 0.7
_UNIT_SUFFIX = re.compile(r"(?: in)? (?:minutes|seconds|cents)$")
_FREE_TEXT = {"name", "title", "label", "query", "subject", "text", "body", "note", "message", "description"}


class Mention(NamedTuple):
    """Words in a value's place. With a noun, they are a whole phrase for the thing: "this order"."""

    noun: str | None
    text: str


@dataclass(frozen=True)
class Detail:
    name: str
    label: str
    value: Any
    text: str
    noun: str | None = None

    @property
    def owner(self) -> str | None:
        """For an id, the noun that it identifies: "order" for `order_id`."""
        *noun, last = self.label.split() or [""]
        return self.noun or (" ".join(noun) if last.lower() in ID_WORDS - {"uri", "uris"} and noun else None)


def details(
    tool: Tool, arguments: Json, rng: Random, mentions: Mapping[str, Mention] = {}, today: date | None = None
) -> list[Detail]:
    """Given `today`, a value may be implied, as a person would: "tomorrow", "2 hours", "$12.50"."""
    found = []
    for name in (name for name in tool.properties | arguments if name in arguments or name in mentions):
        value, schema, named = arguments.get(name, ""), tool.properties.get(name, {}), label(tool, name)
        price, unitless = price_of(name, value, schema), _UNIT_SUFFIX.sub("", named) or named
        if name in mentions:
            mention = mentions[name]
            found.append(Detail(name, unitless if price else named, value, mention.text, mention.noun))
        elif price:
            found.append(Detail(name, unitless, value, price))
        elif today and rng.random() < _IMPLIED_SHARE and (words := implied(name, value, schema, today)):
            found.append(Detail(name, unitless, value, words))
        else:
            found.append(Detail(name, named, value, _write(name, value, schema, rng)))
    return found


def price_of(name: str, value: Any, schema: Json) -> str | None:
    """Nobody speaks in cents. None for an argument that takes anything else."""
    return as_price(value) if type(value) is int and argument_unit(name, schema) == CENT else None


def label(tool: Tool, name: str) -> str:
    """A bare `id` takes its noun from the route: in /albums/{id} it is the "album ID"."""
    words = split_words(name) or [name]
    if len(words) == 1 and words[0] in ID_WORDS and tool.route:
        before = tool.route.partition(f"/{{{name}}}")[0]
        if f"{{{name}}}" in tool.route or (words[0] == "ids" and before.endswith("s")):
            collection = before.rsplit("/", 1)[-1]
            words = [
                *split_words(inflection.singularize(collection) if collection[-1:] == "s" else collection),
                *words,
            ]
    return _NOUNS.get(" ".join(words)) or _spell(words)


def field_label(name: str) -> str:
    return _spell(split_words(name))


def quoted(value: Any) -> str:
    """A result's value. Quotes show where one of several words ends."""
    if isinstance(value, bool):
        return str(value).lower()
    return f'"{value}"' if isinstance(value, str) and " " in value else str(value)


def _spell(words: list[str]) -> str:
    return " ".join(_SPELLED.get(word, word) for word in words)


def _write(name: str, value: Any, schema: Json, rng: Random) -> str:
    match value:
        case bool():
            return "yes" if value else "no"
        case int() if schema.get("format") == "unix-time" and moment_of(value):
            return _write_text(name, f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d}", {}, rng)
        case list():
            return join_and([_write(name, item, items_of(schema), rng) for item in value])
        case dict():
            return _write_object(value, schema.get("properties", {}), rng)
        case str():
            return _write_text(name, value, schema, rng)
    return f"{value} {unit_of(schema) or ''}".strip()


def _write_object(value: Json, properties: Json, rng: Random) -> str:
    if not value:
        return "empty"
    if "city" in value and all(isinstance(part, str) for part in value.values()):
        return ", ".join(value.values())
    texts = {key: _write(key, child, properties.get(key, {}), rng) for key, child in value.items()}
    first, *rest = (f"{field_label(key)} {text}" for key, text in texts.items())
    # A leading name or id speaks for itself: "PRD-7018 (quantity 5)".
    if isinstance(next(iter(value.values())), str):
        first = next(iter(texts.values()))
    return f"{first} ({', '.join(rest)})" if rest else first


def _write_text(name: str, value: str, schema: Json, rng: Random) -> str:
    if value in listed_options(schema):
        return spaced(value) if re.fullmatch(r"[a-z]+(?:_[a-z]+)+", value) else value
    if (iso := _DATE.fullmatch(value)) and moment_of(value):
        moment = datetime.fromisoformat(value)
        spellings = (f"{moment:%B} {moment.day}, {moment.year}", f"{moment.day} {moment:%B %Y}", value[:10])
        return rng.choice(spellings) + (f" at {moment:%H:%M} UTC" if iso[1] else "")
    if "," in value and " " not in value:
        return join_and(value.split(","))
    is_free_text = _FREE_TEXT & set(field_label(name).split()[-1:]) or len(value.split()) > 2
    return f'"{value}"' if is_free_text else value
