"""What the runtime tells the agent, and how a user speaks of a thing whose id they do not know."""

from collections.abc import Mapping, Sequence
from datetime import date
from random import Random
from typing import Any

import inflection

from synth.phrasing.details import Mention, details, field_label, quoted
from synth.task import ArgumentLink, PlannedCall
from toolchat.records import Json, Message, Tool
from toolchat.schemas import leaves
from toolchat.text.words import join_and

_NAMING_FIELDS = ("name", "title", "subject", "friendly name")


def context_of(steps: Sequence[PlannedCall]) -> Json:
    return {context_label(step, name): step.arguments[name] for step in steps for name in step.from_context}


def context_label(step: PlannedCall, name: str) -> str:
    if name not in step.nouns:
        return f"current {field_label(name)}"
    kind = "URI" if "uri" in name.lower() else "ID"
    return (
        f"selected {step.nouns[name]} {kind}s"
        if _is_several(step, name)
        else f"current {step.nouns[name]} {kind}"
    )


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
    noun: str,
    link: ArgumentLink,
    look_up: PlannedCall | None,
    tool: Tool,
    mentions: Mapping[str, Mention],
    rng: Random,
) -> Mention:
    """By what the look-up is given, and by whatever tells the row from the others.

    With no `look_up`, the user has seen the result. `mentions` are of the look-up's own ids.
    """
    stated = {
        name: value
        for name, value in (look_up.stated if look_up else {}).items()
        if value not in (link.noun, [link.noun])
    }
    thing, clauses = f"the {'first ' * link.is_first}{link.noun}", []
    for detail in details(tool, stated, rng, mentions):
        owner = detail.owner or (look_up.nouns.get(detail.name) if look_up else None)
        named = detail.text if detail.noun else f"{owner} {detail.text}"
        if owner == link.noun and not (link.description or link.is_first):
            thing = named
        elif owner:
            clauses.append(f"of {named}")
        else:
            clauses.append(
                f"{'matching' if detail.label == 'query' else f'with {detail.label}'} {detail.text}"
            )
    clauses.sort(key=lambda clause: clause.startswith("of "))  # What follows "of" has clauses of its own.
    own = [_describing_clause(field, value, link.extreme) for field, value in link.description.items()]
    if thing == f"the {link.noun}" and not (clauses or own):
        thing = f"{'my' if look_up else 'that'} {link.noun}"
    thing = " ".join(filter(None, [thing, " and ".join(own), *clauses]))
    return Mention(noun, thing if noun == link.noun else f"the {noun} of {thing}")


def share_of(link: ArgumentLink) -> Mention:
    return Mention(
        None, f"{'all' if link.share == 1 else 'half'} of the {link.noun}'s {field_label(link.path)}"
    )


def _describing_clause(field: str, value: Any, extreme: str | None) -> str:
    if extreme:
        return f"with the {extreme} {field_label(field)}"
    return (
        f'called "{value}"'
        if field_label(field) in _NAMING_FIELDS
        else f"whose {field_label(field)} is {quoted(value)}"
    )


def _is_several(step: PlannedCall, name: str) -> bool:
    value = step.arguments[name]
    return (isinstance(value, list) and len(value) > 1) or (isinstance(value, str) and "," in value)
