"""A model on any OpenAI-compatible server."""

import json
import math
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from queue import SimpleQueue

from toolchat.errors import InputError, WorkError
from toolchat.formats.openai import as_prompt, message_rows, tool_row
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import render_reply
from toolchat.models.chat import (
    GREETING,
    PING,
    ChatResult,
    Completion,
    ModelSettings,
    Request,
    RequestFailure,
    estimate_tokens,
)
from toolchat.models.outages import Outage
from toolchat.models.responses import CUT_OFF, CompletionBody, TokenCounts, read_message
from toolchat.models.spending import Usage
from toolchat.models.transport import ServerUnusable, Transport
from toolchat.records import Json
from toolchat.secrets.redaction import shown_url

_OUT_OF_TOKENS = "max_tokens or model output limit was reached"
"""OpenAI's reasoning models may refuse a request in these words, in place of a reply that is cut off."""


def _without_key(row: Json, key: str) -> Json:
    return {name: value for name, value in row.items() if name != key}


def _rename_max_tokens(body: Json) -> Json:
    return {"max_completion_tokens": body["max_tokens"]} | _without_key(body, "max_tokens")


def _drop_reasoning(body: Json) -> Json:
    return body | {"messages": [_without_key(row, "reasoning_content") for row in body["messages"]]}


_WORKAROUNDS: dict[str, Callable[[Json], Json]] = {
    r"Unsupported parameter: 'max_tokens'": _rename_max_tokens,
    r"Unsupported (parameter|value): 'temperature'": lambda body: _without_key(body, "temperature"),
    r'"body", ?"seed"|Unknown name \\"seed\b': lambda body: _without_key(body, "seed"),
    r"reasoning_content' is unsupported": _drop_reasoning,
    r"not allowed to request logprobs": lambda body: _without_key(body, "logprobs"),
}
"""The words in which a provider refuses a field, and how a request does without it."""


class ServerModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self._transport = settings, Transport(settings)
        self._refusals: set[str] = set()
        """Those of `_WORKAROUNDS` that have been met."""
        self._passes_tools: bool | None = None

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        try:
            if self._passes_tools is None and any(request.tools for request in requests):
                if isinstance(found := self._probe_tool_support(), RequestFailure):
                    yield from ((position, found) for position in range(len(requests)))
                    return
                self._passes_tools = found
            yield from _run_concurrently(
                lambda position: self._complete_one(requests[position]),
                len(requests),
                self.settings.concurrency,
                may_start,
            )
        except ServerUnusable as error:
            raise WorkError(f"{error.cause}. {error.remedy}") from error

    def ping(self) -> CompletionBody | RequestFailure:
        """Ask for one token."""
        return self._post(self._ping_body())

    def close(self) -> None:
        self._transport.close()

    def _complete_one(self, request: Request) -> ChatResult:
        """Send one request, with native tools if the server takes them, and return its result."""
        if self._passes_tools and request.tools:
            offered = [tool_row(tool) for tool in request.tools]
            body = self._request_body(message_rows(as_prompt(request.messages)), tools=offered)
        else:
            body = self._request_body(with_tools_as_text(request.messages, request.tools))
        body = {"seed": request.seed} | body
        shape = {"type": "json_schema", "json_schema": {"name": "reply", "schema": request.json_schema}}
        wishes: Json = {"response_format": shape} if request.json_schema else {}
        wishes |= {"logprobs": True} if request.wants_log_prob else {}
        response = self._post(wishes | body)
        if (
            wishes
            and isinstance(response, RequestFailure)
            and response.reason.startswith(("HTTP 400", "HTTP 422"))
        ):
            response = self._post(body)  # Not every server grants them.
        if isinstance(response, RequestFailure):
            return response
        choice, counted = response.choices[0], response.usage or TokenCounts()
        message = read_message(choice.message, request.tools)
        usage = Usage(
            requests=1,
            input_tokens=counted.prompt_tokens
            or estimate_tokens(json.dumps([body["messages"], body.get("tools")])),
            output_tokens=counted.completion_tokens
            or estimate_tokens(message.reasoning + render_reply(message)),
        )
        if choice.finish_reason == "content_filter":
            return RequestFailure(reason="the server's content filter ended the reply", usage=usage)
        limit = body.get("max_completion_tokens") or body["max_tokens"] or math.inf
        # Some servers say "stop" whatever ended the reply.
        is_at_limit = (counted.completion_tokens or 0) >= limit
        is_cut_off = choice.finish_reason == "length" or is_at_limit
        return Completion(message=message, cut_off=is_cut_off, log_prob=choice.log_prob, usage=usage)

    def _probe_tool_support(self) -> bool | RequestFailure:
        """Return whether the server passes `tools` on, or the outage that hides the answer.

        Some servers accept them and drop them. Then the prompt is no longer than without.
        """
        without = self.ping()
        if isinstance(without, RequestFailure) and without.blame != "request":
            return without.model_copy(update={"blame": "server"})
        offered = self._post(self._ping_body() | {"tools": [tool_row(PING)]})
        if isinstance(offered, RequestFailure):
            return offered if offered.blame == "server" else False
        if isinstance(without, RequestFailure) or not (
            without.usage and without.usage.prompt_tokens and offered.usage
        ):
            return True
        return offered.usage.prompt_tokens != without.usage.prompt_tokens

    def _post(self, body: Json) -> CompletionBody | RequestFailure:
        """Post a request, without the fields that this server has refused before or refuses now."""
        applied = self._refusals.copy()
        sent = body
        for refusal in applied:
            sent = _WORKAROUNDS[refusal](sent)
        response = self._transport.post(sent, CompletionBody.model_validate_json)
        if not isinstance(response, RequestFailure):
            return response
        if _OUT_OF_TOKENS in response.reason:
            return CUT_OFF
        if new := {wording for wording in _WORKAROUNDS if re.search(wording, response.reason)} - applied:
            self._refusals.update(new)
            return self._post(body)
        return response

    def _ping_body(self) -> Json:
        return self._request_body(message_rows(GREETING), max_tokens=1)

    def _request_body(self, messages: list[Json], **fields: object) -> Json:
        settings = self.settings
        sampling = {
            "model": settings.model,
            "temperature": settings.temperature,
            "max_tokens": settings.max_tokens,
        }
        return sampling | {"messages": messages} | fields | settings.extra_body


