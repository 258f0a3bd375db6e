"""A conversation with its personal data replaced. What is found in one place is replaced in all."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from toolchat.privacy.finding import PLACEHOLDERS, Finder, Found
from toolchat.privacy.kinds import Kind
from toolchat.privacy.replacing import Replacer, data_of
from toolchat.privacy.settings import PrivacySettings
from toolchat.privacy.surrogates import Surrogates
from toolchat.records import Message, Tool
from toolchat.schemas import fields_of


class Scrubber:
    def __init__(self, settings: PrivacySettings, public: str = "") -> None:
        """What `public` holds stays, such as the support address in a system prompt."""
        self._finder, self._surrogates = Finder(settings), Surrogates()
        self._public = "\n".join([public, *settings.keep])
        self.counts: Counter[Kind] = Counter()
        """Each value counts once for each conversation."""

    def scrub(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> list[Message]:
        """Return the messages with each personal value replaced throughout."""
        kinds = self.find(messages, tools)
        self.counts.update(kinds.values())
        return list(map(Replacer(kinds, self._surrogates).message, messages)) if kinds else list(messages)

    def find(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> dict[str, Kind]:
        """Return the values to replace, which leaves out public ones and the tools' enum options."""
        options = {
            str(each)
            for tool in tools
            for field in fields_of(tool.parameters).values()
            for each in field.get("enum", ())
        }
        kinds: dict[str, Kind] = {}
        for kind, text in (found for message in messages for found in self._found_in(message)):
            if text not in options and not re.search(_whole(text), self._public):
                kinds.setdefault(text, kind)
        return kinds

    def _found_in(self, message: Message) -> Iterator[Found]:
        data = data_of(message)
        yield from self._finder.in_data([data, *(call.arguments for call in message.calls)])
        texts = [
            message.content if data is None else "",
            message.reasoning,
            *(each.raw for each in message.malformed),
        ]
        yield from self._finder.in_text("\n".join(texts))
        if message.role == "user" and message.name and message.name.lower() not in PLACEHOLDERS:
            yield Found("name", message.name)


def _whole(text: str) -> str:
    return rf"(?<!\w){re.escape(text)}(?!\w)"
