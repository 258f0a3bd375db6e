"""Where a logged call did as the user asked and so broke a rule, the rule itself says what was right."""

from loops.logs.ballots import Poll, flaws_of
from reward.evidence.ranker import clues_of
from reward.grading.policy import breaches
from synth.phrasing.assistant import AssistantLines
from synth.phrasing.policy import reply_in_place_of
from toolchat.identity import seeded
from toolchat.records import Call, Message, Rule

_UNASKED = ("invented_text", "invented_number", "invented_date", "unconverted", "misplaced", "outranked_tool")
_CLEAR = 0.5


def remedy_for(poll: Poll) -> Message | None:
    """None if the call itself may be the mistake, as is an amount that is only too high for its unit."""
    context, logged = poll.context, poll.logged
    broken = breaches(context.tools, context.prompt, logged)
    if not broken or len(logged.calls) > 1 or poll.flaws.keys() - {each.fault for each in broken}:
        return None
    if any(clue.kind in _UNASKED and clue.amount > _CLEAR for clue in clues_of(context, logged)):
        return None
    remedy = _what_it_calls_for(broken[0].rule, logged.calls[0], poll)
    return remedy if remedy and not flaws_of(context, remedy) else None


def _what_it_calls_for(rule: Rule, call: Call, poll: Poll) -> Message | None:
    tool, other = poll.context.tool(call.name), poll.context.tool(rule.first or rule.to or "")
    rng = seeded(poll.case.id, "remedy")
    if not tool or ((rule.first or rule.to) and not other):
        return None
    if rule.kind == "confirm":
        return Message(role="assistant", content=AssistantLines().confirmation(tool, call, rng))
    if rule.kind == "before" and other:
        shared = {name: call.arguments[name] for name in other.required if name in call.arguments}
        return Message(role="assistant", calls=(Call(name=other.name, arguments=shared),))
    return reply_in_place_of(call, tool, rule, other, rng)
