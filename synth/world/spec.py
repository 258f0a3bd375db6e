"""What a world's files say. docs/world.md describes them for the people who edit them."""

from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from retrieval.catalogue.policy import RuleSettings
from toolchat.records import Json, Tool
from toolchat.settings import Settings

TODAY = date(2026, 6, 15)
"""The day as of which records are stored. In a task, their dates move with the task's own day."""
MAX_RECORDS = 100_000
STATUS_FIELDS = ("status", "state")

Range = Annotated[list[int | float], Field(min_length=2, max_length=2)]
Role = Literal[
    "identifies",
    "equals",
    "at_least",
    "at_most",
    "matches",
    "writes",
    "spreads",
    "increases",
    "decreases",
    "adds",
    "removes",
    "page_size",
    "page_number",
    "offset",
    "cursor",
    "sorts_by",
    "sort_order",
    "chooses",
    "repeats",
    "context",
    "unused",
]
FILTERS: tuple[Role, ...] = ("equals", "at_least", "at_most", "matches")
CHANGES: tuple[Role, ...] = ("writes", "increases", "decreases", "adds", "removes")


class ValueSpec(Settings):
    """Where the values of a field or an argument come from."""

    link: str | None = None
    """The key of a record of this entity."""
    copy_of: str | None = None
    """A field of a linked record, as `link_field.its_field`."""
    formula: str | None = None
    """CEL, over `record` and `today`. It is worked out again whenever the record changes."""
    values: list[Any] | None = Field(None, min_length=1)
    between: Range | None = None
    step: int | float = Field(1, gt=0)
    days: Range | None = None
    """A moment, in days from today or from the field that `after` names."""
    hours: Annotated[list[Annotated[int, Field(ge=0, le=23)]], Field(min_length=2, max_length=2)] = [8, 20]
    """The first and the last in which such a moment falls."""
    after: str | None = None
    format: Literal["date", "date-time", "unix-time", "time"] = "date"
    pattern: str | None = None
    fake: str | None = None
    """An everyday kind of value, such as `email` or `city`."""
    fields: dict[str, "ValueSpec"] | None = None
    """An object."""
    length: Range | None = None
    """Makes it a list of such values."""
    as_text: bool = False
    """Writes a number as a string, or a list with commas."""
    depends_on: str | None = None
    cases: dict[str, "ValueSpec"] = {}
    """Other sources, for some values of the field that `depends_on` names."""

    @property
    def has_dates(self) -> bool:
        return bool(self.days and self.format != "time") or any(
            child.has_dates for child in (self.fields or {}).values()
        )


class Entity(Settings):
    key: str
    label: str | None = None
    """The field that people know a record by."""
    count: int = Field(ge=0, le=MAX_RECORDS)
    fields: dict[str, ValueSpec]
    grouped_by: list[str] = []
    """A few records in a row share these values, so that a search by them has a choice to offer."""
    examples: list[Json] = []
    """Values that belong together. One with a key is a record, and the others are combined into many."""

    @property
    def links(self) -> dict[str, str]:
        """The entity that each field leads to, for those that hold keys."""
        return {name: spec.link for name, spec in self.fields.items() if spec.link}

    @property
    def single_links(self) -> dict[str, str]:
        """Those of `links` that hold one key, and not a list."""
        return {name: spec.link for name, spec in self.fields.items() if spec.link and not spec.length}

    def link_to(self, entity: str) -> str | None:
        """Return the first field that holds the key of one record of an entity, or None."""
        links = (name for name, spec in self.fields.items() if spec.link == entity and not spec.length)
        return next(links, None)


class Argument(Settings):
    role: Role
    field: str | None = None
    """The field that it is compared with or written to. For `identifies`, that is a field of `about`."""
    names: str | None = None
    """The entity whose record, or records, its value names. An unknown one is an error."""
    by: str | None = None
    """The field that it names them by, if that is not their key."""
    values: ValueSpec | None = None
    """What users give, if that is not what the field holds."""
    up_to: str | None = None
    """A field of `about` that it may not exceed."""
    ignores: list[Any] = []
    """Values, such as `all`, that turn a filter off."""
    given: Literal["always", "sometimes", "never"] = "sometimes"
    """Whether tasks give it. One that the schema requires is always given."""


class Condition(Settings):
    that: str
    """CEL, over `args`, `today` and each record that the call concerns, by its entity's name."""
    message: str


class ResultChoice(Settings):
    """What a search returns for one value of its `chooses` argument."""

    entity: str
    rows: str = ""
    via: str | None = None


class Behaviour(Settings):
    """What one tool does."""

    does: Literal["search", "read", "count", "create", "update", "delete", "compute", "replay"] | None
    """None if it is not modelled."""
    reason: str | None = None
    """Why it is not."""
    entity: str | None = None
    about: str | None = None
    """The entity of another record that the call concerns. With no `identifies`, that is the user's own."""
    via: str | None = None
    """What ties the two: a link of `entity`, or else a list of links of `about`."""
    arguments: dict[str, Argument] = {}
    requires: list[Condition] = []
    sets: dict[str, str] = {}
    """CEL for the new value of each `entity.field`, beside what the arguments write."""
    returns: Literal["entity", "about"] = "entity"
    rows: str = ""
    """The dotted path in the result at which the records go."""
    page_size: int = Field(5, gt=0)
    """For a call that gives none."""
    by: str | None = None
    """For `count`, the field whose values are counted."""
    choices: dict[str, ResultChoice] = {}
    recordings: list[Json] = []
    """For `replay`, each with its `arguments` and its `result`."""

    @property
    def is_write(self) -> bool:
        return self.does in ("create", "update", "delete")

    @property
    def shown_entity(self) -> str | None:
        """The entity whose records are in the result."""
        return self.about if self.returns == "about" else self.entity

    def with_role(self, *roles: Role) -> dict[str, Argument]:
        return {name: argument for name, argument in self.arguments.items() if argument.role in roles}


class PolicySentence(Settings):
    """How one sentence of the system prompt is kept."""

    text: str
    kept_by: Literal["rules", "model", "nothing", "not_needed"]
    """`model` has the writer check each task against it. With `nothing`, it is unchecked."""
    rules: list[RuleSettings] = []
    tools: list[str] = []
    """For `model`, those that it is about. With none, it is about all."""


class WorldSettings(Settings):
    format_version: Literal[1] = 1
    seed: int = 0
    policy: list[PolicySentence] = []


@dataclass
class WorldSpec:
    """All that a world's folder holds."""

    tools: dict[str, Tool]
    entities: dict[str, Entity]
    behaviours: dict[str, Behaviour]
    settings: WorldSettings = field(default_factory=WorldSettings)
    records: dict[str, list[Json]] = field(default_factory=dict)
    recordings: dict[str, list[Json]] = field(default_factory=dict, compare=False)
    """In a draft, each tool's real calls. They are stored only for a tool that ends up not modelled."""
