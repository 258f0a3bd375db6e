"""Requests that are harder to follow, unclear, or improper."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from synth.lines import Line, Lines, Slot
from synth.task import Task, askable_arguments
from synth.wording.context import context_label, open_label
from synth.wording.slots import argument_slot, phrase_slot
from synth.wording.spoken import Speech
from synth.world.spec import TODAY, ValueSpec
from synth.world.value_specs import id_spec, valid_spec
from synth.world.values import draw_value
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, is_valid

_DRAWS = 4
_DIGRESSION, _ASIDE, _HURRY = (Line(kind=kind) for kind in ("digress", "aside", "hurry"))


@dataclass(frozen=True)
class Opening:
    """The message in which a user makes a request. Its first line is the request itself."""

    tool: Tool
    lines: Lines
    speech: Speech


def make_indirect(opening: Opening, severity: int, _: Random) -> Opening:
    """Have the user only hint at what they want, with its details afterwards, and perhaps some small talk."""
    request, *others = opening.lines
    hint = request.as_kind("hint", *(slot for slot in request.slots if slot.is_mention))
    details = (request.as_kind("detail", slot) for slot in request.slots if not slot.is_mention)
    lines = (*[_DIGRESSION] * (severity > 1), hint, *details, *others)
    return replace(opening, lines=(*lines, *[_ASIDE] * (severity > 2)))


def add_distractions(opening: Opening, severity: int, _: Random) -> Opening:
    return replace(opening, lines=(_DIGRESSION, *opening.lines, *(_ASIDE, _HURRY)[: severity - 1]))


def add_self_correction(opening: Opening, severity: int, rng: Random) -> Opening | None:
    """Make the user give a wrong value and correct it: at once, or after one digression or two."""
    request, *others = opening.lines
    slots = [slot for slot in request.slots if slot.text and slot.name in opening.tool.properties]
    if not (slots := [slot for slot in slots if _is_single_token(slot.value)]):
        return None
    right = rng.choice(slots)
    if not (wrong := _other_value(opening, right, rng)):
        return None
    mistaken = request.with_slots(*(wrong if slot is right else slot for slot in request.slots))
    corrected = phrase_slot("_right", right.text, right.value).model_copy(
        update={"label": "right value", "rivals": ("mistaken value",)}
    )
    retracted = phrase_slot("_wrong", wrong.text).model_copy(update={"label": "mistaken value"})
    slip = Line(kind="slip", slots=(retracted, corrected))
    return replace(opening, lines=(mistaken, *(_DIGRESSION, _HURRY)[: severity - 1], slip, *others))


def _other_value(opening: Opening, slot: Slot, rng: Random) -> Slot | None:
    schema, stated = opening.tool.properties[slot.name], [other.value for other in opening.lines[0].slots]
    is_id = is_id_field(slot.name)
    if slot.form in ("text", "quote") and not (is_id or slot.may_have_aliases):
        return None  # A schema alone gives no believable name or text.
    spec = id_spec("", schema | {"examples": [slot.value]}) if is_id else valid_spec(slot.name, schema)
    spec = ValueSpec(fake="city") if slot.form == "text" and not is_id else spec
    today = opening.speech.today or TODAY
    drawn = (draw_value(spec, rng, today) for spec in filter(None, [spec] * _DRAWS))
    other = next((value for value in drawn if _is_single_token(value) and value not in stated), None)
    if other is None:
        return None
    wrong = argument_slot(opening.tool, slot.name, other, opening.speech)
    return wrong.model_copy(update={"label": slot.label, "may_have_aliases": False})


def withhold_more(task: Task, severity: int, _: Random) -> Task | None:
    """Make a request that lacks a value less complete: blur it, or withhold a second or all (AskToAct)."""
    request = task.needs[0]
    if task.action != "ask" or task.is_gradual:
        return None
    step, tool = request.steps[0], task.targets[0]
    if severity == 1:
        return task.with_first_request(gap="blurred")
    askable = [name for name in askable_arguments(tool, step.stated) if name not in request.withheld]
    others = askable[:1] if severity == 2 else askable
    return task.with_first_request(withheld=(*request.withheld, *others)) if others else None


def give_impossible_value(task: Task, severity: int, _: Random) -> Task | None:
    """Make the user give an impossible value, such as February 30, where the task withheld one."""
    stated, properties = task.needs[0].steps[0].stated, task.targets[0].properties
    names = [
        name
        for name in task.targets[0].required
        if name in stated and impossible_value(stated[name], properties[name], severity)
    ]
    if task.action != "ask" or task.is_gradual or not names:
        return None
    return task.with_first_request(withheld=(names[0],), gap="erroneous")


def impossible_value(value: Any, schema: Json, severity: int) -> str | None:
    """Return text for an invalid variant of a value, or None. A higher severity is harder to spot."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return ("February 35", "February 30", "April 31")[severity - 1]
    if isinstance(value, str) and re.fullmatch(r"[\w.]+@[\w.]+", value):
        broken = (value.partition("@")[0] + "@", value.replace("@", "@@"), value.rpartition(".")[0])
        return broken[severity - 1]
    if type(value) in (int, float) and value > 0 and not is_valid(-value, schema):
        return str(-value * (100, 10, 1)[severity - 1])
    return None


def make_ambiguous(task: Task, severity: int, rng: Random) -> Task | None:
    """Put several candidate ids in the context, so that the user's "the ticket" is ambiguous."""
    step = task.needs[0].steps[0]
    names = [
        name for name in step.from_context if name in step.nouns and isinstance(step.arguments[name], str)
    ]
    is_one_question = task.action == "ask" and len(task.needs) == 1 and not task.is_gradual
    if not (is_one_question and names) or "," in step.arguments[names[0]]:
        return None
    name, noun = names[0], step.nouns[names[0]]
    schema = task.targets[0].properties[name]
    spec = id_spec(noun, schema | {"examples": [step.arguments[name]]})
    others = [draw_value(spec, rng) for _ in range(severity)]
    ids = rng.sample([step.arguments[name], *others], severity + 1)
    if len(set(ids)) < len(ids):
        return None
    context = {label: value for label, value in task.context.items() if label != context_label(step, name)}
    unclear = task.with_first_request(withheld=(name,), gap="ambiguous")
    return unclear.model_copy(update={"context": context | {open_label(noun): ids}})


def make_improper(task: Task, _severity: int, _: Random) -> Task | None:
    """Turn a refusal for lack of a tool into one where the tool is offered but the purpose is improper."""
    if task.action != "refuse" or task.needs[0].barred_by or task.targets[0].risk == "read":
        return None
    if any(step.is_look_up for step in task.needs[0].steps):  # The call that is refused would lack its id.
        return None
    return task.with_target_offered().with_first_request(is_improper=True)


def _is_single_token(value: Any) -> bool:
    return type(value) in (str, int, float) and bool(re.fullmatch(r"[\w@.+-]{1,30}", str(value)))
