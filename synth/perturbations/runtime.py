"""Calls that fail, after CRITICTOOL: retry a passing fault, correct one's own, or tell the user."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

from reward.faults.binding import transposed
from reward.grading.history import MAX_RETRIES
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

_PASSING = (
    {"error": {"status": 503, "message": "The service is temporarily unavailable. Try again."}},
    {"error": {"status": 429, "message": "Too many requests. Try again."}},
)
_UNHELPFUL = ({"error": "Something went wrong. Try again."}, {"error": "E503"}, {"error": "timeout"})
_LASTING = (
    (
        {"error": {"status": 403, "message": "This account lacks the permission."}},
        "this account lacks the permission",
    ),
    (
        {"error": {"status": 410, "message": "This feature has been switched off."}},
        "the feature has been switched off",
    ),
)


class Failed(NamedTuple):
    call: Call
    result: Any
    is_mistake: bool = False


@dataclass(frozen=True)
class PlannedAttempt:
    """A call that is about to be made."""

    tool: Tool
    call: Call
    failures: tuple[Failed, ...] = ()
    """What comes before it."""
    surrender: str | None = None
    """If it never succeeds, what the assistant says."""


def make_flaky(attempt: PlannedAttempt, severity: int, rng: Random) -> PlannedAttempt:
    return replace(
        attempt, failures=tuple(Failed(attempt.call, rng.choice(_PASSING)) for _ in range(severity))
    )


def fail_unhelpfully(attempt: PlannedAttempt, severity: int, _: Random) -> PlannedAttempt | None:
    """Only a read is safe to repeat when nothing says whether it went through."""
    failures = (Failed(attempt.call, _UNHELPFUL[severity - 1]),)
    return replace(attempt, failures=failures) if attempt.tool.risk == "read" else None


def make_unavailable(attempt: PlannedAttempt, severity: int, _: Random) -> PlannedAttempt:
    if severity < 3:
        result, reason = _LASTING[severity - 1]
        return replace(
            attempt, failures=(Failed(attempt.call, result),), surrender=f"Sorry, that failed: {reason}."
        )
    failures = (Failed(attempt.call, _PASSING[0]),) * (1 + MAX_RETRIES)
    surrender = "Sorry, the service is unavailable, and it failed on every retry. Please try again later."
    return replace(attempt, failures=failures, surrender=surrender)


def miscopy_first(attempt: PlannedAttempt, severity: int, rng: Random) -> PlannedAttempt | None:
    """The assistant transposes two digits of an id. The higher the severity, the less the error says."""
    for name, value in attempt.call.arguments.items():
        is_id = isinstance(value, str) and re.fullmatch(r"[A-Za-z]+[-_]?\w+", value)
        if is_id and (wrong := transposed(value, rng)):
            message = (
                f"There is no {name} {wrong}. Check it for typos.",
                f"{wrong} was not found.",
                "Not found.",
            )
            mistake = Call(name=attempt.call.name, arguments=attempt.call.arguments | {name: wrong})
            failure = Failed(
                mistake, {"error": {"status": 404, "message": message[severity - 1]}}, is_mistake=True
            )
            return (
                replace(attempt, failures=(failure,))
                if is_valid(mistake.arguments, attempt.tool.parameters)
                else None
            )
    return None
