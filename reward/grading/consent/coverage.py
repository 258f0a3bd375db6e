"""Whether a yes covers a call's values. Rules match facts, and the model reads what they leave open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import time
from decimal import Decimal
from functools import cached_property

from reward.grading.consent.claims import value_is
from reward.grading.consent.exchanges import Exchange
from reward.grading.consent.listings import Listings
from reward.grading.consent.model import Reading, classify_claim
from reward.grading.consent.outcomes import GIVEN, Consent, Status
from reward.grading.consent.values import MAX_VALUES, Value, values_of
from reward.grading.grounding.dates import CalendarDay
from reward.grading.grounding.sources import ValueSources
from reward.grading.prose import speech_acts
from reward.grading.values import is_default, same_value
from toolchat.records import Call, Message, Tool
from toolchat.schemas import is_id_field
from toolchat.text.words import split_words

SAME_VALUE, OTHER_VALUE, MISPLACED_VALUE = 0.85, 0.7, 0.95
"""The model's probability at which a value is the one confirmed, is not, or is not although it is stated."""


@dataclass
class Confirmation:
    """The exchange in which the user said yes, with those around it. Both lists run from the latest back."""

    prompt: Sequence[Message]
    exchange: Exchange
    later: Sequence[Exchange]
    earlier: Sequence[Exchange]
    call: Call
    tool: Tool

    def __post_init__(self) -> None:
        self._values, self._grounds = values_of(self.call, self.tool), ValueSources(self.prompt)

    def covers_values(self) -> Iterator[Consent]:
        if len(self._values) > MAX_VALUES:
            yield Consent("unclear", "the call has too many values to check")
            return
        for value in self._values:
            status = (
                self._as_stated(value) if self._says(self.exchange.text, value) else self._unstated(value)
            )
            verb = "is not" if status == "absent" else "may not be"
            reason = f"{value.value!r:.60} {verb} the {value.name} that was confirmed"
            yield GIVEN if status == "given" else Consent(status, reason)

    def covers_repeat(self, made: Call) -> Consent:
        """Check a second call to one tool, which needs a value of its own that the user has seen."""
        used = values_of(made, self.tool)
        new = [
            value
            for value in self._values
            if not is_default(value.value, value.schema)
            and not any(old.name == value.name and same_value(old.value, value.value) for old in used)
        ]
        if not new:
            return Consent("absent", "the user's yes has been used")
        named = "\n".join(exchange.text for exchange in (self.exchange, *self.earlier[:1]))
        if any(self._says(named, value) or self._described(named, value) == "this" for value in new):
            return GIVEN
        return Consent("unclear", "the user's yes may have been for the first such call alone")

    def names_a_value(self) -> bool:
        return any(self._says(self.exchange.text, value) for value in self._values)

    def _as_stated(self, value: Value) -> Status:
        """A value may be stated in another role: as the old amount, the total or the one to keep."""
        answer = self.exchange.answer
        if value.rivals_in(answer, self._values) and not self._says(answer, value):
            return "unclear" if self._reading(value).contradiction >= OTHER_VALUE else "given"
        # The model cannot count days, so two dates that both fit the text are taken to be in their places.
        may_be_swapped = value.kind not in (CalendarDay, time) and any(
            _are_alike(value, peer) for peer in self._values
        )
        # A value that the user gives after a report owes nothing to those in the report.
        is_own = self._says(answer, value) and not speech_acts(self.exchange.question).asks
        if may_be_swapped or value.rivals_in(answer if is_own else self.exchange.text, self._values):
            return "unclear" if self._reading(value).contradiction >= MISPLACED_VALUE else "given"
        return "given"

    def _unstated(self, value: Value) -> Status:
        """A confirmation may word a value otherwise, or leave out one that was settled before."""
        if status := self._by_facts(self.exchange.text, value):
            return status
        settled = self._as_settled(value)
        has_rivals = bool(value.rivals_in(self.exchange.text, self._values))
        # Rules would see another id, number or day. Text and times have too many wordings for them.
        if settled == "given" and value.kind not in (None, time) and not has_rivals:
            return "given"
        reading = self._reading(value)
        if reading.contradiction >= (MISPLACED_VALUE if settled == "given" else OTHER_VALUE):
            return "absent"
        if reading.entailment >= SAME_VALUE and not has_rivals:
            return "given"
        return settled or ("absent" if has_rivals else "unclear")

    def _as_settled(self, value: Value) -> Status | None:
        """Return what the rest of the conversation says of a value, or None if the assistant made it up."""
        for exchange in (*self.later, *self.earlier):
            asked_for = self._by_facts(exchange.answer, value)
            if (asked_for or self._by_facts(exchange.question, value)) == "given":
                return "given"
            if asked_for:  # The user named another, though perhaps for another purpose.
                return "unclear"
        is_grounded = not value.value or self._grounds.source_of(value.value, value.name, value.schema)
        return "given" if is_grounded else None

    def _by_facts(self, text: str, value: Value) -> Status | None:
        """Return whether a text states this value or a rival, or None if rules cannot tell.

        Another number settles nothing, as it may be a price or a count.
        """
        described = self._described(text, value)
        if self._says(text, value) or described == "this":
            return "given"
        has_rivals = value.kind is not Decimal and value.rivals_in(text, self._values)
        is_displaced = has_rivals or value.is_another_day_meant(text, self._values, self._grounds.today)
        return "absent" if is_displaced or described == "another" else None

    def _reading(self, value: Value) -> Reading:
        return classify_claim(
            value_is(self.exchange.question, self.exchange.answer, value.name, value.spoken)
        )

    def _says(self, text: str, value: Value) -> bool:
        return value.is_given_by(text, self._grounds)

    def _described(self, text: str, value: Value) -> str | None:
        return self._listings.described(text, value.value) if is_id_field(value.name) else None

    @cached_property
    def _listings(self) -> Listings:
        return Listings(self.prompt)


def _are_alike(value: Value, peer: Value) -> bool:
    """Whether two arguments could be swapped unseen, as two dates can, or `from_city` and `to_city`."""
    if value.name == peer.name:  # Itself, or another item of its list.
        return False
    words = split_words(value.name)
    return bool(value.kind and value.kind == peer.kind) or (
        len(words) > 1 and split_words(peer.name)[1:] == words[1:]
    )
