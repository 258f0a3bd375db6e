"""Whether a text states a value, and which part of a conversation an argument's value is from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any, Literal

from reward.grading.grounding.dates import days_in, implies_moment, moment_of, times_in, today_in
from reward.grading.grounding.numbers import states_number
from reward.grading.grounding.text import contains, contains_inflected, is_case_sensitive
from reward.grading.grounding.units import is_converted, is_unconverted
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Json, Message, Tool
from toolchat.schemas import leaves, typed_leaves
from toolchat.text.words import spaced

MAX_VALUES = 200
"""The most values of one argument that are traced."""

ValueSource = Literal["user", "system", "result", "assistant", "schema"]

_SPEAKERS: dict[str, ValueSource] = {
    "user": "user",
    "system": "system",
    "tool": "result",
    "assistant": "assistant",
}
_EXAMPLES = re.compile(r"(?is)\b(?:e\.g|for example|for instance|examples?|such as|like)\b.*")


def is_stated(value: object, text: str) -> bool:
    """Whether a text states a value, in any notation. Booleans and null always count as stated."""
    if value is None or isinstance(value, bool):
        return True
    if isinstance(value, int | float):
        return states_number(text, value)
    value = str(value).strip()
    if contains(text, value) or contains_inflected(text, value):
        return True
    if re.fullmatch(r"[A-Za-z_.-]+", value):
        return not is_case_sensitive(value) and contains(text, spaced(value))
    if re.search(r"\d", value) and (moment := moment_of(value)):
        has_day = not moment.days or not moment.days.isdisjoint(days_in(text))
        return has_day and (moment.time is None or moment.time in times_in(text))
    parts = value.split(",")
    return len(parts) > 1 and " " not in value and all(is_stated(part, text) for part in parts)


def unstated_arguments(call: Call, text: str) -> list[str]:
    return [
        name
        for name, value in call.arguments.items()
        if not all(is_stated(leaf, text) for _, leaf in leaves(value))
    ]


def non_assistant_text(prompt: Iterable[Message]) -> str:
    return "\n".join(message.content for message in prompt if message.role != "assistant")


class ValueSources:
    """The texts of a prompt that a reply's values may come from."""

    def __init__(self, prompt: Sequence[Message]) -> None:
        self._prompt = prompt

    @cached_property
    def texts(self) -> dict[ValueSource, str]:
        """The prompt's text, joined by source: user, system, result and assistant."""
        return {
            source: "\n".join(_searchable_text(message) for message in self._prompt if message.role == role)
            for role, source in _SPEAKERS.items()
        }

    @cached_property
    def everything(self) -> str:
        return "\n".join(self.texts.values())

    @cached_property
    def today(self) -> date | None:
        return today_in(self.texts["system"], self.everything)

    def sources(self, call: Call, tool: Tool | None) -> Iterator[tuple[str, Any, ValueSource | None]]:
        """Yield each scalar of a call as (argument, value, source). A source of None means made up."""
        properties = tool.properties if tool else {}
        for argument, whole in call.arguments.items():
            for name, value, schema in islice(
                typed_leaves(whole, argument, properties.get(argument)), MAX_VALUES
            ):
                yield argument, value, self.source_of(value, name, schema)

    def ungrounded(self, call: Call, tool: Tool | None) -> list[str]:
        """Return the call's arguments that hold a value with no source in the prompt or the schema."""
        return list(dict.fromkeys(name for name, _, source in self.sources(call, tool) if source is None))

    def source_of(self, value: Any, name: str, schema: Json) -> ValueSource | None:
        """Return where a value comes from, such as the user or the schema, or None if it is made up."""
        if value is None or isinstance(value, bool):
            return "schema"
        for source, text in self.texts.items():
            if text and self.gives(text, value, name, schema):
                return source
        offered = [*schema.get("enum", []), *(schema[key] for key in ("default", "const") if key in schema)]
        # An example is no source: models that lack a value copy it from there.
        described = _EXAMPLES.sub("", str(schema.get("description", "")))
        return "schema" if value in offered or is_stated(value, described) else None

    def gives(self, text: str, value: Any, name: str, schema: Json) -> bool:
        """Whether a part of the conversation states a value or implies it, as "tomorrow" does a date."""
        is_misread = isinstance(value, int | float) and is_unconverted(value, name, schema, text)
        return (is_stated(value, text) and not is_misread) or self._is_implied(value, name, schema, text)

    def _is_implied(self, value: Any, name: str, schema: Json, text: str) -> bool:
        """Whether a text gives a value indirectly, such as by a relative date or in another unit."""
        if moment := moment_of(value):
            return implies_moment(text, moment, self.today)
        if isinstance(value, str):
            # A phone number is spaced as its writer likes, and "5" is a number that its schema wants as text.
            digits = re.sub(r"[ ().+-]", "", value)
            if digits.isdecimal() and len(digits) >= 7:
                return digits in re.sub(r"(?<=\d)[ ().-]+(?=\d)", "", text)
            return type(number := decode_if_json(value)) in (int, float) and states_number(text, number)
        return is_converted(value, name, schema, text)


def _searchable_text(message: Message) -> str:
    """Return a message's text. A JSON result becomes `key: value` lines, since JSON may escape letters."""
    data = decode_if_json(message.content) if message.role == "tool" else None
    if isinstance(data, dict | list):
        return "\n".join(f"{name}: {value}" for name, value in leaves(data))
    return message.content
