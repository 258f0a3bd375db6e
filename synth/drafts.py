"""A dialogue that has not been verified, with what verification needs to know about it."""

from collections.abc import Sequence
from typing import Any

from pydantic import model_validator

from synth.lines import Lines
from toolchat.identity import content_id
from toolchat.records import Dialogue, Message, Record, Reject, Tool

PLAIN_WRITER = "phrasing"
TEMPLATE_WRITER = "seed_template"
"""The plain writer, where a seed dialogue has lent it a request."""


class Draft(Record):
    dialogue: Dialogue
    meant: dict[int, Lines] = {}
    """What each message in words is meant to say, by its position."""
    internal_ids: tuple[str, ...] = ()
    worked_out: tuple[int | float, ...] = ()
    """Numbers that the assistant computes from results, and that nobody states before it."""

    @model_validator(mode="before")
    @classmethod
    def _migrate_notes(cls, stored: Any) -> Any:
        """Leave out what 0.1.0 noted for checking a rewording against its template."""
        notes = ("lines", "example_words", "language")
        return (
            {key: stored[key] for key in stored if key not in notes} if isinstance(stored, dict) else stored
        )

    def with_texts(self, texts: dict[int, str], **provenance: object) -> "Draft":
        """Return the draft with other words for the messages at some positions."""
        messages = [
            message.model_copy(update={"content": texts.get(at, message.content)})
            for at, message in enumerate(self.dialogue.messages)
        ]
        dialogue = with_provenance(with_messages(self.dialogue, messages), **provenance)
        return self.model_copy(update={"dialogue": dialogue})


class DialogueRejected(Exception):
    """Raised when one plan or transcript cannot be made into a dialogue."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def as_reject(self, row_id: str) -> Reject:
        return Reject(id=row_id, reason=self.reason, detail=self.detail)


def dialogue_id(tools: Sequence[Tool], messages: Sequence[Message]) -> str:
    return content_id([tool.name for tool in tools], messages)


def with_messages(dialogue: Dialogue, messages: Sequence[Message], **changes: object) -> Dialogue:
    """Return a copy of a dialogue with these messages and other changes, and an id to match."""
    changed = dialogue.model_copy(update={"messages": tuple(messages), **changes})
    return changed.model_copy(update={"id": dialogue_id(changed.tools, changed.messages)})


def with_provenance(dialogue: Dialogue, **changes: object) -> Dialogue:
    return dialogue.model_copy(update={"provenance": dialogue.provenance.model_copy(update=changes)})
