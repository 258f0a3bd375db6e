"""The scrubber for text that a run imports: seeds, evaluation files, recordings and real tools' results."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from toolchat.privacy.settings import PrivacySettings
from toolchat.records import Message, Tool, Transcript

if TYPE_CHECKING:
    from toolchat.privacy.pseudonyms import Pseudonyms
    from toolchat.privacy.scrubbing import Scrubber


@dataclass
class ImportScrubber:
    """Presidio and the names model load with the first private text, so a run with none pays nothing."""

    settings: PrivacySettings | None = field(default_factory=PrivacySettings)
    system_prompt: str = ""
    """The values in it stay."""

    def is_private(self, source: str) -> bool:
        return self.settings is not None and not self.settings.is_public(source)

    def scrub(self, transcript: Transcript, source: str, catalogue: Sequence[Tool] = ()) -> Transcript:
        """Return a transcript from `source` with its personal data replaced, unless that source is public."""
        if not self.is_private(source):
            return transcript
        called = {call.name for message in transcript.messages for call in message.calls}
        tools = [*transcript.tools, *(tool for tool in catalogue if called & {tool.name, tool.source_name})]
        messages = self._scrubber.scrub([*transcript.messages, *transcript.rejected], tools)
        cut = len(transcript.messages)
        return transcript.model_copy(
            update={"messages": tuple(messages[:cut]), "rejected": tuple(messages[cut:])}
        )

    def mask(self, text: str) -> str:
        """Return a text with each personal value, real or made up, replaced by the name of its kind."""
        found = self._scrubber.find([Message(role="user", content=text)])
        for value in sorted(found, key=len, reverse=True):
            text = text.replace(value, found[value])
        return text

    def pseudonyms(self, dialogue: str) -> "Pseudonyms | None":
        """Return the replacements for a dialogue that is being written, or None if privacy is off."""
        if not self.settings:
            return None
        from toolchat.privacy.pseudonyms import Pseudonyms

        return Pseudonyms(self._scrubber, dialogue)

    @cached_property
    def _scrubber(self) -> "Scrubber":
        from toolchat.privacy.scrubbing import Scrubber

        assert self.settings
        return Scrubber(self.settings, self.system_prompt)
