"""Tells a model's outage, which stops the work, from a refused request, which costs one row."""

from collections import Counter
from collections.abc import Generator, Sequence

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


def ask_with_outage_checks(
    model: ChatModel, requests: Sequence[Request], meter: Meter
) -> Generator[tuple[int | None, ChatResult]]:
    """Yield each request's position and result, and send those again that fail for no stated reason.

    After such failures a control request tests the model, and its reply is yielded with the position None.
    The caller charges the meter. This ends early at the budget, and raises `Outage` at an outage."""
    pending, failed_passes = dict(enumerate(requests)), Counter[int]()
    while pending and not meter.exceeded:
        positions, batch = list(pending), list(pending.values())
        gate, failures = _RequestGate(model.settings, batch, meter), dict[int, RequestFailure]()
        for at, result in model.complete(batch, gate.admit):
            gate.release(at, result)
            if failure := _unexplained_failure(result):
                failures[positions[at]] = failure
            else:
                del pending[positions[at]]
                yield positions[at], result
        if not failures or meter.exceeded:
            return
        yield None, _send_control_request(model, with_tools=any(requests[at].tools for at in failures))
        failed_passes.update(failures.keys())
        for at, failure in failures.items():
            if failed_passes[at] == PASSES:
                if failure.blame == "server":
                    raise Outage(model.settings, failure)
                del pending[at]
                yield at, failure


def check_any_answered(settings: ModelSettings, results: Sequence[ChatResult]) -> None:
    """Raise `Outage` if many requests all failed for no stated reason, even if a control was answered."""
    failures = list(filter(None, map(_unexplained_failure, results)))
    if len(results) == len(failures) > MAX_STREAK:
        raise Outage(settings, failures[0])


def _send_control_request(model: ChatModel, *, with_tools: bool) -> Completion:
    """Return the reply to a request that no working model refuses, or raise `Outage`."""
    control = Request(messages=GREETING, tools=(PING,) if with_tools else ())
    for _ in range(PASSES):
        [(_, result)] = model.complete([control], lambda _: True)
        if isinstance(result, Completion):
            return result
        failure = result
        if failure.blame == "server" and model.settings.retries >= PASSES:  # Its retries were tries enough.
            break
    raise Outage(model.settings, failure)


def _unexplained_failure(result: ChatResult) -> RequestFailure | None:
    """Return the result if it is a failure that the request itself is not to blame for."""
    return result if isinstance(result, RequestFailure) and result.blame != "request" else None


class _RequestGate:
    """Lets requests start while the model is answering, and the budget covers those in flight."""

    def __init__(self, settings: ModelSettings, requests: Sequence[Request], meter: Meter) -> None:
        self._settings, self._requests, self._meter = settings, requests, meter
        self._reserved: dict[int, Usage] = {}
        self._in_flight = Usage()
        self._largest: Usage | None = None
        self._streak = 0

    def admit(self, position: int) -> bool:
        """Return whether a request may start, and if so reserve its estimated cost."""
        if self._streak >= MAX_STREAK:
            return False
        if not self._meter.is_limited:
            return True
        # The first request goes alone, as only its reply shows what the server counts.
        is_blind = self._largest is None and bool(self._reserved)
        if is_blind or not self._meter.has_room(self._in_flight):
            return False
        prompt = estimate_tokens(self._requests[position].model_dump_json(exclude_defaults=True))
        estimate = Usage(input_tokens=prompt, output_tokens=self._settings.max_tokens)
        self._reserved[position] = self._at_least_largest(estimate).at(self._settings.price)
        self._in_flight += self._reserved[position]
        return True

    def release(self, position: int, result: ChatResult) -> None:
        """Free a finished request's reservation, and count it if it failed."""
        if self._streak < MAX_STREAK:
            self._streak = self._streak + 1 if _unexplained_failure(result) else 0
        if reserved := self._reserved.pop(position, None):
            self._in_flight = self._in_flight + reserved.times(-1) if self._reserved else Usage()
            self._largest = self._at_least_largest(result.usage)

    def _at_least_largest(self, usage: Usage) -> Usage:
        """Return this usage or the largest seen so far, whichever has more tokens."""
        return self._largest if self._largest and self._largest.tokens > usage.tokens else usage
