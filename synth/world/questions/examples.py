"""Ask for examples of an entity, whose values belong together, and check each."""

import json
import re
from collections.abc import Generator, Iterator, Mapping
from typing import Any

import inflection

from synth.world.questions.answers import json_request, object_schema
from synth.world.questions.briefs import MAX_TEXT, listing, schema_of
from toolchat.identity import seed_from
from toolchat.models.chat import ChatResult, Request, json_in
from toolchat.records import Json
from toolchat.schemas import is_valid
from toolchat.text.words import spaced

_WRITER = (
    "You write realistic sample data for a software product. Every record is specific and typical, and its "
    "values fit each other. Use no placeholders, numbering or ids. Keep each text short. "
    "Reply with JSON only."
)
_LETTERS = ("A, B or C", "D, E, F or G", "H, J, K or L", "M, N or O", "P or R", "S or T", "U, V, W or Y")
_STRAY_LETTER = re.compile(r"[A-Z](?: [A-Z]|[A-Z][a-z]{2})")
"""Told to start a name with a letter, a small model may put that letter before any name."""
_NARROW_RECORDS_AT_ONCE, _WIDE_RECORDS_AT_ONCE, _MAX_NARROW_FIELDS = 5, 3, 3
_REQUESTS_FOR_NUMBERS, _REQUESTS_FOR_TEXT = 2, 4

Examples = Generator[list[Request], list[ChatResult], list[Json]]


def ask_for_examples(about: str, noun: str, briefs: Mapping[str, Json], label: str | None) -> Examples:
    """Return the examples that pass their checks. `about` says what the product does."""
    if all("enum" in brief for brief in briefs.values()):
        return []
    name = label if label and briefs[label].get("is_name") else None
    classes = (field for field, brief in briefs.items() if "enum" in brief and brief["type"] != "boolean")
    varied = next(classes, None)
    replies = map(json_in, (yield list(_requests(about, noun, briefs, name, varied))))
    rows = _checked([row for reply in replies if isinstance(reply, list) for row in reply], briefs, label)
    return [row for row in rows if not (name and _STRAY_LETTER.match(str(row[name])))]


def _requests(
    about: str, noun: str, briefs: Mapping[str, Json], name: str | None, varied: str | None
) -> Iterator[Request]:
    """Yield requests for a few records each. A small model repeats itself, unless each has its own hint."""
    at_once = _NARROW_RECORDS_AT_ONCE if len(briefs) <= _MAX_NARROW_FIELDS else _WIDE_RECORDS_AT_ONCE
    opening = (
        f"{about}\nWrite {at_once} {inflection.pluralize(noun)}, with these fields:\n{listing(briefs)}\n"
    )
    for field, brief in briefs.items():  # Its value will stand beside other people, cities and days.
        if brief.get("is_prose"):
            opening += f"Each {spaced(field)} is one plain phrase of under eight words.\n"
        elif brief.get("is_in_any_city"):
            opening += f"Each {spaced(field)} is an invented, generic name that could be found in any town.\n"
    has_text = any(brief.get("is_text") for brief in briefs.values())
    count = len(_LETTERS) if name else _REQUESTS_FOR_TEXT if has_text else _REQUESTS_FOR_NUMBERS
    options = briefs[varied]["enum"] if varied else []
    for number in range(min(max(count, len(options)), len(_LETTERS))):
        hints, schemas = [], {field: schema_of(brief) for field, brief in briefs.items()}
        if varied:  # It comes first, so that the other values are written to suit it.
            option = options[number % len(options)]
            hints.append(f"In all of them, {varied} is {json.dumps(option)}.")
            schemas = {varied: {}} | schemas | {varied: {"enum": [option]}}
        if name and number >= len(options):  # A letter can force a thing into the wrong class.
            hints.append(f"Each {spaced(name)} starts with {_LETTERS[number]}.")
        schema = {"type": "array", "minItems": at_once, "maxItems": at_once, "items": object_schema(schemas)}
        yield json_request(
            f"{opening}{' '.join(hints)}".strip(), _WRITER, schema, seed=seed_from(noun, number)
        )


def _checked(rows: list[Any], briefs: Mapping[str, Json], label: str | None) -> list[Json]:
    """Return the rows that fit their schemas, have whole texts, and do not repeat an earlier one."""
    schema = object_schema({name: schema_of(brief) for name, brief in briefs.items()})
    kept: dict[str, Json] = {}
    for row in (row for row in rows if is_valid(row, schema)):
        if all(_is_usable(row[name]) for name, brief in briefs.items() if brief.get("is_text")):
            clean = {name: row[name].strip() if isinstance(row[name], str) else row[name] for name in briefs}
            kept.setdefault(str(clean.get(label or "", clean)).casefold(), clean)
    return list(kept.values())


def _is_usable(text: str) -> bool:
    is_whole = len(text) < MAX_TEXT and text.isprintable() and '"' not in text and "  " not in text
    return is_whole and bool(re.search(r"[^\W_]", text))
