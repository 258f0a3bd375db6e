"""A request as the JSON that is posted to an OpenAI-compatible server."""

from collections.abc import Sequence
from dataclasses import dataclass

from toolchat.formats.openai import as_prompt, message_rows, tool_row
from toolchat.formats.prompts import with_tools_as_text
from toolchat.models.adaptations import Adaptation
from toolchat.models.chat import LIMIT_KEYS, ModelSettings, Request
from toolchat.models.tool_mapping import ToolMapping
from toolchat.records import Json, Message

_TOP_LOG_PROBS = 5
"""The most that some providers give. More are asked for only if there are more choices."""
_MAX_TOP_LOG_PROBS = 20


@dataclass(frozen=True)
class RequestBody:
    fields: Json
    mapping: ToolMapping

    @property
    def token_limit(self) -> int | None:
        return next(filter(None, map(self.fields.get, LIMIT_KEYS)), None)


def build_body(
    settings: ModelSettings, request: Request, adaptations: Sequence[Adaptation], *, native_tools: bool
) -> RequestBody:
    """Return the body for a request. The user's `extra_body` comes last, so no adaptation changes it."""
    fields: Json = {"model": settings.model, "temperature": settings.temperature, "seed": request.seed}
    if not settings.extra_limit_key:
        fields["max_tokens"] = settings.max_tokens
    if native_tools and request.tools:
        fixes = {adaptation.tool_fix for adaptation in adaptations if adaptation.tool_fix}
        mapping = ToolMapping(request.tools, request.messages, fixes)
        fields["messages"] = _rows_with_attachments(mapping.messages, settings.model)
        fields["tools"] = [tool_row(tool) for tool in mapping.tools]
    else:
        mapping = ToolMapping(request.tools, request.messages, ())
        fields["messages"] = with_tools_as_text(request.messages, request.tools)
    fields |= optional_fields(request)
    for adaptation in adaptations:
        fields = adaptation.change(fields)
    return RequestBody(fields | settings.extra_body, mapping)


def optional_fields(request: Request) -> Json:
    """Return the fields that ask for what a reply can do without: a JSON schema, and log-probabilities."""
    fields: Json = {}
    if request.json_schema:
        schema = {"name": "reply", "schema": request.json_schema}
        fields["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.wants_log_prob or request.choices:
        fields["logprobs"] = True
    if request.choices:
        fields["top_logprobs"] = min(max(len(request.choices), _TOP_LOG_PROBS), _MAX_TOP_LOG_PROBS)
    return fields


def without_optional_fields(request: Request) -> Request:
    return request.model_copy(update={"json_schema": None, "wants_log_prob": False, "choices": ()})


def _rows_with_attachments(messages: Sequence[Message], model: str) -> list[Json]:
    """Return the messages as rows. Those that this model wrote have all that its provider attached."""
    prompt = [
        _with_provider_ids(message) if message.attachments.model == model else message
        for message in as_prompt(messages)
    ]
    rows = message_rows(prompt)
    for row, message in zip(rows, prompt, strict=True):
        if message.attachments.model == model:
            _attach(row, message)
    return rows


def _with_provider_ids(message: Message) -> Message:
    ids = tuple(fields["id"] for fields in message.attachments.calls if "id" in fields)
    return message.model_copy(update={"call_ids": ids}) if len(ids) == len(message.calls) else message


def _attach(row: Json, message: Message) -> None:
    on_turn = dict(message.attachments.turn)
    if on_turn.keys() & {"reasoning", "content"}:  # The reasoning goes back only where it came from.
        row.pop("reasoning_content", None)
    if thinking := on_turn.pop("content", None):
        row["content"] = [*thinking, {"type": "text", "text": row["content"]}] if row["content"] else thinking
    row |= on_turn
    for call, fields in zip(row.get("tool_calls", ()), message.attachments.calls, strict=False):
        call |= {name: value for name, value in fields.items() if name != "id"}
