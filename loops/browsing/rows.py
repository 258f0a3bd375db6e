"""Any row as the browser shows it, and as a person's edit changes it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from loops.review.edits import RowEdit, RowKind
from toolchat.formats.replies import render_reply
from toolchat.records import Json, Message, Record, Split, Tool

RowState = Literal["kept", "corrected", "restored", "dropped", "left out"]
"""A person drops a row, and a check leaves it out."""
EXPORTED: tuple[RowState, ...] = ("kept", "corrected", "restored")
FACETS = "state verdict split round tool action fault source origin perturbation score".split()

_SCORE_BANDS = 5
_TITLE_CHARACTERS = 160


class Side(Record):
    title: str
    messages: tuple[Message, ...]


class BrowsedRow(Record):
    id: str
    kind: RowKind
    alias: str = ""
    """Another id that finds it: its own in a user's file, or that of its corrected version."""
    parent: str = ""
    """The row that it goes with, if that is dropped."""
    state: RowState = "kept"
    split: Split = "train"
    facets: dict[str, list[str]] = {}
    tools: tuple[Tool, ...] = ()
    messages: tuple[Message, ...] = ()
    """The conversation. For a pair, it is what both sides share."""
    sides: tuple[Side, ...] = ()
    """What is shown side by side after `shared` messages: a pair's sides, or an episode and its solution."""
    shared: int | None = None
    remarks: dict[int, str] = {}
    """What was found about some messages, by their positions."""
    facts: dict[str, str] = {}
    title: str = ""
    """By default, it is the user's first request."""
    record: Json = {}
    """The rest of the stored record, from which a correction is built."""
    version: int = 0
    """How often it has been edited."""

    @property
    def heading(self) -> str:
        requests = (message.content for message in self.messages if message.role == "user")
        return " ".join((self.title or next(requests, self.id))[:_TITLE_CHARACTERS].split())

    @property
    def all_facets(self) -> dict[str, list[str]]:
        return {"state": [self.state], "split": [self.split], **self.facets}

    def searchable_text(self) -> str:
        """Return its ids and words. The system prompt and the tools on offer would match every row."""
        shown = (*self.messages, *(message for side in self.sides for message in side.messages))
        said = dict.fromkeys(render_reply(message) for message in shown if message.role != "system")
        return "\n".join(
            [self.id, self.alias, self.title, *said, *self.facts.values(), *self.remarks.values()]
        )

    def after(self, edit: RowEdit, version: int) -> "BrowsedRow":
        """Return the row as it was made, with its latest edit."""
        changes: Json = {"version": version}
        if edit.messages is not None and self.kind == "pairs":
            changes["sides"] = (self.sides[0], self.sides[1].model_copy(update={"messages": edit.messages}))
        elif edit.messages is not None:
            tools = sorted({*self.facets.get("tool", ()), *called_tools(edit.messages)})
            changes |= {
                "messages": edit.messages,
                "sides": (),
                "shared": None,
                "facets": self.facets | {"tool": tools},
            }
        if newer := edit.dialogue or (next(iter(edit.pairs), None) if self.kind == "pairs" else None):
            changes["alias"] = newer.id
        if edit.is_dropped or edit.messages is not None or newer:
            changes["state"] = (
                "dropped" if edit.is_dropped else "restored" if edit.messages is None else "corrected"
            )
        return self.model_copy(update=changes)


def called_tools(messages: Iterable[Message]) -> list[str]:
    return sorted({call.name for message in messages for call in message.calls})


def score_band(score: float | None) -> list[str]:
    """Return the facet's value for a score from 0 to 1: its fifth of that range. Others stand alone."""
    if score is None or not 0 <= score <= 1:
        return [] if score is None else [f"{score:.2g}"]
    band = min(int(score * _SCORE_BANDS), _SCORE_BANDS - 1)
    return [f"{band / _SCORE_BANDS:.1f} to {(band + 1) / _SCORE_BANDS:.1f}"]


def with_unique_ids(rows: Iterable[BrowsedRow]) -> Iterator[BrowsedRow]:
    """Yield the rows, with a number after the id of each copy of an earlier one."""
    copies: dict[str, int] = {}
    for row in rows:
        copies[row.id] = number = copies.get(row.id, 0) + 1
        yield row if number == 1 else row.model_copy(update={"id": f"{row.id}-{number}"})


def shared_length(first: Sequence[Message], second: Sequence[Message]) -> int:
    """Return how many messages two conversations have in common before they part."""
    pairs = enumerate(zip(first, second, strict=False))
    different = (at for at, (one, other) in pairs if render_reply(one) != render_reply(other))
    return next(different, min(len(first), len(second)))
