"""Seeded results that follow a tool's output schema, from a world that remembers what was done to it."""

import re
from collections import defaultdict
from datetime import UTC, date, datetime, time
from random import Random
from typing import Any

from retrieval.graph.ports import PortKey, input_ports, output_ports
from synth.values.drawing import draw
from synth.values.ids import as_internal, new_key
from synth.values.kinds import Scene
from synth.values.results import is_paged, is_telling, listed_in, objects_in, rows_at, tellingness
from toolchat.records import Call, Json, Tool
from toolchat.schemas import is_id_field, is_valid, items_of, type_of
from toolchat.text.words import split_words

_DELETING = {"delete", "destroy", "drop", "erase", "purge", "wipe"}
_LISTING = {"list", "search", "find", "query"}
_STATUS_AFTER = {"cancel": "cancelled canceled", "ship": "shipped", "close": "closed", "refund": "refunded"}
_ENDED = ("cancel", "fail", "void")
_TROUBLE = {"error", "errors", "warning", "warnings"}
_EXTRA_FIELDS, _MAX_DEPTH = 4, 3
_MAX_ITEMS = 1000
"""In all the lists of one result. Nested ones multiply."""
_ANY_ROW: Json = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("id", "name", "description")},
    "required": ["id", "name"],
}


class ToolSimulator:
    """One dialogue's. What was created or changed can be read, and what was deleted is gone."""

    def __init__(self, today: date, rng: Random) -> None:
        self.today, self.rng = today, rng
        self.records: dict[Any, Json] = {}
        self._created: dict[PortKey, list[Any]] = defaultdict(list)
        self._deleted: set[Any] = set()

    def call(self, tool: Tool, call: Call, planted: Json | None = None, rows: int | None = None) -> Any:
        """`planted` holds values for the first row, by dotted path. `rows` is the length of its lists."""
        tool = tool if tool.output else tool.model_copy(update={"output": _likely_output(tool)})
        ports = (port for port in input_ports(tool) if port.key.is_id)
        given = {
            port.key: call.arguments[port.path]
            for port in ports
            if type(call.arguments.get(port.path)) in (str, int)
        }
        if gone := self._deleted.intersection(given.values()):
            return {"error": {"status": 404, "message": f"{min(gone, key=str)} does not exist."}}
        outputs = [port for port in output_ports(tool) if port.key.is_id]
        in_every_row = {port.path: given[port.key] for port in outputs if port.key in given}
        subject = _subject(tool, call, list(given.values()))
        if subject and (tool.route or "").endswith("}"):
            in_every_row["id"] = subject[0]
        by_row = {
            port.path: [each for each in self._created[port.key] if each not in self._deleted]
            for port in outputs
        }
        by_row = by_row if tool.risk == "read" else {}
        for path, value in (planted or {}).items():
            by_row[path] = [value, *by_row.get(path, [])]

        filling = _Filling(self, tool, call, in_every_row, by_row, rows or self.rng.randint(2, 3))
        result = filling.value("", tool.output or {}, "", is_required=True)

        for row in objects_in(result):
            if (id_field := _own_id(row)) and type(identity := row[id_field]) in (str, int):
                self.records[identity] = self.records.get(identity, {}) | row
        if tool.risk == "write":
            made = [
                (port.key, found[0][1])
                for port in outputs[:1]
                if port.key not in given and (found := rows_at(result, port.path))
            ]
            for identity in [value for _, value in made] or subject:
                self.records[identity] = self.records.get(identity, {}) | _as_fields(tool, call)
            for key, value in made:
                self._created[key].append(value)
        elif tool.risk == "destructive":
            method = (tool.route or "").partition(" ")[0].lower()
            if not _DELETING.isdisjoint([*split_words(tool.name), method]):
                self._deleted.update(subject)
        return result


