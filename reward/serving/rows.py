"""Rows of tools, prompt and reply in, and one row with a score out for each."""

from collections.abc import Iterable, Iterator, Sequence

from reward.features.context import Context
from reward.grading.rows import check_prompt_read, read_reply
from reward.model.scorer import CandidateGroup, RewardModel
from reward.preferences import read_context
from toolchat.batching import batched
from toolchat.errors import Unreadable
from toolchat.formats.fields import mapping
from toolchat.formats.rows import Row
from toolchat.records import Json, Note

CHUNK_ROWS = 512
"""Enough to batch by length, and few enough that a file of any size streams."""


def score_rows(model: RewardModel, rows: Iterable[Row | Note]) -> Iterator[Json]:
    for chunk in batched(rows, CHUNK_ROWS):
        yield from _score_chunk(model, chunk)


def _score_chunk(model: RewardModel, rows: Sequence[Row | Note]) -> Iterator[Json]:
    contexts: dict[str, Context] = {}
    slates = [_slate(row, contexts) for row in rows]
    scores = iter(model.score([each for each in slates if not isinstance(each, str)]))
    for row, slate in zip(rows, slates, strict=True):
        row_id = row.value.get("id") if isinstance(row, Row) and isinstance(row.value, dict) else None
        if isinstance(slate, str):
            yield {"id": row_id, "score": None, "error": f"{row.place}: {slate}"}
        else:
            yield {"id": row_id, **next(scores)[0].model_dump(mode="json")}


def _slate(row: Row | Note, contexts: dict[str, Context]) -> CandidateGroup | str:
    """Or why the row has none."""
    if isinstance(row, Note):
        return row.cause
    try:
        fields = mapping(row.value, "the row")
        check_prompt_read(fields)
        if (key := repr([fields.get(name) for name in ("tools", "system", "prompt")])) not in contexts:
            contexts[key] = read_context(fields)
        return contexts[key], [read_reply(fields, tuple(contexts[key].tools))]
    except Unreadable as error:
        return str(error)
