"""One tool while it is being inferred: which of its arguments have roles, and which name records."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from synth.world.inference.entities import Entities
from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.nouns import noun_of
from synth.world.inference.outlines import Outline
from synth.world.schemas import is_list, simplest
from synth.world.spec import Argument
from toolchat.records import Json


@dataclass
class ToolDraft:
    outline: Outline
    entities: Entities
    arguments: dict[str, Argument] = field(default_factory=dict)
    """Those that have a role so far."""
    named: dict[str, str] = field(default_factory=dict)
    """The entity whose record each argument names."""
    shown: str | None = None
    """The entity whose records are in the result."""
    qualifiers: Mapping[str, list[str]] = field(default_factory=dict)
    """By entity, the arguments that always come with its name, as an owner does with a repository's."""

    @cached_property
    def schemas(self) -> dict[str, Json]:
        return self.outline.tool.properties

    @cached_property
    def required(self) -> list[str]:
        return self.outline.tool.required

    @property
    def subject(self) -> str | None:
        """The entity of the last noun in its route or its name."""
        return self.entities.at(self.outline.last)

    @property
    def path_arguments(self) -> list[str]:
        """Those in its route that name records."""
        return [step.argument for step in self.outline.collections if step.argument in self.named]

    def unassigned(self) -> list[str]:
        """Return the arguments that have no role yet."""
        return [name for name in self.schemas if name not in self.arguments]

    def unassigned_required(self) -> list[str]:
        return [name for name in self.unassigned() if name in self.required]

    def unassigned_names(self) -> list[str]:
        """Return the arguments that name records, and have no role yet."""
        return [name for name in self.named if name not in self.arguments]

    def names_several(self, name: str) -> bool:
        """Whether an argument takes more than one id."""
        is_plural = name.endswith("s") and not name.endswith("ts")
        return is_plural or name.lower().endswith(("ids", "uris")) or is_list(simplest(self.schemas[name]))

    def result_entity(self, name: str | None = None) -> EntityDraft:
        """Return an entity with the fields of this tool's rows. By default they, or the tool, name it."""
        outline, rows = self.outline, self.outline.described_rows
        for_the_tool = "_".join(filter(None, [outline.last.noun, noun_of(outline.action)]))
        entity = self.entities[name or (rows and rows.noun) or for_the_tool]
        if rows:
            entity.describe(rows)
            if not rows.key:
                entity.keep_all(outline.row_fields)
        return entity