class _Filling:
    def __init__(
        self,
        world: ToolSimulator,
        tool: Tool,
        call: Call,
        in_every_row: Json,
        by_row: dict[str, list[Any]],
        rows: int,
    ) -> None:
        self.tool, self.rows, self.items_left = tool, rows, _MAX_ITEMS
        self.arguments = {name.removeprefix("new_"): value for name, value in _as_fields(tool, call).items()}
        self.in_every_row, self.by_row = in_every_row, by_row
        self.records, self.rng, self.today = world.records, world.rng, world.today
        self.scene = Scene(self.rng, today=self.today)
        self.identified: set[str] = set()
        """The paths at which an object has an id of its own."""
        fields = (tool.output or {}).get("properties", {})
        self.pages = [
            name for name in fields if len(fields) == 1 and is_paged(fields[name].get("properties", {}))
        ]
        """The result's only field, if that is a page of a list."""

    def value(self, name: str, schema: Json, path: str, *, is_required: bool) -> Any:
        for value in [*self.by_row.get(path, [])[:1], *filter(None, [self.in_every_row.get(path)])]:
            if is_valid(value, schema):
                self.by_row[path] = [each for each in self.by_row.get(path, []) if each != value]
                return value
        kinds = {type_of(each) for each in schema.get("anyOf", [])}
        is_expandable_id = {"string", "object"} <= kinds and not self._is_wanted_below(path)
        if is_expandable_id and is_valid(key := new_key(name, self.rng), schema):
            return key
        schema, depth = _simplest(schema, self._is_wanted_below(path)), path.count(".") + bool(path)
        if type_of(schema) == "object":
            return self._object(
                schema, path, is_lean=depth >= _MAX_DEPTH - 1 and not self._is_wanted_below(path)
            )
        if type_of(schema) == "array":
            items = items_of(schema)
            is_listing = (
                (depth <= 1 or path.rpartition(".")[0] in self.pages)
                and type_of(_simplest(items, True)) == "object"
                and not self._has_row_above(path)
            )
            count = max(
                self.rows if is_listing or self._is_wanted_below(path) else 0,
                min(int(schema.get("minItems", 0)), 5),
            )
            count = min(count, self.items_left)
            self.items_left -= count
            return [self.value(name, items, path, is_required=True) for _ in range(count)]
        return self._scalar(name, schema, is_required)

    def _object(self, schema: Json, path: str, *, is_lean: bool) -> Json:
        properties, required = schema.get("properties", {}), schema.get("required", [])
        below = {name: f"{path}.{name}".lstrip(".") for name in properties}
        own_id = _own_id(properties)
        is_page = own_id not in ("id", "sid") and (
            path in self.pages or (not path and any("page" in split_words(name) for name in properties))
        )
        row: Json = {}
        if own_id and not is_page:
            title = schema.get("title") or "".join(split_words(self.tool.name)[-1:])
            row[own_id] = self.value(
                own_id if own_id != "id" else f"{title} id",
                properties[own_id],
                below[own_id],
                is_required=True,
            )
            self.identified.add(path)
        known = (
            self.records.get(row.get(own_id or ""), {}) if type(row.get(own_id or "")) in (str, int) else {}
        )
        known = known | (self.arguments if self.tool.risk != "read" or not known else {})
        extras = 0
        for name in sorted(properties, key=tellingness):
            child = properties[name]
            is_content = is_page and type_of(child) == "array" and name not in _TROUBLE
            is_content |= name == "name" and is_lean and not self._has_row_above(path)
            is_needed = name in required or is_content or self._is_wanted_below(below[name])
            if name in row or (name in _TROUBLE and not is_needed):
                continue
            if (status := self._status_after(name, child)) is not None:
                row[name] = status
            elif name in known and is_valid(known[name], child) and name not in ("url", "object"):
                row[name] = known[name]
            elif (
                is_needed
                and is_valid(None, child)
                and not is_telling(name)
                and not self._is_wanted_below(below[name])
            ):
                row[name] = None
            elif is_needed or (not is_lean and extras < _EXTRA_FIELDS):
                kind = "full_name" if name == "name" and "email" in properties else name
                value = self.value(kind, child, below[name], is_required=is_needed)
                if is_needed or value not in (None, {}, []):
                    row[name], extras = value, extras + (not is_needed and not is_id_field(name))
        if (items := listed_in(row)) is not None and type(row.get("total")) is int:
            row["total"] = len(items) if is_valid(len(items), properties["total"]) else row["total"]
        return {name: row[name] for name in properties if name in row} | {
            name: "" for name in required if name not in properties
        }

    def _scalar(self, name: str, schema: Json, is_required: bool) -> Any:
        if name in ("ok", "success") and is_valid(True, schema):
            return True
        if (
            name in ("status", "state")
            and not schema.keys() & {"enum", "examples"}
            and is_valid("active", schema)
        ):
            return "active" if is_required else None
        if name == "has_more":
            return False
        if schema.get("format") == "unix-time":
            midnight = datetime.combine(self.today, time(), UTC).timestamp()
            return int(midnight) - self.rng.randrange(30 * 86_400) if is_required else None
        value = draw(name, schema, self.scene, required=is_required or is_telling(name))
        if is_id_field(name) and value is not None:
            return as_internal(value, name, schema, self.rng)
        query = next(
            (self.arguments[key] for key in ("query", "q") if isinstance(self.arguments.get(key), str)), ""
        )
        if (
            query
            and name in ("name", "title")
            and is_valid(titled := f"{query.capitalize()} ({value})", schema)
        ):
            return titled
        fallbacks = (False, 0, "", new_key(name, self.rng)) if value is None and is_required else ()
        return next((each for each in fallbacks if is_valid(each, schema)), value)

    def _status_after(self, name: str, schema: Json) -> str | None:
        if name != "status" or self.tool.risk == "read":
            return None
        verbs = split_words(self.tool.name)
        states = [state for verb in verbs for state in _STATUS_AFTER.get(verb, "").split()]
        if self.tool.risk == "destructive":
            states += ["canceled", "cancelled", "void", "deleted"]
        options = [each for each in schema.get("enum", []) if isinstance(each, str)]
        # A thing that was just made or changed is in its first state, not in one drawn by lot.
        hopeful = [each for each in options if not each.startswith(_ENDED)] or options
        return next((state for state in states if state in options), next(iter(hopeful), None))

    def _is_wanted_below(self, path: str) -> bool:
        paths = (*self.in_every_row, *(each for each, values in self.by_row.items() if values))
        return any(f"{each}.".startswith(f"{path}.") or not path for each in paths)

    def _has_row_above(self, path: str) -> bool:
        return bool(path) and path.rpartition(".")[0] in self.identified


