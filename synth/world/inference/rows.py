"""Where an output schema has its records, inside whatever envelopes it puts around them."""

from collections.abc import Collection
from typing import NamedTuple

from synth.world.inference.nouns import is_plural, key_field, noun_of, record_noun
from synth.world.schemas import alternatives, constant_of, is_list, is_object, properties_of, richest
from toolchat.records import Json
from toolchat.schemas import items_of, listed_options
from toolchat.text.words import split_words

_MAX_DEPTH = 3
_MAX_FIELDS_BESIDE_ROWS = 2
_MANY_FIELDS = 8
_PAGE_FIELDS = {"limit", "has_more", "page", "next", "total", "ok"}
_ABOUT_THE_REQUEST = {"metadata", "meta", "paging", "cursors", "pagination", "errors", "warnings", "links"}


class Rows(NamedTuple):
    """The place and the schema of a result's records."""

    path: str
    schema: Json
    is_list: bool
    noun: str | None
    """What the schema calls them, if it does."""

    @property
    def key(self) -> str | None:
        return key_field(self.schema, self.noun)


def find_rows(schema: Json, nouns: Collection[str], holder: str = "", path: tuple[str, ...] = ()) -> Rows:
    """Look through a result's envelopes for its records. `nouns` are those that the tool's name has."""
    shape = richest(schema)
    if is_list(shape):
        return find_rows(items_of(shape), nouns, holder, path)._replace(is_list=True)
    noun = record_noun(shape, holder)
    is_wanted = bool(path) and noun_of(path[-1]) in nouns and not is_plural(path[-1])
    if len(path) < _MAX_DEPTH and (holders := _wrapped_fields(shape, noun, is_wanted=is_wanted)):
        name = max(holders, key=lambda name: _likelihood(name, holders[name], nouns))
        inner = find_rows(holders[name], nouns, name if noun_of(name) else holder, (*path, name))
        if is_object(inner.schema) or inner.is_list:
            return inner
    return Rows(".".join(path), shape, False, noun)


def rows_by_option(argument: Json, output: Json) -> dict[str, Rows]:
    """Return the rows for each of an argument's options, if a result has a list or a branch for each."""
    options = {noun_of(str(option)): str(option) for option in listed_options(items_of(argument) or argument)}
    properties = properties_of(richest(output)) if options else {}
    found = {
        options[noun_of(name)]: find_rows(child, (), name, (name,))
        for name, child in properties.items()
        if noun_of(name) in options
    }
    if len(found) < 2:
        found |= {
            options[noun]: Rows(name, branch, True, noun)
            for name, child in properties.items()
            for branch in alternatives(items_of(child))
            if (noun := record_noun(branch, "")) and noun in options
        }
    return found if len(found) > 1 and all(rows.is_list for rows in found.values()) else {}


def _wrapped_fields(schema: Json, noun: str | None, *, is_wanted: bool) -> dict[str, Json]:
    """Return the fields that may hold the records, if this object is only an envelope around them."""
    properties = properties_of(schema)
    has_ok = "ok" in properties
    holders = {name: child for name, child in properties.items() if _holds_records(name, child)}
    if not has_ok and len(properties) > 1:  # Here, a list of plain values is a record's field.
        holders = {name: child for name, child in holders.items() if not _is_plain_list(child)}
    if key_field(schema, noun) and not has_ok:
        return {}
    if _PAGE_FIELDS & properties.keys() and any(is_list(richest(child)) for child in holders.values()):
        return holders
    names_its_kind = constant_of(properties.get("object", {})) not in (None, "list", "search_result")
    has_little_else = has_ok or len(properties) - len(holders) <= _MAX_FIELDS_BESIDE_ROWS
    return holders if has_little_else and not (is_wanted or names_its_kind) else {}


def _likelihood(name: str, schema: Json, nouns: Collection[str]) -> tuple[bool, ...]:
    """Return the signs that a field of an envelope holds the records, with the strongest first."""
    shape = richest(schema)
    row = richest(items_of(shape)) if is_list(shape) else shape
    return (
        any(noun_of(name) in wanted.split("_") for wanted in nouns),
        not noun_of(name),
        is_list(shape) and is_object(row),
        len(properties_of(row)) > _MANY_FIELDS,
        bool(key_field(row, noun_of(name))),
    )


def _is_plain_list(schema: Json) -> bool:
    shape = richest(schema)
    return is_list(shape) and not is_object(richest(items_of(shape)))


def _holds_records(name: str, schema: Json) -> bool:
    shape = richest(schema)
    return _ABOUT_THE_REQUEST.isdisjoint(split_words(name)) and (is_list(shape) or bool(properties_of(shape)))
