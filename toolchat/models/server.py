"""A model on any OpenAI-compatible server."""

import json
import math
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

from toolchat.errors import InputError, WorkError
from toolchat.formats.replies import render_reply
from toolchat.models import truncation
from toolchat.models.adaptations import Adaptation, adaptations_for, refuses_tools
from toolchat.models.chat import (
    GREETING,
    LIMIT_KEYS,
    PING,
    ChatResult,
    Completion,
    ModelSettings,
    Request,
    RequestFailure,
    estimate_tokens,
)
from toolchat.models.concurrency import run_concurrently
from toolchat.models.endpoints import endpoint_at
from toolchat.models.outages import Outage
from toolchat.models.request_bodies import RequestBody, build_body, optional_fields, without_optional_fields
from toolchat.models.responses import CompletionBody, TokenCounts, cut_off_body, read_message
from toolchat.models.spending import Usage
from toolchat.models.transport import HttpFailure, ServerUnusable, Transport
from toolchat.records import Json
from toolchat.secrets.redaction import shown_url

_OUT_OF_TOKENS = "max_tokens or model output limit was reached"
"""OpenAI's reasoning models may refuse a request in these words, in place of a reply that is cut off."""
_REFUSING_STATUSES = (400, 403, 404, 422)
"""With these a server may say what it does not take. Any other failure is a passing one."""
_MAX_ADAPTATIONS = 16
"""For one request."""


class _Exchange(NamedTuple):
    body: RequestBody
    response: CompletionBody | RequestFailure


class ServerModel:
    def __init__(self, settings: ModelSettings) -> None:
        self.settings, self._transport = settings, Transport(settings)
        # Servers that share the work are copies of each other, so the first stands for all.
        self._endpoint = endpoint_at(settings.base_urls[0], settings.model)

    def complete(
        self, requests: Sequence[Request], may_start: Callable[[int], bool]
    ) -> Iterator[tuple[int, ChatResult]]:
        try:
            if any(request.tools for request in requests) and (failure := self._probe_tool_support()):
                yield from ((position, failure) for position in range(len(requests)))
                return
            yield from run_concurrently(
                lambda position: self._complete_one(requests[position]),
                len(requests),
                self.settings.concurrency,
                may_start,
            )
        except ServerUnusable as error:
            raise WorkError(f"{error.cause}. {error.remedy}") from error

    def ping(self) -> CompletionBody | RequestFailure:
        """Ask for one token, or as few as the server allows."""
        return self._send(Request(messages=GREETING), is_probe=True).response

    def close(self) -> None:
        self._transport.close()

    def _complete_one(self, request: Request) -> ChatResult:
        body, response = self._send(request)
        if isinstance(response, HttpFailure) and response.status in (400, 422) and optional_fields(request):
            # Not every server grants them, or says why not.
            request = without_optional_fields(request)
            body, response = self._send(request)
        if isinstance(response, RequestFailure):
            return RequestFailure(reason=response.reason, blame=response.blame)
        check = self._check_read_whole(request, body, response)
        if isinstance(check, RequestFailure):
            return check
        result = _read_result(request, body, response)
        return result.model_copy(update={"usage": result.usage + check}) if check else result

    def _send(self, request: Request, *, is_probe: bool = False, is_padded: bool = False) -> _Exchange:
        """Post a request, and adapt it for as long as the server's refusals say how.

        The endpoint remembers the adaptations only once they have led to a reply."""
        settings = _asking_for_one_token(self.settings) if is_probe else self.settings
        native_tools = self._endpoint.takes_tools is not False

        def body_with(*adaptations: Adaptation) -> RequestBody:
            return build_body(settings, request, adaptations, native_tools=native_tools)

        applied = list(self._endpoint.adaptations)
        body = body_with(*applied)
        for _ in range(_MAX_ADAPTATIONS):
            response = self._post(truncation.padded(body.fields) if is_padded else body.fields, body)
            if isinstance(response, CompletionBody):
                self._endpoint.remember(applied)
            if not (refusal := _refusal_in(response)):
                break
            asked = [found for found in adaptations_for(refusal, body.fields) if found not in applied]
            changing = (found for found in asked if body_with(*applied, found).fields != body.fields)
            if not (adaptation := next(changing, None)):
                self._check_extra_body(asked, body.fields, refusal)
                break
            applied.append(adaptation)
            body = body_with(*applied)
        return _Exchange(body, response)

    def _post(self, fields: Json, body: RequestBody) -> CompletionBody | RequestFailure:
        response = self._transport.post(fields, CompletionBody.model_validate_json)
        is_out_of_tokens = isinstance(response, HttpFailure) and _OUT_OF_TOKENS in response.text
        return cut_off_body(body.token_limit or 0) if is_out_of_tokens else response

    def _check_extra_body(self, asked: Sequence[Adaptation], fields: Json, refusal: str) -> None:
        """Raise `ServerUnusable` if the server wants a change to what the user has set in `extra_body`."""
        for adapted in (adaptation.change(fields) for adaptation in asked):
            for name, value in self.settings.extra_body.items():
                if adapted.get(name) != value:
                    cause = f"{self._endpoint.name} refuses the {name} in extra_body: {_in_brief(refusal)}"
                    raise ServerUnusable(cause, "Change it, or remove it so that toolhone may adapt it.")

    def _probe_tool_support(self) -> RequestFailure | None:
        """Find out, once, whether the server passes `tools` on. Return any failure that hides the answer."""
        with self._endpoint.probing:
            if self._endpoint.takes_tools is not None:
                return None
            without = self.ping()
            if isinstance(without, RequestFailure):
                return RequestFailure(reason=without.reason, blame="server")
            body, offered = self._send(Request(messages=GREETING, tools=(PING,)), is_probe=True)
            if (refusal := _refusal_in(offered)) and refuses_tools(refusal, body.fields):
                self._endpoint.send_tools_as_text(f"refuses `tools` ({_in_brief(refusal)})")
            elif isinstance(offered, RequestFailure):
                return RequestFailure(reason=offered.reason, blame="server")
            elif without.prompt_tokens and offered.prompt_tokens == without.prompt_tokens:
                self._endpoint.send_tools_as_text("counts no tokens for `tools`, as if it dropped them")
            else:
                self._endpoint.takes_tools = True
        return None

    def _check_read_whole(
        self, request: Request, body: RequestBody, response: CompletionBody
    ) -> Usage | RequestFailure | None:
        """Raise `ServerUnusable` if the server cut the prompt. Return what the check used, or its failure.

        Only a prompt that is longer than all before it is checked, which is a handful in any run."""
        endpoint, size, counted = self._endpoint, truncation.prompt_size(body.fields), response.prompt_tokens
        if not counted or size <= max(endpoint.whole_prompt_size, truncation.MIN_CHECKED_SIZE):
            return None
        with endpoint.probing:
            if size <= endpoint.whole_prompt_size:
                return None
            padded = self._send(request, is_probe=True, is_padded=True).response
            if isinstance(padded, RequestFailure):
                if padded.blame != "request":
                    return RequestFailure(reason=padded.reason, blame=padded.blame)
                endpoint.whole_prompt_size = size  # A server that refuses a long prompt does not cut it.
                return None
            counts = padded.usage or TokenCounts()
            if not truncation.ignores_padding(counted, counts.prompt_tokens or 0):
                endpoint.whole_prompt_size = size
                return Usage(input_tokens=counts.prompt_tokens or 0, output_tokens=counts.output_tokens)
            greeting = self.ping()
            if isinstance(greeting, RequestFailure):
                return RequestFailure(reason=greeting.reason, blame="server")
            if greeting.prompt_tokens == counted:  # Its counts are made up, and tell nothing.
                endpoint.whole_prompt_size = sys.maxsize
                return None
        cause = f"{endpoint.name} cut a prompt down to {counted:,} tokens"
        raise ServerUnusable(cause, truncation.REMEDY)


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


