"""A model on any OpenAI-compatible server."""

import json
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from queue import SimpleQueue
from statistics import fmean
from typing import Any

from pydantic import BaseModel, Field, field_validator

from toolchat.errors import InputError, WorkError
from toolchat.formats.calls.objects import read_call
from toolchat.formats.openai import as_prompt, message_rows, tool_row
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import assistant_message, parse_reply, render_reply
from toolchat.models.chat import Completion, Failure, ModelSettings, Outcome, Request, estimate_tokens
from toolchat.models.spending import Usage
from toolchat.models.transport import Transport, Unusable
from toolchat.records import Json, Message, Tool

_GREETING = (Message(role="user", content="Hello"),)
_UNKNOWN_LOG_PROB = -9999
"""OpenAI's placeholder for a token outside its top 20."""
_OUT_OF_TOKENS = "max_tokens or model output limit was reached"
"""OpenAI's reasoning models may refuse a request in these words, in place of a reply that is cut off."""


class _Function(BaseModel):
    name: Any = None
    arguments: Any = ""


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning: Any = None
    tool_calls: list[_ToolCall] | None = None


class _Token(BaseModel):
    logprob: float | None = None


class _Tokens(BaseModel):
    content: list[_Token] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None
    logprobs: _Tokens | None = None

    @field_validator("finish_reason")
    @classmethod
    def _is_the_models_own_end(cls, reason: str | None) -> str | None:
        if reason in ("abort", "error"):  # As from a vLLM that is shutting down. It is asked again.
            raise ValueError("the server broke off")
        return reason

    @property
    def log_prob(self) -> float | None:
        tokens = (self.logprobs or _Tokens()).content or []
        given = (each.logprob for each in tokens if each.logprob is not None)
        known = [each for each in given if _UNKNOWN_LOG_PROB < each < math.inf]
        return round(fmean(known), 4) if known else None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _without(row: Json, key: str) -> Json:
    return {name: value for name, value in row.items() if name != key}


def _rename_limit(body: Json) -> Json:
    return {"max_completion_tokens": body["max_tokens"]} | _without(body, "max_tokens")


def _drop_reasoning(body: Json) -> Json:
    return body | {"messages": [_without(row, "reasoning_content") for row in body["messages"]]}


_CONCESSIONS: dict[str, Callable[[Json], Json]] = {
    r"Unsupported parameter: 'max_tokens'": _rename_limit,
    r"Unsupported (parameter|value): 'temperature'": lambda body: _without(body, "temperature"),
    r'"body", ?"seed"|Unknown name \\"seed\b': lambda body: _without(body, "seed"),
    r"reasoning_content' is unsupported": _drop_reasoning,
}
"""The words in which a provider refuses a field, and how a request does without it."""


class ServerModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._refusals: set[str] = set()
        """Those of `_CONCESSIONS` that have been met."""

    def check(self, place: str) -> None:
        """Ask each server for one token, so that a wrong address, key or model name shows before any work."""
        for url in self.settings.base_urls:
            try:
                with Transport(self.settings, [url]) as transport:
                    outcome = self._post(transport, self._greeting())
            except Unusable as error:
                raise InputError(place, error.cause, error.remedy) from error
            if isinstance(outcome, Failure):
                cause = f"{url} gave no reply from {self.settings.model}: {outcome.reason}"
                raise InputError(place, cause, "Check the model's name, and that base_url ends in /v1.")

    def complete(
        self, requests: Sequence[Request], may_go_on: Callable[[], bool]
    ) -> Iterator[tuple[int, Outcome]]:
        try:
            with Transport(self.settings, self.settings.base_urls) as transport:
                native = any(request.tools for request in requests) and self._reads_tools(transport)
                yield from _keep_in_flight(
                    lambda at: self._complete_one(transport, requests[at], native),
                    len(requests),
                    self.settings.concurrency,
                    may_go_on,
                )
        except Unusable as error:
            raise WorkError(f"{error.cause}. {error.remedy}") from error

    def _complete_one(self, transport: Transport, request: Request, native: bool) -> Outcome:
        if native and request.tools:
            offered = [tool_row(tool) for tool in request.tools]
            body = self._body(message_rows(as_prompt(request.messages)), tools=offered)
        else:
            body = self._body(with_tools_as_text(request.messages, request.tools))
        body = {"seed": request.seed} | body
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.json_schema}}
        wishes: Json = {"response_format": shape} if request.json_schema else {}
        wishes |= {"logprobs": True} if request.wants_log_prob else {}
        response = self._post(transport, wishes | body)
        if wishes and isinstance(response, Failure) and response.reason.startswith(("HTTP 400", "HTTP 422")):
            response = self._post(transport, body)  # Not every server grants them.
        if isinstance(response, Failure):
            return response
        choice, counted = response.choices[0], response.usage or _Usage()
        if choice.finish_reason == "content_filter":
            return Failure(reason="the server's content filter ended the reply")
        message = _read_message(choice.message, request.tools)
        usage = Usage(
            requests=1,
            input_tokens=counted.prompt_tokens
            or estimate_tokens(json.dumps([body["messages"], body.get("tools")])),
            output_tokens=counted.completion_tokens
            or estimate_tokens(message.reasoning + render_reply(message)),
        )
        limit = body.get("max_completion_tokens") or body["max_tokens"] or math.inf
        # Some servers say "stop" whatever ended the reply.
        is_at_limit = (counted.completion_tokens or 0) >= limit
        is_cut_off = choice.finish_reason == "length" or is_at_limit
        return Completion(message=message, cut_off=is_cut_off, log_prob=choice.log_prob, usage=usage)

    def _reads_tools(self, transport: Transport) -> bool:
        """Some servers accept `tools` and drop them. Then the prompt is no longer than without."""
        tool = Tool(name="ping", description="Ping a host.", parameters={"type": "object", "properties": {}})
        without = self._post(transport, self._greeting())
        offered = self._post(transport, self._greeting() | {"tools": [tool_row(tool)]})
        if isinstance(offered, Failure):
            return False
        if isinstance(without, Failure) or not (
            without.usage and without.usage.prompt_tokens and offered.usage
        ):
            return True
        return offered.usage.prompt_tokens != without.usage.prompt_tokens

    def _post(self, transport: Transport, body: Json) -> _Response | Failure:
        """Once a server has refused a field, this request and every later one do without it."""
        conceded = self._refusals.copy()
        sent = body
        for refusal in conceded:
            sent = _CONCESSIONS[refusal](sent)
        response = transport.post(sent, _Response.model_validate_json)
        if not isinstance(response, Failure):
            return response
        if _OUT_OF_TOKENS in response.reason:
            return _Response(choices=[_Choice(message=_Message(), finish_reason="length")])
        if new := {each for each in _CONCESSIONS if re.search(each, response.reason)} - conceded:
            self._refusals.update(new)
            return self._post(transport, body)
        return response

    def _greeting(self) -> Json:
        return self._body(message_rows(_GREETING), max_tokens=1)

    def _body(self, messages: list[Json], **fields: object) -> Json:
        settings = self.settings
        sampling = {
            "model": settings.model,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
        }
        return sampling | {"messages": messages} | fields | settings.extra_body


def _keep_in_flight(
    work: Callable[[int], Outcome], count: int, width: int, may_go_on: Callable[[], bool]
) -> Iterator[tuple[int, Outcome]]:
    """Each outcome that has been taken frees its place at once, so a slow request holds up no other."""
    tasks: SimpleQueue[int | None] = SimpleQueue()
    results: SimpleQueue[tuple[int, Outcome | Exception]] = SimpleQueue()

    def serve() -> None:
        while (at := tasks.get()) is not None:
            try:
                results.put((at, work(at)))
            except Exception as error:
                results.put((at, error))

    sent = workers = min(width, count)
    try:
        for at in range(workers):
            # As daemons, so that Ctrl-C does not wait for a server.
            threading.Thread(target=serve, daemon=True).start()
            tasks.put(at)
        taken = 0
        while taken < sent:
            (at, outcome), taken = results.get(), taken + 1
            if isinstance(outcome, Exception):
                raise outcome
            yield at, outcome
            if sent < count and may_go_on():
                tasks.put(sent)
                sent += 1
    finally:
        for _ in range(workers):
            tasks.put(None)


def _read_message(message: _Message, tools: Sequence[Tool]) -> Message:
    parsed = parse_reply(message.content or message.refusal or "", tools)
    native = [
        read_call(function.name, function.arguments, raw=json.dumps(function.model_dump()))
        for function in (call.function for call in message.tool_calls or [])
    ]
    apart = message.reasoning_content or (message.reasoning if isinstance(message.reasoning, str) else "")
    return assistant_message(
        parsed.content, native or [*parsed.calls, *parsed.malformed], apart or parsed.reasoning
    )
