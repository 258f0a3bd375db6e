"""What the runtime tells the agent, and how a user speaks of a thing whose id they do not know."""

from collections.abc import Sequence
from datetime import date
from random import Random

import inflection

from synth.phrasing.details import Mention, details, field_label, quoted
from synth.plans import PlannedCall
from synth.values.results import descriptors
from toolchat.records import Json, Message, Tool
from toolchat.schemas import leaves
from toolchat.text.words import join_and

_NAMING_FIELDS = ("name", "title", "subject", "friendly name")


def context_of(steps: Sequence[PlannedCall]) -> Json:
    return {context_label(step, name): step.arguments[name] for step in steps for name in step.from_context}


def context_label(step: PlannedCall, name: str) -> str:
    if name not in step.nouns:
        return f"current {field_label(name)}"
    return f"selected {step.nouns[name]} IDs" if _is_several(step, name) else f"current {step.nouns[name]} ID"


def system_message(system_prompt: str, today: date, context: Json) -> str:
    facts = [f"Today is {today:%A}, {today}."]
    for label, value in context.items():
        shown = join_and([str(each) for _, each in leaves(value)])
        facts.append(f"The {label} {'are' if label.endswith('IDs') else 'is'} {shown}.")
    return "\n\n".join(filter(None, [system_prompt, " ".join(facts)]))


def without_instructions(message: Message) -> Message:
    """A system message with its facts alone. A figure in a rule is no value that a user gave."""
    if message.role != "system":
        return message
    return message.model_copy(update={"content": message.content.rpartition("\n\n")[2]})


def on_screen(step: PlannedCall) -> dict[str, Mention]:
    """How the ids from the context are spoken of. One that every call takes goes unmentioned."""
    nouns = {name: step.nouns[name] for name in step.from_context if name in step.nouns}
    return {
        name: Mention(
            noun, f"these {inflection.pluralize(noun)}" if _is_several(step, name) else f"this {noun}"
        )
        for name, noun in nouns.items()
    }


def found_by(
    noun: str, look_up: PlannedCall, tool: Tool, row: Json, others: Sequence[Json], rng: Random
) -> Mention | None:
    """By what the look-up is given, and by whatever tells the row from the others. None if nothing does."""
    clauses = []
    for detail in details(tool, look_up.stated, rng, on_screen(look_up)):
        if detail.noun or detail.owner:
            clauses.append(f"of {detail.text if detail.noun else f'{detail.owner} {detail.text}'}")
        else:
            clauses.append(
                f"{'matching' if detail.label == 'query' else f'with {detail.label}'} {detail.text}"
            )
    if others or not clauses:
        # By a field that the look-up could filter on, a filtered call would be as right.
        fields = descriptors(row).items()
        telling = [
            (key, value)
            for key, value in fields
            if key not in tool.properties and all(each.get(key) != value for each in others)
        ]
        if not telling:
            return None
        field, value = telling[0]
        is_name = field_label(field) in _NAMING_FIELDS
        clauses.append(f'called "{value}"' if is_name else f"whose {field_label(field)} is {quoted(value)}")
    return Mention(noun, " ".join([f"the {noun}", *clauses]))


def _is_several(step: PlannedCall, name: str) -> bool:
    value = step.arguments[name]
    return (isinstance(value, list) and len(value) > 1) or (isinstance(value, str) and "," in value)
