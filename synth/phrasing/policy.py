"""What the assistant does in the place of a call that a rule bars: it hands off, or says why it cannot."""

from random import Random

from synth.phrasing.assistant import to_you
from synth.phrasing.details import label
from synth.phrasing.goals import goal, plain_goal
from toolchat.records import Call, Message, Rule, Tool

_OBJECTIONS = {
    "limit": (
        "I can't {goal} if the {label} is outside my limits.",
        "Sorry, I can't do that: the {label} is beyond my limit.",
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


def reply_in_place_of(call: Call, tool: Tool, rule: Rule, to: Tool | None, rng: Random) -> Message:
    """`to` is the tool that the rule hands off with, if it names one."""
    if to:
        summary = f"The user wants to {plain_goal(tool).replace(' my ', ' their ')}."
        given = {name: call.arguments.get(name, summary) for name in to.required}
        return Message(role="assistant", calls=(Call(name=to.name, arguments=given | rule.arguments),))
    limited = label(tool, rule.argument.rpartition(".")[2]) if rule.argument else ""
    text = rng.choice(_OBJECTIONS[rule.kind]).format(goal=to_you(goal(tool, rng)), label=limited)
    return Message(role="assistant", content=text)
