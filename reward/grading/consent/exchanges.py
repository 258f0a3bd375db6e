"""A conversation as the questions that the assistant put, each with the user's answer."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from toolchat.records import Message


class Exchange(NamedTuple):
    question: str
    """What the assistant said just before. It is empty where the user spoke first."""
    answer: str
    end: int
    """The position of the first message after the answer."""
    follows_result: bool

    @property
    def text(self) -> str:
        return f"{self.question}\n{self.answer}"


def latest_exchanges(prompt: Sequence[Message]) -> Iterator[Exchange]:
    """Yield the exchanges from the last one back. Messages in a row from one speaker count as one."""
    end = len(prompt)
    while end:
        answer_start = _start_of_turn(prompt, end, "user")
        if answer_start == end:
            end -= 1
            continue
        start = _start_of_turn(prompt, answer_start, "assistant")
        question = _join_contents(prompt[start:answer_start])
        answer = _join_contents(prompt[answer_start:end])
        yield Exchange(question, answer, end, follows_result=start > 0 and prompt[start - 1].role == "tool")
        end = start


def _start_of_turn(prompt: Sequence[Message], end: int, role: str) -> int:
    """Return the position where the run of this role's text messages that ends at `end` begins."""
    start = end
    while start and prompt[start - 1].role == role and not prompt[start - 1].calls:
        start -= 1
    return start


def _join_contents(messages: Sequence[Message]) -> str:
    return "\n".join(message.content for message in messages).strip()
