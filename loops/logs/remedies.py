"""Where a logged call did as the user asked and so broke a rule, the rule itself says what was right."""

import math
import re
from collections.abc import Sequence

from loops.logs.candidates import TurnCandidates
from reward.features.calls import call_features
from reward.features.context import Context, topic
from reward.grading.grounding.units import amounts_in
from reward.grading.history import successful_calls
from reward.grading.policy import matching_arguments, values_beyond_limit
from reward.grading.prose import count_negations, speech_acts
from synth.wording.frames import framed_confirmation
from synth.wording.negatives import confirmation_line
from synth.wording.plain import hand_off_summary, plain_goal, plain_text
from synth.wording.slots import objection, purpose_of
from synth.wording.spoken import Speech
from toolchat.formats.fields import decode_if_json
from toolchat.identity import seeded
from toolchat.records import Call, Message, Rule, Tool
from toolchat.schemas import is_id_field, leaves, schema_at
from toolchat.text.words import split_words

_SIGNS_OF_A_MISTAKE = (
    "invented_text",
    "invented_number",
    "invented_date",
    "unconverted",
    "misplaced",
    "outranked_tool",
)
_MIN_SIGN = 0.5


def reply_required_by_policy(turn: TurnCandidates) -> Message | None:
    """Return the reply that a rule requires in place of the logged call that broke it.

    None if the call itself may be the mistake, as is an amount that is only too high for its unit.
    """
    context, logged = turn.context, turn.logged
    broken = [breach for breach in turn.breaches_of(logged) if breach.is_certain]
    if not broken or len(logged.calls) > 1 or turn.logged_flaws.keys() - {breach.fault for breach in broken}:
        return None
    if any(
        feature.kind in _SIGNS_OF_A_MISTAKE and feature.amount > _MIN_SIGN
        for feature in call_features(context, logged)
    ):
        return None
    if not _was_asked_for(logged.calls[0], broken[0].rule, context):
        return None
    remedy = _reply_for_rule(broken[0].rule, logged.calls[0], turn)
    return remedy if remedy and not turn.certain_flaws(remedy) and turn.has_clear_consent(remedy) else None


def _was_asked_for(call: Call, rule: Rule, context: Context) -> bool:
    """Whether the user's last message plainly asks for this call, by its verb and with its very amount.

    After a question from the assistant, only a reader can tell what the user wants.
    """
    said = [
        message for message in context.prompt if message.role in ("user", "assistant") and not message.calls
    ]
    request, tool = said[-1].content if said and said[-1].role == "user" else "", context.tool(call.name)
    if not tool or (len(said) > 1 and speech_acts(said[-2].content).asks):
        return False
    verbs = topic(f"{split_words(tool.name)[0]} {plain_goal(tool.name, purpose_of(tool)).split()[0]}")
    clauses = [clause for clause in re.split(r"[.!?;,] ", request) if verbs & topic(clause)]
    if not clauses or any(map(count_negations, clauses)):
        return False
    if not rule.argument or rule.allowed:
        return True
    amounts = amounts_in(request, rule.argument, schema_at(tool.parameters, rule.argument) or {})
    beyond = values_beyond_limit(rule, call.arguments, tool)
    return all(
        isinstance(value, str) or any(math.isclose(value, amount) for amount in amounts) for value in beyond
    )


def _reply_for_rule(rule: Rule, call: Call, turn: TurnCandidates) -> Message | None:
    """Return what a rule wants instead of a call: a question, an earlier call, a hand-off or a refusal."""
    tool, other = turn.context.tool(call.name), turn.context.tool(rule.first or rule.to or "")
    rng = seeded(turn.case.id, "remedy")
    if not tool or ((rule.first or rule.to) and not other):
        return None
    if rule.kind == "confirm":
        lines = framed_confirmation(confirmation_line(tool, call, Speech(rng)), rng)
        return Message(role="assistant", content=plain_text(lines))
    if rule.kind == "before" and other:
        pairs = matching_arguments(other.name, other.required, call.arguments)
        shared = {name: call.arguments[own] for name, own in pairs.items()}
        return Message(role="assistant", calls=(Call(name=other.name, arguments=shared),))
    if not other:
        return Message(role="assistant", content=plain_text([objection(tool, rule)]))
    passed_on = _hand_off_call(call, tool, rule, other, turn.context.prompt)
    return Message(role="assistant", calls=(passed_on,)) if passed_on else None


def _hand_off_call(call: Call, tool: Tool, rule: Rule, to: Tool, prompt: Sequence[Message]) -> Call | None:
    """Return the call that passes a barred one on, or None if the conversation lacks an id that it needs."""
    earlier = [[made.arguments, decode_if_json(result)] for made, result in successful_calls(prompt)]
    known = dict(leaves(earlier)) | call.arguments
    if any(is_id_field(name) and name not in known for name in to.required):
        return None
    given = {
        name: known[name] if is_id_field(name) else call.arguments.get(name, hand_off_summary(tool))
        for name in to.required
    }
    return Call(name=to.name, arguments=given | rule.arguments)