def _as_fields(tool: Tool, call: Call) -> Json:
    """The arguments, under each name that a result may give them: the spec's too, and that in snake case."""
    sent = {tool.wire_name(name): value for name, value in call.arguments.items() if name in tool.wire}
    return {"_".join(split_words(name)): value for name, value in sent.items()} | sent | call.arguments


def _subject(tool: Tool, call: Call, ids: list[Any]) -> list[Any]:
    """The id of the thing that a call is about, if it has one: the last in its route."""
    in_route = (call.arguments.get(name) for name in re.findall(r"\{(.*?)\}", tool.route or ""))
    return ([each for each in in_route if type(each) in (str, int)] or ids)[-1:]


def _own_id(fields: Json) -> str | None:
    return next((name for name in ("id", "sid", *filter(is_id_field, fields)) if name in fields), None)


def _simplest(schema: Json, wants_object: bool) -> Json:
    """Of several alternatives, the first that is not null; an object only where one is looked for."""
    branches = [
        each for each in schema.get("anyOf") or schema.get("oneOf") or [] if each.get("type") != "null"
    ]
    if not branches or "properties" in schema:
        return schema
    return _simplest(
        min(branches, key=lambda each: (type_of(each) == "object") != wants_object), wants_object
    )


def _likely_output(tool: Tool) -> Json:
    """For a tool that declares none: a thing or a list of things, which repeats what it was told."""
    if tool.risk == "destructive":
        return {"type": "object", "properties": {"success": {"type": "boolean"}}, "required": ["success"]}
    is_listing = tool.risk == "read" and _LISTING & set(split_words(tool.name))
    if is_listing:
        return {"type": "array", "items": _ANY_ROW}
    echoed = {
        name: schema
        for name, schema in tool.properties.items()
        if name in tool.required and "token" not in name.lower()
    }
    if tool.risk == "write":
        return {"type": "object", "properties": {"id": {"type": "string"}} | echoed, "required": ["id"]}
    return _ANY_ROW | {"properties": _ANY_ROW["properties"] | echoed}