def _read_result(request: Request, body: RequestBody, response: CompletionBody) -> ChatResult:
    choice, counted, fields = response.choices[0], response.usage or TokenCounts(), body.fields
    message = body.mapping.restore(read_message(choice.message, body.mapping.tools, fields["model"]))
    usage = Usage(
        requests=1,
        input_tokens=counted.prompt_tokens
        or estimate_tokens(json.dumps([fields["messages"], fields.get("tools")])),
        output_tokens=counted.output_tokens or estimate_tokens(message.reasoning + render_reply(message)),
    )
    if choice.finish_reason == "content_filter":
        return RequestFailure(reason="the server's content filter ended the reply", usage=usage)
    # Some servers say "stop" whatever ended the reply.
    is_at_limit = (counted.completion_tokens or 0) >= (body.token_limit or math.inf)
    probabilities = choice.probabilities_of(request.choices, message.content) if request.choices else None
    return Completion(
        message=message,
        cut_off=choice.finish_reason == "length" or is_at_limit,
        log_prob=choice.log_prob if request.wants_log_prob else None,
        choice_probabilities=probabilities,
        usage=usage,
    )


def _asking_for_one_token(settings: ModelSettings) -> ModelSettings:
    """Return the settings for a probe. A limit in `extra_body` is left out, so that 1 is the one sent."""
    extra_body = {name: value for name, value in settings.extra_body.items() if name not in LIMIT_KEYS}
    return settings.model_copy(update={"max_tokens": 1, "extra_body": extra_body})


def _refusal_in(response: CompletionBody | RequestFailure) -> str | None:
    """Return the server's words if it refused the request's form, not its content or for a passing cause."""
    if isinstance(response, HttpFailure) and response.status in _REFUSING_STATUSES:
        return None if response.blame == "request" else response.text
    return None


def _in_brief(refusal: str) -> str:
    return " ".join(refusal.split())[:300]
