"""Records in the shape of one tool's output schema."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

from synth.world.effects import Page
from synth.world.records import key_text
from synth.world.schemas import (
    alternatives,
    constant_of,
    is_list,
    is_object,
    properties_of,
    richest,
    simplest,
)
from synth.world.spec import Entity
from synth.world.state import State
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value, stable_hash
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json
from toolchat.schemas import is_valid, items_of, type_of
from toolchat.text.words import spaced
from toolchat.validation import validator_of

_FILLERS = 16
"""Made-up values that are kept for a field which no record has."""
_MAX_FIELDS_OF_A_RECEIPT = 4
_ABSENT: Any = object()


@dataclass(slots=True)
class _Source:
    """What one result is made from."""

    state: State
    page: Page
    arguments: Json
    is_careful: bool = False
    """Whether each field is checked against its schema, as it is after the whole has failed."""


_Render = Callable[[_Source, Json], Any]
"""Takes the record at hand, which outside the rows is the first."""


class ResultShape:
    """Compiled once for each tool, so that a call only copies values."""

    def __init__(
        self, schema: Json | None, rows: str, entity: str, entities: Mapping[str, Entity], *, is_list: bool
    ) -> None:
        self._entities, self._entity, self._is_list = entities, entity, is_list
        self._validator = None
        with suppress(Unreadable):
            self._validator = validator_of(schema) if schema else None
        self._checked: set[tuple[int, str]] = set()
        """The fields that have once failed to fit, and so are always checked."""
        self.fields: set[str] = set()
        """The entity's fields that its rows show."""
        self._render = self._envelope(schema or {}, rows.split(".") if rows else [], is_open=not schema)

    def render(self, state: State, page: Page, arguments: Json) -> Any:
        source, first = _Source(state, page, arguments), page.records[0] if page.records else {}
        if page.counts:
            return page.counts
        result = self._render(source, first)
        if self._validator and not self._validator.is_valid(result):
            source.is_careful = True
            result = self._render(source, first)
        return result

    def _envelope(
        self, schema: Json, path: list[str], *, is_open: bool = False, is_row: bool = False
    ) -> _Render:
        """Return the renderer of a part of the result. `path` leads from it to the records."""
        shape = self._branch_for(schema, self._entity) if not path else richest(schema)
        if (is_list(shape) or (is_open and self._is_list and not path)) and not is_row:
            row = self._envelope(items_of(shape), path, is_row=True)
            return lambda source, _: [row(source, record) for record in source.page.records]
        if not path and not is_row and shape.get("type") == "string":
            as_json = self._envelope({}, [], is_open=True)
            return lambda source, record: as_text(as_json(source, record))
        if not path:
            return self._record(shape, self._entity, depth=0)
        properties, required = properties_of(shape), shape.get("required", [])
        inner = self._envelope(
            properties.get(path[0], {}), path[1:], is_open=path[0] not in properties, is_row=is_row
        )
        parts = [(path[0], inner)] if path[0] not in properties else []
        for name, child in reversed(properties.items()):
            if name == path[0]:
                parts.append((name, inner))
            elif render := self._beside_rows(
                name, child, is_required=name in required or is_row, is_row=is_row
            ):
                parts.append((name, render))
        return _object_of(parts[::-1])

    def _record(self, schema: Json, entity_name: str, depth: int) -> _Render:
        entity, properties, required = (
            self._entities[entity_name],
            properties_of(schema),
            schema.get("required", []),
        )
        if schema and not (is_object(schema) or properties) and "type" in schema:
            return lambda _, record: record.get(entity.key)
        if not properties:
            names = list(entity.fields) if not depth else list(filter(None, [entity.key, entity.label]))
            self.fields.update(names if not depth else ())
            return lambda _, record: {name: record[name] for name in names if record.get(name) is not None}
        is_receipt = not depth and len(properties) <= _MAX_FIELDS_OF_A_RECEIPT
        shown = {name: name if name in entity.fields else None for name in properties}
        if not depth:
            shown |= {
                name: entity.key
                for name in properties
                if spaced(name) == spaced(entity_name) and not shown[name]
            }
            self.fields.update(filter(None, shown.values()))
        # A nested record is cut down to what identifies it.
        wanted = [name for name in properties if not depth or name in (*required, entity.key, entity.label)]
        parts = []
        for name in wanted:
            child, is_required = properties[name], name in required
            if (field := shown[name]) and constant_of(simplest(child)) is None:
                parts.append((name, self._field(entity, field, child, depth, is_required=is_required)))
            elif render := self._beside_rows(name, child, is_required=is_required or is_receipt, is_row=True):
                parts.append((name, render))
        return _object_of(parts)

    def _field(self, entity: Entity, name: str, schema: Json, depth: int, *, is_required: bool) -> _Render:
        spec, filler = entity.fields[name], _filler(name, schema, is_missing=True) if is_required else None
        shape = simplest(schema)
        inner = simplest(items_of(shape)) if is_list(shape) else shape
        if spec.link and is_object(inner):
            if bool(spec.length) > is_list(shape) or depth > 1:
                return filler or (lambda *_: _ABSENT)
            return self._linked(spec.link, name, schema, depth, filler)
        identity, checked = (id(schema), name), self._checked

        def render(source: _Source, record: Json) -> Any:
            value = record.get(name)
            if value is not None and not (source.is_careful or identity in checked):
                return value
            for form in _forms_of(value):
                if is_valid(form, schema):
                    checked.update([identity] if form is not value else [])
                    return form
            checked.update([identity] if value is not None else [])
            return filler(source, record) if filler else _ABSENT

        return render

    def _linked(self, entity: str, name: str, schema: Json, depth: int, filler: _Render | None) -> _Render:
        """Return the renderer of a link that the schema shows as the record, or records, that it leads to."""
        shape = richest(schema)
        row = self._record(
            self._branch_for(items_of(shape) if is_list(shape) else schema, entity), entity, depth + 1
        )

        def render(source: _Source, record: Json) -> Any:
            held = record.get(name)
            keys = held if isinstance(held, list) else [] if held is None else [held]
            rows = [row(source, found) for key in keys if (found := source.state.get(entity, key))]
            if is_list(shape) or rows:
                return rows if is_list(shape) else rows[0]
            return filler(source, record) if filler else _ABSENT

        return render

    def _beside_rows(self, name: str, schema: Json, *, is_required: bool, is_row: bool) -> _Render | None:
        """Return the renderer of a field that no record holds, or None if it is left out."""
        shape, key = simplest(schema), self._entities[self._entity].key
        words = spaced(name)
        if (constant := constant_of(shape)) is not None:
            return (lambda *_: constant) if is_required or words in ("object", "type", "ok") else None
        if words in ("error", "errors", "warning", "warnings") and is_valid(None, schema) | (not is_required):
            return (lambda *_: None) if is_required and is_valid(None, schema) else None
        filler = _filler(name, schema, is_missing=False) if is_required else None
        if (paging := _PAGING.get(words)) and (self._is_list or not is_row or words in _SUCCESS):
            return _first_valid(lambda source, _: paging(source.page, key), schema, filler)
        if (
            not is_row
            and is_object(shape)
            and any(spaced(child) in _PAGING for child in properties_of(shape))
        ):
            required = shape.get("required", [])
            inner = [
                (child, self._beside_rows(child, its_schema, is_required=child in required, is_row=False))
                for child, its_schema in properties_of(shape).items()
            ]
            return _object_of([(child, render) for child, render in inner if render])
        if is_row and not is_required:
            return None
        return _first_valid(lambda source, _: source.arguments.get(name), schema, filler)

    def _branch_for(self, schema: Json, entity: str) -> Json:
        """Return the alternative that has the most of an entity's fields."""
        fields = self._entities[entity].fields.keys()

        def fit(option: Json) -> float:
            properties = properties_of(option).keys()
            return (
                len(properties & fields)
                - len({*option.get("required", [])} - fields)
                + 0.5 * bool(properties)
            )

        return max(alternatives(schema), key=fit, default={})