def check_servers(settings: ModelSettings, place: str) -> None:
    """Ask each server for one token, so that a wrong address, key or model name shows before any work."""
    for url in settings.base_urls:
        try:
            with closing(ServerModel(settings.model_copy(update={"base_url": url}))) as model:
                result = model.ping()
        except ServerUnusable as error:
            raise InputError(place, error.cause, error.remedy) from error
        if isinstance(result, RequestFailure):
            if result.blame == "server":
                raise Outage(model.settings, result)
            cause = f"{shown_url(url)} gave no reply from {settings.model}: {result.reason}"
            raise InputError(place, cause, "Check the model's name, and that base_url ends in /v1.")


def _run_concurrently(
    work: Callable[[int], ChatResult], count: int, width: int, may_start: Callable[[int], bool]
) -> Iterator[tuple[int, ChatResult]]:
    """Run `work` on `count` positions, `width` at a time, and yield each result as it comes.

    An error is raised once the other requests in flight have been yielded, since they are paid for."""
    tasks: SimpleQueue[int | None] = SimpleQueue()
    results: SimpleQueue[tuple[int, ChatResult | Exception]] = SimpleQueue()

    def serve() -> None:
        while (position := tasks.get()) is not None:
            try:
                results.put((position, work(position)))
            except Exception as error:
                results.put((position, error))

    workers, sent, taken = min(width, count), 0, 0
    errors: list[Exception] = []
    try:
        for _ in range(workers):
            # As daemons, so that Ctrl-C does not wait for a server.
            threading.Thread(target=serve, daemon=True).start()
        while True:
            while not errors and sent < min(count, taken + workers) and may_start(sent):
                tasks.put(sent)
                sent += 1
            if taken == sent:
                break
            (position, result), taken = results.get(), taken + 1
            if isinstance(result, Exception):
                errors.append(result)
            else:
                yield position, result
    finally:
        for _ in range(workers):
            tasks.put(None)
    if errors:
        raise errors[0]
