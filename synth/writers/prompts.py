"""What the writer is shown when it words one line. Its examples are in examples.yaml and rewordings.yaml."""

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
from toolchat.schemas import is_id_field

VOICE = "voice"
"""Not a kind of line, but any message of a user who is talking to a model."""
GOAL_LEAD = "I want to "
_GOAL_PATTERN = f"^{GOAL_LEAD}[a-z][A-Za-z' -]{{2,48}}$"
_RULES = (
    "Reply in JSON, with natural versions that differ from each other. Each stands alone, has every "
    "quoted value word for word, and adds no other detail or opinion."
)
_ABOUT_ARGUMENTS = ("ask", "answer", "detail", "correct", "recap")
_NAMING_NO_THING = ("ask", "detail", "enquire", "tell")
"""Their drafts do not say what they are about, and the writer would make that up."""
_WISHES = ("answer", "detail")
_SPARE_CHARACTERS = 120


def is_written_freely(line: Line) -> bool:
    """Whether the writer gets a goal and details, and not a draft. It fills any gap in those with guesses."""
    if line.kind not in _prompts(is_free=True):
        return False
    is_unexplained = (
        line.kind in KINDS and KINDS[line.kind].scope == "field" and not all(slot.hint for slot in line.slots)
    )
    # From its label alone, "people" is asked for as "Who are the people?". An id needs no explaining.
    needs_its_hints = line.kind == "ask" and not any(is_id_field(slot.name) for slot in line.slots)
    return line.kind not in KINDS or not (is_unexplained or (line.is_technical and not needs_its_hints))


def brief_of(line: Line, goal: str) -> str:
    """Return what a line is to say, as the examples put it."""
    if line.kind == GOAL:
        return f"{line.tool}: {line.purpose}"
    if line.kind == ALIAS:
        return _detail(line.slots[0], has_hint=True)
    if not is_written_freely(line):
        occasion = _prompt_for(line.kind, is_free=False).get("occasions", {}).get(line.kind)
        if line.kind in _NAMING_NO_THING and (noun := line.slots[0].noun):
            occasion = f"about the {noun}"
        draft = plain_text([line], is_quoting=True).replace(plain_goal(line.tool, line.purpose) or goal, goal)
        return f"Reword what is said {occasion}: {draft}" if occasion else f"Reword: {draft}"
    kind = KINDS[line.kind]
    noun = (line.noun if kind.scope == "tool" else "") or next((slot.noun for slot in line.slots), "")
    subject = f"About: {noun}" if noun and line.kind not in _ABOUT_ARGUMENTS else ""
    subject = f"Goal: {goal}" if "{goal}" in kind.draft else subject
    details = (
        _detail(slot, has_hint=len(line.slots) == 1 or not slot.text or bool(slot.options and slot.rivals))
        for slot in line.slots
    )
    lead = "Wants: " * (line.kind in _WISHES)  # Or the writer states a value as a fact about the world.
    return " | ".join(filter(None, [subject, lead + " | ".join(details)]))


def wording_request(
    kind: str, brief: str, tone: str, language: str, seed: int, *, is_free: bool = False
) -> Request:
    """Return the request for a few wordings of a brief.

    It may give fewer. Held to a number that it did not mean to write, a small model pads with junk."""
    prompt = _prompt_for(kind, is_free=is_free)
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
    if kind in (GOAL, ALIAS):
        return kind
    return "customer says" if kind == VOICE or KINDS[kind].speaker == "user" else "assistant says"


def _detail(slot: Slot, *, has_hint: bool) -> str:
    """Beside its value, among others, a label seldom needs its hint."""
    choice = " or ".join(slot.options) if not slot.is_given else ""
    hint = "; ".join(filter(None, [slot.hint * has_hint, choice]))
    label = f"{slot.full_label} ({hint})" if hint else slot.full_label
    label += ", word for word" * (slot.form == "quote")
    label += ", not to be named" * (bool(slot.meaning) and isinstance(slot.value, str))
    return f"{label}: {slot.meaning or slot.quoted}" if slot.is_given else f"{label}?"


def _prompt_for(kind: str, *, is_free: bool) -> Json:
    prompts = _prompts(is_free=is_free)
    return dict(prompts.get(kind) or prompts[KINDS[kind].speaker])


@cache
def _prompts(*, is_free: bool) -> Json:
    file = files(__package__) / ("examples.yaml" if is_free else "rewordings.yaml")
    return dict(yaml.safe_load(file.read_text(encoding="utf-8")))
