"""Join the many requests, each repeating the last, that a tracing service logs for one conversation.

Rows wait on disk. Memory holds a digest for each request, and time is linear in the file."""

import pickle
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import chain
from typing import IO, Any

from toolchat.errors import Unreadable
from toolchat.formats.dialects.table import row_of_span, spans_in
from toolchat.formats.dialects.traces import Span
from toolchat.formats.dialogues.reading import DatasetContext, read_transcript
from toolchat.formats.fields import decode_if_json
from toolchat.formats.openai import tool_row
from toolchat.formats.rows import Row
from toolchat.identity import content_id
from toolchat.progress import console
from toolchat.records import Json, Message, Note, Tool

_LENIENTLY = DatasetContext(takes_stray_results=True)


def join_requests(rows: Iterable[Row | Note]) -> Iterator[Row | Note]:
    """Yield the rows in order, with one for each logged conversation in the place of its last request."""
    remaining = iter(rows)
    for row in remaining:
        if _spans_of(row) is None:
            yield row
            continue
        with tempfile.TemporaryFile() as file:
            yield from _Log(file).joined(chain([row], remaining))


@dataclass
class _Request:
    """What memory holds of a logged request."""

    offset: int
    digest: bytes
    trace: Any
    session: Any
    ratings: Json
    is_a_summary: bool
    tools: Sequence[Tool]
    has_reply: bool
    follows: Any
    """The id of the response that it goes on from, and does not repeat."""
    earlier: "_Request | None" = None
    is_continued: bool = False


