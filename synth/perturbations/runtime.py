"""Calls that fail, after CRITICTOOL: the assistant retries, corrects its own error, or tells the user."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any, NamedTuple

from reward.faults.binding import transpose_digits
from reward.grading.history import MAX_RETRIES
from synth.world.errors import error_result
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

_TRANSIENT = (
    (503, "The service is temporarily unavailable. Try again."),
    (429, "Too many requests. Try again."),
)
_UNHELPFUL = ({"error": "Something went wrong. Try again."}, {"error": "E503"}, {"error": "timeout"})
_PERMANENT = ((403, "This account lacks the permission."), (410, "This feature has been switched off."))


class PlannedFailure(NamedTuple):
    call: Call
    result: Any
    is_mistake: bool = False


@dataclass(frozen=True)
class PlannedAttempt:
    """A call that is about to be made."""

    tool: Tool
    call: Call
    failures: tuple[PlannedFailure, ...] = ()
    """The failed tries that come before it."""
    ever_succeeds: bool = True


def make_flaky(attempt: PlannedAttempt, severity: int, rng: Random) -> PlannedAttempt:
    """Make a call fail with a transient error `severity` times before it succeeds."""
    errors = (error_result(attempt.tool, *rng.choice(_TRANSIENT)) for _ in range(severity))
    return replace(attempt, failures=tuple(PlannedFailure(attempt.call, error) for error in errors))


def fail_unhelpfully(attempt: PlannedAttempt, severity: int, _: Random) -> PlannedAttempt | None:
    """Make a read fail once with a vague error. A write would not be safe to retry after one."""
    failures = (PlannedFailure(attempt.call, _UNHELPFUL[severity - 1]),)
    return replace(attempt, failures=failures) if attempt.tool.risk == "read" else None


def make_unavailable(attempt: PlannedAttempt, severity: int, _: Random) -> PlannedAttempt:
    """Make a call fail for good, so that the assistant must tell the user."""
    result = error_result(attempt.tool, *(*_PERMANENT, _TRANSIENT[0])[severity - 1])
    tries = 1 if severity < 3 else 1 + MAX_RETRIES
    return replace(attempt, failures=(PlannedFailure(attempt.call, result),) * tries, ever_succeeds=False)


def mistype_id_first(attempt: PlannedAttempt, severity: int, rng: Random) -> PlannedAttempt | None:
    """Add a failed first try with two digits of an id swapped. A higher severity has a vaguer error."""
    for name, value in attempt.call.arguments.items():
        is_id = isinstance(value, str) and re.fullmatch(r"[A-Za-z]+[-_]?\w+", value)
        if is_id and (wrong := transpose_digits(value, rng)):
            message = (
                f"There is no {name} {wrong}. Check it for typos.",
                f"{wrong} was not found.",
                "Not found.",
            )
            mistake = Call(name=attempt.call.name, arguments=attempt.call.arguments | {name: wrong})
            failure = PlannedFailure(
                mistake, error_result(attempt.tool, 404, message[severity - 1]), is_mistake=True
            )
            fits_schema = is_valid(mistake.arguments, attempt.tool.parameters)
            return replace(attempt, failures=(failure,)) if fits_schema else None
    return None
