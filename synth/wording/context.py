"""What the runtime tells the agent in its system prompt: the date, and what the user has on screen."""

from collections.abc import Sequence
from datetime import date

from synth.task import PlannedCall
from synth.wording.slots import label_of
from toolchat.records import Json, Message
from toolchat.schemas import leaves
from toolchat.text.words import join_and


def context_of(steps: Sequence[PlannedCall]) -> Json:
    return {context_label(step, name): step.arguments[name] for step in steps for name in step.from_context}


def context_label(step: PlannedCall, name: str) -> str:
    if name not in step.nouns:
        return f"current {label_of(name)}"
    kind = "URI" if "uri" in name.lower() else "ID"
    return (
        f"selected {step.nouns[name]} {kind}s"
        if names_several(step, name)
        else f"current {step.nouns[name]} {kind}"
    )


def open_label(noun: str) -> str:
    """Return the system prompt's label for the ids that the user has open, such as "open ticket IDs"."""
    return f"open {noun} IDs"


def system_message(system_prompt: str, today: date, context: Json) -> Message:
    facts = [f"Today is {today:%A}, {today}."]
    for label, value in context.items():
        shown = join_and([str(each) for _, each in leaves(value)])
        facts.append(f"The {label} {'are' if label.endswith('IDs') else 'is'} {shown}.")
    return Message(role="system", content="\n\n".join(filter(None, [system_prompt, " ".join(facts)])))


def without_instructions(message: Message) -> Message:
    """Return a system message with its facts alone. A figure in a rule is no value that a user gave."""
    if message.role != "system":
        return message
    return message.model_copy(update={"content": message.content.rpartition("\n\n")[2]})


def names_several(step: PlannedCall, name: str) -> bool:
    value = step.arguments[name]
    return (isinstance(value, list) and len(value) > 1) or (isinstance(value, str) and "," in value)
