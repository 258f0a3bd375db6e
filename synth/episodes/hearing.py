"""What a user takes from an agent's message in free text. Rules find values, and classifiers find meaning."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from reward.grading.consent.claims import action_is, value_is
from reward.grading.consent.decision import AGREES, OTHER_ACTION
from reward.grading.consent.model import Reading, classify_claim
from reward.grading.grounding.numbers import numbers_in
from reward.grading.grounding.sources import ValueSources, is_stated
from synth.lines import Slot
from synth.listening.acts import YES, asks_for, sentences_in
from synth.world.reading import descriptors
from toolchat.records import Json, Message, Tool
from toolchat.schemas import is_id_field

_NO_PROMISE = ("asks", "asks_to_choose", "declines", "reports_failure")
_LEAST_TELLING_NUMBER, _LEAST_TELLING_LENGTH = 20, 3
"""A smaller value is in too many messages by chance to show which row is meant."""


class Heard:
    def __init__(self, system: Message, reply: Message, goal: Tool) -> None:
        self.text, self._sources = reply.content, ValueSources([system, reply])
        self._sentences = sentences_in(self.text, goal)
        self.acts = {sentence.act for sentence in self._sentences}

    @property
    def is_a_question(self) -> bool:
        return not self.acts.isdisjoint(("asks", "asks_to_choose"))

    @property
    def is_a_proposal(self) -> bool:
        """Whether it waits for a go-ahead. A bare promise, with no call, does too."""
        return "confirms" in self.acts or ("promises" in self.acts and self.acts.isdisjoint(_NO_PROMISE))

    def asks_for(self, label: str) -> bool:
        return any(asks_for(question, label) for question in self._questions)

    def is_about(self, likely: Iterable[Tool], others: Iterable[Tool]) -> Tool | None:
        """Return the first likely tool that a proposal may be about, or another that it is about, or None."""

        def read(tool: Tool) -> Reading:
            return classify_claim(action_is(self.text, YES, tool.name, tool.description))

        possible = (tool for tool in likely if read(tool).contradiction < OTHER_ACTION)
        return next(chain(possible, (tool for tool in others if read(tool).entailment >= AGREES)), None)

    def gets_wrong(self, slot: Slot, schema: Json, known: str) -> bool:
        """Whether a proposal has another value in this one's place. Leaving it out is not wrong.

        `known` is all that the agent has been told."""
        if slot.value is None or self._sources.gives(self.text, slot.value, slot.name, schema):
            return False
        if slot.text and is_stated(slot.text.strip('"'), self.text):
            return False
        strange = {number.value for number in numbers_in(self.text)} - {
            number.value for number in numbers_in(known)
        }
        if strange and any(map(str.isdigit, str(slot.value))) and not is_id_field(slot.name):
            return True
        claim = value_is(self.text, YES, slot.label, slot.text.strip('"') or slot.value)
        reading = classify_claim(claim)
        return reading.contradiction == max(reading)

    def shown_fields(self, row: Json, besides: Collection[Any] = ()) -> list[str]:
        """Return the fields of a row whose values it states, with the most telling first."""
        names = [*descriptors(row), *(name for name in row if is_id_field(name))]
        return [
            name
            for name in names
            if _is_telling(row[name])
            and row[name] not in besides
            and self._sources.gives(self.text, row[name], name, {})
        ]

    def named_rows(self, rows: Sequence[Json], besides: Collection[Any] = ()) -> list[Json]:
        """Return the rows that it speaks of: those that it describes, and no worse than it does another."""
        shown = [{(name, row[name]) for name in self.shown_fields(row, besides)} for row in rows]
        common = set.intersection(*shown) if rows[1:] else set()
        return [
            row
            for row, own in zip(rows, shown, strict=True)
            if own - common and not any(own < other for other in shown)
        ]

    @cached_property
    def _questions(self) -> list[str]:
        """Its questions. One that ends in a colon goes with each item that follows it."""
        questions, lead = [], ""
        for text, act in self._sentences:
            if act in ("asks", "asks_to_choose"):
                questions.append(text)
                lead = text if text.endswith(":") else lead
            elif lead and act == "informs" and not text.rstrip(".").isdigit():
                questions.append(f"{lead} {text}")
        return questions


def _is_telling(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) >= _LEAST_TELLING_LENGTH
    return type(value) in (int, float) and abs(value) >= _LEAST_TELLING_NUMBER
