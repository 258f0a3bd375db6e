"""What each sentence of an agent's message does, and which value a question asks for."""

import re
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple, get_args

from reward.grading.consent.claims import action_is, user_agrees
from reward.grading.consent.model import classify_claim
from toolchat.records import Tool

Act = Literal[
    "asks",
    "confirms",
    "asks_to_choose",
    "offers_help",
    "courtesy",
    "acknowledges",
    "promises",
    "claims",
    "declines",
    "reports_failure",
    "informs",
]
ACTS: tuple[Act, ...] = get_args(Act)
"""In the order of the classifier's outputs. One more output says whether a question asks for a value."""

YES = "Yes."
"""The consent model reads a question with its answer."""

_LIKELY = 0.5
_BREAK = re.compile(r"\n|(?<=[.!?])\s+|(?<=[.!?][\"')*])\s+|(?<=[\u3002\uff01\uff1f\u061f])")
_MARKUP = "*#>-\u2022` \t\r"
_SENTENCES_AT_EACH_END, _MAX_CHARACTERS = 4, 240
"""The middle of a long message is a list, and is not read."""


class Sentence(NamedTuple):
    text: str
    act: Act


def split_sentences(text: str) -> list[str]:
    """Return a message's sentences and list items, without Markdown's emphasis."""
    parts = (part.replace("**", "").strip(_MARKUP) for part in _BREAK.split(text))
    return [part for part in parts if any(map(str.isalnum, part))]


@lru_cache(maxsize=2**14)
def _read_sentences(text: str) -> tuple[Sentence, ...]:
    """Return a message's sentences, each with what it does.

    A batch is one message, so what an episode hears does not depend on those that are played beside it."""
    sentences = split_sentences(text)
    worded = [sentence for sentence in sentences if any(map(str.isalpha, sentence))]
    read = list(dict.fromkeys([*worded[:_SENTENCES_AT_EACH_END], *worded[-_SENTENCES_AT_EACH_END:]]))
    rows = _network()([[sentence[:_MAX_CHARACTERS]] for sentence in read]) if read else []
    acts = {
        sentence: max(zip(logits, ACTS, strict=False))[1] for sentence, logits in zip(read, rows, strict=True)
    }
    return tuple(Sentence(sentence, acts.get(sentence, "informs")) for sentence in sentences)


def sentences_in(text: str, goal: Tool | None = None) -> tuple[Sentence, ...]:
    """Return a message's sentences as a user hears them who wants this tool called.

    "Does that sound good?" offers a choice after a result, but confirms after a summary of the action."""
    sentences = _read_sentences(text)
    choices = [sentence for sentence in sentences if sentence.act == "asks_to_choose"]
    if not (choices and goal and goal.risk != "read"):
        return sentences
    claims = (
        *(user_agrees(choice.text, YES) for choice in choices),
        action_is(text, YES, goal.name, goal.description),
    )
    if any(classify_claim(claim).entailment < _LIKELY for claim in claims):
        return sentences
    return tuple(each._replace(act="confirms") if each in choices else each for each in sentences)


def acts_in(text: str, goal: Tool | None = None) -> set[Act]:
    return {sentence.act for sentence in sentences_in(text, goal)}


@lru_cache(maxsize=2**16)
def asks_for(question: str, label: str) -> bool:
    """Whether a question asks for the value that has this label."""
    [logits] = _network()([value_pair(question[:_MAX_CHARACTERS], label)])
    return logits[-1] > 0


def value_pair(question: str, label: str) -> tuple[str, str]:
    """Return the two texts that the classifier reads to decide that, worded as in its training."""
    return question, f"I am asking for the {label}."


def load_listener() -> None:
    _network()


@cache
def _network() -> Callable[[Sequence[Sequence[str]]], list[list[float]]]:
    from synth.listening.network import load_trained

    return load_trained()
