"""A chat completion, as OpenAI-compatible servers really send it."""

import json
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from toolchat.formats.calls.objects import read_call
from toolchat.formats.replies import assistant_message, parse_reply
from toolchat.records import Attachments, Call, Json, Message, Tool

_UNKNOWN_LOG_PROB = -9999
"""OpenAI's placeholder for a token outside its top 20."""
_ATTACHED_TO_TURNS = (
    "extra_content",
    "reasoning",
    "reasoning_details",
    "reasoning_opaque",
    "thinking_blocks",
)
_ATTACHED_TO_CALLS = ("extra_content", "provider_specific_fields", "thought_signature")
"""The fields that providers want back on later turns. `reasoning_content` is a message's own `reasoning`."""
_AROUND_AN_ANSWER = " \t\r\n*_`\"'()[].,:!▁Ġ"
"""Spaces, markup and punctuation, and the marks that tokenizers write for a space."""
_MIN_CHOICE_MASS = 0.5
"""Below this, the model mostly meant to write something other than a choice."""


class _Function(BaseModel):
    name: Any = None
    arguments: Any = ""


class _ToolCall(BaseModel):
    model_config = ConfigDict(extra="allow")

    id: Any = None
    function: _Function


class _ServerMessage(BaseModel):
    model_config = ConfigDict(extra="allow")

    content: str | list[Json] | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None

    @property
    def text(self) -> str:
        return _text_in(self.content) or self.refusal or ""

    @property
    def thinking_chunks(self) -> list[Json]:
        chunks = self.content if isinstance(self.content, list) else []
        return [chunk for chunk in chunks if chunk.get("type") == "thinking"]

    @property
    def thoughts(self) -> str:
        """Return the reasoning that is given apart from the text, wherever this provider puts it."""
        in_chunks = "".join(_text_in(chunk.get("thinking")) for chunk in self.thinking_chunks)
        return self.reasoning_content or _text_in(getattr(self, "reasoning", None)) or in_chunks


class _TokenLogProb(BaseModel):
    token: str | None = None
    logprob: float | None = None
    top_logprobs: list["_TokenLogProb"] | None = None

    @property
    def word(self) -> str:
        return _bare(self.token or "")


class _LogProbs(BaseModel):
    content: list[_TokenLogProb] | None = None


class _Choice(BaseModel):
    message: _ServerMessage
    finish_reason: str | None = None
    logprobs: _LogProbs | None = None

    @field_validator("finish_reason")
    @classmethod
    def _refuse_aborted(cls, reason: str | None) -> str | None:
        if reason in ("abort", "error"):  # As from a vLLM that is shutting down. It is asked again.
            raise ValueError("the server broke off")
        return reason

    @property
    def log_prob(self) -> float | None:
        """Return the mean log-probability of the reply's tokens, or None if the server gave none."""
        tokens = (self.logprobs or _LogProbs()).content or []
        given = (token.logprob for token in tokens if token.logprob is not None)
        known = [log_prob for log_prob in given if _UNKNOWN_LOG_PROB < log_prob < math.inf]
        return round(fmean(known), 4) if known else None

    def probabilities_of(self, choices: Sequence[str], answer: str) -> tuple[float, ...] | None:
        """Return each choice's probability at the first token of `answer`, or None if that does not tell."""
        if not (first := self._first_token_of(answer)):
            return None
        masses, words = [0.0] * len(choices), [_bare(choice) for choice in choices]
        for candidate in first.top_logprobs or []:
            if not candidate.word or candidate.logprob is None:
                continue
            begun = [at for at, word in enumerate(words) if word.startswith(candidate.word)]
            matches = [words.index(candidate.word)] if candidate.word in words else begun
            if len(matches) == 1:
                masses[matches[0]] += math.exp(min(candidate.logprob, 0))
        total = sum(masses)
        return tuple(mass / total for mass in masses) if total >= _MIN_CHOICE_MASS else None

    def _first_token_of(self, answer: str) -> _TokenLogProb | None:
        """Return the token that begins the answer's first word. Reasoning may have tokens before it."""
        tokens = (self.logprobs or _LogProbs()).content or []
        start, end = "".join(token.token or "" for token in tokens).rfind(answer), 0
        if not answer or start < 0:
            return None
        for token in tokens:
            end += len(token.token or "")
            if end > start and token.word:
                return token
        return None


