"""Prompts of bounded length for the turns of a long dialogue, so that reading it takes linear time."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from reward.grading.history import failure_kind
from toolchat.formats.fields import decode_if_json
from toolchat.records import Message, Tool
from toolchat.schemas import leaves

ALWAYS_WHOLE = 100
"""A prompt of up to this many messages is never shortened."""
_REQUESTS, _SYSTEM_MESSAGES, _VALUES = 5, 4, 16
WORD = re.compile(r"\w(?:[\w@.+-]{0,100}\w)?")


class PromptShortener:
    """Shortens a long dialogue's prompts to their start, their end, and what a reply may rest on."""

    def __init__(self, messages: Sequence[Message], tools: Sequence[Tool]) -> None:
        self._messages = messages
        self._prerequisites = {tool.name: {rule.first for rule in tool.rules if rule.first} for tool in tools}

    def positions(self, end: int, replies: Iterable[Message], recent: int) -> Sequence[int]:
        """Return which messages make the prompt for the one at `end`, or for `replies` in its place."""
        if end <= max(recent, ALWAYS_WHOLE):
            return range(end)
        groups, requests = self._call_groups, self._word_index["user", ""]
        earlier = {*requests[:1], end - recent, *self._latest("user", "", end, _REQUESTS)}
        earlier |= {*self._source_positions([self._messages[end], *replies], end)}
        # A message comes with the request that led to it, and with the reply that closed that request.
        for position in list(earlier):
            following = bisect_left(requests, position + 1)
            earlier |= {*requests[max(following - 1, 0) : following]}
            earlier |= {request - 1 for request in requests[following : following + 1]}
        earlier.update(self._word_index["system", ""][:1], self._latest("system", "", end, _SYSTEM_MESSAGES))
        kept = {position for start in earlier if start < end for position in groups[start] if position < end}
        return sorted(kept.union(range(end - recent, end)))

    def prompt(self, end: int, replies: Iterable[Message], recent: int) -> list[Message]:
        """Return the shortened prompt for the message at `end`, or for `replies` in its place."""
        return [self._messages[position] for position in self.positions(end, replies, recent)]

    def _source_positions(self, replies: Sequence[Message], end: int) -> Iterator[int]:
        """Yield the positions where each value was last given, and of the last calls that rules look for."""
        calls = [call for reply in replies for call in reply.calls]
        tools = {name for call in calls for name in (call.name, *self._prerequisites.get(call.name, ()))}
        spoken = [*replies, *(self._messages[position] for position in self._latest("user", "", end))]
        words = [word for call in calls for word in _json_words(call.arguments)]
        words += [word for message in spoken for word in _json_words(message.content) if not word.isalpha()]
        values = sorted(dict.fromkeys(words), key=str.isalpha)[:_VALUES]
        for source in ("user", "tool", *(f"call {name}" for name in tools)):
            yield from (position for word in ("", *values) for position in self._latest(source, word, end))

    def _latest(self, source: str, word: str, end: int, count: int = 1) -> list[int]:
        """Return the positions of the last `count` messages before `end` from this source with this word."""
        positions = self._word_index.get((source, word), [])
        stop = bisect_left(positions, end)
        return positions[max(stop - count, 0) : stop]

    @cached_property
    def _word_index(self) -> dict[tuple[str, str], list[int]]:
        """Map each source (a role, or a call that succeeded) and word to positions. The word "" gives all."""
        index: dict[tuple[str, str], list[int]] = defaultdict(list)
        caller = Message(role="assistant")
        for position, message in enumerate(self._messages):
            caller = message if message.calls else caller
            texts = {str(message.role): decode_if_json(message.content)}
            if message.answers is not None and not failure_kind(message.content):
                call = caller.calls[message.answers]
                texts[f"call {call.name}"] = call.arguments
            for source, text in texts.items():
                for word in {"", *_json_words(text)}:
                    index[source, word].append(position)
        return index

    @cached_property
    def _call_groups(self) -> list[range]:
        """Return, for each message, the positions that must stay with it, as a call does with its results."""
        starts: list[int] = []
        caller = 0
        for position, message in enumerate(self._messages):
            caller = position if message.attempts_call else caller
            if message.role != "tool" or not starts:
                starts.append(position)
            while message.role == "tool" and starts[-1] > caller:
                starts.pop()
        groups = map(range, starts, [*starts[1:], len(self._messages)])
        return [group for group in groups for _ in group]


def _json_words(value: object) -> list[str]:
    """Return the lower-case words in a text, or in the values of JSON data."""
    return [word for _, leaf in leaves(value) for word in WORD.findall(str(leaf).casefold())]
