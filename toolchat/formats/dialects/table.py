"""Every format whose rows are translated before they are read. A new one is an entry here, and a test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from toolchat.errors import Unreadable
from toolchat.formats.dialects import datasets, requests, traces
from toolchat.formats.dialects.traces import Span
from toolchat.formats.fields import decode_if_json, mapping, object_at, sequence
from toolchat.records import Json

_READ_AS_THEY_ARE = {"prompt", "reply", "query", "question", "task"}
"""With these, an `input` or an `output` is one more column of some other format."""


@dataclass(frozen=True)
class RowFormat:
    name: str
    keys: str
    """Its usual keys, by which an unknown row is told which format is nearest."""
    matches: Callable[[Json], object]
    translate: Callable[[Json], Json]


@dataclass(frozen=True)
class LogFormat:
    name: str
    keys: str
    matches: Callable[[Json], object]
    spans: Callable[[Json], Iterator[Span]]


_BESIDE = LogFormat(
    "a request beside its response", "messages response", traces.has_response, traces.flat_spans
)
LOG_FORMATS = (
    LogFormat(
        "OpenTelemetry", "attributes context name", traces.is_open_telemetry, traces.open_telemetry_spans
    ),
    LogFormat("LangSmith", "inputs outputs run_type", traces.is_langsmith, traces.langsmith_spans),
    LogFormat("Langfuse", "input output traceId type", traces.is_langfuse, traces.langfuse_spans),
    LogFormat("a request with its response", "request response", traces.is_exchange, traces.exchange_spans),
    _BESIDE,
)
ROW_FORMATS = (
    RowFormat(
        "OpenAI's Responses API",
        "input output instructions tools",
        lambda row: not row.keys() & {"messages", *_READ_AS_THEY_ARE} and requests.is_responses_request(row),
        requests.from_responses,
    ),
    RowFormat(
        "OpenAI's Responses API",
        "input output instructions tools",
        requests.has_listed_tools,
        requests.with_listed_tools,
    ),
    RowFormat(
        "Gemini",
        "contents systemInstruction tools",
        lambda row: "contents" in row and "messages" not in row,
        requests.from_gemini,
    ),
    RowFormat(
        "Bedrock Converse",
        "messages toolConfig system",
        lambda row: "messages" in row and row.get("toolConfig"),
        requests.from_converse,
    ),
    RowFormat(
        "Glaive v2",
        "system chat",
        lambda row: isinstance(row.get("chat"), str) and "messages" not in row,
        datasets.from_glaive,
    ),
    RowFormat("ToolACE", "system conversations", datasets.is_toolace, datasets.from_toolace),
    RowFormat(
        "Toucan",
        "messages available_tools",
        lambda row: "messages" in row and row.get("available_tools"),
        datasets.from_toucan,
    ),
    RowFormat("Dolci", "id messages", datasets.is_dolci, datasets.from_dolci),
    RowFormat(
        "When2Call",
        "messages chosen_response rejected_response",
        lambda row: row.get("chosen_response"),
        datasets.from_when2call,
    ),
    RowFormat("Nemotron", "messages tools", datasets.has_nemotron_tags, datasets.from_nemotron),
)
"""Each that matches is applied, in this order."""
_UNTRANSLATED = {
    "OpenAI": "messages tools",
    "ShareGPT": "conversations tools",
    "TRL": "prompt completion",
    "TRL's pairs": "prompt chosen rejected",
    "xLAM": "query answers tools",
    "Seal-Tools": "query calling",
    "NesTools": "task call api",
    "BFCL": "question function",
}


def translated(row: Json) -> Json:
    """Return a row in OpenAI's or ShareGPT's shape, or as it is. Of a log's row, its last request is read."""
    if (spans := spans_in(row)) is not None:
        asking = [span for span in spans if span.request is not None]
        if not (own := [span for span in asking if not span.is_a_summary] or asking):
            raise Unreadable("this span holds no request to a model")
        return row_of_span(own[-1])
    for format in ROW_FORMATS:
        row = format.translate(row) if format.matches(row) else row
    return row


def is_translated(row: Json) -> bool:
    return bool(_log_format(row)) or any(format.matches(row) for format in ROW_FORMATS)


def spans_in(row: Any) -> list[Span] | None:
    """Return the spans in a tracing service's row, or None if it is no such row."""
    format = _log_format(row) if isinstance(row, dict) else None
    return list(format.spans(row)) if format else None


def row_of_span(span: Span) -> Json:
    """Return a logged request and its response as one conversation."""
    given = span.request
    messages = [{"role": "user", "content": given}] if isinstance(given, str) else given
    request = {"messages": messages} if isinstance(messages, list) else mapping(given, "the request")
    if "input" in request and not request.keys() & {"messages", "contents"}:
        request = requests.from_responses(request)
    if not (request := translated(request)).get("messages"):
        raise Unreadable(f"the logged request has no messages; its keys are {', '.join(request):.100}")
    asked = sequence(request["messages"], "`messages`")
    replies = requests.messages_in_response(span.response)
    # A graph's output repeats its input.
    is_whole = span.is_a_summary and len(replies) > len(asked) and "messages" in _as_object(span.response)
    own = {"id": span.id, "metadata": object_at(request, "metadata") | span.metadata, "ratings": span.ratings}
    tools = request.get("tools") or span.tools or _as_object(span.response).get("tools")
    kept = requests.without(request, "metadata") | {key: value for key, value in own.items() if value}
    return translated(kept | {"messages": replies if is_whole else [*asked, *replies], "tools": tools})


def unknown_format(row: Json) -> Unreadable:
    """Return the error for a row in no known format, with its keys and the nearest format's."""
    known = _UNTRANSLATED | {format.name: format.keys for format in (*ROW_FORMATS, *LOG_FORMATS)}
    own = [key.lower()[:40] for key in list(row)[:50]]

    def likeness(name: str) -> float:
        keys = known[name].lower().split()
        ratios = [
            max((SequenceMatcher(a=key, b=other).ratio() for other in own), default=0) ** 4 for key in keys
        ]
        return (ratios[0] + sum(ratios)) / (len(keys) + 2)  # The first key holds the conversation.

    nearest = max(known, key=likeness)
    found = f"its keys are {', '.join(list(row)[:12]):.160}" if row else "it has no keys"
    hint = f"the nearest is {nearest}, with {', '.join(known[nearest].split())}"
    return Unreadable(f"this is not a dialogue in a known format; {found}; {hint}")


def _log_format(row: Json) -> LogFormat | None:
    if not row.keys().isdisjoint(("conversations", "prompt", "reply")):
        return None
    if not row.keys().isdisjoint(("messages", "contents")):
        return _BESIDE if _BESIDE.matches(row) else None
    return next((format for format in LOG_FORMATS if format.matches(row)), None)


def _as_object(value: Any) -> Json:
    return decoded if isinstance(decoded := decode_if_json(value), dict) else {}
