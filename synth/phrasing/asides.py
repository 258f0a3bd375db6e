"""Exchanges that speak of a tool without wanting it called."""

from collections.abc import Mapping
from random import Random

from synth.phrasing.assistant import to_you
from synth.phrasing.details import Mention, details, label
from synth.phrasing.goals import goal
from synth.phrasing.user import task_phrase
from toolchat.records import Json, Tool
from toolchat.text.words import join_and

_CALLED_OFF = (
    "I was going to ask you to {}, but never mind.",
    "No need to {} after all, a colleague has dealt with it.",
    "Don't {} yet. I'll tell you when.",
    "I managed to {} myself earlier, so there's nothing for you to do. Thanks!",
)
_ACKNOWLEDGEMENTS = (
    "Understood, I'll leave it.",
    "No problem. Let me know if you need anything else.",
    "All right, I'll do nothing for now.",
)
_ENQUIRIES = (
    "What would you need from me to {}? Don't do it yet.",
    "Just so I know for later: what details do you need to {}?",
    "In general, what information does it take to {}?",
)


def aside(tool: Tool, arguments: Json, rng: Random, mentions: Mapping[str, Mention]) -> tuple[str, str]:
    """The user's message and the assistant's answer."""
    if rng.random() < 0.5:
        task, _ = task_phrase(tool, details(tool, arguments, rng, mentions), rng)
        return rng.choice(_CALLED_OFF).format(task), rng.choice(_ACKNOWLEDGEMENTS)
    task = goal(tool, rng)
    needs = join_and([f"the {label(tool, name)}" for name in tool.required if name in arguments])
    if not needs and mentions:
        needs = f"to know which {next(iter(mentions.values())).noun} you mean"
    answer = f"To {to_you(task)}, I need {needs}." if needs else "No details are required. Just say the word."
    return rng.choice(_ENQUIRIES).format(task), answer
