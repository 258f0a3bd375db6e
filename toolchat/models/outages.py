"""Tells a model's outage, which stops the work, from a refused request, which costs one row."""

from collections import Counter
from collections.abc import Iterator, Sequence

from toolchat.errors import WorkError
from toolchat.models.chat import (
    GREETING,
    PING,
    ChatModel,
    ChatResult,
    Completion,
    ModelSettings,
    Request,
    RequestFailure,
    estimate_tokens,
)
from toolchat.models.spending import Meter, Usage

PASSES = 3
"""How often a request is sent, each time with its retries, before its failure counts."""
MAX_STREAK = 8
"""After this many failures in a row, no request starts until the model has answered a control request."""


class Outage(WorkError):
    def __init__(self, settings: ModelSettings, failure: RequestFailure) -> None:
        where = f" at {', '.join(settings.base_urls)}" if settings.base_urls else ""
        self.cause = f"{settings.model}{where} is not answering: {' '.join(failure.reason.split())}"
        super().__init__(f"{self.cause}. Once it is back, the same command asks again.")


def ask_until_settled(
    model: ChatModel, requests: Sequence[Request], meter: Meter
) -> Iterator[tuple[int | None, ChatResult]]:
    """Yield each request's position with its reply or its refusal, and None with each control's reply.

    The caller charges the meter. This ends early at the budget, and raises `Outage` at an outage.
    """
    pending, failed_passes = dict(enumerate(requests)), Counter[int]()
    while pending and not meter.exceeded:
        positions, batch = list(pending), list(pending.values())
        gate, failures = _Gate(model.settings, batch, meter), dict[int, RequestFailure]()
        for at, outcome in model.complete(batch, gate.admit):
            gate.release(at, outcome)
            if failure := _unexplained(outcome):
                failures[positions[at]] = failure
            else:
                del pending[positions[at]]
                yield positions[at], outcome
        if not failures or meter.exceeded:
            return
        yield None, _ask_control(model, with_tools=any(requests[at].tools for at in failures))
        failed_passes.update(failures.keys())
        for at, failure in failures.items():
            if failed_passes[at] == PASSES:
                if failure.blame == "server":
                    raise Outage(model.settings, failure)
                del pending[at]
                yield at, failure


def check_any_answered(settings: ModelSettings, outcomes: Sequence[ChatResult]) -> None:
    """Raise `Outage` if many requests all failed for no stated reason, even if a control was answered."""
    failures = list(filter(None, map(_unexplained, outcomes)))
    if len(outcomes) == len(failures) > MAX_STREAK:
        raise Outage(settings, failures[0])


def _ask_control(model: ChatModel, *, with_tools: bool) -> Completion:
    """Return the reply to a request that no working model refuses, or raise `Outage`."""
    control = Request(messages=GREETING, tools=(PING,) if with_tools else ())
    for _ in range(PASSES):
        [(_, outcome)] = model.complete([control], lambda _: True)
        if isinstance(outcome, Completion):
            return outcome
        failure = outcome
        if failure.blame == "server" and model.settings.retries >= PASSES:  # Its retries were tries enough.
            break
    raise Outage(model.settings, failure)


def _unexplained(outcome: ChatResult) -> RequestFailure | None:
    return outcome if isinstance(outcome, RequestFailure) and outcome.blame != "request" else None


class _Gate:
    """Lets requests start while the model is answering, and the budget covers those in flight."""

    def __init__(self, settings: ModelSettings, requests: Sequence[Request], meter: Meter) -> None:
        self._settings, self._requests, self._meter = settings, requests, meter
        self._reserved: dict[int, Usage] = {}
        self._in_flight = Usage()
        self._largest: Usage | None = None
        self._streak = 0

    def admit(self, at: int) -> bool:
        if self._streak >= MAX_STREAK:
            return False
        if not self._meter.is_limited:
            return True
        # The first request goes alone, as only its reply shows what the server counts.
        is_blind = self._largest is None and bool(self._reserved)
        if is_blind or not self._meter.has_room(self._in_flight):
            return False
        prompt = estimate_tokens(self._requests[at].model_dump_json(exclude_defaults=True))
        estimate = Usage(input_tokens=prompt, output_tokens=self._settings.max_tokens)
        self._reserved[at] = self._larger(estimate).at(self._settings.price)
        self._in_flight += self._reserved[at]
        return True

    def release(self, at: int, outcome: ChatResult) -> None:
        if self._streak < MAX_STREAK:
            self._streak = self._streak + 1 if _unexplained(outcome) else 0
        if reserved := self._reserved.pop(at, None):
            self._in_flight = self._in_flight + reserved.times(-1) if self._reserved else Usage()
            self._largest = self._larger(outcome.usage)

    def _larger(self, usage: Usage) -> Usage:
        return self._largest if self._largest and self._largest.tokens > usage.tokens else usage
