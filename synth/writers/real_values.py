"""Carry a task over to real results, where a look-up has found other records than the world's."""

from collections.abc import Sequence
from typing import Any

from synth.drafts import DialogueRejected
from synth.task import ArgumentLink, PlannedCall
from synth.world.reading import descriptors, rows_at
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Json
from toolchat.schemas import map_leaves


class RealValues:
    def __init__(self, steps: Sequence[PlannedCall]) -> None:
        self._links = [(link, step.arguments[name]) for step in steps for name, link in step.links.items()]
        self._replacements: dict[Any, Any] = {}
        self._descriptions: dict[int, Json] = {}

    def learn(self, position: int, result: Any) -> None:
        """Note which real row takes the place of each that later steps take from this step's result."""
        for link, planned in self._links:
            if link.step != position or not link.path:
                continue
            if link.share or not (rows := rows_at(result, link.path)):
                raise DialogueRejected("result_lacks_value", f"a real result has no usable {link.path}")
            row, value = next((found for found in rows if found[1] == planned), rows[0])
            texts = {
                held: row[name] for name, held in link.row.items() if isinstance(held, str) and name in row
            }
            self._replacements |= {held: real for held, real in texts.items() if isinstance(real, str)}
            self._replacements[_only_leaf(planned)] = value
            self._descriptions[position] = _describe(row, [other for other, _ in rows if other is not row])

    def apply(self, step: PlannedCall) -> PlannedCall:
        """Return a step with real values in the place of the world's, also in the world's result."""
        if not self._replacements:
            return step
        linked = {name: self._replaced(step.arguments[name]) for name in step.links}
        changes = {
            "arguments": step.arguments | linked,
            "links": {name: self._redescribed(link) for name, link in step.links.items()},
            "result": step.result and as_text(self._replaced(step.world_result)),
            "facts": tuple(
                fact for fact in step.facts if self._replaced(list(fact.values)) == list(fact.values)
            ),
        }
        return step.model_copy(update=changes)

    def _replaced(self, value: Any) -> Any:
        return map_leaves(
            value, lambda leaf: leaf if type(leaf) is bool else self._replacements.get(leaf, leaf)
        )

    def _redescribed(self, link: ArgumentLink) -> ArgumentLink:
        if not link.path or link.step not in self._descriptions:
            return link
        changes = {"description": self._descriptions[link.step], "extreme": None, "is_first": False}
        return link.model_copy(update=changes)


def _describe(row: Json, others: Sequence[Json]) -> Json:
    for name, value in descriptors(row).items() if others else ():
        if all(other.get(name) != value for other in others):
            return {name: value}
    if others:
        raise DialogueRejected("rows_look_alike", "nothing in a real result tells one row from another")
    return {}


def _only_leaf(value: Any) -> Any:
    while isinstance(value, list | dict):
        value = next(iter(value.values() if isinstance(value, dict) else value))
    return value
