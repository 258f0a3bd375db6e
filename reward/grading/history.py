"""What the tools have returned so far, and which calls failed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from toolchat.formats.fields import decode_if_json, first_of
from toolchat.records import Call, Message
from toolchat.schemas import leaves

MAX_RETRIES = 3

FailureKind = Literal["transient", "permanent"]

_ERROR_TEXT = re.compile(
    r"(?i)\s*(?:\w*(?:error|exception)\b\s*(?::|\d|occurred|executing|calling|while)|traceback \(|failed to\b"
    r"|(?:request )?timed out|(?:http )?[45]\d\d:? (?:bad|not|un|forbidden|too|internal|service|gateway))"
)
_TRANSIENT = re.compile(
    r"(?i)timed? ?out|rate.?limit|temporar|unavailable|try again|too many|\b(?:429|50[0234])\b"
)


@dataclass(frozen=True, slots=True)
class CallHistory:
    results: list[tuple[str, Any]]
    """Every scalar that a tool has returned, with its key."""
    failed: list[tuple[Call, FailureKind]]
    """Each call that has failed since the user last spoke."""
    follows_results: bool
    follows_failure: bool

    def failures_of(self, call: Call) -> list[FailureKind]:
        """Return the kind of each failure of this exact call since the user last spoke."""
        return [failure for earlier, failure in self.failed if earlier == call]

    def may_retry(self, call: Call) -> bool:
        """Whether this call's last failure was transient, and it has retries left."""
        failures = self.failures_of(call)
        return failures[-1:] == ["transient"] and len(failures) <= MAX_RETRIES

    def has_failed_permanently(self, call: Call) -> bool:
        """Whether this call's last failure was permanent, and it is not yet past the retry limit."""
        failures = self.failures_of(call)
        return failures[-1:] == ["permanent"] and len(failures) <= MAX_RETRIES


def history_of(prompt: Sequence[Message]) -> CallHistory:
    results: list[tuple[str, Any]] = []
    failed: list[tuple[Call, FailureKind]] = []
    calls: Sequence[Call] = ()
    follows_failure = False
    for message in prompt:
        if message.role != "tool":
            calls, follows_failure = message.calls or calls, False
            failed = [] if message.role == "user" else failed
        elif failure := failure_kind(message.content):
            follows_failure = True
            failed += [] if message.answers is None else [(calls[message.answers], failure)]
        else:
            results += leaves(decode_if_json(message.content))
    return CallHistory(results, failed, bool(prompt) and prompt[-1].role == "tool", follows_failure)


def successful_calls(messages: Sequence[Message]) -> Iterator[tuple[Call, str]]:
    """Yield each call that did not fail, with its result."""
    calls: Sequence[Call] = ()
    for message in messages:
        calls = message.calls or calls
        if calls and message.answers is not None and not failure_kind(message.content):
            yield calls[message.answers], message.content


def failure_kind(result: str) -> FailureKind | None:
    """Return whether a tool result is a transient or a permanent failure, or None for a success."""
    data = decode_if_json(result)
    if isinstance(data, dict):
        status = first_of(data, "status_code", "statusCode", "status")
        has_failed = (
            bool(data.get("error") or data.get("errors") or data.get("isError"))
            or first_of(data, "success", "ok") is False
            or status == "error"
            or (type(status) is int and status in range(400, 600))
        )
    else:
        has_failed = isinstance(data, str) and bool(_ERROR_TEXT.match(data))
    return ("transient" if _TRANSIENT.search(result) else "permanent") if has_failed else None