class _OutputDetails(BaseModel):
    reasoning_tokens: int | None = None


class TokenCounts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    completion_tokens_details: _OutputDetails | None = None

    @property
    def output_tokens(self) -> int:
        """Return all that the model wrote. Some providers leave reasoning out of `completion_tokens`."""
        stated = self.completion_tokens or 0
        if self.total_tokens and self.prompt_tokens:
            return max(stated, self.total_tokens - self.prompt_tokens)
        reasoning = (self.completion_tokens_details or _OutputDetails()).reasoning_tokens or 0
        return stated + reasoning if reasoning > stated else stated


class CompletionBody(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: TokenCounts | None = None

    @property
    def prompt_tokens(self) -> int | None:
        return self.usage.prompt_tokens if self.usage else None


def cut_off_body(limit: int) -> CompletionBody:
    """Return the body of an empty reply that spent its token limit on hidden reasoning."""
    choice = _Choice(message=_ServerMessage(), finish_reason="length")
    return CompletionBody(choices=[choice], usage=TokenCounts(completion_tokens=limit))


def read_message(message: _ServerMessage, tools: Sequence[Tool], model: str) -> Message:
    """Return a server's message as a record, with its native calls and any left in its text."""
    parsed = parse_reply(message.text, tools)
    entries = message.tool_calls or []
    functions = [entry.function for entry in entries] or filter(None, [message.function_call])
    native = [read_call(call.name, call.arguments, raw=json.dumps(call.model_dump())) for call in functions]
    # A server that fails to recognise a call leaves it in the text.
    further = [call for call in parsed.calls if call not in native]
    reply = assistant_message(
        parsed.content, [*native, *further, *parsed.malformed], message.thoughts or parsed.reasoning
    )
    readable = [entry for entry, call in zip(entries, native, strict=False) if isinstance(call, Call)]
    attachments = _attachments_of(message, readable, model)
    return reply.model_copy(update={"attachments": attachments}) if attachments else reply


def _attachments_of(message: _ServerMessage, calls: Sequence[_ToolCall], model: str) -> Attachments | None:
    """Return what the provider attached to a message and to its calls, or None if it attached nothing."""
    on_turn = _extra_fields(message, _ATTACHED_TO_TURNS)
    on_turn |= {"content": message.thinking_chunks} if message.thinking_chunks else {}
    on_calls = [_extra_fields(call, _ATTACHED_TO_CALLS) for call in calls]
    if not (on_turn or any(on_calls)):
        return None
    ids = [call.id for call in calls if call.id and isinstance(call.id, str)]
    if len(set(ids)) == len(calls):  # A signature may refer to its call by the provider's id.
        on_calls = [fields | {"id": call_id} for fields, call_id in zip(on_calls, ids, strict=False)]
    return Attachments(model, on_turn, tuple(on_calls))


def _extra_fields(entry: BaseModel, names: Sequence[str]) -> Json:
    return {name: value for name, value in (entry.model_extra or {}).items() if value and name in names}


def _text_in(content: Any) -> str:
    """Return content that is a string, or else the text chunks in it, joined."""
    if isinstance(content, list):
        chunks = (chunk for chunk in content if isinstance(chunk, dict) and chunk.get("type") == "text")
        return "".join(_text_in(chunk.get("text")) for chunk in chunks)
    return content if isinstance(content, str) else ""


def _bare(text: str) -> str:
    return text.strip(_AROUND_AN_ANSWER).casefold()
