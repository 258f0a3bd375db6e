"""All that the report and the cards may draw on: a run's record, its recipe and its exported rows."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import urlsplit

from data_cards.record import RoundRecord, RunRecord
from toolchat.records import Json, Record, Split
from toolchat.secrets.redaction import MASK, Redactor, shown_url

RowKind = Literal["dialogues", "pairs"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


class RecipeSource(Record):
    role: str
    name: str
    licence: str = ""
    """Empty where neither the source nor the config states one."""


class Recipe(Record):
    """What the run was made from, with no path, address or command of the user's."""

    sources: list[RecipeSource]
    models: list[RecipeSource]
    config: Json
    choices: Json
    """The settings in `config` that differ from the defaults."""
    kept_apart: list[str]
    """The evaluation sets that training dialogues were checked against."""

    def model(self, role: str) -> str | None:
        return next((model.name for model in self.models if model.role == role), None)


@dataclass(frozen=True)
class ReportData:
    run: RunRecord
    """As of its last exported round."""
    recipe: Recipe
    data: Path
    redact: Redactor = field(default_factory=Redactor)

    @property
    def last_round(self) -> int:
        return self.run.rounds[-1].round

    def round(self, number: int) -> RoundRecord:
        """Return a round's record. Round 0 is the setup."""
        return (self.run.setup, *self.run.rounds)[number]

    def rows(self, kind: RowKind, split: Split) -> Iterator[Json]:
        """Yield one split's exported dialogues or pairs, with secrets redacted."""
        return self._read_redacted(f"{kind}.jsonl" if split == "train" else f"{split}_{kind}.jsonl")

    def tools(self) -> Iterator[Json]:
        return self._read_redacted("tools.jsonl")

    def failures(self) -> Iterator[Json]:
        """Yield the episodes that stand for the groups of failures. Not every run has any."""
        return self._read_redacted("failures.jsonl") if (self.data / "failures.jsonl").exists() else iter(())

    def _read_redacted(self, name: str) -> Iterator[Json]:
        with (self.data / name).open("rb") as lines:
            yield from map(self.redact, map(json.loads, lines))


def public_name(name: str) -> str:
    """Return a name that is safe to publish: a path's or URL's last part, or a placeholder for a command."""
    if name.startswith(("mcp:", "python:")):
        return "mcp:SERVER" if name.startswith("mcp:") else "python:MODULE"
    if name.startswith(("http://", "https://")):
        last = PurePath(urlsplit(shown_url(name)).path).name
        return last if last and last != MASK else "SERVER"
    return PurePath(name).name if PurePath(name).is_absolute() else name
