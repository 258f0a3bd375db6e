"""Compare two calls argument by argument, and find the best pairing of several calls."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from reward.grading.checks import Violation, schema_violations
from reward.grading.meaning import Likeness
from reward.grading.values import is_accepted, is_default, may_be_omitted, same_value
from toolchat.records import AcceptedCall, Call, Json, Tool

_MAX_SEARCHED_IN_FULL = 8
"""For so few calls, a full search is quicker than loading SciPy."""

TextComparer = Callable[[str, str, str, Json], Likeness]
"""Compares the right text with the given one. It also gets their argument's name and schema."""


@dataclass(slots=True)
class Match:
    """A call compared with a reference call. Each argument is in one list, or none if rightly omitted."""

    expected: Call
    given: Call
    tool: Tool | None
    right: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)
    """Free-text arguments whose meaning could not be compared."""
    violations: list[Violation] = field(default_factory=list)

    @property
    def mistakes(self) -> int:
        """The number of arguments that are not right, plus the schema violations."""
        return len(self.wrong) + len(self.dropped) + len(self.added) + len(self.unsure) + len(self.violations)

    @property
    def credit(self) -> float:
        """The call's score from 0 to 1. The right tool counts as much as one right argument."""
        return (1 + len(self.right)) / (1 + len(self.right) + self.mistakes)

    def schema(self, name: str) -> Json:
        schema = self.tool.parameters.get("properties", {}).get(name) if self.tool else None
        return schema if isinstance(schema, dict) else {}

    def record_violations(self, violations: list[Violation]) -> None:
        """Record schema violations, and take their arguments off the other lists."""
        self.violations = violations
        broken = {violation.argument for violation in violations}
        for names in (self.right, self.wrong, self.dropped, self.added, self.unsure) if broken else ():
            names[:] = [name for name in names if name not in broken]


def match_reference(expected: Call, given: Call, tool: Tool | None, compare_text: TextComparer) -> Match:
    """Compare a call with a reference call, and sort its arguments into right, wrong and so on."""
    match, unsure_names = Match(expected, given, tool), list[str]()

    def means_the_same(right: str, text: str, name: str, schema: Json) -> bool:
        likeness = compare_text(right, text, name, schema)
        unsure_names.extend([name] if likeness == "unsure" else [])
        return likeness != "different"

    for name in expected.arguments | given.arguments:
        unsure_names.clear()
        schema = match.schema(name)
        if name not in expected.arguments:
            match.added += [] if _equals_omission(given.arguments[name], schema, tool) else [name]
        elif name not in given.arguments:
            match.dropped += [] if _equals_omission(expected.arguments[name], schema, tool) else [name]
        elif same_value(expected.arguments[name], given.arguments[name], schema, name, means_the_same):
            (match.unsure if unsure_names else match.right).append(name)
        else:
            match.wrong.append(name)
    if tool and (broken := schema_violations(given.arguments, tool)):
        # Where the reference breaks its schema, the schema is not to be trusted.
        shared = {violation[:2] for violation in schema_violations(expected.arguments, tool)}
        match.record_violations([violation for violation in broken if violation[:2] not in shared])
    return match


def match_answer_key(key: AcceptedCall, expected: Call, given: Call, tool: Tool | None) -> Match:
    """Compare a call with a BFCL answer key, and sort its arguments into right, wrong and so on."""
    match = Match(expected, given, tool)
    for name, value in given.arguments.items():
        if name not in key.arguments:
            match.added += [] if _equals_omission(value, match.schema(name), tool) else [name]
        else:
            is_right = is_accepted(value, key.arguments[name], match.schema(name))
            (match.right if is_right else match.wrong).append(name)
    for name, options in key.arguments.items():
        if name not in given.arguments and not may_be_omitted(options, match.schema(name)):
            match.dropped.append(name)
    if tool and (broken := schema_violations(given.arguments, tool)):
        match.record_violations(
            [violation for violation in broken if not _answer_key_excuses(violation, key, match)]
        )
    return match


def best_assignment(options: Sequence[Sequence[Match | None]]) -> Iterable[tuple[int, int]]:
    """Return the (reference call, given call) positions of the one-to-one pairing with the most credit."""
    if len(options) == 1 == len(options[0]):
        return [(0, 0)]
    credits = [[match.credit if match else 0.0 for match in row] for row in options]
    best_columns = {at: row.index(max(row)) for at, row in enumerate(credits) if any(row)}
    if len(set(best_columns.values())) == len(best_columns):
        return best_columns.items()
    if len(credits) <= _MAX_SEARCHED_IN_FULL:
        return _exhaustive_assignment(credits)
    from scipy.optimize import linear_sum_assignment

    return zip(*linear_sum_assignment(credits, maximize=True), strict=True)


def _exhaustive_assignment(credits: list[list[float]]) -> Iterable[tuple[int, int]]:
    """Return the (row, column) pairing with the most credit, by dynamic programming over sets of rows."""
    best: dict[frozenset[int], tuple[float, tuple[tuple[int, int], ...]]] = {frozenset(): (0.0, ())}
    for column, column_credits in enumerate(zip(*credits, strict=True)):
        for served, (total, pairs) in list(best.items()):
            for row in (at for at, credit in enumerate(column_credits) if credit and at not in served):
                longer = (total + column_credits[row], (*pairs, (row, column)))
                best[served | {row}] = max(longer, best.get(served | {row}, longer))
    return max(best.values())[1]


def _equals_omission(value: Any, schema: Json, tool: Tool | None) -> bool:
    """Whether passing this value is the same as omitting it: a default, or null for a strict tool."""
    return is_default(value, schema) or bool(value is None and tool and tool.strict)


def _answer_key_excuses(violation: Violation, key: AcceptedCall, match: Match) -> bool:
    """Whether a schema violation is excused because the answer key lists that value as right."""
    name = violation.argument
    if name not in match.right:
        return False
    is_blank = match.given.arguments[name] == "" and key.arguments[name] != [""]
    return not (is_blank and violation.kind == "wrong_type")
