"""Score rows of tools, prompt and reply, and whole dialogues."""

from collections.abc import Iterable, Iterator

from reward.features.context import Context
from reward.grading.rows import check_prompt_read, read_reply
from reward.model.scorer import CandidateGroup, RewardModel
from reward.reading import read_context, read_run
from reward.runs import Run
from toolchat.batching import batched
from toolchat.errors import Unreadable
from toolchat.formats.dialects.table import unknown_format
from toolchat.formats.dialogues.reading import is_whole_dialogue
from toolchat.formats.fields import mapping
from toolchat.formats.rows import Row
from toolchat.records import Json, Note

CHUNK_ROWS = 512
"""Enough to batch by length, and few enough that a file of any size streams."""


def score_rows(model: RewardModel, rows: Iterable[Row | Note]) -> Iterator[Json]:
    """Yield one row with a score, or with an error, for each row read, in order."""
    for chunk in batched(rows, CHUNK_ROWS):
        contexts: dict[str, Context] = {}
        groups = [_parse_row(row, contexts) for row in chunk]
        of_replies = (score for [score] in model.score([each for each in groups if isinstance(each, tuple)]))
        of_runs = iter(model.score_runs([each for each in groups if isinstance(each, Run)]))
        for row, group in zip(chunk, groups, strict=True):
            row_id = row.value.get("id") if isinstance(row, Row) and isinstance(row.value, dict) else None
            if isinstance(group, str):
                yield {"id": row_id, "score": None, "error": f"{row.place}: {group}"}
            else:
                score = next(of_runs) if isinstance(group, Run) else next(of_replies)
                yield {"id": row_id, **score.model_dump(mode="json")}


def _parse_row(row: Row | Note, contexts: dict[str, Context]) -> CandidateGroup | Run | str:
    """Return a row's context and reply, its whole run, or the reason that it cannot be read."""
    if isinstance(row, Note):
        return row.cause
    try:
        fields = mapping(row.value, "the row")
        if is_whole_dialogue(fields):
            return read_run(fields)
        if fields.keys().isdisjoint(("prompt", "reply")):
            raise unknown_format(fields)
        check_prompt_read(fields)
        if (key := repr([fields.get(name) for name in ("tools", "system", "prompt")])) not in contexts:
            contexts[key] = read_context(fields)
        return contexts[key], [read_reply(fields, tuple(contexts[key].tools))]
    except Unreadable as error:
        return str(error)
