"""An interview about one subject, and its checked outcome, which is kept with the world."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from synth.prompts import few_shot_prompt
from toolchat.models.chat import ChatResult, Completion, Request, whole_reply
from toolchat.records import Json, Record

Interview = Generator[list[Request], list[ChatResult], Json]
"""Yields each round of questions, is sent their replies, and returns what it has learnt."""

YES_OR_NO = ("Yes", "No")


class Answer(Record):
    id: str
    """A digest of all that the questions were made from. If that changes, they are asked again."""
    subject: str
    model: str
    learnt: Json


class Subject(NamedTuple):
    kind: str
    name: str
    facts: Json
    """All that its interview may read."""


def choice_request(
    question: str, instructions: str, choices: Sequence[str], examples: Sequence[tuple[str, str]] = ()
) -> Request:
    return Request(messages=few_shot_prompt(question, instructions, examples), choices=tuple(choices))


def chosen(result: ChatResult, choices: Sequence[str], confidence: float = 0) -> str | None:
    """Return the choice that a reply makes, or None if it makes none, or is less sure than this."""
    if isinstance(result, Completion) and (odds := result.choice_probabilities):
        return choices[odds.index(max(odds))] if max(odds) >= confidence else None
    said = reply.content.strip().casefold() if (reply := whole_reply(result)) else ""
    return next(
        (choice for choice in sorted(choices, key=len, reverse=True) if said.startswith(choice.casefold())),
        None,
    )


def object_schema(properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
