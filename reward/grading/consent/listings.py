"""Which record of a result a text speaks of. People confirm "the blue lamp", and the call has its id."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from reward.grading.grounding.sources import is_stated
from toolchat.formats.fields import decode_if_json
from toolchat.records import Json, Message

_RESULTS_SEARCHED = 20


class Listings:
    """The lists of records in a conversation's latest results."""

    def __init__(self, prompt: Sequence[Message]) -> None:
        results = (message.content for message in reversed(prompt) if message.role == "tool")
        self._lists = [
            found
            for result in islice(results, _RESULTS_SEARCHED)
            for found in _record_lists(decode_if_json(result))
        ]

    def described(self, text: str, record_id: Any) -> Literal["this", "another"] | None:
        """Return which record the text describes: the one with this id, or only another of its list."""
        for records in self._lists:
            if own := next((record for record in records if record_id in record.values()), None):
                key = next(key for key, field in own.items() if field == record_id)
                shared = {name for name in own if all(record.get(name) == own[name] for record in records)}
                others = (record for record in records if record.get(key) != record_id)
                best_other = max(
                    (_count_mentioned_fields(record, shared, text) for record in others), default=0
                )
                if count := _count_mentioned_fields(own, shared, text):
                    return "this" if count >= best_other else None
                return "another" if best_other else None
        return None


def _record_lists(result: Any) -> Iterator[list[Json]]:
    """Yield every group of two or more sibling objects in a tool result, at any depth."""
    children = (
        list(result.values()) if isinstance(result, dict) else result if isinstance(result, list) else []
    )
    if len(records := [child for child in children if isinstance(child, dict)]) > 1:
        yield records
    for child in children:
        yield from _record_lists(child)


def _count_mentioned_fields(record: Json, shared: set[str], text: str) -> int:
    telling = (field for name, field in record.items() if name not in shared)
    return sum(isinstance(field, str) and len(field) > 2 and is_stated(field, text) for field in telling)
