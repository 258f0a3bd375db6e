"""A reply laid beside its reference: which calls correspond, and which arguments differ."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from scipy.optimize import linear_sum_assignment

from reward.grading.checks import violations
from toolchat.records import Call, Case, Json, Message

Stance = Literal["calls", "declines", "asks", "states", "silent"]

_DECLINES = re.compile(
    r"\bI(?: (?:can't|cannot|won't|(?:don't|do not) have|have no)|(?:'m| am) (?:unable|not able))\b"
    r"|\bnone of (?:my|the) tools\b",
    re.IGNORECASE,
)
_ASKS = re.compile(r"\?|\bplease (?:provide|confirm|tell|give|specify|share)\b", re.IGNORECASE)


def stance(message: Message) -> Stance:
    """What a reply does. In prose, that is judged from stock English phrases."""
    text = message.content.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").strip()
    if message.attempts_call:
        return "calls"
    if _ASKS.search(text) and not _DECLINES.search(text):
        return "asks"
    return "declines" if _DECLINES.search(text) else "states" if text else "silent"


def same_value(left: Any, right: Any) -> bool:
    """1 equals 1.0 but not true or "1". Lists keep their order. Text ignores case and outer spaces."""
    match left, right:
        case str(), str():
            return left.strip().casefold() == right.strip().casefold()
        case list(), list():
            return len(left) == len(right) and all(map(same_value, left, right))
        case dict(), dict():
            return left.keys() == right.keys() and all(same_value(left[key], right[key]) for key in left)
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)


@dataclass(frozen=True)
class Match:
    """The arguments of two calls to one tool. Defaults are filled in where only one side has the key."""

    expected: Json
    given: Json

    @property
    def differing(self) -> list[str]:
        both = (name for name in self.expected if name in self.given)
        return [name for name in both if not same_value(self.expected[name], self.given[name])]

    @property
    def credit(self) -> float:
        """The right tool earns as much as one right argument."""
        equal = len(self.expected.keys() & self.given.keys()) - len(self.differing)
        return (1 + equal) / (1 + len(self.expected.keys() | self.given.keys()))


@dataclass(frozen=True)
class Comparison:
    case: Case
    reply: Message
    stance: Stance
    matches: list[Match]
    missing: list[Call]
    """Reference calls that nothing in the reply corresponds to."""
    surplus: list[Call]
    violations: set[str]


def compare(case: Case, reply: Message) -> Comparison:
    """Match calls one to one, in whichever order earns the most credit."""
    expected, given = case.reference.calls, reply.calls
    options = [[_match(case, ours, theirs) for theirs in given] for ours in expected]
    credits = [[match.credit if match else 0.0 for match in row] for row in options]
    best = zip(*linear_sum_assignment(credits, maximize=True), strict=True) if expected and given else ()
    matched = {(row, column): match for row, column in best if (match := options[row][column])}
    rows, columns = {row for row, _ in matched}, {column for _, column in matched}
    return Comparison(
        case=case,
        reply=reply,
        stance=stance(reply),
        matches=list(matched.values()),
        missing=[call for row, call in enumerate(expected) if row not in rows],
        surplus=[call for column, call in enumerate(given) if column not in columns],
        violations={violation.kind for call in given for violation in violations(call, case.tools)},
    )


def _match(case: Case, expected: Call, given: Call) -> Match | None:
    if expected.name != given.name:
        return None
    tool = case.tool(expected.name)
    properties = tool.properties if tool else {}
    one_sided = sorted(expected.arguments.keys() ^ given.arguments.keys())
    defaults = {
        name: properties[name]["default"] for name in one_sided if "default" in properties.get(name, {})
    }
    return Match(defaults | expected.arguments, defaults | given.arguments)