def _next_cursor(page: Page, key: str) -> str:
    return key_text(page.records[-1][key]) if page.has_more and page.records else ""


_SUCCESS = ("ok", "success", "deleted")
_PAGING: dict[str, Callable[[Page, str], Any]] = {
    **dict.fromkeys(_SUCCESS, lambda *_: True),
    **dict.fromkeys(("has more", "has next", "has next page"), lambda page, _: page.has_more),
    **dict.fromkeys(("total", "total count", "total results", "count"), lambda page, _: page.total),
    **dict.fromkeys(("limit", "page size", "per page"), lambda page, _: page.size),
    **dict.fromkeys(("offset", "start"), lambda page, _: page.offset),
    **dict.fromkeys(("next cursor", "cursor", "next page token", "after"), _next_cursor),
    "page": lambda page, _: page.offset // page.size + 1,
    "pages": lambda page, _: -(-page.total // page.size),
    "next": lambda page, _: f"?offset={page.offset + page.size}" if page.has_more else None,
    "previous": lambda page, _: f"?offset={max(page.offset - page.size, 0)}" if page.offset else None,
}


def _object_of(parts: list[tuple[str, _Render]]) -> _Render:
    def render(source: _Source, record: Json) -> Json:
        return {name: value for name, part in parts if (value := part(source, record)) is not _ABSENT}

    return render


def _first_valid(wanted: _Render, schema: Json, filler: _Render | None) -> _Render:
    """Return a renderer that gives the wanted value if it fits the schema, or else the filler's."""
    validator = None
    with suppress(Unreadable):
        validator = validator_of(schema)

    def render(source: _Source, record: Json) -> Any:
        value = wanted(source, record)
        if value is not None and validator and validator.is_valid(value):
            return value
        return filler(source, record) if filler else _ABSENT

    return render


def _filler(name: str, schema: Json, *, is_missing: bool) -> _Render:
    """Return the renderer of a required field that has no value: an empty one if allowed, or made up."""
    shape = simplest(schema)
    empties = [None, [], {}, *([""] if is_missing or type_of(shape) != "string" else [])]
    values = (
        [value for value in empties if is_valid(value, schema)][:1]
        if shape.keys() & {"type", "properties"}
        else []
    )
    if (not values or (values == [{}] and not is_missing)) and (spec := valid_spec(name, schema)):
        rng = Random(0)
        values = [draw_value(spec, rng) for _ in range(_FILLERS)]
    if len(values) < 2:
        return lambda *_: values[0] if values else None
    return lambda _, record: values[stable_hash(str(next(iter(record.values()), ""))) % _FILLERS]


def _forms_of(value: Any) -> list[Any]:
    """Return a value, and the same in the other types that a schema may want it in."""
    if value is None:
        return []
    forms = [value, [value]]
    if isinstance(value, list):
        forms += [",".join(map(str, value)), *value[:1]]
    elif type(value) in (int, float):
        forms += [key_text(value), round(value)]
    elif isinstance(value, str):
        forms += [value.lower(), value.upper(), value[:10], f"{value}T00:00:00Z"]
        with suppress(ValueError, OverflowError):
            forms.insert(1, int(float(value)) if float(value).is_integer() else float(value))
    return forms
