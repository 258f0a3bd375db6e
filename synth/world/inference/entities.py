"""The entities of one API, merged from the records that its tools return, and what names each of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.nouns import noun_of
from synth.world.inference.outlines import LISTING, Collection, Outline
from synth.world.inference.rows import Rows, rows_by_option
from synth.world.schemas import alternatives, is_list, is_object, item_shape, properties_of, simplest
from toolchat.records import Json
from toolchat.schemas import ID_WORDS, listed_options, type_of
from toolchat.text.words import split_words

_MIN_FIELDS_TO_MERGE = 4
_MIN_USES_OF_A_NAME = 3
_ID_SUFFIXES = ID_WORDS | {"number", "ts", "timestamp"}
_ID_OF = re.compile(
    r"(?i)\b(?:ids?|identifier|sid|timestamp|uri) (?:of|for) (?:the |an? )?([\w -]{3,40})"
    r"|([\w -]{3,30}) ids?\b"
)
_MARKDOWN = re.compile(r"\]\(.*?\)|[\[\]`]")


class Entities:
    """Those of one family of tools."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        self.drafts: dict[str, EntityDraft] = {}
        self.returned = Counter[str]()
        """How many tools return each entity's records."""
        self._by_path: dict[str, str] = {}
        self._own_records: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        self._synonyms = _synonyms(outlines)
        self._has_routes = any(outline.method for outline in outlines)
        self._read_nouns = {outline.last.noun for outline in outlines if outline.is_read}
        self._uses = Counter(name for outline in outlines for name in outline.tool.required)
        for outline in sorted(outlines, key=lambda outline: (not outline.is_read, len(outline.collections))):
            self._learn_from_result(outline)
        for outline in outlines:
            self._learn_from_route(outline)
        listings = (outline for outline in outlines if outline.verb in LISTING and not outline.action)
        self.listed = {entity for outline in listings if (entity := self.at(outline.last))}
        """The entities that a tool lists."""

    def __getitem__(self, name: str) -> EntityDraft:
        """Return an entity, which is added if it is new."""
        if name not in self.drafts:
            self.drafts[name] = EntityDraft(name)
        return self.drafts[name]

    def at(self, collection: Collection) -> str | None:
        """Return the entity whose records a collection holds, if that is known."""
        return self._by_path.get(collection.path)

    def own_record_at(self, collection: Collection) -> str | None:
        """Return the entity of the one record that a route gives with no id, as `GET /me` does."""
        return self._own_records.get(collection.path)

    def of_rows(self, outline: Outline, rows: Rows | None) -> str | None:
        """Return the entity of the records in a result, or None if it only has facts about something else."""
        if not rows:
            return None
        fields = properties_of(rows.schema)
        if not fields:  # A list of plain values may be a list of ids.
            noun = rows.schema.get("title") or rows.path.rpartition(".")[2]
            return self.named_by(noun, {"type": "string"}, is_field=True) if noun and rows.is_list else None
        has_records = rows.key or (rows.is_list and outline.is_read)
        if not has_records or "ok" in fields:
            return None
        return self._synonyms.get(frozenset(fields), rows.noun or outline.last.noun)

    def named_by(self, name: str, schema: Json, *, is_field: bool = False) -> str | None:
        """Return the entity whose record an argument or a field names, by its own name or its description."""
        shape, item, words = simplest(schema), item_shape(schema), split_words(name)
        if not words or _cannot_be_an_id(item):
            return None
        has_suffix = words[-1] in _ID_SUFFIXES
        noun = noun_of(" ".join(words[:-1] if has_suffix else words))
        is_number, is_text = words[-1] == "number", type_of(item) == "string"
        if has_suffix and (found := self._known(noun) or (is_number and self._abbreviated(noun))):
            # In an API with routes, a number in a text is one to dial or to print.
            return None if is_number and is_text and self._has_routes else found
        if not (is_text or (is_object(item) and is_list(shape))):
            return None
        if not has_suffix and (found := self._named_in_full(noun, schema)):
            return found
        if has_suffix or is_field or self._has_routes:
            return self._in_prose(item.get("title", "")) or self._in_prose(shape.get("description", "")[:120])
        if self._uses[name] < _MIN_USES_OF_A_NAME:
            return None
        found = self._called(noun) or self._abbreviated(noun)
        return found if found in self._read_nouns else None

    def _named_in_full(self, noun: str, schema: Json) -> str | None:
        """Return the entity that a bare noun names, as `customer` does, if results show it with an id."""
        is_expandable = any(map(is_object, alternatives(schema)))
        found = self._known(noun) if is_expandable else self._called(noun)
        return found if found and self[found].key and self[found].is_described else None

    def _in_prose(self, text: str) -> str | None:
        """Return the entity in "ID of the conversation to archive", or in "User ID"."""
        if not (found := _ID_OF.search(_MARKDOWN.sub("", text))):
            return None
        words = split_words(found[1]) if found[1] else split_words(found[2])[-1:]
        nouns = (noun_of(" ".join(phrase)) for phrase in (words[:2], words[:1], words[1:2]))
        return next(filter(None, map(self._called, nouns)), None)

    def _called(self, noun: str) -> str | None:
        """Return the entity with this name, or that routes call by it."""
        return noun if noun in self.drafts else self._aliases.get(noun)

    def _known(self, noun: str) -> str | None:
        """Return the entity with this name, or whose name ends it: `invoice` for `latest_invoice`."""
        words = noun.split("_")
        endings = ("_".join(words[start:]) for start in range(len(words)))
        return next(filter(None, map(self._called, endings)), None)

    def _abbreviated(self, noun: str) -> str | None:
        """Return the entity with the shortest name that starts with this one: `repository` for `repo`."""
        longer = (name for name in self.drafts if name.startswith(noun))
        return min(longer, key=len, default=None) if len(noun) > 2 else None

    def _learn_from_result(self, outline: Outline) -> None:
        tool, rows, last = outline.tool, outline.rows, outline.last
        if tool.output and outline.is_read:
            for schema in tool.properties.values():
                for choice in rows_by_option(schema, tool.output).values():
                    entity = self[self.of_rows(outline, choice) or last.noun]
                    entity.describe(choice)
                    entity.is_independent |= len(outline.collections) == 1
        if not (rows and outline.row_fields):
            return
        name = self.of_rows(outline, rows)
        if outline.is_rest and outline.is_read and not (rows.is_list or tool.required or last.is_plural):
            self._own_records[last.path] = name or rows.noun or last.noun
        if name:
            self[name].describe(rows)
            self.returned[name] += 1
            self._learn_place(self[name], outline)

    def _learn_place(self, entity: EntityDraft, outline: Outline) -> None:
        """Note where an entity's records are, from a tool that returns them."""
        *above, last = outline.collections
        if outline.is_read:
            entity.is_stored = True
            entity.is_independent |= not any(step.argument or step.noun == "me" for step in above)
        returns_parent = not (outline.is_read or last.argument) and entity.name in map(self.at, above)
        is_plain_action = not outline.action and outline.verb in ("list", "info", "get", "create")
        if returns_parent or (outline.has_action and not is_plain_action):
            return
        self._by_path.setdefault(last.path, entity.name)
        if last.noun != entity.name and (last.argument or not outline.is_rest):
            self._aliases.setdefault(last.noun, entity.name)

    def _learn_from_route(self, outline: Outline) -> None:
        """Add an entity for each collection whose records are named, though no result shows them."""
        for collection in outline.collections:
            if collection.argument or (not outline.is_rest and collection is outline.last):
                entity = self[self._known(collection.noun) or collection.noun]
                self._by_path.setdefault(collection.path, entity.name)


def _cannot_be_an_id(schema: Json) -> bool:
    is_other_kind = type_of(schema) == "boolean" or schema.get("format") in ("date", "date-time", "email")
    return is_other_kind or bool(listed_options(schema))


def _synonyms(outlines: Sequence[Outline]) -> dict[frozenset[str], str]:
    """Return one name for each set of fields, where tools call equal records `user` and `member`."""
    nouns: dict[frozenset[str], Counter[str]] = defaultdict(Counter)
    for outline in outlines:
        rows, fields = outline.rows, outline.row_fields
        if (
            rows
            and len(fields) >= _MIN_FIELDS_TO_MERGE
            and not ("object" in fields or "title" in rows.schema)
        ):
            nouns[frozenset(fields)][rows.noun or outline.last.noun] += 1
    return {fields: counts.most_common(1)[0][0] for fields, counts in nouns.items()}
