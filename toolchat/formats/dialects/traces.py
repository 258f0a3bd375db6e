"""What tracing services and gateways log: one request to a model in each row, among other spans."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from toolchat.formats.dialects.requests import (
    is_conversation,
    is_responses_request,
    unwrapped_response,
    without,
)
from toolchat.formats.fields import decode_if_json, first_key, first_of, mapping, object_at, sequence
from toolchat.records import Json

_SESSION_KEYS = ("sessionId", "session_id", "thread_id", "conversation_id")
_RESPONSE_KEYS = ("response", "output", "choices", "candidates", "message")
_OTLP_LISTS = ("resourceSpans", "scopeSpans", "spans", "resourceLogs", "scopeLogs", "logRecords")
_OBSERVATIONS = "generation span event agent tool chain retriever evaluator embedding guardrail".split()
_MODEL_OPERATIONS = (None, "chat", "generate_content", "text_completion")


@dataclass(frozen=True)
class Span:
    request: Any
    """None if it is about something else than a conversation, such as the run of a tool."""
    response: Any = None
    id: Any = None
    trace: Any = None
    session: Any = None
    tools: Any = None
    metadata: Json = field(default_factory=dict)
    ratings: Json = field(default_factory=dict)
    is_a_summary: bool = False
    """Whether it covers a whole agent or chain. Its model's requests say the same, and more."""


def is_langfuse(row: Json) -> bool:
    is_observation = row.keys() & {"traceId", "trace_id"} and _type_of(row) in _OBSERVATIONS
    is_trace = "input" in row and row.keys() & {"sessionId", "observations", "projectId", "project_id"}
    return bool(_type_of(row) == "generation" or is_observation or is_trace)


def langfuse_spans(row: Json) -> Iterator[Span]:
    """Yield an observation, or a trace and the observations that it holds."""
    scores = (score for score in row.get("scores") or () if isinstance(score, dict))
    is_generation = _type_of(row) == "generation"
    request, session = _langfuse_request(row.get("input")), first_of(row, *_SESSION_KEYS)
    yield Span(
        request if is_generation or _holds_messages(request) else None,
        row.get("output"),
        row.get("id"),
        first_of(row, "traceId", "trace_id", "id"),
        session,
        first_of(object_at(row, "modelParameters") | _object_in(row, "metadata"), "tools"),
        _object_in(row, "metadata"),
        {str(score.get("name")): first_of(score, "value", "stringValue") for score in scores},
        is_a_summary=not is_generation,
    )
    for observation in row.get("observations") or ():
        if isinstance(observation, dict):
            yield from langfuse_spans({"traceId": row.get("id"), "sessionId": session} | observation)


def is_langsmith(row: Json) -> bool:
    return "inputs" in row and ("run_type" in row or _holds_messages(row["inputs"]))


def langsmith_spans(row: Json) -> Iterator[Span]:
    """Yield a run or a data set's example, and the runs within it. Its `session_id` names the project."""
    extra, request = _object_in(row, "extra"), decode_if_json(row["inputs"])
    metadata, is_model = (
        object_at(extra, "metadata") | _object_in(row, "metadata"),
        row.get("run_type") in ("llm", "chat_model"),
    )
    if isinstance(request, dict) and isinstance(batch := request.get("messages"), list) and len(batch) == 1:
        is_batch = isinstance(batch[0], list) and is_conversation(batch[0])
        request = request | {"messages": batch[0]} if is_batch else request
    feedback = _object_in(row, "feedback_stats")
    yield Span(
        request if is_model or _holds_messages(request) else None,
        row.get("outputs"),
        row.get("id"),
        first_of(row, "trace_id", "id"),
        first_of(metadata, *_SESSION_KEYS),
        first_of(object_at(extra, "invocation_params"), "tools", "functions"),
        metadata,
        {name: object_at(feedback, name).get("avg") for name in feedback},
        is_a_summary=not is_model,
    )
    for child in row.get("child_runs") or ():
        yield from langsmith_spans({"inputs": None, "trace_id": row.get("id")} | mapping(child, "a run"))


def is_open_telemetry(row: Json) -> bool:
    has_ids = row.keys() & {"context", "traceId", "trace_id", "spanId", "span_id"}
    is_flat = any(key.startswith("gen_ai.") for key in row)
    names = _attributes(row.get("attributes")) if not has_ids else ()
    is_span = "attributes" in row and (has_ids or any(name.startswith("gen_ai.") for name in names))
    return bool(row.keys() & {"resourceSpans", "resourceLogs"} or is_span or is_flat)


def open_telemetry_spans(row: Json) -> Iterator[Span]:
    """Yield a span or a log record, or each of those in an OTLP batch."""
    if key := next((key for key in _OTLP_LISTS if key in row), None):
        for child in sequence(row[key], key):
            yield from open_telemetry_spans(mapping(child, key))
        return
    found = _attributes(row.get("attributes", row))
    for event in row.get("events") or ():
        found = _attributes(mapping(event, "an event").get("attributes")) | found
    ids = object_at(row, "context") | row
    messages, replies, tools = _recorded_messages(found)
    system = decode_if_json(found.get("gen_ai.system_instructions"))
    opening = (
        [{"role": "system", "parts" if isinstance(system, list) else "content": system}] if system else []
    )
    content = (
        "gen_ai.input",
        "gen_ai.output",
        "gen_ai.system_i",
        "gen_ai.tool",
        "gen_ai.prompt",
        "gen_ai.completion",
        "llm.",
    )
    yield Span(
        {"messages": [*opening, *sequence(messages, "gen_ai.input.messages")]} if messages else None,
        replies,
        first_of(ids, "spanId", "span_id"),
        first_of(ids, "traceId", "trace_id"),
        first_of(found, "gen_ai.conversation.id", "session.id"),
        tools,
        {name: value for name, value in found.items() if not name.startswith(content)},
        is_a_summary=found.get("gen_ai.operation.name") not in _MODEL_OPERATIONS,
    )


