"""A log's cases, with prompts of bounded length, so that labelling takes linear time and space."""

import json
from collections.abc import Iterable

from reward.shortening import WORD, PromptShortener
from toolchat.privacy.spelling import PlainText
from toolchat.records import Case, Dialogue, Message

FOR_MODELS, FOR_PEOPLE = 200, 24
"""How many of a long prompt's last messages are kept: to label and to train on, and to be read."""


class LogCases:
    """A dialogue's cases, made one at a time. Each has the id that it would have with its whole prompt."""

    def __init__(self, dialogue: Dialogue) -> None:
        self.dialogue, self.shortener = dialogue, PromptShortener(dialogue.messages, dialogue.tools)
        self.targets = [position for position, message in enumerate(dialogue.messages) if message.is_target]

    def logged(self, turn: int) -> Message:
        return self.dialogue.messages[self.targets[turn]]

    def case(self, turn: int, replies: Iterable[Message | None] = (), recent: int = FOR_MODELS) -> Case:
        """Return a turn's case, with a shortened prompt that keeps what `replies` may rest on."""
        dialogue, end = self.dialogue, self.targets[turn]
        following = (dialogue.messages[position] for position in range(end + 1, len(dialogue.messages)))
        return Case(
            id=f"{dialogue.id}-{turn}",
            dialogue_id=dialogue.id,
            split=dialogue.split,
            tools=dialogue.tools,
            prompt=tuple(self.shortener.prompt(end, filter(None, replies), recent)),
            reference=self.logged(turn),
            turn=dialogue.turns[turn],
            later=next((message.calls for message in following if message.role != "tool"), ()),
        )


def words_in(message: Message) -> list[str]:
    """Return all of a message's words in order: its role, its text and its calls."""
    calls = [json.dumps([call.name, call.arguments], ensure_ascii=False) for call in message.calls]
    texts = [message.role, message.content, *calls, *(call.raw for call in message.malformed)]
    return WORD.findall(PlainText("\n".join(texts)).text)
