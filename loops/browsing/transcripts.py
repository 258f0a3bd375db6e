"""A row's messages as the page lays them out: calls beside their results, and differences marked."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from loops.browsing.rows import BrowsedRow
from loops.review.page import DiffSpan, as_editable_text, diff_spans
from reward.grading.history import failure_kind
from toolchat.formats.fields import decode_if_json
from toolchat.records import Message

_MAX_COMPARED_CHARACTERS = 4000


@dataclass
class ShownCall:
    text: str
    result: str | None = None
    has_failed: bool = False


@dataclass
class ShownTurn:
    position: int
    message: Message
    calls: list[ShownCall]
    remark: str = ""
    spans: Sequence[DiffSpan] = field(default_factory=tuple)
    """Its whole text, where it is set against another side's."""
    can_be_corrected: bool = False

    @property
    def text(self) -> str:
        return as_editable_text(self.message)


def turns_of(row: BrowsedRow) -> list[ShownTurn]:
    """Return the turns before any sides."""
    turns = list(_turns(row.messages[: row.shared], 0))
    for turn in turns:
        turn.remark = row.remarks.get(turn.position, "")
        turn.can_be_corrected = row.kind != "pairs" and turn.message.role in ("user", "assistant")
    return turns


def sides_of(row: BrowsedRow) -> list[tuple[str, list[ShownTurn]]]:
    """Return each side's title and turns. The turns at which they part have their difference marked."""
    if not row.sides:
        return []
    first, second = (list(_turns(side.messages, row.shared or len(row.messages))) for side in row.sides)
    for one, other in zip(first[:1], second[:1], strict=False):
        if len(one.text + other.text) < _MAX_COMPARED_CHARACTERS:
            one.spans, other.spans = diff_spans(one.text, other.text)
    for turn in second[:1] if row.kind == "pairs" else first:
        turn.remark, turn.can_be_corrected = (
            row.remarks.get(turn.position, ""),
            turn.message.role == "assistant",
        )
    return [(row.sides[0].title, first), (row.sides[1].title, second)]


def _turns(messages: Sequence[Message], start: int) -> Iterator[ShownTurn]:
    """Yield each message, but put a result under the call that it answers."""
    calls: list[ShownCall] = []
    for position, message in enumerate(messages, start):
        if message.role == "tool" and message.answers is not None and message.answers < len(calls):
            answered = calls[message.answers]
            answered.result, answered.has_failed = (
                _indented(message.content),
                bool(failure_kind(message.content)),
            )
            continue
        own = [
            ShownCall(as_editable_text(Message(role="assistant", calls=(call,)))) for call in message.calls
        ]
        calls = own or calls
        yield ShownTurn(position, message, own)


def _indented(result: str) -> str:
    value = decode_if_json(result)
    return json.dumps(value, indent=2, ensure_ascii=False) if isinstance(value, dict | list) else result
