"""An episode as one row of tokens, in which only the agent's own count towards the loss."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from synth.episodes.model_agent import as_sent
from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Message, Tool


@dataclass
class EpisodeTokens:
    """Tokens are only ever appended. Rendered anew, an earlier reply may not be the one that was sampled."""

    template: ChatTemplate
    tools: Sequence[Tool]
    prompt: list[int] = field(default_factory=list)
    completion: list[int] = field(default_factory=list)
    """From the agent's first turn to its last, with the user's turns and the results between them."""
    mask: list[int] = field(default_factory=list)
    """For each of those, 1 if it is the agent's."""

    @classmethod
    def of(cls, template: ChatTemplate, messages: Sequence[Message], tools: Sequence[Tool]) -> Self:
        """Return the tokens of an episode that has been played."""
        tokens = cls(template, tools)
        for at, message in enumerate(messages):
            if message.role == "assistant":
                reply = template.completion(messages[:at], tools, message)
                tokens.add_turn(tokens.context_after(messages[:at]), template.token_ids(reply))
        return tokens

    def context_after(self, messages: Sequence[Message]) -> list[int]:
        """Return the tokens that the agent has yet to read before its next turn."""
        sent = list(map(as_sent, messages))
        if not self.prompt:
            return self.template.token_ids(self.template.prompt(sent, self.tools))
        return self.template.tokens_after_reply(sent, self.tools)

    def add_turn(self, context: list[int], reply: list[int]) -> None:
        if not self.prompt:
            self.prompt, context = context, []
        self.completion += [*context, *reply]
        self.mask += [0] * len(context) + [1] * len(reply)

    def __len__(self) -> int:
        return len(self.prompt) + len(self.completion)
