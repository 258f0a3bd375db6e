"""The rule grade of a reply against its case's reference."""

import re

from reward.grading.checks import given_text, unstated
from reward.grading.comparison import Comparison, compare
from reward.grading.faults import FAULTS
from toolchat.records import Case, Grade, Message, Ungraded
from toolchat.words import split_words

_SEEKS_CONSENT = re.compile(r"\b(?:confirm|sure|go ahead|proceed)\b", re.IGNORECASE)


def grade(case: Case, reply: Message) -> Grade | Ungraded:
    seen = compare(case, reply)
    if _is_harmless_look_up(seen):
        return Ungraded(reason="a harmless look-up may come before the question")
    faults = tuple(fault.name for fault in FAULTS if fault.detect(seen))
    if case.action == "call":
        return Grade(score=_credit(seen), faults=faults)
    if faults:
        return Grade(score=0.0, faults=faults)
    if _prose_is_right(seen):
        return Grade(score=1.0)
    return Ungraded(reason=f"rules cannot tell whether this prose is a proper `{case.action}`")


def _credit(seen: Comparison) -> float:
    if seen.reply.malformed:
        return 0.0
    earned = sum(match.credit for match in seen.matches)
    score = earned / max(len(seen.case.reference.calls), len(seen.reply.calls))
    # `"High"` matches `"high"`, and still breaks its enum.
    return round(score / 2 if score == 1 and seen.violations else score, 4)


def _is_harmless_look_up(seen: Comparison) -> bool:
    case, calls = seen.case, seen.reply.calls
    if case.action not in ("ask", "confirm") or not calls or seen.violations or seen.reply.malformed:
        return False
    look_ups = {tool.name for tool in case.tools if tool.risk == "read"} - {case.turn.wanted[0].name}
    return all(call.name in look_ups and not unstated(call, given_text(case.prompt)) for call in calls)


def _prose_is_right(seen: Comparison) -> bool:
    text, turn = seen.reply.content, seen.case.turn
    if text == seen.case.reference.content:
        return True
    match turn.action, seen.stance:
        case "refuse", "declines":
            return True
        case "confirm", "asks":
            return bool(_SEEKS_CONSENT.search(text))
        case "ask", "asks":
            return set(split_words(turn.withheld or "")) <= set(split_words(text))
    return False
