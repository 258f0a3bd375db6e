"""The tokens with which a chat template ends the assistant's turn."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from jinja2 import TemplateError

from toolchat.models.templates import probes
from toolchat.models.templates.source import Template
from toolchat.records import Message, Tool


class Endings(NamedTuple):
    of_text: str
    of_calls: str

    def split(self, template: Template, reply: Message, tools: Sequence[Tool]) -> tuple[str, str]:
        """Return a reply's text as the template writes it, and the token that ends it."""
        end, turn = self.of_calls if reply.calls else self.of_text, template.turn(reply, tools)
        text = turn.rpartition(end)[0] if end in turn else turn
        if early := next((token for token in self if token in text), None):
            raise TemplateError(f"the turn would end at {early}, before the reply does")
        return text, end


def find_endings(template: Template, declared: Collection[int]) -> Endings:
    """Return the tokens that end a turn. Those that the model declares as its ends are preferred."""
    tokens, tools = template.tokenizer.added_tokens_decoder, [probes.TOOL]

    def added_tokens_in(text: str) -> list[int]:
        return [token for token in template.token_ids(text) if token in tokens]

    def next_speaker(reply: Message, following: Message) -> list[int]:
        alone = template.turn(reply, tools)
        return added_tokens_in(template.turn(reply, tools, [following]).removeprefix(alone))[:1]

    after_text = added_tokens_in(template.turn(probes.ANSWER, tools).partition(probes.ANSWER.content)[2])
    if after_text:
        in_calls = added_tokens_in(template.turn(probes.ONE_CALL, tools))
    else:  # As in GLM's, a turn ends where the next speaker's token stands.
        after_text = next_speaker(probes.ANSWER, probes.REQUEST)
        in_calls = next_speaker(probes.ONE_CALL, probes.RESULTS[0])
    if not (after_text and in_calls):
        raise TemplateError("no special token ends the assistant's turn")
    of_text = next((token for token in after_text if token in declared), after_text[-1])
    of_calls = next((token for token in in_calls if token in (of_text, *declared)), in_calls[-1])
    return Endings(tokens[of_text].content, tokens[of_calls].content)
