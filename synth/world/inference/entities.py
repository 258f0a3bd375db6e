"""The entities of one API, merged from the records that its tools return, and what names each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from synth.world.inference.outlines import KEY_NAMES, LISTING, Collection, Outline, Rows, choices_in, noun_of
from synth.world.schemas import alternatives, is_list, is_object, properties_of, simplest
from synth.world.spec import ValueSpec
from toolchat.records import Json
from toolchat.schemas import ID_WORDS, items_of, listed_options, type_of
from toolchat.text.words import split_words

_MIN_FIELDS_TO_MERGE = 4
_ID_OF = re.compile(
    r"(?i)\b(?:ids?|identifier|sid|timestamp|uri) (?:of|for) (?:the |an? )?([\w -]{3,40})|([\w -]{3,30}) ids?\b"
)


@dataclass
class EntityDraft:
    name: str
    schemas: dict[str, Json] = field(default_factory=dict)
    """Of every field that a result may show."""
    kept: dict[str, None] = field(default_factory=dict)
    """Those that its records must have, in order."""
    specs: dict[str, ValueSpec] = field(default_factory=dict)
    """Those that are decided already, such as links."""
    key: str | None = None
    key_schema: Json = field(default_factory=dict)
    shown: set[str] = field(default_factory=set)
    """Those that an output schema has."""
    is_independent: bool = False
    """Whether a tool reaches it without going through another record."""
    is_stored: bool = False
    """Whether a tool reads it, so that it needs records from the start."""
    grouped_by: list[str] = field(default_factory=list)

    @property
    def is_described(self) -> bool:
        return bool(self.shown)

    def keep(self, name: str, schema: Json | None = None, spec: ValueSpec | None = None) -> str:
        """Give it a field, unless it has one of that name, and return the name."""
        self.kept[name] = None
        known = self.schemas.setdefault(name, schema or {})
        if schema and "enum" not in known and type_of(simplest(known)) == type_of(simplest(schema)):
            # An argument often has the examples or options that the result's field lacks.
            self.schemas[name] = {
                key: schema[key] for key in ("examples", "enum", "format", "pattern") if key in schema
            } | known
        if spec:
            self.specs.setdefault(name, spec)
        return name

    def field_named(self, name: str) -> str | None:
        """Return its field with the same words as a name."""
        words = split_words(name)
        return next((field for field in self.schemas if split_words(field) == words), None)


class EntityDrafts:
    """Those of one family of tools."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.drafts: dict[str, EntityDraft] = {}
        self._by_path: dict[str, str] = {}
        self._own_records: dict[str, str] = {}
        self._returned = Counter[str]()
        self._aliases: dict[str, str] = {}
        self._synonyms = _synonyms(outlines)
        self._has_routes = any(outline.method for outline in outlines)
        self._read_nouns = {outline.last.noun for outline in outlines if outline.tool.risk == "read"}
        listing = (outline for outline in outlines if outline.verb in LISTING and not outline.action)
        self._listed_paths = {outline.last.path for outline in listing}
        self._uses = Counter(name for outline in outlines for name in outline.tool.required)
        for outline in sorted(
            outlines, key=lambda outline: (outline.tool.risk != "read", len(outline.collections))
        ):
            self._learn_from(outline)
        for outline in outlines:
            for collection in outline.collections:
                if collection.argument or (not outline.is_rest and collection is outline.last):
                    self._by_path.setdefault(
                        collection.path, self.draft(self._known(collection.noun) or collection.noun).name
                    )

    def draft(self, name: str) -> EntityDraft:
        return self.drafts.setdefault(name, EntityDraft(name))

    def at(self, collection: Collection) -> str | None:
        """Return the entity whose records a collection holds, if that is known."""
        return self._by_path.get(collection.path)

    def own_record_at(self, collection: Collection) -> str | None:
        """Return the entity of the one record that a route gives with no id, as `GET /me` does."""
        return self._own_records.get(collection.path)

    @cached_property
    def listed(self) -> set[str | None]:
        """The entities that a tool lists."""
        return {self._by_path.get(path) for path in self._listed_paths} - {None}

    def popularity(self, entity: str) -> int:
        """Return how many tools return an entity's records."""
        return self._returned[entity]

    def of_rows(self, outline: Outline, rows: Rows | None = None) -> str | None:
        """Return the entity of the records in a result, or None if it only has facts about something else."""
        rows = rows or outline.rows
        if not rows or not properties_of(rows.schema):
            noun = rows and rows.is_list and (rows.schema.get("title") or rows.path.rpartition(".")[2])
            return self.named_by(noun or "", {"type": "string"}, is_field=True) if noun else None
        if not (rows.key or (rows.is_list and outline.tool.risk == "read")) or "ok" in properties_of(
            rows.schema
        ):
            return None
        noun = rows.noun or outline.last.noun
        return self._synonyms.get(frozenset(properties_of(rows.schema)), noun)

    def describe(self, name: str, rows: Rows) -> None:
        """Give an entity the fields of some rows."""
        draft = self.draft(name)
        draft.shown |= properties_of(rows.schema).keys()
        draft.key = draft.key or (rows.key if rows.noun in (name, None) or rows.key in KEY_NAMES else None)
        for field_name, schema in properties_of(rows.schema).items():
            if len(str(schema)) > len(str(draft.schemas.get(field_name, ""))):
                draft.schemas[field_name] = schema
        draft.kept |= dict.fromkeys(name for name in rows.schema.get("required", []) if name in draft.schemas)

    def named_by(self, name: str, schema: Json, *, is_field: bool = False) -> str | None:
        """Return the entity whose record an argument or a field names, by its own name or its description."""
        shape = simplest(schema)
        item = simplest(items_of(shape)) if is_list(shape) else shape
        words = split_words(name)
        has_suffix = bool({*words[-1:]} & {*ID_WORDS, "number", "ts", "timestamp"})
        noun = noun_of(" ".join(words[:-1] if has_suffix else words))
        if (
            listed_options(item)
            or type_of(item) == "boolean"
            or item.get("format") in ("date", "date-time", "email")
        ):
            return None
        if has_suffix and (found := self._known(noun) or (words[-1] == "number" and self._abbreviated(noun))):
            return (
                found if words[-1] != "number" or type_of(item) != "string" or not self._has_routes else None
            )
        if type_of(item) != "string" and not (is_object(item) and is_list(shape)):
            return None
        is_expandable = any(is_object(option) for option in alternatives(schema))
        found = None if has_suffix else self._known(noun, is_exact=not is_expandable)
        if found and self.drafts[found].key and self.drafts[found].is_described:
            return found
        if not has_suffix and not self._has_routes and self._uses[name] > 2 and not is_field:
            found = self._known(noun, is_exact=True) or self._abbreviated(noun)
            return found if found in self._read_nouns else None
        return (
            self._described(item.get("title", ""), shape.get("description", ""))
            if has_suffix or is_field or self._has_routes
            else None
        )

    def _described(self, title: str, description: str) -> str | None:
        """Return the entity in "ID of the conversation to archive", or in "User ID"."""
        for text in (title, description[:120]):
            if found := _ID_OF.search(re.sub(r"\]\(.*?\)|[\[\]`]", "", text)):
                words = split_words(found[1])[:3] if found[1] else split_words(found[2])[::-1][:1]
                phrases = (noun_of(" ".join(words[start:stop])) for start, stop in ((0, 2), (0, 1), (1, 2)))
                if known := next(filter(None, (self._known(noun, is_exact=True) for noun in phrases)), None):
                    return known
        return None

    def _known(self, noun: str, *, is_exact: bool = False) -> str | None:
        """Return the entity with this name, or whose name ends it: `invoice` for `latest_invoice`."""
        words = noun.split("_")
        for ending in ["_".join(words[start:]) for start in range(1 if is_exact else len(words))]:
            if ending in self.drafts or ending in self._aliases:
                return ending if ending in self.drafts else self._aliases[ending]
        return None

    def _abbreviated(self, noun: str) -> str | None:
        """Return the entity with the shortest name that starts with this one: `repository` for `repo`."""
        return min(
            (name for name in self.drafts if len(noun) > 2 and name.startswith(noun)), key=len, default=None
        )

    def _learn_from(self, outline: Outline) -> None:
        tool, rows = outline.tool, outline.rows
        for schema in tool.properties.values() if tool.output and tool.risk == "read" else ():
            options = [str(option) for option in listed_options(items_of(schema) or schema)]
            for choice in choices_in(tool.output or {}, options).values():
                self.describe(self.of_rows(outline, choice) or outline.last.noun, choice)
        if not rows or not properties_of(rows.schema):
            return
        name = self.of_rows(outline)
        if (
            outline.is_rest
            and tool.risk == "read"
            and not (rows.is_list or tool.required or outline.last.is_plural)
        ):
            self._own_records[outline.last.path] = name or rows.noun or outline.last.noun
        if not name:
            return
        self.describe(name, rows)
        self._returned[name] += 1
        self.drafts[name].is_stored |= tool.risk == "read"
        *above, last = outline.collections
        if tool.risk == "read" and not any(
            collection.argument or collection.noun == "me" for collection in above
        ):
            self.drafts[name].is_independent = True
        is_of_parent = name in (self.at(collection) for collection in above) and not last.argument
        is_plain = not outline.has_action or (
            not outline.action and outline.verb in ("list", "info", "get", "create")
        )
        if is_plain and not (is_of_parent and tool.risk != "read"):
            self._by_path.setdefault(last.path, name)
            if last.noun != name and (last.argument or not outline.is_rest):
                self._aliases.setdefault(last.noun, name)


def _synonyms(outlines: Sequence[Outline]) -> dict[frozenset[str], str]:
    """Return one name for each set of fields, where tools call equal records `user` and `member`."""
    nouns: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for outline in outlines:
        if (rows := outline.rows) and len(fields := properties_of(rows.schema)) >= _MIN_FIELDS_TO_MERGE:
            if "object" not in fields and "title" not in rows.schema:
                nouns[frozenset(fields)][rows.noun or outline.last.noun] += 1
    return {fields: counts.most_common(1)[0][0] for fields, counts in nouns.items()}
