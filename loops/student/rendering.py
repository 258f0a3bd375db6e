"""Cases as the text that the student reads and writes, through its own chat template."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from transformers import AutoTokenizer

from loops.student.serving import TOOLS_PRELUDE
from toolchat.formats.openai import message_rows, tool_row, without_reasoning
from toolchat.models.chat import ModelSettings
from toolchat.records import Call, Case, Message, Tool

IGNORED = -100
"""The label of a token that bears no loss."""

_PROBE_TOOL = Tool(name="probe", description="Offered.", parameters={"type": "object", "properties": {}})
_PROBE = (
    Message(role="user", content="Hello."),
    Message(role="assistant", calls=(Call(name="probe", arguments={"value": "Called."}),)),
)


class TokenizedRow(NamedTuple):
    input_ids: list[int]
    labels: list[int]


class Renderer:
    """A template that drops tools or calls would train on nothing, with no error. It gets a prelude."""

    def __init__(self, student: ModelSettings) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(student.source)
        self._options = student.extra_body.get("chat_template_kwargs", {})
        probed = self._text(_PROBE, [_PROBE_TOOL])
        if not ("Offered." in probed and "Called." in probed):
            prelude = TOOLS_PRELUDE.read_text(encoding="utf-8")
            self.tokenizer.chat_template = prelude + self.tokenizer.get_chat_template()

    @property
    def sample_call(self) -> str:
        """How its template writes one."""
        return self._reply(_PROBE[:1], [_PROBE_TOOL], _PROBE[1])

    def prompt(self, case: Case) -> str:
        return self._text(case.prompt, case.tools, add_generation_prompt=True)

    def completion(self, case: Case, reply: Message) -> str:
        """Up to the token that ends the turn."""
        return self._reply(case.prompt, case.tools, reply)

    def tokens(self, text: str) -> list[int]:
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)

    def labelled(self, cases: Sequence[Case]) -> list[TokenizedRow]:
        """One dialogue's turns. They share a row while each prompt carries on from the last reply."""
        rows: list[TokenizedRow] = []
        for case in cases:
            prompt, reply = self.tokens(self.prompt(case)), self.tokens(self.completion(case, case.reference))
            carries_on = bool(rows) and prompt[: len(rows[-1].input_ids)] == rows[-1].input_ids
            earlier = rows.pop().labels if carries_on else []
            rows.append(
                TokenizedRow(prompt + reply, earlier + [IGNORED] * (len(prompt) - len(earlier)) + reply)
            )
        return rows

    def _reply(self, prompt: Sequence[Message], tools: Sequence[Tool], reply: Message) -> str:
        whole, opening = (
            self._text([*prompt, reply], tools),
            self._text(prompt, tools, add_generation_prompt=True),
        )
        return whole.removeprefix(os.path.commonprefix([whole, opening])).rstrip()  # noqa: RUF071

    def _text(self, messages: Sequence[Message], tools: Sequence[Tool], **options: Any) -> str:
        rows, offered = message_rows(without_reasoning(messages), for_templates=True), map(tool_row, tools)
        options |= self._options
        return str(self.tokenizer.apply_chat_template(rows, list(offered) or None, tokenize=False, **options))
