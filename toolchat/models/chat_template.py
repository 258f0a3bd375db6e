"""The one renderer of a model's prompts and replies, for generation, training and serving."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from jinja2 import TemplateError

from toolchat.errors import InputError
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import parse_reply
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.models.templates import probes, thinking
from toolchat.models.templates.adaptation import adapt
from toolchat.models.templates.source import Template
from toolchat.records import Call, Json, Message, Tool


class ChatTemplate:
    """A model's tokenizer and chat template, made to show tools, calls and results, and no date.

    `tokenizer.chat_template` holds every change, so a saved tokenizer renders the same prompts anywhere.
    Only the worked examples, which show an untrained model a syntax that it does not know, stay outside it.
    A method raises `TemplateError` for messages that the template cannot render."""

    def __init__(
        self, settings: ModelSettings, place: str | None = None, *, for_training: bool = False
    ) -> None:
        """Load and probe the template. If it is unusable, raise an `InputError` that names `place`."""
        place = place or settings.model
        self.tokenizer: Any = _load_tokenizer(settings, place)
        declared = _declared_end_tokens(settings, self.tokenizer)
        asked = settings.extra_body.get("chat_template_kwargs") or {}
        if not isinstance(asked, dict):
            cause = "its extra_body.chat_template_kwargs is not a mapping"
            raise InputError(place, cause, "Write it as {enable_thinking: true}.")
        try:
            template = _configure(Template.of(self.tokenizer), asked)
            template, self.support, self._endings = adapt(template, declared)
        except TemplateError as error:
            cause = f"the chat template of {settings.model} cannot be used: {error}"
            raise InputError(place, cause, "Name another model, or a copy with another template.") from error
        self._template, self.options = template, template.options
        self.tokenizer.chat_template = template.source_with_options()
        written_ends = self.tokenizer.convert_tokens_to_ids(list(self._endings))
        self.end_tokens: list[int] = list(dict.fromkeys([*written_ends, *declared]))
        self.thinks = thinking.asks_for_thinking(asked) and thinking.has_switch(template)
        self._shows_examples = self.support == "tools" and not for_training
        self._opened_thought, _ = thinking.open_thought(template.prompt([probes.REQUEST]))

    def prompt(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> str:
        """Return the text that the model continues with its next turn. Earlier reasoning is left out."""
        if tools and self._shows_examples:
            return self._template.render(with_tools_as_text(messages, tools), add_generation_prompt=True)
        return self._template.prompt(messages, tools)

    def completion(self, messages: Sequence[Message], tools: Sequence[Tool], reply: Message) -> str:
        """Return what the model writes after `prompt` to give this reply, through its end token."""
        text, end = self._endings.split(self._template, reply, tools)
        if reply.calls and not reply.malformed and parse_reply(text, tools).calls != reply.calls:
            raise TemplateError("its calls would be read back as other calls")
        _, closing = thinking.open_thought(self.prompt(messages, tools)) if self.thinks else ("", "")
        is_closed = closing.strip() in text
        return text + end if is_closed else closing + text + end

    def token_ids(self, text: str) -> list[int]:
        """Return a text's tokens, with no BOS token besides the one that the template wrote."""
        return self._template.token_ids(text)

    def tokenize(
        self, messages: Sequence[Message], tools: Sequence[Tool], replies: Sequence[Message]
    ) -> tuple[list[int], list[list[int]]]:
        """Return the tokens of a prompt, and of each reply's completion of it."""
        prompt = self.prompt(messages, tools)
        prompt_ids, completions = self.token_ids(prompt), []
        for reply in replies:
            # Tokenized alone, a completion may gain a leading space. Together, a token may span both.
            text = self.completion(messages, tools, reply)
            whole = self.token_ids(prompt + text)
            is_split = whole[: len(prompt_ids)] == prompt_ids
            completions.append(whole[len(prompt_ids) :] if is_split else self.token_ids(text))
        return prompt_ids, completions

    def end_token_of(self, reply: Message) -> int:
        end = self._endings.of_calls if reply.calls else self._endings.of_text
        return int(self.tokenizer.convert_tokens_to_ids(end))

    def tokens_after_reply(self, messages: Sequence[Message], tools: Sequence[Tool]) -> list[int]:
        """Return the part of a prompt that follows the end token of its latest reply."""
        at = max(at for at, message in enumerate(messages) if message.role == "assistant")
        mark = f"mark{content_id(messages)}"
        calls = tuple(Call(name=call.name, arguments={}) for call in messages[at].calls)
        if calls:
            calls = (*calls[:-1], Call(name=calls[-1].name, arguments={"last": mark}))
        marked = Message(role="assistant", content="" if calls else mark, calls=calls)
        _, _, rest = self.prompt([*messages[:at], marked, *messages[at + 1 :]], tools).partition(mark)
        # With the tokens before it, the part gains no leading space.
        tokens = self.token_ids(rest)
        ends = [position for position, token in enumerate(tokens) if token in self.end_tokens]
        if not calls and tokens and tokens[0] in self.tokenizer.added_tokens_decoder and not ends:
            ends = [0]  # As gpt-oss's does, it ends an earlier turn with another token than the last.
        if not ends:
            raise TemplateError("it ends an earlier turn with no end token")
        return tokens[ends[0] + 1 :]

    def decode(self, tokens: Sequence[int]) -> str:
        """Return generated tokens as the text that `parse` takes."""
        return str(self.tokenizer.decode(list(takewhile(lambda token: token not in self.end_tokens, tokens))))

    def parse(self, text: str, tools: Sequence[Tool] = ()) -> Message:
        """Return the message in a generated text, decoded with its special tokens but not its end token."""
        return parse_reply(self._opened_thought + text, tools)


def _configure(template: Template, asked: Json) -> Template:
    """Return the template without its date and with the options for its thinking."""
    if "strftime_now" in template.source or "date_string" in template.source:
        template = template.with_prelude("date")
    template = thinking.with_closable_thought(template)
    # The options are saved with a student, so those that the template never reads are left out.
    read = {name: value for name, value in asked.items() if name.isidentifier() and name in template.source}
    switches = thinking.thinking_options(template, is_on=thinking.asks_for_thinking(asked))
    return replace(template, options=switches | read)


def _load_tokenizer(settings: ModelSettings, place: str) -> Any:
    from transformers import AutoTokenizer

    with suppress(OSError, ValueError):
        tokenizer: Any = AutoTokenizer.from_pretrained(settings.source)
        if tokenizer.get_chat_template():
            return tokenizer
    cause = f"{settings.model} has no tokenizer with a chat template"
    raise InputError(place, cause, "Name an instruction-tuned model.")


def _declared_end_tokens(settings: ModelSettings, tokenizer: Any) -> list[int]:
    """Return the tokens at which the model's generation config and its tokenizer say to stop."""
    from transformers import GenerationConfig

    ends = None
    with suppress(OSError):  # The file is optional.
        ends = GenerationConfig.from_pretrained(settings.source).eos_token_id
    listed = ends if isinstance(ends, list) else [ends]
    return [token for token in (*listed, tokenizer.eos_token_id) if token is not None]
