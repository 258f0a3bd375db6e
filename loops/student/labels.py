"""Token rows for SFT, with a loss on the assistant's turns alone."""

from collections.abc import Sequence
from typing import NamedTuple

from toolchat.models.chat_template import ChatTemplate
from toolchat.records import Case

IGNORED = -100
"""The label of a token that is left out of the loss."""


class TokenizedRow(NamedTuple):
    input_ids: list[int]
    labels: list[int]


def tokenize_dialogue(template: ChatTemplate, cases: Sequence[Case]) -> list[TokenizedRow]:
    """Return the rows for one dialogue's turns.

    Turns share a row as long as each prompt continues the text of the turn before.
    """
    rows: list[TokenizedRow] = []
    for case in cases:
        prompt, [reply] = template.tokenize(case.prompt, case.tools, [case.reference])
        continues_row = bool(rows) and prompt[: len(rows[-1].input_ids)] == rows[-1].input_ids
        earlier = rows.pop().labels if continues_row else []
        rows.append(TokenizedRow(prompt + reply, earlier + [IGNORED] * (len(prompt) - len(earlier)) + reply))
    return rows
