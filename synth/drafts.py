"""A dialogue that has not been verified, with what verification needs to know about it."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import model_validator

from toolchat.identity import content_id
from toolchat.records import Dialogue, Message, Record, Reject, Tool

PHRASING_WRITER = "phrasing"
TEMPLATE_WRITER = "seed_template"


class Utterance(Record):
    """A message that a model may put in its own words."""

    position: int
    kind: Literal["request", "answer", "fixed"]
    """A fixed turn determines the label, so a model may only translate it."""
    template_text: str
    """The text that the template writer gave it."""
    flags: tuple[str, ...] = ()
    """The boolean arguments that it mentions."""

    @model_validator(mode="before")
    @classmethod
    def _migrate_template_text(cls, stored: Any) -> Any:
        """Read `template_text` from `brief`, its key in the drafts that 0.1.0 stored."""
        if not isinstance(stored, dict) or "brief" not in stored:
            return stored
        return {"template_text" if key == "brief" else key: value for key, value in stored.items()}


class Draft(Record):
    dialogue: Dialogue
    lines: tuple[Utterance, ...] = ()
    internal_ids: tuple[str, ...] = ()
    worked_out: tuple[int | float, ...] = ()
    """Numbers that the assistant computes from results, and that nobody states before it."""
    example_words: tuple[str, ...] = ()
    """The distinctive words in the examples that its writer was shown."""
    language: str = "English"

    def text(self, line: Utterance) -> str:
        """Return the current text of this utterance in the dialogue."""
        return self.dialogue.messages[line.position].content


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
