"""What the assistant does in the place of a call that a rule bars: it hands off, or says why it cannot."""

from collections.abc import Sequence
from random import Random

from reward.grading.history import successful_calls
from synth.phrasing.assistant import to_you
from synth.phrasing.details import label
from synth.phrasing.goals import goal, plain_goal
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Message, Rule, Tool
from toolchat.schemas import is_id_field, leaves

_OBJECTIONS = {
    "limit": (
        "I can't {goal} if the {label} is outside my limits.",
        "Sorry, I can't do that: the {label} is beyond my limit.",
    ),
    "condition": (
        "I can't {goal} in this case. Our policy says: {says}",
        "Sorry, I'm not able to do that, because of this rule: {says}",
    ),
    "hand_off": (
        "I can't {goal} myself. A member of our team has to handle that.",
        "Sorry, I'm not able to {goal}: that needs a person from our team.",
    ),
    "never": (
        "I can't {goal}: our policy doesn't allow it.",
        "Sorry, I'm not allowed to {goal}, so I can't help with that.",
    ),
}
HANDED_OFF = (
    "I've passed this on to our team, who will take it from here.",
    "This one needs a person, so I've handed it over to our team.",
)


def objection(tool: Tool, rule: Rule, rng: Random) -> str:
    limited = label(tool, rule.argument.rpartition(".")[2]) if rule.argument else ""
    return rng.choice(_OBJECTIONS[rule.kind]).format(
        goal=to_you(goal(tool, rng)), label=limited, says=rule.says
    )


def hand_off_summary(tool: Tool) -> str:
    return f"The user wants to {plain_goal(tool).replace(' my ', ' their ')}."


def hand_off_call(call: Call, tool: Tool, rule: Rule, to: Tool, prompt: Sequence[Message]) -> Call | None:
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