@dataclass
class _Log:
    file: IO[bytes]
    entries: list[int | _Request] = field(default_factory=list)
    """The offset of a row that is passed on as it is, or a request."""
    tool_lists: dict[str, Sequence[Tool]] = field(default_factory=dict)
    by_response: dict[Any, _Request] = field(default_factory=dict)
    by_trace: dict[Any, Span] = field(default_factory=dict)
    """The session, metadata and ratings that a trace's other spans give."""
    other_spans: int = 0

    def joined(self, rows: Iterable[Row | Note]) -> Iterator[Row | Note]:
        for row in rows:
            self._add(row)
        requests = [entry for entry in self.entries if isinstance(entry, _Request)]
        detailed = {request.trace for request in requests if not request.is_a_summary}
        kept = [request for request in requests if not (request.is_a_summary and request.trace in detailed)]
        self._link(kept)
        last = {request.offset for request in kept if not request.is_continued}
        self._report(len(kept), len(last), self.other_spans + len(requests) - len(kept))
        for entry in self.entries:
            if isinstance(entry, int):
                yield self._load(entry)[0]
            elif entry.offset in last:
                yield self._whole(entry)

    def _add(self, row: Row | Note) -> None:
        spans = _spans_of(row)
        if spans is None or isinstance(spans, Note):
            self.entries.append(self._store(spans or row))
            return
        for number, span in enumerate(spans, 1):
            place = f"{row.place}, span {number}" if spans[1:] else row.place
            if span.trace and (span.is_a_summary or span.request is None) and (span.session or span.ratings):
                known = self.by_trace.get(str(span.trace), Span(None))
                self.by_trace[str(span.trace)] = Span(
                    None,
                    session=known.session or span.session,
                    metadata=span.metadata | known.metadata,
                    ratings=span.ratings | known.ratings,
                )
            if span.request is None:
                self.other_spans += 1
                continue
            try:
                self.entries.append(self._request_of(span, place))
            except Unreadable as error:
                self.entries.append(self._store(Note(kind="skipped", place=place, cause=str(error))))

    def _request_of(self, span: Span, place: str) -> _Request:
        row = row_of_span(span)
        transcript = read_transcript(row, lambda _: None, _LENIENTLY)
        digests = list(_prefix_digests(transcript.messages)) or [b""]
        request = _Request(
            self._store(Row(place, row), digests),
            digests[-1],
            span.trace and str(span.trace),
            span.session,
            span.ratings,
            span.is_a_summary and bool(span.trace),
            self.tool_lists.setdefault(content_id(transcript.tools), transcript.tools),
            has_reply=transcript.messages[-1].role == "assistant",
            follows=row.get("previous_response_id") and str(row["previous_response_id"]),
        )
        response = decode_if_json(span.response)
        for name in filter(None, [span.id, response.get("id") if isinstance(response, dict) else None]):
            self.by_response[str(name)] = request
        return request

    def _link(self, requests: Sequence[_Request]) -> None:
        """Give each request the one that it goes on from.

        Two users may open alike, so each request that goes on from equal ones uses up one of them."""
        waiting: dict[tuple[str, bytes], list[_Request]] = defaultdict(list)
        for request in reversed(requests):
            waiting[self._session_of(request), request.digest].append(request)
        for request in requests:
            session, (_, digests) = self._session_of(request), self._load(request.offset)
            equals = next((own for digest in digests[-2::-1] if (own := waiting.get((session, digest)))), [])
            if request.follows:
                request.earlier = self.by_response.get(request.follows)
            elif equals:
                while equals[1:] and not equals[-1].has_reply:  # A request that failed, and was sent again.
                    equals.pop().is_continued = True
                request.earlier = equals.pop() if equals[1:] else equals[0]
            if request.earlier:
                request.earlier.is_continued = True

    def _session_of(self, request: _Request) -> str:
        return str(request.session or self.by_trace.get(request.trace, Span(None)).session or "")

    def _whole(self, last: _Request) -> Row | Note:
        """Return a conversation's row, with the tools and ratings of all its requests."""
        requests: dict[int, _Request] = {}
        request: _Request | None = last
        while request and request.offset not in requests:
            requests[request.offset], request = request, request.earlier
        place, row = (stored := self._load(last.offset)[0]).place, stored.value
        parts, request = [row["messages"]], last
        for earlier in list(requests.values())[1:]:
            if not request.follows:
                break
            parts.append(self._load(earlier.offset)[0].value["messages"])
            request = earlier
        if request.follows:
            return Note(
                kind="skipped",
                place=place,
                cause=f"it goes on from {request.follows:.60}, which is not in the file",
            )
        tools = {tool.name: tool for request in reversed(requests.values()) for tool in request.tools}
        traces = [
            self.by_trace[name]
            for request in reversed(requests.values())
            if (name := request.trace) in self.by_trace
        ]
        ratings = [
            *(trace.ratings for trace in traces),
            *(each.ratings for each in reversed(requests.values())),
        ]
        own: Json = {
            "id": self._session_of(last) or row.get("id"),
            "messages": _with_one_system_prompt(parts[::-1]),
            "tools": row["tools"] if len(tools) == len(last.tools) else list(map(tool_row, tools.values())),
            "metadata": {key: value for trace in traces for key, value in trace.metadata.items()}
            | row.get("metadata", {}),
            "ratings": {key: value for given in ratings for key, value in given.items()},
        }
        return Row(place, row | {key: value for key, value in own.items() if value})

    def _report(self, requests: int, conversations: int, others: int) -> None:
        if requests > conversations or others:
            counts = f"Requests to a model: {requests:,}. Conversations in them: {conversations:,}."
            console.print(counts + f" Other spans, passed over: {others:,}." * bool(others))

    def _store(self, *facts: Any) -> int:
        offset = self.file.seek(0, 2)
        pickle.dump(facts, self.file)
        return offset

    def _load(self, offset: int) -> Any:
        self.file.seek(offset)
        return pickle.load(self.file)


def _spans_of(row: Row | Note) -> list[Span] | Note | None:
    """Return a row's spans, why they cannot be read, or None if it is not a logged request."""
    if isinstance(row, Note) or not isinstance(value := row.value, dict):
        return None
    try:
        return spans_in(value)
    except Unreadable as error:
        return Note(kind="skipped", place=row.place, cause=str(error))


def _prefix_digests(messages: Sequence[Message]) -> Iterator[bytes]:
    """Yield a digest of all that was said up to each text, call and result.

    Ids, reasoning and the system prompt do not count: a later request may have others."""
    digest = blake2b(digest_size=16)
    for message in (message for message in messages if message.role != "system"):
        words = [message.content.strip()] if message.content.strip() else []
        for piece in (*words, *message.calls, *(attempt.reason for attempt in message.malformed)):
            digest.update(content_id(message.role, piece).encode())
            yield digest.digest()


def _with_one_system_prompt(parts: Sequence[list[Any]]) -> list[Any]:
    """Return the messages of requests that each hold only what is new. Each repeats its instructions."""
    opening = parts[0][0] if isinstance(parts[0][0], dict) and parts[0][0].get("role") == "system" else None
    return [*parts[0], *(message for part in parts[1:] for message in part if message != opening)]
