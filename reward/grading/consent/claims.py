"""The three claims that the consent model tests against an exchange, worded as in its training."""

from typing import NamedTuple

from toolchat.text.words import gist, spaced

MAX_ANSWER_CHARACTERS = 1200
"""Of a longer answer the model reads only the two ends."""
_QUESTION_CHARACTERS = 1200
_CLOSING_CHARACTERS = 400
_DESCRIPTION_WORDS = 16


class Claim(NamedTuple):
    premise: str
    hypothesis: str


def user_agrees(question: str, answer: str) -> Claim:
    """Return the claim that the user agrees. A yes or a waiver entails it, and a no contradicts it."""
    return Claim(
        _format_exchange(_shortened(question, _CLOSING_CHARACTERS), answer), "The user gives the go-ahead."
    )


def action_is(question: str, answer: str, tool_name: str, description: str) -> Claim:
    """Return the claim that the exchange is about this tool. One about another tool contradicts it."""
    action = ". ".join(filter(None, [spaced(tool_name), gist(description, _DESCRIPTION_WORDS)]))
    return Claim(_format_exchange(question, answer), f"The action is: {action}")


def value_is(question: str, answer: str, argument: str, value: object) -> Claim:
    """Return the claim that the exchange gives the argument this value. Another value contradicts it."""
    return Claim(_format_exchange(question, answer), f"The {spaced(argument)} is {value!s:.100}.")


def _format_exchange(question: str, answer: str) -> str:
    turns = {
        "Assistant": _shortened(question, _QUESTION_CHARACTERS),
        "User": _shortened(answer, MAX_ANSWER_CHARACTERS),
    }
    return " ".join(f"{speaker}: {text}" for speaker, text in turns.items() if text)


def _shortened(text: str, limit: int) -> str:
    """Cut the middle out of a long text. Its subject tends to come first, and its point last."""
    text = " ".join(text.split())
    return text if len(text) <= limit else f"{text[: limit // 3]} … {text[-2 * limit // 3 :]}"
