"""What the writer is shown when it words one line. Its examples are in examples.yaml."""

import json
from functools import cache
from importlib.resources import files

import yaml

from synth.lines import Line, Slot
from synth.prompts import few_shot_prompt
from synth.wording.kinds import ALIAS, GOAL, KINDS, versions_of
from synth.wording.plain import plain_goal, plain_text
from synth.wording.spoken import ENGLISH
from synth.world.questions.answers import object_schema
from toolchat.models.chat import ChatResult, Request, json_in
from toolchat.records import Json

GOAL_LEAD = "I want to "
_GOAL_PATTERN = f"^{GOAL_LEAD}[a-z][A-Za-z' -]{{2,48}}$"
_RULES = (
    "Reply in JSON, with natural versions that differ from each other. Each stands alone, has every "
    "quoted value word for word, and adds no other detail or opinion."
)
_ABOUT_ARGUMENTS = ("ask", "answer", "detail", "correct", "recap")
_SPARE_CHARACTERS = 120


def brief_of(line: Line, goal: str) -> str:
    """Return what a line is to say, as the examples put it."""
    if line.kind == GOAL:
        return f"{line.tool}: {line.purpose}"
    if line.kind == ALIAS:
        return _detail(line.slots[0], has_hint=True)
    if (prompt := _prompt_for(line.kind)).get("rewords"):
        occasion = prompt.get("occasions", {}).get(line.kind)
        draft = plain_text([line], is_quoting=True).replace(plain_goal(line.tool, line.purpose) or goal, goal)
        return f"Reword what is said {occasion}: {draft}" if occasion else f"Reword: {draft}"
    kind, noun = KINDS[line.kind], line.noun or next((slot.noun for slot in line.slots), "")
    if "{goal}" in kind.draft:
        subject = f"Goal: {goal}"
    else:
        noun = noun if kind.scope == "tool" else line.slots[0].noun
        is_described = kind.scope == "tool" or all(slot.hint for slot in line.slots)
        subject = f"About: {noun}" if is_described else f"About: {noun or 'a request'} ({goal})"
        subject = "" if is_described and (not noun or line.kind in _ABOUT_ARGUMENTS) else subject
    details = (
        _detail(slot, has_hint=len(line.slots) == 1 or not slot.text or bool(slot.options and slot.rivals))
        for slot in line.slots
    )
    return " | ".join(filter(None, [subject, *details]))


def wording_request(kind: str, brief: str, tone: str, language: str, seed: int) -> Request:
    """Return the request for a few wordings of a brief.

    It may give fewer. Held to a number that it did not mean to write, a small model pads with junk."""
    prompt = _prompt_for(kind)
    manner = [f"(Be {tone}.)" if tone else "", f"(Write in {language}.)" if language != ENGLISH else ""]
    key = _key_of(kind)
    examples = [(shown, json.dumps({key: versions})) for shown, versions in prompt["examples"].items()]
    text: Json = {"type": "string", "maxLength": len(brief) + _SPARE_CHARACTERS}
    text |= {"pattern": _GOAL_PATTERN} if kind == GOAL and language == ENGLISH else {}
    return Request(
        messages=few_shot_prompt(
            " ".join(filter(None, [*manner, brief])), f"{prompt['says']} {_RULES}", examples
        ),
        json_schema=object_schema(
            {key: {"type": "array", "items": text, "minItems": 1, "maxItems": versions_of(kind)}}
        ),
        seed=seed,
    )


def wordings_in(result: ChatResult, kind: str) -> list[str]:
    """Return the wordings in a reply to `wording_request`. One that is broken has none."""
    found = reply.get(_key_of(kind)) if isinstance(reply := json_in(result), dict) else None
    return [" ".join(str(text).split()) for text in found] if isinstance(found, list) else []


def _key_of(kind: str) -> str:
    """Return the reply's one key. A chat model that has not just named the speaker tends to answer a line."""
    if kind not in KINDS:
        return kind
    return "customer says" if KINDS[kind].speaker == "user" else "assistant says"


def _detail(slot: Slot, *, has_hint: bool) -> str:
    """Beside its value, among others, a label seldom needs its hint."""
    choice = " or ".join(slot.options) if not slot.is_given else ""
    hint = "; ".join(filter(None, [slot.hint * has_hint, choice]))
    label = f"{slot.full_label} ({hint})" if hint else slot.full_label
    label += ", word for word" * (slot.form == "quote")
    label += ", not to be named" * (bool(slot.meaning) and isinstance(slot.value, str))
    return f"{label}: {slot.meaning or slot.quoted}" if slot.is_given else f"{label}?"


def _prompt_for(kind: str) -> Json:
    return dict(_prompts().get(kind) or _prompts()[KINDS[kind].speaker])


@cache
def _prompts() -> Json:
    return dict(yaml.safe_load((files(__package__) / "examples.yaml").read_text(encoding="utf-8")))
