"""Identifiers and API prose as plain words."""

import re
from collections.abc import Sequence
from functools import lru_cache

import inflection

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MARKUP = re.compile(r"</?(?:br|p|b|i|em|strong|code|a|ul|li)\b[^<>]*>|\*\*|`")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z_*])")
_MAX_CACHED = 80


def split_words(identifier: str) -> list[str]:
    """`listOpenPRs`, `list-open-prs` and `List_Open_Prs` all give list, open, prs."""
    return list(_cached_words(identifier) if len(identifier) <= _MAX_CACHED else _words(identifier))


def _words(identifier: str) -> list[str]:
    identifier = re.sub(r"(?<=[A-Z]{2})s(?![a-z])", "S", identifier)
    return re.findall(r"[^\W_]+", inflection.underscore(identifier))


_cached_words = lru_cache(maxsize=2**15)(_words)


def spaced(identifier: str) -> str:
    return " ".join(split_words(identifier))


def sentences(description: str) -> list[str]:
    """The sentences of a description, without its Markdown and HTML."""
    plain = _MARKUP.sub("", _LINK.sub(r"\1", description).replace("<br", " <br"))
    return [sentence for sentence in _SENTENCE_END.split(" ".join(plain.split())) if sentence]


def gist(description: str, max_words: int = 24) -> str:
    """The opening sentences that fit in `max_words`. A first sentence that does not fit is cut."""
    words: list[str] = []
    for sentence in sentences(description):
        if words and len(words) + len(sentence.split()) > max_words:
            break
        words += sentence.split()
    return " ".join(words[:max_words])


def join_and(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
