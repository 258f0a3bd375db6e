"""Render cases as the student's prompts and completions, through its own chat template."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from transformers import AutoTokenizer

from loops.student.serving import TOOLS_PRELUDE
from toolchat.formats.openai import message_rows, tool_row, without_reasoning
from toolchat.models.chat import ModelSettings
from toolchat.records import Call, Case, Message, Tool

IGNORED = -100
"""The label of a token that is left out of the loss."""

_PROBE_TOOL = Tool(name="probe", description="Offered.", parameters={"type": "object", "properties": {}})
_PROBE = (
    Message(role="user", content="Hello."),
    Message(role="assistant", calls=(Call(name="probe", arguments={"value": "Called."}),)),
)


class TokenizedRow(NamedTuple):
    input_ids: list[int]
    labels: list[int]


class Renderer:
    """A student's tokenizer and chat template.

    A template that drops tools or calls would silently train on nothing, so it gets a prelude that adds them.
    """

    def __init__(self, student: ModelSettings) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(student.source)
        self._options = student.extra_body.get("chat_template_kwargs", {})
        rendered = self._apply_template(_PROBE, [_PROBE_TOOL])
        if not ("Offered." in rendered and "Called." in rendered):
            prelude = TOOLS_PRELUDE.read_text(encoding="utf-8")
            self.tokenizer.chat_template = prelude + self.tokenizer.get_chat_template()

    @property
    def sample_call(self) -> str:
        """Return an example tool call as this template writes it, to tell which parser reads it."""
        return self._render_reply(_PROBE[:1], [_PROBE_TOOL], _PROBE[1])

    def prompt(self, case: Case) -> str:
        return self._apply_template(case.prompt, case.tools, add_generation_prompt=True)

    def completion(self, case: Case, reply: Message) -> str:
        """Return the text of a reply to a case, through the token that ends the turn."""
        return self._render_reply(case.prompt, case.tools, reply)

    def token_ids(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)

    def tokenize_dialogue(self, cases: Sequence[Case]) -> list[TokenizedRow]:
        """Return SFT rows for one dialogue's turns, with a loss on the replies alone.

        Turns share a row as long as each prompt continues the text of the turn before.
        """
        rows: list[TokenizedRow] = []
        for case in cases:
            prompt = self.token_ids(self.prompt(case))
            reply = self.token_ids(self.completion(case, case.reference))
            continues_row = bool(rows) and prompt[: len(rows[-1].input_ids)] == rows[-1].input_ids
            earlier = rows.pop().labels if continues_row else []
            rows.append(
                TokenizedRow(prompt + reply, earlier + [IGNORED] * (len(prompt) - len(earlier)) + reply)
            )
        return rows

    def _render_reply(self, prompt: Sequence[Message], tools: Sequence[Tool], reply: Message) -> str:
        """Return the text that the template adds to the prompt for this reply."""
        whole = self._apply_template([*prompt, reply], tools)
        opening = self._apply_template(prompt, tools, add_generation_prompt=True)
        return whole.removeprefix(os.path.commonprefix([whole, opening])).rstrip()  # noqa: RUF071

    def _apply_template(self, messages: Sequence[Message], tools: Sequence[Tool], **options: Any) -> str:
        rows, offered = message_rows(without_reasoning(messages), for_templates=True), map(tool_row, tools)
        options |= self._options
        return str(self.tokenizer.apply_chat_template(rows, list(offered) or None, tokenize=False, **options))
