"""Rows of tools, prompt and reply in, and one row with a score out for each."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

from reward.evidence.context import Context
from reward.grading.rows import read_reply
from reward.model.scorer import RewardModel, Slate
from reward.preferences import read_context
from toolchat.errors import Unreadable
from toolchat.formats.fields import mapping
from toolchat.formats.rows import Row
from toolchat.records import Json, Note

T = TypeVar("T")

CHUNK_ROWS = 512
"""Enough to batch by length, and few enough that a file of any size streams."""


def chunks(items: Iterable[T], size: int = CHUNK_ROWS) -> Iterator[list[T]]:
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def score_rows(model: RewardModel, rows: Iterable[Row | Note]) -> Iterator[Json]:
    for chunk in chunks(rows):
        yield from _score_chunk(model, chunk)


def _score_chunk(model: RewardModel, rows: Sequence[Row | Note]) -> Iterator[Json]:
    contexts: dict[str, Context] = {}
    slates: dict[int, Slate] = {}
    errors = {at: row.cause for at, row in enumerate(rows) if isinstance(row, Note)}
    for at, row in enumerate(rows):
        try:
            slates |= {at: _slate(row.value, contexts)} if isinstance(row, Row) else {}
        except Unreadable as error:
            errors[at] = str(error)
    scores = dict(zip(slates, model.score(list(slates.values())), strict=True))
    for at, row in enumerate(rows):
        row_id = row.value.get("id") if isinstance(row, Row) and isinstance(row.value, dict) else None
        if at in errors:
            yield {"id": row_id, "score": None, "error": f"{row.place}: {errors[at]}"}
        else:
            yield {"id": row_id, **scores[at][0].model_dump(mode="json")}


def _slate(value: Any, contexts: dict[str, Context]) -> Slate:
    row = mapping(value, "the row")
    if (key := repr([row.get("tools"), row.get("prompt")])) not in contexts:
        contexts[key] = read_context(row)
    return contexts[key], [read_reply(row, tuple(contexts[key].tools))]
