"""Identifiers and API prose as plain words."""

import re
from collections.abc import Sequence
from functools import lru_cache

import inflection

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MARKUP = re.compile(r"</?(?:br|p|b|i|em|strong|code|a|ul|li)\b[^<>]*>|\*\*|`")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z_*])")
_MAX_CACHED = 80
VERBS = frozenset(
    """accept activate add adjust analyze apply approve archive assign attach block book browse build buy
    calculate call cancel capture change charge check clear close compare complete compute confirm connect
    convert copy count create deactivate decline delete deploy dequeue describe disable download edit enable
    end erase escalate estimate export fetch file find finish flag follow forward generate get give grant
    import initiate insert invite issue join kick leave list load lock log look make mark merge modify move
    mute notify open pause pay pin place play post predict publish purchase purge query quote read record
    refund register reject release remove rename renew reopen replace reply report request reschedule reserve
    reset resolve restart restore resume retrieve retry return revoke roll rotate run save scale schedule
    search send set share ship show sign skip start stop submit subscribe suggest summarize suspend sync
    terminate track transfer translate trigger turn unarchive unfollow unlock unpin unsubscribe update upload
    validate verify view void write""".split()
)
"""Those that tools are named with."""


def split_words(identifier: str) -> list[str]:
    """Split an identifier into lower-case words: `listOpenPRs` and `list-open-prs` give list, open, prs."""
    return list(_cached_words(identifier) if len(identifier) <= _MAX_CACHED else _split_uncached(identifier))


def _split_uncached(identifier: str) -> list[str]:
    identifier = re.sub(r"(?<=[A-Z]{2})s(?![a-z])", "S", identifier)
    return re.findall(r"[^\W_]+", inflection.underscore(identifier))


_cached_words = lru_cache(maxsize=2**15)(_split_uncached)


def spaced(identifier: str) -> str:
    """Return an identifier as lower-case words with spaces between."""
    return " ".join(split_words(identifier))


def sentences(description: str) -> list[str]:
    """Return the sentences of a description, without its Markdown and HTML."""
    plain = _MARKUP.sub("", _LINK.sub(r"\1", description).replace("<br", " <br"))
    return [sentence for sentence in _SENTENCE_END.split(" ".join(plain.split())) if sentence]


def gist(description: str, max_words: int = 24) -> str:
    """Return the opening sentences that fit in `max_words`. A first sentence that does not fit is cut."""
    words: list[str] = []
    for sentence in sentences(description):
        if words and len(words) + len(sentence.split()) > max_words:
            break
        words += sentence.split()
    return " ".join(words[:max_words])


def join_and(items: Sequence[str]) -> str:
    """Return the items as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
