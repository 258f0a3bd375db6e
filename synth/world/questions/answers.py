"""An interview about one subject, and its checked outcome, which is kept with the world."""

import math
from collections.abc import Generator, Sequence
from typing import NamedTuple

from synth.prompts import few_shot_prompt
from toolchat.models.chat import ChatResult, Completion, Request, whole_reply
from toolchat.records import Json, Record

Interview = Generator[list[Request], list[ChatResult], Json]
"""Yields each round of questions, is sent their replies, and returns what it has learnt."""

YES_OR_NO = ("Yes", "No")
_LEAST_PROBABILITY = 1e-6


class Answer(Record):
    id: str
    """A digest of its subject's facts."""
    subject: str
    model: str
    learnt: Json


class Subject(NamedTuple):
    kind: str
    name: str
    facts: Json
    """What its interview reads. If they change, it is held again."""
    background: Json = {}
    """What it reads besides. A reworded tool is no reason to make all of an entity's records anew."""


def choice_request(
    question: str, instructions: str, choices: Sequence[str], examples: Sequence[tuple[str, str]] = ()
) -> Request:
    return Request(messages=few_shot_prompt(question, instructions, examples), choices=tuple(choices))


def json_request(
    question: str, instructions: str, schema: Json, examples: Sequence[tuple[str, str]] = (), seed: int = 0
) -> Request:
    """Return a request for JSON. Only one with a seed is sampled."""
    return Request(messages=few_shot_prompt(question, instructions, examples), json_schema=schema, seed=seed)


def log_odds_of_yes(result: ChatResult) -> float:
    """Return how far a reply leans to Yes. A bare word counts as sure, and any other reply is NaN."""
    if isinstance(result, Completion) and result.choice_probabilities:
        yes, no = result.choice_probabilities
    elif word := chosen(result, YES_OR_NO):
        yes, no = (float(word == choice) for choice in YES_OR_NO)
    else:
        return math.nan
    return math.log(max(yes, _LEAST_PROBABILITY) / max(no, _LEAST_PROBABILITY))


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
