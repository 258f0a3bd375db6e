"""Verbs that move a record from one status to another, such as `cancel` and `archive`."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from synth.world.inference.entity_drafts import EntityDraft
from synth.world.schemas import simplest
from synth.world.spec import STATUS_FIELDS, Condition, ValueSpec
from toolchat.schemas import listed_options, type_of
from toolchat.text.words import split_words

_ENDING = {"cancel", "close", "archive", "approve", "reject", "merge", "void", "complete", "resolve", "deny"}
"""These give an entity a status if it has none."""
_OPPOSITES = {"enable": "disable", "activate": "deactivate", "reopen": "close", "resume": "pause"}
_IRREGULAR = {"pay": "paid", "send": "sent", "deny": "denied", "cancel": "cancelled"}
_FINISHED = ("returned", "delivered", "shipped", "completed", "succeeded", "paid", "finished")
_FINAL = ("cancel", "void", "fail", "refund", "expire", "delete", "reject", "close", "merge")


class StatusChange(NamedTuple):
    """A behaviour's `sets` and `requires`."""

    sets: dict[str, str]
    requires: list[Condition]


def status_change(entity: EntityDraft, verb: str) -> StatusChange | None:
    """Return what a verb does to a record. A verb that ends something may give the entity a new status."""
    return known_status_change(entity, verb) or _to_new_status(entity, verb)


def known_status_change(entity: EntityDraft, verb: str) -> StatusChange | None:
    """Return what a verb does to a record, if it names a status or a flag that the entity has."""
    return _to_listed_status(entity, verb) or _to_flag(entity, verb)


def is_final(status: object) -> bool:
    """Whether nothing follows a status."""
    return str(status).startswith(_FINAL)


def while_under_way(entity: EntityDraft) -> list[Condition]:
    """Return the conditions that a record is neither finished nor called off."""
    return [
        barring(entity.name, entity.keep(name), [option])
        for name in STATUS_FIELDS
        for option in _options(entity, name)
        if option in _FINISHED or is_final(option)
    ]


def barring(entity: str, field: str, barred: list[object]) -> Condition:
    """Return the condition that a record's field has none of these values."""
    if isinstance(barred[0], bool):
        states = f"{'' if barred[0] else 'not '}{' '.join(_flag_words(field))}"
    else:
        states = " or ".join(str(value).replace("_", " ") for value in barred)
    message = f"This cannot be done, as the {entity.replace('_', ' ')} is {states}."
    return Condition(that=f"!({entity}.{field} in {json.dumps(barred, ensure_ascii=False)})", message=message)


def _to_listed_status(entity: EntityDraft, verb: str) -> StatusChange | None:
    field = _status_field(entity)
    options = _options(entity, field)
    if not (reached := next((option for option in options if _is_form_of(str(option), verb)), None)):
        return None
    barred = [option for option in options if option == reached or is_final(option)]
    barred += [option for option in options if option in _FINISHED and verb == "cancel"]
    return _change(entity, entity.keep(field), reached, barred)


def _to_flag(entity: EntityDraft, verb: str) -> StatusChange | None:
    """`archive` sets `is_archived`, and `unarchive` clears it."""
    undone = _OPPOSITES.get(verb) or verb.removeprefix("un")
    for name, schema in entity.schemas.items():
        word = "".join(_flag_words(name))
        if not word.endswith(("ed", "paid")) or type_of(simplest(schema)) != "boolean":
            continue
        is_set = _is_form_of(word, verb)
        if is_set or _is_form_of(word, undone):
            entity.specs[name] = ValueSpec(values=[False, False, False, True])
            return _change(entity, entity.keep(name), is_set, [is_set])
    return None


def _to_new_status(entity: EntityDraft, verb: str) -> StatusChange | None:
    field = _status_field(entity)
    options = _options(entity, field)
    if verb not in _ENDING or (options and field in entity.shown):  # A result could not show a new one.
        return None
    reached = _IRREGULAR.get(verb) or f"{verb.removesuffix('e')}ed"
    known = entity.specs.get(field, ValueSpec()).values or options or ["active"]
    entity.specs[entity.keep(field, {"type": "string"})] = ValueSpec(values=[*known, reached])
    return _change(entity, field, reached, [reached, *filter(is_final, options)])


def _change(entity: EntityDraft, field: str, reached: object, barred: Sequence[object]) -> StatusChange:
    return StatusChange(
        sets={f"{entity.name}.{field}": json.dumps(reached, ensure_ascii=False)},
        requires=[barring(entity.name, field, [value]) for value in barred],
    )


def _status_field(entity: EntityDraft) -> str:
    present = [name for name in STATUS_FIELDS if name in entity.schemas]
    return max(present, key=lambda name: "enum" in simplest(entity.schemas[name]), default="status")


def _options(entity: EntityDraft, field: str) -> list[Any]:
    return listed_options(simplest(entity.schemas.get(field, {})))


def _flag_words(name: str) -> list[str]:
    return [word for word in split_words(name) if word != "is"]


def _is_form_of(word: str, verb: str) -> bool:
    regular = rf"{re.escape(verb.removesuffix('e'))}(?:e|[a-z]?ed)?"
    return len(verb) > 2 and (word == _IRREGULAR.get(verb) or bool(re.fullmatch(regular, word.lower())))
