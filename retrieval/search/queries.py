"""A file of requests, answered row for row. A row that cannot be read keeps its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retrieval.repository import ToolRepository
from toolchat.errors import InputError
from toolchat.formats.rows import Row, read_rows
from toolchat.progress import track
from toolchat.records import Json, Note


@dataclass(frozen=True)
class Query:
    text: str
    carried: Json = field(default_factory=dict)
    """The row's id, if it has one."""
    problem: Note | None = None


def read_queries(path: Path) -> list[Query]:
    queries = [_read_query(row) for row in read_rows(path)]
    if all(query.problem for query in queries):
        raise InputError(path, "no row has a `query`", 'Write rows like {"query": "Refund my order"}.')
    return queries


def answer_rows(repository: ToolRepository, queries: Sequence[Query], k: int) -> Iterator[Json]:
    """Yield an output row for each query, with the names of its best `k` tools."""
    answers = repository.search_many([query.text for query in queries], k)
    for query, hits in zip(track(queries, "searching"), answers, strict=True):
        error = {"error": query.problem.cause} if query.problem else {}
        yield query.carried | {"query": query.text, "tools": [hit.tool.name for hit in hits]} | error


def _read_query(row: Row | Note) -> Query:
    match row:
        case Note():
            return Query("", problem=row)
        case Row(value={"query": str(text), **others}):
            return Query(text, {key: others[key] for key in ("id", "query_id") if key in others})
    return Query("", problem=Note(kind="skipped", place=row.place, cause="the row has no `query` text"))
