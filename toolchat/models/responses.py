"""A chat completion, as OpenAI-compatible servers really send it."""

import json
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field, field_validator

from toolchat.formats.calls.objects import read_call
from toolchat.formats.replies import assistant_message, parse_reply
from toolchat.records import Message, Tool

_UNKNOWN_LOG_PROB = -9999
"""OpenAI's placeholder for a token outside its top 20."""


class _Function(BaseModel):
    name: Any = None
    arguments: Any = ""


class _ToolCall(BaseModel):
    function: _Function


class _ServerMessage(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None


class _TokenLogProb(BaseModel):
    logprob: float | None = None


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


class TokenCounts(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class CompletionBody(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: TokenCounts | None = None


CUT_OFF = CompletionBody(choices=[_Choice(message=_ServerMessage(), finish_reason="length")])


def read_message(message: _ServerMessage, tools: Sequence[Tool]) -> Message:
    """Return a server's message as a record, with its native calls and any left in its text."""
    parsed = parse_reply(message.content or message.refusal or "", tools)
    functions = [call.function for call in message.tool_calls or []] or filter(None, [message.function_call])
    native = [read_call(call.name, call.arguments, raw=json.dumps(call.model_dump())) for call in functions]
    # A server that fails to recognise a call leaves it in the text.
    further = [call for call in parsed.calls if call not in native]
    apart = message.reasoning_content or (message.reasoning if isinstance(message.reasoning, str) else "")
    return assistant_message(
        parsed.content, [*native, *further, *parsed.malformed], apart or parsed.reasoning
    )
