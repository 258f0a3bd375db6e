"""Records in the shape of one tool's output schema."""

from collections.abc import Callable, Mapping
from typing import Any

from synth.world.effects import Page
from synth.world.records import key_text, keys_in
from synth.world.renderers import (
    Render,
    Source,
    constant,
    field_value,
    filler,
    if_valid,
    left_out,
    object_of,
    plain_fields,
)
from synth.world.schemas import (
    SchemaCheck,
    alternatives,
    constant_of,
    is_list,
    is_object,
    item_shape,
    properties_of,
    richest,
    simplest,
)
from synth.world.spec import Entity
from synth.world.state import State
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json
from toolchat.schemas import is_valid, items_of
from toolchat.text.words import spaced

_MAX_FIELDS_OF_A_RECEIPT = 4
_MAX_LINK_DEPTH = 1
_SUCCESS = ("ok", "success", "deleted")
_COMPLAINTS = ("error", "errors", "warning", "warnings")


class ResultShape:
    """Compiled once for each tool, so that a call only copies values."""

    def __init__(
        self, schema: Json | None, rows: str, entity: str, entities: Mapping[str, Entity], *, is_list: bool
    ) -> None:
        self._entities, self._entity, self._is_list = entities, entity, is_list
        self._check = SchemaCheck(schema) if schema else None
        self.fields: set[str] = set()
        """The entity's fields that its rows show."""
        self.descriptions = _descriptions_at(schema or {}, rows)
        """What the schema says of each field of a row."""
        self._render = self._part(schema or {}, rows.split(".") if rows else [], is_unsaid=not schema)

    def render(self, state: State, page: Page, arguments: Json) -> Any:
        if page.counts:
            return page.counts
        source, first = Source(state, page, arguments), page.records[0] if page.records else {}
        result = self._render(source, first)
        if self._check and not self._check.accepts(result):
            source.is_careful = True
            result = self._render(source, first)
        return result

    def _part(
        self, schema: Json, path: list[str], *, is_unsaid: bool = False, is_row: bool = False
    ) -> Render:
        """Return the renderer of a part of the result. `path` leads from it to the records."""
        shape = richest(schema) if path else self._branch_for(schema, self._entity)
        holds_rows = is_list(shape) or (is_unsaid and self._is_list and not path)
        if holds_rows and not is_row:
            row = self._part(items_of(shape), path, is_row=True)
            return lambda source, _: [row(source, record) for record in source.page.records]
        if path:
            return self._envelope(shape, path, is_row=is_row)
        if not is_row and shape.get("type") == "string":
            as_json = self._part({}, [], is_unsaid=True)
            return lambda source, record: as_text(as_json(source, record))
        return self._record(shape, self._entity, depth=0)

    def _envelope(self, schema: Json, path: list[str], *, is_row: bool) -> Render:
        """Return the renderer of an object that has the records in one field, and other facts beside them."""
        holder, properties, required = path[0], properties_of(schema), schema.get("required", [])
        inner = self._part(
            properties.get(holder, {}), path[1:], is_unsaid=holder not in properties, is_row=is_row
        )
        parts = dict.fromkeys([*properties, holder], inner)
        for name, child in properties.items():
            if name != holder:
                parts[name] = self._beside_rows(
                    name, child, is_required=is_row or name in required, is_row=is_row
                )
        return object_of(parts)

    def _record(self, schema: Json, name: str, depth: int) -> Render:
        """Return the renderer of an entity's record. A nested one is cut down to what identifies it."""
        entity, properties, required = self._entities[name], properties_of(schema), schema.get("required", [])
        if not properties:
            return self._undescribed_record(schema, entity, depth)
        # A filled `error` would make a call that succeeded read as one that failed.
        fields = {field: field for field in properties if field in entity.fields and field not in _COMPLAINTS}
        if depth:
            wanted = {*required, entity.key, entity.label}
            properties = {field: child for field, child in properties.items() if field in wanted}
        else:  # A field that is named for the entity holds its key.
            fields = {field: entity.key for field in properties if spaced(field) == spaced(name)} | fields
            self.fields.update(fields.values())
        is_receipt = not depth and len(properties) <= _MAX_FIELDS_OF_A_RECEIPT
        parts = {}
        for field, child in properties.items():
            is_required = field in required
            if field in fields and constant_of(simplest(child)) is None:
                parts[field] = self._field(entity, fields[field], child, depth, is_required=is_required)
            else:
                parts[field] = self._beside_rows(
                    field, child, is_required=is_required or is_receipt, is_row=True
                )
        return object_of(parts)

    def _undescribed_record(self, schema: Json, entity: Entity, depth: int) -> Render:
        """Return the renderer of a record whose schema lists no fields. A scalar one is its key."""
        if "type" in schema and not is_object(schema):
            return lambda _, record: record.get(entity.key)
        if depth:
            return plain_fields([entity.key, *filter(None, [entity.label])])
        self.fields.update(entity.fields)
        return plain_fields(list(entity.fields))

    def _field(self, entity: Entity, name: str, schema: Json, depth: int, *, is_required: bool) -> Render:
        spec = entity.fields[name]
        otherwise = filler(name, schema, is_missing=True) if is_required else left_out
        if not (spec.link and is_object(item_shape(schema))):
            return field_value(name, schema, otherwise)
        has_no_room = spec.length and not is_list(simplest(schema))
        if has_no_room or depth > _MAX_LINK_DEPTH:
            return otherwise
        return self._linked(spec.link, name, schema, depth, otherwise)

    def _linked(self, entity: str, name: str, schema: Json, depth: int, otherwise: Render) -> Render:
        """Return the renderer of a link that the schema shows as the record, or records, that it leads to."""
        shape = richest(schema)
        is_several = is_list(shape)
        row = self._record(
            self._branch_for(items_of(shape) if is_several else schema, entity), entity, depth + 1
        )

        def render(source: Source, record: Json) -> Any:
            keys = keys_in(record.get(name))
            rows = [row(source, found) for key in keys if (found := source.state.get(entity, key))]
            if is_several:
                return rows
            return rows[0] if rows else otherwise(source, record)

        return render

    def _beside_rows(self, name: str, schema: Json, *, is_required: bool, is_row: bool) -> Render:
        """Return the renderer of a field that no record holds: a constant, paging, or an argument's echo."""
        shape, words = simplest(schema), spaced(name)
        if (value := constant_of(shape)) is not None:
            return constant(value) if is_required or words in ("object", "type", "ok") else left_out
        if words in _COMPLAINTS and (not is_required or is_valid(None, schema)):
            return constant(None) if is_required else left_out
        otherwise = filler(name, schema, is_missing=False) if is_required else left_out
        if words in _PAGING and (self._is_list or not is_row or words in _SUCCESS):
            paging, key = _PAGING[words], self._entities[self._entity].key
            return if_valid(lambda source, _: paging(source.page, key), schema, otherwise)
        if (
            not is_row
            and is_object(shape)
            and any(spaced(child) in _PAGING for child in properties_of(shape))
        ):
            return self._paging_object(shape)
        if is_row and not is_required:
            return left_out
        return if_valid(lambda source, _: source.arguments.get(name), schema, otherwise)

    def _paging_object(self, schema: Json) -> Render:
        required = schema.get("required", [])
        parts = {
            name: self._beside_rows(name, child, is_required=name in required, is_row=False)
            for name, child in properties_of(schema).items()
        }
        return object_of(parts)

    def _branch_for(self, schema: Json, entity: str) -> Json:
        """Return the alternative that has the most of an entity's fields, and requires the fewest others."""
        fields = self._entities[entity].fields.keys()

        def fit(option: Json) -> tuple[int, bool]:
            names, required = properties_of(option).keys(), set(option.get("required", []))
            return len(names & fields) - len(required - fields), bool(names)

        return max(alternatives(schema), key=fit, default={})


def _next_cursor(page: Page, key: str) -> str:
    return key_text(page.records[-1][key]) if page.has_more and page.records else ""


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
"""By a field's words, its value for a page of records and the name of their key."""


def _descriptions_at(schema: Json, rows: str) -> dict[str, str]:
    for name in filter(None, rows.split(".")):
        schema = properties_of(item_shape(schema)).get(name, {})
    fields = properties_of(item_shape(schema))
    return {name: str(field["description"]) for name, field in fields.items() if field.get("description")}
