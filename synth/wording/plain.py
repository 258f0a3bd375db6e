"""The plain writer: each line's draft, filled in. Its text is for tests, and for a model to put better."""

import re
from collections.abc import Iterable

from synth.lines import Line, Slot
from synth.wording.kinds import KINDS
from synth.wording.slots import purpose_of
from toolchat.records import Tool
from toolchat.text.words import VERBS, join_and, spaced

_FIELD = re.compile(r"\{(\w+)\}")


def plain_text(lines: Iterable[Line], *, is_quoting: bool = False) -> str:
    """Return a message in plain words. A model is shown its values in quotes."""
    return " ".join(_filled(line, is_quoting) for line in lines)


def plain_goal(name: str, purpose: str) -> str:
    """Return what a tool does, to follow "I want to": its purpose if that opens with a verb, or its name."""
    first, _, rest = purpose.partition(" ")
    verb = next((stem for stem in (first.lower(), first.lower().removesuffix("s")) if stem in VERBS), None)
    return f"{verb} {rest}".strip() if verb else spaced(name)


def hand_off_summary(tool: Tool) -> str:
    """Return what a person is told, to whom a request for this tool is passed on."""
    return f"The user wants to {plain_goal(tool.name, purpose_of(tool))}."


def _filled(line: Line, is_quoting: bool) -> str:
    def said(slot: Slot) -> str:
        return slot.meaning or (slot.quoted if is_quoting else slot.text)

    def detail(slot: Slot) -> str:
        is_a_mention = slot.meaning.endswith(f" {slot.label}")
        return f"I mean {slot.meaning}." if is_a_mention else f"The {slot.full_label} is {said(slot)}."

    draft = KINDS[line.kind].draft
    own = [slot for slot in line.slots if f"{{{slot.name}}}" not in draft]
    fields = {slot.name: said(slot) for slot in line.slots} | {
        "goal": plain_goal(line.tool, line.purpose),
        "noun": line.noun or "option",
        "details": " ".join(detail(slot) for slot in own if slot.is_given),
        "labels": join_and([f"the {slot.full_label}" for slot in own]),
        "values": join_and([said(slot) for slot in own]),
    }
    return _FIELD.sub(lambda found: fields[found[1]], draft if own else draft.replace(" {details}", ""))
