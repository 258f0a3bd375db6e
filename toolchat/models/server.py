"""A model on any OpenAI-compatible server."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from toolchat.errors import InputError, WorkError
from toolchat.formats.calls.objects import read_call
from toolchat.formats.openai import message_rows, tool_row
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import assistant_message, parse_reply
from toolchat.models.chat import Completion, Failure, ModelSettings, Outcome, Request
from toolchat.records import Json, Message, Tool

FIRST_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 60
_WORTH_RETRYING = {408, 409, 429, 500, 502, 503, 504}
_GREETING = (Message(role="user", content="Hello"),)


class _Function(BaseModel):
    name: Any = None
    arguments: Any = ""


class _ToolCall(BaseModel):
    function: _Function


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Response(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class _Unusable(Exception):
    """No request can succeed: bad input before the work starts, and a failure of the work after."""

    def __init__(self, cause: str, remedy: str) -> None:
        self.cause, self.remedy = cause, remedy


class ServerModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.key = os.environ.get(settings.api_key_env, "").strip()

    def check(self, place: str) -> None:
        """Ask for one token, so that a wrong address, key or model name shows before any work."""
        try:
            with self._client() as client:
                outcome = self._post(client, self._body(message_rows(_GREETING), max_tokens=1))
        except _Unusable as error:
            raise InputError(place, error.cause, error.remedy) from error
        if isinstance(outcome, Failure):
            cause = f"{self.settings.base_url} gave no reply from {self.settings.model}: {outcome.reason}"
            raise InputError(place, cause, "Check the model's name, and that base_url ends in /v1.")

    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Outcome]]:
        try:
            with self._client() as client, ThreadPool(self.settings.concurrency) as pool:
                native = any(request.tools for request in requests) and self._reads_tools(client)
                yield from pool.imap_unordered(
                    lambda at: (at, self._complete_one(client, requests[at], native)), range(len(requests))
                )
        except _Unusable as error:
            raise WorkError(f"{error.cause}. {error.remedy}") from error

    def _complete_one(self, client: httpx.Client, request: Request, native: bool) -> Outcome:
        if native and request.tools:
            # `weight` belongs to training files, and strict servers refuse it.
            messages = [message.model_copy(update={"weight": None}) for message in request.messages]
            body = self._body(message_rows(messages), tools=[tool_row(t) for t in request.tools])
        else:
            body = self._body(with_tools_as_text(request.messages, request.tools))
        response = self._post(client, {"seed": request.seed} | body)
        if isinstance(response, Failure):
            return response
        choice = response.choices[0]
        return Completion(
            message=_read_message(choice.message, request.tools), cut_off=choice.finish_reason == "length"
        )

    def _reads_tools(self, client: httpx.Client) -> bool:
        """Some servers accept `tools` and drop them. Then the prompt is no longer than without."""
        tool = Tool(name="ping", description="Ping a host.", parameters={"type": "object", "properties": {}})
        plain = self._body(message_rows(_GREETING), max_tokens=1)
        without, offered = self._post(client, plain), self._post(client, plain | {"tools": [tool_row(tool)]})
        if isinstance(offered, Failure):
            return False
        if isinstance(without, Failure) or not (without.usage and without.usage.prompt_tokens):
            return True
        return offered.usage != without.usage

    def _client(self) -> httpx.Client:
        return httpx.Client(
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
            timeout=httpx.Timeout(self.settings.timeout, connect=5),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
        )

    def _body(self, messages: list[Json], **fields: object) -> Json:
        sampling = self.settings.model_dump(include={"model", "temperature", "max_tokens"})
        return sampling | {"messages": messages} | fields | self.settings.extra_body

    def _post(self, client: httpx.Client, body: Json) -> _Response | Failure:
        """A fault of this request is a `Failure`. One that all requests would share is raised."""
        address, wait = self.settings.base_url, 0.0
        for attempt in range(self.settings.retries + 1):
            time.sleep(min(wait, MAX_BACKOFF_SECONDS))
            wait = FIRST_BACKOFF_SECONDS * 2**attempt
            try:
                response = client.post(f"{address}/chat/completions", json=body)
                if response.is_success:
                    return _Response.model_validate_json(response.content)
            except (httpx.ConnectError, httpx.ConnectTimeout) as error:
                if attempt == self.settings.retries:
                    remedy = "Start the server, or correct base_url."
                    raise _Unusable(f"{address} cannot be reached ({error})", remedy) from error
                continue
            except (httpx.RequestError, ValidationError) as error:
                reason = (
                    "not a chat completion" if isinstance(error, ValidationError) else type(error).__name__
                )
                continue
            if response.status_code == httpx.codes.UNAUTHORIZED:
                remedy = f"Put a valid key in the variable {self.settings.api_key_env}."
                raise _Unusable(f"{address} refused the key", remedy)
            said = response.text.replace(self.key, "***") if self.key else response.text
            reason = f"HTTP {response.status_code} {said[:200]}"
            if response.status_code not in _WORTH_RETRYING:
                break
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                wait = float(asked)
        return Failure(reason=reason)


def _read_message(message: _Message, tools: Sequence[Tool]) -> Message:
    parsed = parse_reply(message.content or "", tools)
    native = [
        read_call(function.name, function.arguments, raw=json.dumps(function.model_dump()))
        for function in (call.function for call in message.tool_calls or [])
    ]
    return assistant_message(parsed.content, native or [*parsed.calls, *parsed.malformed], parsed.reasoning)
