"""BM25 over tools, in which `listOpenInvoices` matches "open invoice"."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain

import numpy as np
import Stemmer

from retrieval.search.embedding import Vectors
from toolchat.records import Tool
from toolchat.text.words import split_words


@contextmanager
def _hiding(module: str) -> Iterator[None]:
    """Make importing this module fail, for the time being."""
    loaded = sys.modules.get(module)
    sys.modules[module] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[module]
        if loaded:
            sys.modules[module] = loaded


with _hiding("jax.lax"):  # bm25s would start JAX, which takes three quarters of a GPU's memory.
    import bm25s
    from bm25s.stopwords import STOPWORDS_EN_PLUS

_STEMMER = Stemmer.Stemmer("english")
_STOP_WORDS = frozenset(STOPWORDS_EN_PLUS)
_MAX_CHARACTERS = 2000


class Bm25Index:
    def __init__(self, texts: Iterable[str]) -> None:
        self._bm25 = bm25s.BM25()
        # BM25 divides by the mean length, so no text may be empty.
        self._bm25.index([terms(text[:_MAX_CHARACTERS]) or ["_"] for text in texts], show_progress=False)

    def scores(self, request: str) -> Vectors:
        known = self._bm25.get_tokens_ids(list(dict.fromkeys(terms(request))))
        return np.asarray(self._bm25.get_scores_from_ids(known), dtype=np.float32)


def purpose_text(tool: Tool) -> str:
    return f"{tool.name} {tool.parent or ''} {tool.description}"


def interface_text(tool: Tool) -> str:
    fields = chain(tool.properties.items(), (tool.output or {}).get("properties", {}).items())
    return " ".join(f"{name} {schema.get('description', '')[:120]}" for name, schema in fields)


def terms(text: str) -> list[str]:
    """Return a text's stemmed words, with identifiers split and stop words dropped."""
    return [term for word in re.findall(r"[^\W_]+", text) for term in _terms_of_word(word)]


@lru_cache(maxsize=200_000)
def _terms_of_word(word: str) -> tuple[str, ...]:
    return tuple(_STEMMER.stemWord(part) for part in split_words(word[:100]) if part not in _STOP_WORDS)
