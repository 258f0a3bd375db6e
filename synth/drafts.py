"""A dialogue that has not been verified, with what verification needs to know about it."""

from collections.abc import Sequence
from typing import Literal

from toolchat.identity import content_id
from toolchat.records import Dialogue, Message, Record

PHRASING_WRITER = "phrasing"
TEMPLATE_WRITER = "seed_template"


class Line(Record):
    """A message that a model may put in its own words."""

    position: int
    kind: Literal["request", "answer", "fixed"]
    """A label hangs on a fixed line, so a model may only translate it."""
    brief: str
    """As the phrasing writer put it."""
    flags: tuple[str, ...] = ()
    """The true-or-false arguments that it speaks of."""


class Draft(Record):
    dialogue: Dialogue
    lines: tuple[Line, ...] = ()
    internal_ids: tuple[str, ...] = ()
    example_words: tuple[str, ...] = ()
    """The telling words in the examples that its writer was shown."""
    language: str = "English"

    def text(self, line: Line) -> str:
        return self.dialogue.messages[line.position].content


def with_messages(dialogue: Dialogue, messages: Sequence[Message], **changes: object) -> Dialogue:
    """Its id follows its content."""
    changed = dialogue.model_copy(update={"messages": tuple(messages), **changes})
    return changed.model_copy(
        update={"id": content_id([tool.name for tool in changed.tools], changed.messages)}
    )


def with_provenance(dialogue: Dialogue, **changes: object) -> Dialogue:
    return dialogue.model_copy(update={"provenance": dialogue.provenance.model_copy(update=changes)})
