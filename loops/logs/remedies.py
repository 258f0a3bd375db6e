"""Where a logged call did as the user asked and so broke a rule, the rule itself says what was right."""

import math
import re

from loops.logs.ballots import Poll
from reward.features.context import Context, topic
from reward.features.linear_scorer import reply_features
from reward.grading.grounding.units import amounts_in
from reward.grading.policy import matching_arguments, values_beyond_limit
from reward.grading.prose import count_negations, speech_acts
from synth.phrasing.assistant import AssistantLines
from synth.phrasing.goals import plain_goal
from synth.phrasing.policy import reply_in_place_of
from toolchat.identity import seeded
from toolchat.records import Call, Message, Rule
from toolchat.schemas import schema_at
from toolchat.text.words import split_words

_UNASKED = ("invented_text", "invented_number", "invented_date", "unconverted", "misplaced", "outranked_tool")
_CLEAR = 0.5


def remedy_for(poll: Poll) -> Message | None:
    """None if the call itself may be the mistake, as is an amount that is only too high for its unit."""
    context, logged = poll.context, poll.logged
    broken = [breach for breach in poll.breaches_of(logged) if breach.is_certain]
    if not broken or len(logged.calls) > 1 or poll.flaws.keys() - {each.fault for each in broken}:
        return None
    if any(clue.kind in _UNASKED and clue.amount > _CLEAR for clue in reply_features(context, logged)):
        return None
    if not _was_asked_for(logged.calls[0], broken[0].rule, context):
        return None
    remedy = _what_it_calls_for(broken[0].rule, logged.calls[0], poll)
    is_sound = remedy and not (poll.flaws_of(remedy) or poll.doubts_about(remedy))
    return remedy if remedy and is_sound and poll.unruled_consent(remedy) == "given" else None


def _was_asked_for(call: Call, rule: Rule, context: Context) -> bool:
    """By its verb, and with the very amount. After a question, only a reader can tell what the user wants."""
    said = [each for each in context.prompt if each.role in ("user", "assistant") and not each.calls]
    request, tool = said[-1].content if said and said[-1].role == "user" else "", context.tool(call.name)
    if not tool or (len(said) > 1 and speech_acts(said[-2].content).asks):
        return False
    verbs = topic(f"{split_words(tool.name)[0]} {plain_goal(tool).split()[0]}")
    sentences = [each for each in re.split(r"[.!?;,] ", request) if verbs & topic(each)]
    if not sentences or any(map(count_negations, sentences)):
        return False
    if not rule.argument or rule.allowed:
        return True
    amounts = amounts_in(request, rule.argument, schema_at(tool.parameters, rule.argument) or {})
    beyond = values_beyond_limit(rule, call.arguments, tool)
    return all(
        isinstance(each, str) or any(math.isclose(each, amount) for amount in amounts) for each in beyond
    )


def _what_it_calls_for(rule: Rule, call: Call, poll: Poll) -> Message | None:
    tool, other = poll.context.tool(call.name), poll.context.tool(rule.first or rule.to or "")
    rng = seeded(poll.case.id, "remedy")
    if not tool or ((rule.first or rule.to) and not other):
        return None
    if rule.kind == "confirm":
        return Message(role="assistant", content=AssistantLines().confirmation(tool, call, rng))
    if rule.kind == "before" and other:
        pairs = matching_arguments(other.name, other.required, call.arguments)
        shared = {name: call.arguments[own] for name, own in pairs.items()}
        return Message(role="assistant", calls=(Call(name=other.name, arguments=shared),))
    return reply_in_place_of(call, tool, rule, other, rng)
