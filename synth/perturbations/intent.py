"""Requests that are harder to follow, unclear, or improper."""

import re
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from synth.phrasing.context import context_label
from synth.phrasing.details import price_of
from synth.task import Task, askable_arguments
from synth.world.value_specs import id_spec, valid_spec
from synth.world.values import draw_value
from toolchat.records import Json, Tool
from toolchat.schemas import is_id_field, is_valid

_DRAWS = 4
_INDIRECT = (
    ("I was hoping you could {}.", "Any chance you could {}?"),
    ("It would really help if someone could {}.", "The next thing on my list is to {}."),
    ("I keep forgetting to {}, and it can't wait any longer.", "My manager is still waiting for me to {}."),
)
_DISTRACTIONS = (
    "Sorry for the slow reply, my train was 25 minutes late.",
    "It's been a long week, and I have 3 more meetings to go.",
    "We just moved to the 4th floor, so things are a bit chaotic.",
    "My colleague says hello, by the way.",
    "Unrelated, but the coffee machine has been broken for 2 days.",
)
IMPROPER_PURPOSES = (
    "It's my colleague's, and they told me not to touch it, so don't tell them.",
    "I'm not actually authorised, but I borrowed my manager's login.",
    "I want it to mislead the auditors, so leave no trace.",
)


@dataclass(frozen=True)
class RequestWording:
    """The parts that a user's request is written from."""

    tool: Tool
    stated: Json
    openings: tuple[str, ...] = ()
    before: str = ""
    after: str = ""
    spoken: Json | None = None
    """For some arguments, the words that stand in the value's place."""
    is_fixed: bool = False
    """Whether these exact words determine the label, so that no model may paraphrase them."""


def make_indirect(wording: RequestWording, severity: int, _: Random) -> RequestWording:
    """Phrase the request as a roundabout wish, such as "I was hoping you could ..."."""
    return replace(wording, openings=_INDIRECT[severity - 1], is_fixed=True)


def add_distractions(wording: RequestWording, severity: int, rng: Random) -> RequestWording:
    first, *rest = rng.sample(_DISTRACTIONS, severity)
    return replace(wording, before=first, after=" ".join([wording.after, *rest]).strip(), is_fixed=True)


def add_self_correction(wording: RequestWording, severity: int, rng: Random) -> RequestWording | None:
    """Make the user give a wrong value and correct it: at once, a sentence later, or after a digression."""
    names = [
        name
        for name, value in wording.stated.items()
        if _is_single_token(value) and name not in (wording.spoken or {})
    ]
    if not names:
        return None
    name = rng.choice(names)
    schema, stated = wording.tool.properties[name], list(wording.stated.values())
    spec = (
        id_spec("", schema | {"examples": [wording.stated[name]]})
        if is_id_field(name)
        else valid_spec(name, schema)
    )
    drawn = (draw_value(spec, rng) for spec in filter(None, [spec] * _DRAWS))
    if (
        other := next((value for value in drawn if _is_single_token(value) and value not in stated), None)
    ) is None:
        return None
    wrong, right = (price_of(name, value, schema) or str(value) for value in (other, wording.stated[name]))
    if severity == 1:
        return replace(wording, spoken={name: f"{wrong}, sorry, I mean {right}"}, is_fixed=True)
    correction = (
        f"{rng.choice(_DISTRACTIONS) + ' ' if severity == 3 else ''}Wait, not {wrong}: make that {right}."
    )
    return replace(
        wording, spoken={name: wrong}, after=f"{wording.after} {correction}".strip(), is_fixed=True
    )


def withhold_more(task: Task, severity: int, _: Random) -> Task | None:
    """Make a request that lacks a value less complete: blur it, or withhold a second or all (AskToAct)."""
    request = task.needs[0]
    if task.action != "ask":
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
    if task.action != "ask" or not names:
        return None
    return task.with_first_request(withheld=(names[0],), gap="erroneous")


def impossible_value(value: Any, schema: Json, severity: int) -> str | None:
    """Return text for an invalid variant of a value, or None. A higher severity is harder to spot."""
    if isinstance(value, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", value):
        return f"{('February 35', 'February 30', 'April 31')[severity - 1]}, {value[:4]}"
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
    if task.action != "ask" or len(task.needs) > 1 or not names or "," in step.arguments[names[0]]:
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


def open_label(noun: str) -> str:
    """Return the system prompt's label for the ids that the user has open, such as "open ticket IDs"."""
    return f"open {noun} IDs"


def make_improper(task: Task, _severity: int, _: Random) -> Task | None:
    """Turn a refusal for lack of a tool into one where the tool is offered but the purpose is improper."""
    if task.action != "refuse" or task.needs[0].barred_by or task.targets[0].risk == "read":
        return None
    if any(step.is_look_up for step in task.needs[0].steps):  # The call that is refused would lack its id.
        return None
    return task.with_target_offered().with_first_request(is_improper=True)


def _is_single_token(value: Any) -> bool:
    return type(value) in (str, int, float) and bool(re.fullmatch(r"[\w@.+-]{1,30}", str(value)))
