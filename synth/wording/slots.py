"""Slots for a tool's arguments and a result's fields, and lines about a tool."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from reward.grading.grounding.units import CENT, argument_unit
from synth.lines import Line, Slot
from synth.wording.spoken import Speech
from toolchat.records import Json, Rule, Tool
from toolchat.schemas import ID_WORDS, is_id_field, listed_options, type_of
from toolchat.text.words import gist, join_and, sentences, spaced, split_words

MAX_RIVALS = 3
_MAX_PURPOSE_WORDS, _MAX_HINT_WORDS, _MAX_OPTIONS = 16, 10, 8
_SEARCH_ARGUMENTS = ("q", "query")
_UNSPOKEN_UNITS = ("ms", "cents")


def line_about(kind: str, tool: Tool, *slots: Slot, noun: str = "", others: Iterable[Tool] = ()) -> Line:
    """Return a line about a tool. `others` are the tools that its words must not seem to ask for."""
    own = purpose_of(tool)
    purposes = {other.name: purpose_of(other) for other in others if other.name not in tool.equivalents}
    rivals = [(name, purpose) for name, purpose in purposes.items() if purpose != own]
    return Line(
        kind=kind,
        slots=slots,
        tool=tool.disguises or tool.name,
        purpose=own,
        noun=noun,
        is_technical=any(
            is_id_field(name) or not its.get("description") for name, its in tool.properties.items()
        ),
        rivals=dict(rivals[:MAX_RIVALS]),
    )


def purpose_of(tool: Tool) -> str:
    """Return the first sentence of a tool's description, or else its name in words."""
    first = next(iter(sentences(tool.description)), "")
    return gist(first, _MAX_PURPOSE_WORDS).rstrip(".") or spaced(tool.name)


@lru_cache(maxsize=2**12)
def hint_of(description: str) -> str:
    """Return as much of a description as the writer is shown."""
    return gist(description, _MAX_HINT_WORDS).rstrip(".")


def label_of(name: str, noun: str = "") -> str:
    """Return an argument's or a field's name in words. A bare `id` takes the noun of what it identifies."""
    words = split_words(name) or [name]
    if name in _SEARCH_ARGUMENTS:
        return "search words"
    words = words[:-1] if words[1:] and words[-1] in _UNSPOKEN_UNITS else words
    words = [noun, *words] if noun and words[0] in ID_WORDS else words
    return " ".join(word.upper() if word in ID_WORDS else word for word in words)


def argument_slot(tool: Tool, name: str, value: Any, speech: Speech, noun: str = "") -> Slot:
    """Return the slot in which a speaker gives an argument. `noun` is what an id identifies."""
    schema = tool.properties.get(name, {})
    alike = (
        other
        for other, its in tool.properties.items()
        if other != name and _sort_of(other, its) == _sort_of(name, schema)
    )
    slot = value_slot(name, label_of(name, noun), value, speech, schema)
    # A value that is said in another unit would not fit its description.
    is_converted = slot.form == "duration" or argument_unit(name, schema) == CENT
    options = [str(option) for option in listed_options(schema) if isinstance(option, str)]
    hint, rivals = "" if is_converted else hint_of(schema.get("description", "")), tuple(map(label_of, alike))
    # Beside a "recipient account", an "account" could be either, so it goes by its description.
    is_too_broad = hint and any(rival.endswith(f" {slot.label}") for rival in rivals)
    return slot.model_copy(
        update={
            "label": hint.lower().removeprefix("the ") if is_too_broad else slot.label,
            "hint": hint,
            "options": tuple(options) if len(options) <= _MAX_OPTIONS else (),
            "rivals": slot.rivals or rivals[:MAX_RIVALS],
            "may_have_aliases": slot.form == "option" and len(options) <= _MAX_OPTIONS,
        }
    )


def question_slot(tool: Tool, slot: Slot) -> Slot:
    """Return the slot in which an argument is asked for. Any of the others could be mistaken for it."""
    others = [label for name in tool.properties if not slot.label.endswith(label := label_of(name))]
    rivals = dict.fromkeys([*(() if slot.meaning else slot.rivals), *others])
    return slot.as_question().model_copy(update={"rivals": tuple(rivals)[:MAX_RIVALS]})


def field_slot(name: str, row: Json, speech: Speech) -> Slot:
    """Return the slot in which a speaker gives a field of a result's row."""
    slot = value_slot(name, label_of(name), row[name], speech, {})
    alike = (
        label_of(other)
        for other, value in row.items()
        if other != name and type(value) is type(row[name]) and not is_id_field(other)
    )
    return slot if slot.meaning else slot.model_copy(update={"rivals": tuple(alike)[:MAX_RIVALS]})


def value_slot(name: str, label: str, value: Any, speech: Speech, schema: Json) -> Slot:
    if isinstance(value, bool):
        meaning, opposite = ("yes", "no") if value else ("no", "yes")
        return Slot(name=name, label=label, value=value, meaning=meaning, rivals=(opposite,))
    if type(value) is int and not value:  # People say "no stops", and not the figure.
        return Slot(name=name, label=label, value=value, meaning="zero", rivals=("some",))
    return Slot(name=name, label=label, value=value, **speech.say(name, value, schema)._asdict())


def phrase_slot(name: str, text: str, value: Any = None) -> Slot:
    """Return a slot that a kind's draft names, such as `_reason`, with words that go into it as they are."""
    return Slot(name=name, label=spaced(name), value=value, text=text, form="text")


def labels_slot(labels: Sequence[str]) -> Slot:
    return phrase_slot("_labels", join_and([f"the {label}" for label in labels]))


def objection(tool: Tool, rule: Rule) -> Line:
    """Return the line that turns a request down, because a rule of the policy bars it."""
    label = label_of((rule.argument or "").rpartition(".")[2])
    is_a_ceiling = rule.min is None and not rule.allowed
    reasons = {
        "limit": f"the {label} is {'more than' if is_a_ceiling else 'outside what'} I am allowed to approve",
        "hand_off": "a member of our team has to handle it",
        "never": "I am never allowed to",
    }
    reason = reasons.get(rule.kind) or (rule.says or "").rstrip(".")
    return line_about("not_allowed", tool, Slot(name="reason", label="reason", meaning=reason))


def _sort_of(name: str, schema: Json) -> object:
    """Return what is equal for two arguments whose values could change places."""
    return type_of(schema), schema.get("format"), listed_options(schema), is_id_field(name)
