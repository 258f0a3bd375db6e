"""One entity while it is being inferred. Each tool adds the fields and links that it needs."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from synth.world.inference.nouns import KEY_NAMES
from synth.world.inference.rows import Rows
from synth.world.schemas import properties_of, simplest
from synth.world.spec import ValueSpec
from toolchat.records import Json
from toolchat.schemas import type_of
from toolchat.text.words import spaced

_LABELS = ("name", "full name", "title", "subject", "display name", "friendly name", "real name", "model")
_WEAK_LABELS = ("text", "email", "username", "nickname", "body", "description")
_HINTS = ("examples", "enum", "format", "pattern")


@dataclass
class EntityDraft:
    name: str
    schemas: dict[str, Json] = field(default_factory=dict)
    """Of every field that a result may show."""
    kept: set[str] = field(default_factory=set)
    """The fields that its records must have."""
    specs: dict[str, ValueSpec] = field(default_factory=dict)
    """The fields that are decided already, such as links."""
    shown: set[str] = field(default_factory=set)
    """The fields that an output schema has."""
    key: str | None = None
    key_schema: Json = field(default_factory=dict)
    """The fullest schema of an argument that names its records."""
    is_independent: bool = False
    """Whether a tool reaches it without going through another record."""
    is_stored: bool = False
    """Whether a tool reads it, so that it needs records from the start."""
    grouped_by: list[str] = field(default_factory=list)

    @property
    def is_described(self) -> bool:
        """Whether an output schema says what its fields are."""
        return bool(self.shown)

    @property
    def label(self) -> str | None:
        """The field that people know its records by, if it has one."""
        texts = {
            spaced(name): name for name in self.schemas if type_of(simplest(self.schemas[name])) == "string"
        }
        names = (words for words in texts if words.endswith(" name"))
        own = (words for words in names if self.key is None or words.split()[0] in self.name)
        return next((texts[words] for words in (*_LABELS, *own, *_WEAK_LABELS) if words in texts), None)

    def field_named(self, name: str) -> str | None:
        """Return its field with the same words as a name."""
        words = spaced(name)
        return next((field for field in self.schemas if spaced(field) == words), None)

    def keep(self, name: str, schema: Json | None = None, spec: ValueSpec | None = None) -> str:
        """Give it a field, unless it has one of that name, and return the name."""
        self.kept.add(name)
        known = self.schemas.setdefault(name, schema or {})
        if schema and "enum" not in known and type_of(simplest(known)) == type_of(simplest(schema)):
            # An argument often has the examples or options that the result's field lacks.
            self.schemas[name] = {key: schema[key] for key in _HINTS if key in schema} | known
        if spec:
            self.specs.setdefault(name, spec)
        return name

    def keep_all(self, names: Iterable[str]) -> None:
        """Keep every field of a result, apart from the flag that only says that the call succeeded."""
        self.kept.update(name for name in names if name != "ok")

    def describe(self, rows: Rows) -> None:
        """Give it the fields of some rows. Of two schemas for one field, the longer says more."""
        properties = properties_of(rows.schema)
        self.shown |= properties.keys()
        if not self.key and (rows.noun in (self.name, None) or rows.key in KEY_NAMES):
            self.key = rows.key
        for name, schema in properties.items():
            known = self.schemas.get(name, "")
            if schema != known and len(str(schema)) > len(str(known)):
                self.schemas[name] = schema
        self.kept.update(name for name in rows.schema.get("required", []) if name in self.schemas)
