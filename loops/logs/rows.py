"""The rows of an agent's logs, which are gone through twice: to survey them, and then to label them."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from random import Random
from typing import IO, Any, NamedTuple

from loops.logs.survey import LogSurvey
from reward.grading.rows import prompt_of, read_reply, read_tools
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.joining import join_requests
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.sources import training_files
from toolchat.formats.fields import decode_if_json, first_of, sequence
from toolchat.formats.held_out import without_held_out_rows
from toolchat.formats.outcomes import ratings_in
from toolchat.formats.rows import Row, read_rows
from toolchat.formats.unread import is_metadata
from toolchat.progress import track
from toolchat.records import Json, Message, Note, Transcript

_ID_KEYS = ("id", "uuid", "conversation_id", "session_id", "thread_id", "trace_id")


class ParsedLog(NamedTuple):
    transcript: Transcript
    samples: list[Message]
    """Other replies, where the row is one case of `prompt` and `reply`."""
    own: Json
    """Its `own_id`, `metadata` and `ratings`."""


class SurveyedRows(NamedTuple):
    survey: LogSurvey
    total: int
    rows: Iterator[Row | Note]


@contextmanager
def surveyed_rows(sources: Sequence[str], sample: int | None, seed: int) -> Iterator[SurveyedRows]:
    """Yield a survey of the sources, and their rows or a random `sample` of those.

    A source may be a pipe, so the rows wait in a file that has no name."""
    with tempfile.TemporaryFile() as file:
        count = 0
        for row in track((row for source in sources for row in _training_rows(source)), "reading"):
            pickle.dump(row, file)
            count += 1
        # A larger sample keeps the rows of a smaller one, whose requests are paid for.
        chosen = set(Random(seed).sample(range(count), count)[:sample])
        survey = LogSurvey()
        for number, row in enumerate(_stored(file, count)):
            with suppress(Unreadable):
                if isinstance(row, Row):
                    survey.add(parse_log(row.value).transcript, is_labelled=number in chosen)
        yield SurveyedRows(
            survey, len(chosen), (row for number, row in enumerate(_stored(file, count)) if number in chosen)
        )


def parse_log(row: Any) -> ParsedLog:
    """Return a row's conversation and what it says about that, or raise `Unreadable`."""
    own = _own_facts(row) if isinstance(row, dict) else {}
    if not (isinstance(row, dict) and "reply" in row):
        return ParsedLog(read_transcript(row, lambda _: None), [], own)
    tools = read_tools(row.get("tools"))
    prompt = [
        message.model_copy(update={"weight": 0}) if message.is_target else message
        for message in prompt_of(row)
    ]
    reply = read_reply(row, tools).model_copy(update={"weight": 1})
    samples = [
        read_reply({"reply": sample}, tools) for sample in sequence(row.get("samples") or [], "`samples`")
    ]
    return ParsedLog(Transcript(tools=tools, messages=(*prompt, reply)), samples, own)


def _own_facts(row: Json) -> Json:
    """Return a row's id, its ratings, and its `metadata` with any columns such as a time or a user's id."""
    own_id, ratings, listed = first_of(row, *_ID_KEYS), ratings_in(row), decode_if_json(row.get("metadata"))
    taken = {"id", "metadata", "ratings", *ratings}
    columns = {key: value for key, value in row.items() if key not in taken and is_metadata(key)}
    metadata = columns | (listed if isinstance(listed, dict) else {"metadata": listed} if listed else {})
    facts = {"own_id": None if own_id is None else str(own_id), "metadata": metadata, "ratings": ratings}
    return {key: value for key, value in facts.items() if value}


def _training_rows(source: str) -> Iterator[Row | Note]:
    """Yield a source's rows, and a note for each file or row that is held out."""
    files, left_out = training_files(source)
    yield from left_out
    # A tracing service cuts its exports into files wherever one is full.
    rows = join_requests(row for file in files for row in read_rows(file))
    yield from without_held_out_rows(rows, lambda row: row.value)


def _stored(file: IO[bytes], count: int) -> Iterator[Row | Note]:
    file.seek(0)
    return (pickle.load(file) for _ in range(count))
