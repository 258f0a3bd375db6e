"""Whether two free texts say the same: by their facts and words first, then by an entailment model."""

import re
from functools import cache, lru_cache
from typing import Any, Literal

from reward.grading.facts import facts_missing_from, facts_of
from reward.grading.grounding.text import normalize_text
from reward.grading.prose import content_words, count_negations, is_english
from toolchat.errors import InputError
from toolchat.records import Json
from toolchat.text.words import split_words

Likeness = Literal["same", "different", "unsure"]

ENTAILS, CONTRADICTS, UNRELATED = 0.9, 0.9, 0.05
MAX_CHARACTERS = 1000
"""Beyond this, the model would not read both texts to their ends."""

_FREE_TEXT_NAMES = set(
    """body message msg text content query q search keywords description comment note notes subject summary
    prompt question reason feedback caption""".split()
)
_CODE = re.compile(
    r"(?i)[=*;<>{}|\\`]|://|^\s*(?:select|insert|update|delete)\b.*\b(?:from|into|set)\b|^\S*[/_]\S*$"
)
_PLEASANTRIES = re.compile(
    r"^(?:(?:[Hh]i|[Hh]ello|[Hh]ey|[Dd]ear)(?: [A-Z]\w*| team| there| all)?[,!:.] )"
    r"|(?<=[.!?,]) (?i:thanks|thank you|sorry|cheers|(?:best |kind )?regards|best)[.!,]?$"
)
_NAME = re.compile(r"(?<=[^.!?] )[A-Z][a-z]+")
_ARTICLES = {"a", "an", "the"}


def is_free_text(name: str, schema: Json, text: str) -> bool:
    """Whether an argument is text that the assistant words itself, such as a message or a search phrase."""
    is_constrained = any(keyword in schema for keyword in ("enum", "const", "pattern", "format"))
    return (
        not is_constrained
        and not _FREE_TEXT_NAMES.isdisjoint(split_words(name)[-1:])
        and not _CODE.search(text)
    )


def greeted_name(text: str) -> str | None:
    """Return the name in a text's opening greeting, such as "Hi Anna,", or None."""
    greeting = _PLEASANTRIES.match(normalize_text(text))
    return next(iter(_NAME.findall(greeting[0])), None) if greeting else None


def has_same_words(first: str, second: str) -> bool:
    """Whether two texts are equal apart from case, articles and punctuation."""
    return _comparable_words(first) == _comparable_words(second)


@lru_cache(maxsize=1024)
def compare_meaning(first: str, second: str, model: str | None) -> Likeness:
    if has_same_words(first, second):
        return "same"
    lost, gained = facts_missing_from(facts_of(first), second), facts_missing_from(facts_of(second), first)
    if lost or gained:
        return "different" if lost and gained else "unsure"
    if _symbols(first) != _symbols(second):
        return "unsure"
    first, second = (_PLEASANTRIES.sub("", normalize_text(text)) for text in (first, second))
    if has_same_words(first, second):
        return "same"
    is_readable = all(0 < len(text) <= MAX_CHARACTERS and is_english(text) for text in (first, second))
    if not (model and is_readable and (network := _entailment_model(model))):
        return "unsure"

    labels = {label.lower(): at for at, label in network.model.config.id2label.items()}
    chances = network.predict([(first, second), (second, first)], apply_softmax=True, show_progress_bar=False)
    entails, contradicts = chances[:, labels["entailment"]], chances[:, labels["contradiction"]]
    if contradicts.min() >= CONTRADICTS or entails.max() < UNRELATED:
        return "different"
    # A small model overlooks a changed name or a dropped "not", and takes a near word for a synonym.
    is_safe = count_negations(first) == count_negations(second) and _have_same_proper_names(first, second)
    return (
        "same"
        if is_safe and not _differ_in_one_word(first, second) and entails.min() >= ENTAILS
        else "unsure"
    )


def check_entailment_model(name: str) -> None:
    """Raise `InputError` unless this model is available and has NLI labels."""
    from transformers import AutoConfig

    from toolchat.models.availability import check_model

    place = "grading.entailment_model"
    check_model(name, place)
    labels = {label.lower() for label in (AutoConfig.from_pretrained(name).id2label or {}).values()}
    if not labels >= {"entailment", "contradiction"}:
        raise InputError(place, f"{name} has no labels for entailment", "Name a model trained on NLI.")


def release_entailment_model() -> None:
    _entailment_model.cache_clear()


@cache
def _entailment_model(name: str) -> Any:
    """Load the entailment model on first use. If it is unavailable, warn and return None."""
    from toolchat.progress import console

    try:
        check_entailment_model(name)
    except InputError as error:
        console.print(f"{error} Until then, free text that differs is undecided.")
        return None
    from sentence_transformers import CrossEncoder

    from toolchat.models.client import unload_chat_model
    from toolchat.models.hardware import device

    unload_chat_model()
    return CrossEncoder(name, device=device().type)


def _comparable_words(text: str) -> list[str]:
    """Return a text's words and symbols in lower case, without articles or punctuation."""
    tokens = re.findall(
        r"-?\d+(?:[.,:]\d+)*|[^\W_]+|(?<= )-(?=\w)|[^\w\s.,!?:;'\"()\u3002\u3001-]",
        normalize_text(text).casefold(),
    )
    return [
        word
        for word, following in zip(tokens, [*tokens[1:], ""], strict=False)
        if word not in _ARTICLES or not following
    ]


def _symbols(text: str) -> set[str]:
    """Return a text's emoji, signs and search operators, which the entailment model ignores."""
    return {word for word in _comparable_words(text) if len(word) == 1 and not word.isalnum()}


def _differ_in_one_word(first: str, second: str) -> bool:
    ours, theirs = content_words(first), content_words(second)
    return len(ours) == len(theirs) and sum(map(str.__ne__, ours, theirs)) == 1 == len(
        set(ours) - set(theirs)
    )


def _have_same_proper_names(first: str, second: str) -> bool:
    pairs = ((first, second), (second, first))
    return all(name.lower() in other.lower() for text, other in pairs for name in _NAME.findall(text))
