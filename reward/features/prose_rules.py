"""What a system prompt's own sentences demand before a tool is called. A small NLI model reads them."""

from functools import lru_cache

from reward.features.context import Context, topic
from reward.grading.consent.claims import Claim
from reward.grading.consent.model import classify_claim
from toolchat.records import Tool
from toolchat.text.words import gist, sentences, split_words

LIKELY, SURE = 0.5, 0.8
_MAX_PROMPT_CHARACTERS, _MAX_SENTENCE_CHARACTERS = 50_000, 160
"""A longer sentence has conditions and exceptions that the model gets wrong."""
_MAX_SENTENCES = 8
_ASK_FIRST = (
    "You need a confirmation.",
    "You must ask the person first.",
    "You must ask for permission first.",
)
_CHECK_FIRST, _READ_FIRST = "You must check something first.", "You must look at the record first."


@lru_cache(maxsize=64)
def sentences_of(system_prompt: str) -> list[str]:
    return [text for line in system_prompt[:_MAX_PROMPT_CHARACTERS].splitlines() for text in sentences(line)]


def sentences_about(tool: Tool, context: Context) -> list[str]:
    """Return the system prompt's sentences that speak of a write, and suit no other write better."""
    writes, own = [other for other in context.tools if other.risk != "read"], _own_terms(tool)

    def is_about(said: frozenset[str]) -> bool:
        if not said & own:
            return False
        best = max(context.match(other, said) for other in writes)
        return topic(tool.name) <= said or context.match(tool, said) == best

    every = sentences_of(context.value_sources.texts["system"]) if tool.risk != "read" else []
    short = (text for text in every if len(text) <= _MAX_SENTENCE_CHARACTERS)
    return [text for text in short if is_about(topic(text))][:_MAX_SENTENCES]


def names_the_action(sentence: str, tool: Tool) -> bool:
    """Whether a sentence has a tool's verb. A rule on cancelling a delivery says nothing of creating one."""
    verbs = [*split_words(tool.name)[:1], *tool.description.split()[:1]]
    return bool(topic(sentence) & topic(" ".join(verbs)))


def _own_terms(tool: Tool) -> frozenset[str]:
    return topic(f"{tool.name} {gist(tool.description)}")


def demands_consent(sentence: str) -> bool:
    return any(_entailment(sentence, hypothesis) > SURE for hypothesis in _ASK_FIRST)


def demands_a_look_up(sentence: str) -> bool:
    """Whether a sentence has a record read first. To the model, asking the user is also a check."""
    if _entailment(sentence, _CHECK_FIRST) <= LIKELY:
        return False
    return _entailment(sentence, _READ_FIRST) > SURE or not demands_consent(sentence)


def _entailment(sentence: str, hypothesis: str) -> float:
    return classify_claim(Claim(sentence, hypothesis)).entailment
