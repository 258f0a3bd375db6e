"""What a system prompt's own sentences say that one turn may hold. A small NLI model reads them."""

from collections.abc import Sequence
from functools import lru_cache

from reward.features.context import topic
from reward.features.prose_rules import sentences_of
from reward.grading.consent.claims import Claim
from reward.grading.consent.model import classify_claim

_VERY_SURE = 0.9
_OF_TOOLS = topic("tool tools") | {"call"}
_OF_WORDS = topic("message reply respond response answer text say talk speak user customer")
_MAX_SENTENCES, _MAX_SENTENCE_CHARACTERS = 12, 200
_ONE_CALL = ("Only one tool call at a time is allowed.", "You must not make several tool calls at once.")
_CALL_ALONE = (
    "You cannot both send a message and call a tool at once.",
    "A message and a tool call must not go together.",
)
"""The model finds any one such claim in most prohibitions. It takes both."""


def against_parallel_calls(system_prompt: str) -> str | None:
    """Return the sentence that allows one call in a turn, if there is one."""
    return _sentence_that_says(system_prompt, _ONE_CALL, _OF_TOOLS)


def against_words_with_calls(system_prompt: str) -> str | None:
    """Return the sentence that forbids speaking and calling in one turn, if there is one."""
    return _sentence_that_says(system_prompt, _CALL_ALONE, _OF_WORDS)


@lru_cache(maxsize=64)
def _sentence_that_says(system_prompt: str, claims: Sequence[str], subject: frozenset[str]) -> str | None:
    """Return a sentence that entails these claims. Only those on tools and on this subject are read."""
    short = (text for text in sentences_of(system_prompt) if len(text) <= _MAX_SENTENCE_CHARACTERS)
    for sentence in [text for text in short if topic(text) & _OF_TOOLS and topic(text) & subject][
        :_MAX_SENTENCES
    ]:
        if all(classify_claim(Claim(sentence, claim)).entailment > _VERY_SURE for claim in claims):
            return sentence.lstrip("-*• ")
    return None
