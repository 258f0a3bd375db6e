"""A conversation with its personal data replaced. What is found in one place is replaced in all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from toolchat.privacy.fields import PLACEHOLDERS
from toolchat.privacy.finding import PersonalDataFinder, PersonalValue
from toolchat.privacy.kinds import PersonalDataKind
from toolchat.privacy.labels import answer_span
from toolchat.privacy.replacing import Replacer
from toolchat.privacy.settings import PrivacySettings
from toolchat.privacy.spelling import PlainText
from toolchat.privacy.surrogates import Surrogates
from toolchat.records import Message, Tool
from toolchat.schemas import fields_of


class Scrubber:
    def __init__(self, settings: PrivacySettings, public: str = "") -> None:
        """Set up a scrubber that leaves the values in `public` alone, such as a system prompt's address."""
        self._finder, self._surrogates = PersonalDataFinder(settings), Surrogates()
        self._public = PlainText("\n".join([public, *settings.keep])).text
        self.counts: Counter[PersonalDataKind] = Counter()
        """Each value counts once for each conversation."""

    def scrub(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> list[Message]:
        """Return the messages with each personal value replaced throughout."""
        kinds = self.find(messages, tools)
        self.counts.update(kinds.values())
        return list(map(Replacer(kinds, self._surrogates).message, messages)) if kinds else list(messages)

    def find(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> dict[str, PersonalDataKind]:
        """Return the values to replace, which leaves out public ones and the tools' enum options."""
        options = {
            str(option)
            for tool in tools
            for field in fields_of(tool.parameters).values()
            for option in field.get("enum", ())
        }
        kinds: dict[str, PersonalDataKind] = {}
        for previous, message in pairwise([Message(role="system"), *messages]):
            for kind, text in self._found_in(message, previous):
                if text not in kinds and text not in options and not self._is_public(text):
                    kinds[text] = kind
        return kinds

    def _found_in(self, message: Message, previous: Message) -> Iterator[PersonalValue]:
        """Yield the personal values in a message, including a bare answer to the previous question."""
        for call in message.calls:
            yield from self._finder.in_data(call.arguments)
        for text in filter(
            None, [message.content, message.reasoning, *(call.raw for call in message.malformed)]
        ):
            yield from self._finder.in_text(text)
        if message.role != "user":
            return
        if message.name and message.name.lower() not in PLACEHOLDERS:
            yield PersonalValue("name", message.name)
        answer = PlainText(message.content).text
        if previous.role == "assistant" and (span := answer_span(previous.content, answer)):
            yield PersonalValue(span.kind, answer[span.start : span.end])

    def _is_public(self, text: str) -> bool:
        return text in self._public and bool(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", self._public))