def is_exchange(row: Json) -> bool:
    request = decode_if_json(row.get("request") or row.get("body") or row.get("input"))
    return isinstance(request, dict) and _holds_messages(request.get("inputBodyJson", request))


def exchange_spans(row: Json) -> Iterator[Span]:
    """Yield a request beside its response, as gateways, batch files and Bedrock's own logs keep them."""
    request = mapping(row.get("request") or row.get("body") or row.get("input"), "the request")
    response = decode_if_json(first_of(row, "response", "output"))
    yield Span(
        request.get("inputBodyJson", request),
        response.get("outputBodyJson", response)
        if isinstance(response, dict)
        else first_of(row, "response", "output"),
        first_of(row, "id", "custom_id", "requestId", "request_id"),
        session=first_of(row, *_SESSION_KEYS),
        tools=row.get("tools"),
        metadata=_object_in(row, "metadata"),
        ratings={key: row[key] for key in ("reward", "rating") if key in row},
    )


def has_response(row: Json) -> bool:
    """Whether a request has a provider's response beside it. Plain words may be a data set's label."""
    is_request = row.keys() & {"messages", "contents"} or is_responses_request(row)
    stored = {key: row[key] for key in _RESPONSE_KEYS if isinstance(row.get(key), dict | list)}
    return bool(is_request and stored and unwrapped_response(stored) is not None) or (
        is_responses_request(row) and bool(row.get("previous_response_id") or row.get("output"))
    )


def flat_spans(row: Json) -> Iterator[Span]:
    key = first_key(row, *_RESPONSE_KEYS)
    response = row.get(key) if key in ("response", "output") else {key: row[key]}
    yield Span(without(row, key), response, row.get("id"), session=first_of(row, *_SESSION_KEYS))


def _recorded_messages(found: Json) -> tuple[Any, Any, Any]:
    """Return a span's messages, replies and tools, by today's convention or the numbered keys before it."""
    if "gen_ai.input.messages" in found:
        return (
            found["gen_ai.input.messages"],
            found.get("gen_ai.output.messages"),
            found.get("gen_ai.tool.definitions"),
        )
    return (
        _numbered(found, "gen_ai.prompt"),
        _numbered(found, "gen_ai.completion"),
        _numbered(found, "llm.request.functions"),
    )


def _numbered(found: Json, prefix: str) -> list[Json]:
    """Return as a list what is flattened into keys such as `gen_ai.prompt.0.tool_calls.1.name`."""
    entries: dict[int, Json] = {}
    for key, value in found.items():
        number, _, rest = key.removeprefix(f"{prefix}.").partition(".")
        if key.startswith(prefix) and number.isdecimal():
            entries.setdefault(int(number), {})[rest] = value
    return [
        {key: value for key, value in entry.items() if not key.startswith("tool_calls.")}
        | ({"tool_calls": calls} if (calls := _numbered(entry, "tool_calls")) else {})
        for _, entry in sorted(entries.items())
    ]


def _attributes(listed: Any) -> Json:
    """Return attributes by name, from an object or from OTLP's list of typed values."""
    if not isinstance(listed := decode_if_json(listed), list):
        return listed if isinstance(listed, dict) else {}
    pairs = (mapping(pair, "an attribute") for pair in listed)
    return {str(pair.get("key")): _otlp_value(pair.get("value")) for pair in pairs}


def _otlp_value(value: Any) -> Any:
    match value:
        case {"arrayValue": dict(array)}:
            return list(map(_otlp_value, sequence(array.get("values", []), "an array")))
        case {"kvlistValue": dict(pairs)}:
            return _attributes(pairs.get("values", []))
        case {"intValue": number}:
            return decode_if_json(number)
    return next(iter(value.values()), None) if isinstance(value, dict) else value


def _type_of(observation: Json) -> str:
    """Return an observation's type. Langfuse's API has it in capitals, and its SDK in small letters."""
    return str(observation.get("type")).strip().lower()


def _langfuse_request(given: Any) -> Any:
    """Return an observation's input. Its LangChain handler lists the tools among the messages."""
    request = decode_if_json(given)
    if not is_conversation(request):
        return request if isinstance(request, dict | list) else given

    def is_definition(message: Any) -> bool:
        content = (
            message.get("content") if isinstance(message, dict) and message.get("role") == "tool" else None
        )
        return (
            isinstance(content, dict)
            and "tool_call_id" not in message
            and bool(content.keys() & {"function", "input_schema"})
        )

    tools = [message["content"] for message in request if is_definition(message)]
    return {"messages": [message for message in request if not is_definition(message)], "tools": tools}


def _holds_messages(request: Any) -> bool:
    if not isinstance(request := decode_if_json(request), dict):
        return is_conversation(request)
    return bool(
        request.keys() & {"messages", "contents"}
        or is_conversation(request.get("input"))
        or {"input", "model"} <= request.keys()
    )


def _object_in(row: Json, key: str) -> Json:
    """Return the object under a key. A table's export has it as JSON text."""
    return value if isinstance(value := decode_if_json(row.get(key)), dict) else {}
