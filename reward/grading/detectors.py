"""For each fault, the test that finds it in a reply."""

from collections.abc import Callable

from reward.grading.comparison import Comparison, Match, Stance, same_value
from toolchat.records import Action

Detector = Callable[[Comparison], bool]


def takes_stance(stance: Stance, *instead_of: Action) -> Detector:
    return lambda seen: seen.stance == stance and seen.case.action in instead_of


def violates(kind: str) -> Detector:
    return lambda seen: kind in seen.violations


def is_malformed(seen: Comparison) -> bool:
    return bool(seen.reply.malformed)


def calls_other_tool(seen: Comparison) -> bool:
    return bool(seen.missing) and any(seen.case.tool(call.name) for call in seen.surplus)


def has_wrong_value(seen: Comparison) -> bool:
    differs = any(match.differing and not _is_swap(match) for match in seen.matches)
    return differs or "invalid_value" in seen.violations


def has_swapped_values(seen: Comparison) -> bool:
    return any(map(_is_swap, seen.matches))


def drops_argument(seen: Comparison) -> bool:
    return any(match.expected.keys() - match.given.keys() for match in seen.matches)


def adds_argument(seen: Comparison) -> bool:
    return any(match.given.keys() - match.expected.keys() for match in seen.matches)


def has_fewer_calls(seen: Comparison) -> bool:
    return bool(seen.reply.calls) and len(seen.missing) > len(seen.surplus) + len(seen.reply.malformed)


def repeats_call(seen: Comparison) -> bool:
    return seen.case.action == "call" and any(seen.reply.calls.count(call) > 1 for call in seen.surplus)


def has_extra_call(seen: Comparison) -> bool:
    return seen.case.action == "call" and len(seen.surplus) > len(seen.missing) and not repeats_call(seen)


def _is_swap(match: Match) -> bool:
    if len(match.differing) != 2:
        return False
    first, second = match.differing
    given, expected = match.given, match.expected
    return same_value([given[first], given[second]], [expected[second], expected[first]])
