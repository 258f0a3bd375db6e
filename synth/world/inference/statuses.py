"""Verbs that move a record from one status to another, such as `cancel` and `archive`."""

import json
import re

from synth.world.effects import STATUS_FIELDS
from synth.world.inference.entities import EntityDraft
from synth.world.schemas import simplest
from synth.world.spec import Condition, ValueSpec
from toolchat.records import Json
from toolchat.schemas import listed_options, type_of
from toolchat.text.words import split_words

_ENDING = {"cancel", "close", "archive", "approve", "reject", "merge", "void", "complete", "resolve", "deny"}
"""These give an entity a status if it has none."""
_OPPOSITES = {"enable": "disable", "activate": "deactivate", "reopen": "close", "resume": "pause"}
_IRREGULAR = {"pay": "paid", "send": "sent", "deny": "denied"}
_FINISHED = ("returned", "delivered", "shipped", "completed", "succeeded", "paid", "finished")
FINAL_STATUSES = ("cancel", "void", "fail", "refund", "expire", "delete", "reject", "close", "merge")
"""The starts of those that nothing follows."""


def status_change(entity: EntityDraft, verb: str, *, may_add: bool = True) -> Json | None:
    """Return the `sets` and `requires` of a tool whose verb names a status or a flag of an entity."""
    present = [name for name in STATUS_FIELDS if name in entity.schemas]
    status = max(present, key=lambda name: "enum" in simplest(entity.schemas[name]), default=None)
    options = listed_options(simplest(entity.schemas[status])) if status else []
    if status and (reached := next((option for option in options if _is_form_of(str(option), verb)), None)):
        barred = [option for option in options if option == reached or str(option).startswith(FINAL_STATUSES)]
        barred += [option for option in options if option in _FINISHED and verb == "cancel"]
        return _change(entity, entity.keep(status), reached, barred)
    undone = _OPPOSITES.get(verb) or verb.removeprefix("un")
    for name, schema in entity.schemas.items():
        word = "".join(word for word in split_words(name) if word != "is")
        if (
            type_of(simplest(schema)) == "boolean"
            and word.endswith(("ed", "paid"))
            and (_is_form_of(word, verb) or _is_form_of(word, undone))
        ):
            entity.specs[name] = ValueSpec(values=[False, False, False, True])
            return _change(entity, entity.keep(name), _is_form_of(word, verb), [_is_form_of(word, verb)])
    if verb not in _ENDING or not may_add:
        return None
    reached, status = (
        _IRREGULAR.get(verb) or f"{verb.removesuffix('e')}{'l' * (verb == 'cancel')}ed",
        status or "status",
    )
    if options and status in entity.shown:
        return None
    known = entity.specs.get(status, ValueSpec()).values or options or ["active"]
    entity.specs[entity.keep(status, {"type": "string"})] = ValueSpec(values=[*known, reached])
    return _change(
        entity,
        status,
        reached,
        [reached, *(option for option in options if option.startswith(FINAL_STATUSES))],
    )


def while_under_way(entity: EntityDraft) -> list[Condition]:
    """Return the conditions that a record is neither finished nor called off."""
    return [
        barring(entity.name, entity.keep(name), [option])
        for name in STATUS_FIELDS
        for option in listed_options(simplest(entity.schemas.get(name, {})))
        if option in _FINISHED or str(option).startswith(FINAL_STATUSES)
    ]


def barring(entity: str, field: str, barred: list[object]) -> Condition:
    """Return the condition that a record's field has none of these values."""
    states = " or ".join(str(value).replace("_", " ") for value in barred)
    if isinstance(barred[0], bool):
        states = (
            f"{'' if barred[0] else 'not '}{' '.join(word for word in split_words(field) if word != 'is')}"
        )
    message = f"This cannot be done, as the {entity.replace('_', ' ')} is {states}."
    return Condition(that=f"!({entity}.{field} in {json.dumps(barred, ensure_ascii=False)})", message=message)


def _change(entity: EntityDraft, field: str, reached: object, barred: list[object]) -> Json:
    return {
        "sets": {f"{entity.name}.{field}": json.dumps(reached, ensure_ascii=False)},
        "requires": [barring(entity.name, field, [value]) for value in barred],
    }


def _is_form_of(word: str, verb: str) -> bool:
    stem = re.escape(verb.removesuffix("e"))
    return len(verb) > 2 and (
        word == _IRREGULAR.get(verb) or bool(re.fullmatch(rf"{stem}(?:e|[a-z]?ed)?", word.lower()))
    )
