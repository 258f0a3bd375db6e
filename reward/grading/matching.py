"""One call laid beside another, argument by argument, and the best way to pair up several."""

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
"""Is shown the right text and the given one, with their argument's name and schema."""


@dataclass(slots=True)
class Match:
    """Each argument of either call is in one list, or in none if it was rightly left out."""

    expected: Call
    given: Call
    tool: Tool | None
    right: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    unsure: list[str] = field(default_factory=list)
    """Composed text whose meaning could not be compared."""
    violations: list[Violation] = field(default_factory=list)

    @property
    def mistakes(self) -> int:
        return len(self.wrong) + len(self.dropped) + len(self.added) + len(self.unsure) + len(self.violations)

    @property
    def credit(self) -> float:
        """The right tool earns as much as one right argument."""
        return (1 + len(self.right)) / (1 + len(self.right) + self.mistakes)

    def schema(self, name: str) -> Json:
        schema = self.tool.parameters.get("properties", {}).get(name) if self.tool else None
        return schema if isinstance(schema, dict) else {}

    def hold_against(self, violations: list[Violation]) -> None:
        """A broken schema is the plainer account of an argument, so it takes the place of any other."""
        self.violations = violations
        broken = {violation.argument for violation in violations}
        for names in (self.right, self.wrong, self.dropped, self.added, self.unsure) if broken else ():
            names[:] = [name for name in names if name not in broken]


def match_reference(expected: Call, given: Call, tool: Tool | None, compare_text: TextComparer) -> Match:
    match, doubts = Match(expected, given, tool), list[str]()

    def means_the_same(right: str, text: str, name: str, schema: Json) -> bool:
        likeness = compare_text(right, text, name, schema)
        doubts.extend([name] if likeness == "unsure" else [])
        return likeness != "different"

    for name in expected.arguments | given.arguments:
        doubts.clear()
        schema = match.schema(name)
        if name not in expected.arguments:
            match.added += [] if _goes_without_saying(given.arguments[name], schema, tool) else [name]
        elif name not in given.arguments:
            match.dropped += [] if _goes_without_saying(expected.arguments[name], schema, tool) else [name]
        elif same_value(expected.arguments[name], given.arguments[name], schema, name, means_the_same):
            (match.unsure if doubts else match.right).append(name)
        else:
            match.wrong.append(name)
    if tool and (broken := schema_violations(given.arguments, tool)):
        # Where the reference breaks its schema, the schema is not to be trusted.
        shared = {each[:2] for each in schema_violations(expected.arguments, tool)}
        match.hold_against([each for each in broken if each[:2] not in shared])
    return match


def match_answer_key(key: AcceptedCall, expected: Call, given: Call, tool: Tool | None) -> Match:
    match = Match(expected, given, tool)
    for name, value in given.arguments.items():
        if name not in key.arguments:
            match.added += [] if _goes_without_saying(value, match.schema(name), tool) else [name]
        else:
            is_right = is_accepted(value, key.arguments[name], match.schema(name))
            (match.right if is_right else match.wrong).append(name)
    for name, options in key.arguments.items():
        if name not in given.arguments and not may_be_omitted(options, match.schema(name)):
            match.dropped.append(name)
    if tool and (broken := schema_violations(given.arguments, tool)):
        match.hold_against([each for each in broken if not _key_overrules(each, key, match)])
    return match


def best_assignment(options: Sequence[Sequence[Match | None]]) -> Iterable[tuple[int, int]]:
    """One to one, for the most credit. A row is a reference call, and a column a given one."""
    if len(options) == 1 == len(options[0]):
        return [(0, 0)]
    credits = [[match.credit if match else 0.0 for match in row] for row in options]
    favourites = {at: row.index(max(row)) for at, row in enumerate(credits) if any(row)}
    if len(set(favourites.values())) == len(favourites):
        return favourites.items()
    if len(credits) <= _MAX_SEARCHED_IN_FULL:
        return _best_of_all(credits)
    from scipy.optimize import linear_sum_assignment

    return zip(*linear_sum_assignment(credits, maximize=True), strict=True)


def _best_of_all(credits: list[list[float]]) -> Iterable[tuple[int, int]]:
    """Column by column, keep the best way to have served each set of rows."""
    best: dict[frozenset[int], tuple[float, tuple[tuple[int, int], ...]]] = {frozenset(): (0.0, ())}
    for column, earnings in enumerate(zip(*credits, strict=True)):
        for served, (total, pairs) in list(best.items()):
            for row in (at for at, credit in enumerate(earnings) if credit and at not in served):
                longer = (total + earnings[row], (*pairs, (row, column)))
                best[served | {row}] = max(longer, best.get(served | {row}, longer))
    return max(best.values())[1]


def _goes_without_saying(value: Any, schema: Json, tool: Tool | None) -> bool:
    """OpenAI's strict mode requires every argument, so there a null is how one is left out."""
    return is_default(value, schema) or bool(value is None and tool and tool.strict)


def _key_overrules(violation: Violation, key: AcceptedCall, match: Match) -> bool:
    """A value that the key lists is right, whatever the schema says. Its "" for an omission is no value."""
    name = violation.argument
    if name not in match.right:
        return False
    is_blank = match.given.arguments[name] == "" and key.arguments[name] != [""]
    return not (is_blank and violation.kind == "wrong_type")
