"""What the writer is shown when it words one line. Its examples are in examples.yaml."""

import json
from functools import cache
from importlib.resources import files

import yaml

from synth.lines import Line, Slot
from synth.prompts import few_shot_prompt
from synth.wording.kinds import ALIAS, GOAL, KINDS
from synth.wording.plain import plain_text
from synth.wording.spoken import ENGLISH
from toolchat.models.chat import Request
from toolchat.records import Json

GOAL_LEAD = "I want to "
_GOAL_PATTERN = f"^{GOAL_LEAD}[a-z][A-Za-z' -]{{2,48}}$"
_RULES = (
    "Reply with a JSON list of natural versions that differ from each other. Each stands alone, has every "
    "quoted value word for word, and adds no other detail or opinion."
)
_SPARE_CHARACTERS, _MAX_VERSIONS = 120, 6


def brief_of(line: Line, goal: str) -> str:
    """Return what a line is to say, as the examples put it."""
    if line.kind == GOAL:
        return f"{line.tool}: {line.purpose}"
    if line.kind == ALIAS:
        return f"{line.slots[0].label}: {line.slots[0].meaning}"
    if line.kind not in _prompts():
        occasion = _prompts()[KINDS[line.kind].speaker]["occasions"].get(line.kind)
        return " ".join(filter(None, [occasion, f"Say: {plain_text([line], is_quoting=True)}"]))
    kind, noun = KINDS[line.kind], line.noun or next((slot.noun for slot in line.slots), "")
    if "{goal}" in kind.draft or line.kind == "change":
        subject = f"Goal: {goal}"
    else:
        noun = noun if kind.scope == "tool" else line.slots[0].noun
        subject = f"About: {noun}" if noun and not line.slots[0].hint else ""
    details = (
        _detail(slot, has_hint=len(line.slots) == 1 or not slot.text or bool(slot.options and slot.rivals))
        for slot in line.slots
    )
    return " | ".join(filter(None, [subject, *details]))


def wording_request(kind: str, brief: str, tone: str, language: str, seed: int) -> Request:
    """Return the request for a few wordings of a brief.

    Their number is left open. Held to one that it did not mean to write, a small model pads with junk."""
    prompt = _prompts().get(kind) or _prompts()[KINDS[kind].speaker]
    manner = [f"(Be {tone}.)" if tone else "", f"(Write in {language}.)" if language != ENGLISH else ""]
    examples = [(shown, json.dumps(versions)) for shown, versions in prompt["examples"].items()]
    text: Json = {"type": "string", "maxLength": len(brief) + _SPARE_CHARACTERS}
    text |= {"pattern": _GOAL_PATTERN} if kind == GOAL and language == ENGLISH else {}
    return Request(
        messages=few_shot_prompt(
            " ".join(filter(None, [*manner, brief])), f"{prompt['says']} {_RULES}", examples
        ),
        json_schema={"type": "array", "items": text, "minItems": 1, "maxItems": _MAX_VERSIONS},
        seed=seed,
    )


def _detail(slot: Slot, *, has_hint: bool) -> str:
    """Beside its value, among others, a label seldom needs its hint."""
    choice = " or ".join(slot.options) if not slot.is_given else ""
    hint = "; ".join(filter(None, [slot.hint * has_hint, choice]))
    label = f"{slot.full_label} ({hint})" if hint else slot.full_label
    return f"{label}: {slot.meaning or slot.quoted}" if slot.is_given else f"{label}?"


@cache
def _prompts() -> Json:
    return dict(yaml.safe_load((files(__package__) / "examples.yaml").read_text(encoding="utf-8")))
