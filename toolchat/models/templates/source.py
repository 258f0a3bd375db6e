"""A chat template's Jinja source, rendered through its tokenizer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from typing import Any, Self

from jinja2 import TemplateError

from toolchat.formats.openai import as_prompt, message_rows, tool_row, without_reasoning
from toolchat.records import Json, Message, Tool

PRELUDES = files(__package__) / "preludes"
TAG = re.compile(r"<[^<>]+>")

_TAG_OR_CHARACTER = re.compile(f"{TAG.pattern}|.", re.DOTALL)
_REQUEST = Message(role="user", content="Go on.")


@dataclass(frozen=True)
class Template:
    tokenizer: Any
    source: str
    options: Json = field(default_factory=dict)
    """Values for the template's variables."""

    @classmethod
    def of(cls, tokenizer: Any) -> Self:
        """Return a tokenizer's template. If it has a second one for tools, they become one."""
        plain, with_tools = tokenizer.get_chat_template(), tokenizer.get_chat_template(tools=[])
        either = f"{{%- if tools -%}}{with_tools}{{%- else -%}}{plain}{{%- endif -%}}"
        return cls(tokenizer, plain if plain == with_tools else either)

    def with_prelude(self, name: str, **variables: object) -> Self:
        """Return the template with a prelude before it, which may read `variables`."""
        assignments = "".join(f"{{%- set {key} = {value!r} -%}}\n" for key, value in variables.items())
        prelude = (PRELUDES / f"{name}.jinja").read_text(encoding="utf-8")
        return self if prelude in self.source else replace(self, source=assignments + prelude + self.source)

    def source_with_options(self) -> str:
        """Return the source with the options as its defaults, for a caller that passes none."""
        defaults = "".join(
            f"{{%- set {name} = {name} if {name} is defined and {name} is not none else {value!r} -%}}\n"
            for name, value in self.options.items()
        )
        return defaults + self.source.removeprefix(defaults)

    def prompt(self, messages: Sequence[Message], tools: Sequence[Tool] = (), **options: Any) -> str:
        """Return the messages as text, up to where the assistant's next turn starts."""
        return self.render(_rows(messages), tools, add_generation_prompt=True, **options)

    def transcript(self, messages: Sequence[Message], tools: Sequence[Tool] = ()) -> str:
        """Return the messages as text, with no turn opened after them."""
        return self.render(_rows(messages), tools)

    def turn(self, reply: Message, tools: Sequence[Tool], following: Sequence[Message] = ()) -> str:
        """Return what the template writes after a prompt for this reply, and the messages that follow it.

        It is rendered after a fixed request, because templates rewrite a history as it grows."""
        opening, whole = self.prompt([_REQUEST], tools), self.transcript([_REQUEST, reply, *following], tools)
        opening, whole = (text.partition(_REQUEST.content)[2] for text in (opening, whole))
        # A prompt may end in a tag that a finished turn lacks: `<think>` and `<tool_call>` share no part.
        shared = 0
        for piece in _TAG_OR_CHARACTER.findall(opening):
            if not whole.startswith(piece, shared):
                break
            shared += len(piece)
        return whole[shared:]

    def render(self, rows: Sequence[Json], tools: Sequence[Tool] = (), **options: Any) -> str:
        """Return chat rows as text. Raises `TemplateError` if the template cannot render them."""
        offered = [tool_row(tool) for tool in tools] or None
        try:
            text = self.tokenizer.apply_chat_template(
                rows, offered, chat_template=self.source, tokenize=False, **(self.options | options)
            )
        except (TypeError, ValueError, LookupError, AttributeError) as error:  # A template is a program.
            raise TemplateError(str(error)) from error
        return str(text)

    def token_ids(self, text: str) -> list[int]:
        """Return a text's tokens. The template writes any BOS token, so the tokenizer adds none."""
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)


def _rows(messages: Sequence[Message]) -> list[Json]:
    return message_rows(as_prompt(without_reasoning(messages)), for_templates=True)
