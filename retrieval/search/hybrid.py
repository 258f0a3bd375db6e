"""Search for the tools that a request needs: by meaning and by words, for the whole and for each need."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from retrieval.search.embedding import Vectors
from retrieval.search.index import ToolIndex, tool_text
from retrieval.search.lexical import Bm25Index, interface_text, purpose_text
from retrieval.search.reranking import Candidates, rerank, shortlist
from retrieval.search.subqueries import split_needs
from toolchat.batching import batched
from toolchat.models.availability import check_model
from toolchat.records import Tool

POOL = 50
"""Candidates that each of FAISS and BM25 offers for each need."""
PURPOSE_WEIGHT, INTERFACE_WEIGHT = 0.3, 0.15
"""Of the two BM25 scores, each scaled to about 1, beside a cosine similarity."""
BM25_DAMPING = 2.0
"""Keeps a weak best match, such as one common word, from being scaled up to 1."""
CROSS_ENCODER_WEIGHT = 0.03
_REQUESTS_AT_ONCE = 256


@dataclass(frozen=True)
class Hit:
    tool: Tool
    score: float


class ToolSearch:
    def __init__(self, index: ToolIndex, cross_encoder: str | None = None) -> None:
        self.index, self._cross_encoder_name = index, cross_encoder
        if cross_encoder:
            check_model(cross_encoder, "the cross-encoder")
        self._tools = list(index.tools.values())
        self._purposes = Bm25Index(map(purpose_text, self._tools))
        self._interfaces = Bm25Index(map(interface_text, self._tools))

    def search_many(self, requests: Sequence[str], k: int = 10) -> Iterator[list[Hit]]:
        for batch in batched(map(queries_of, requests), _REQUESTS_AT_ONCE):
            vectors = iter(self.index.embedder.embed_requests([query for group in batch for query in group]))
            for queries in batch:
                yield self.search_embedded(queries, np.stack(list(islice(vectors, len(queries)))), k)

    def search_embedded(self, queries: Sequence[str], vectors: Vectors, k: int) -> list[Hit]:
        """Return the best `k` tools for one request, given its `queries_of` and a vector for each."""
        if not queries[0].strip():
            return []
        candidates = self._candidates(queries, vectors, max(POOL, k))
        if self._cross_encoder_name:
            candidates = self._rescore_with_cross_encoder(queries, candidates)
        return [Hit(tool, round(score, 4)) for tool, score in rerank(candidates, k)]

    def _candidates(self, queries: Sequence[str], vectors: Vectors, pool: int) -> Candidates:
        """Return the tools that FAISS or BM25 finds for any query, with their combined scores."""
        lexical = np.stack([self._lexical_scores(query) for query in queries])
        _, by_meaning = self.index.nearest(vectors, pool)
        by_words = [_best_rows(scores, pool) for scores in lexical]
        rows = np.unique(np.concatenate([by_meaning[by_meaning >= 0], *by_words]))
        tool_vectors = self.index.vectors[rows]
        # einsum stays on one thread. BLAS would wake its own, which then fight FAISS's for the cores.
        scores = np.einsum("qd,td->qt", vectors, tool_vectors) + lexical[:, rows]
        return Candidates([self._tools[row] for row in rows], tool_vectors, scores)

    def _lexical_scores(self, query: str) -> Vectors:
        purposes, interfaces = self._purposes.scores(query), self._interfaces.scores(query)
        purposes *= PURPOSE_WEIGHT / (purposes.max() + BM25_DAMPING)
        interfaces *= INTERFACE_WEIGHT / (interfaces.max() + BM25_DAMPING)
        return purposes + interfaces

    def _rescore_with_cross_encoder(self, queries: Sequence[str], candidates: Candidates) -> Candidates:
        """Add a cross-encoder's score to each short-listed tool, for the need that it best serves."""
        columns = shortlist(candidates, self.index.seen)
        needs = candidates.levelled().argmax(axis=0)[columns]
        pairs = [
            (queries[need], tool_text(candidates.tools[column]))
            for need, column in zip(needs, columns, strict=True)
        ]
        logits = np.asarray(self._cross_encoder.predict(pairs, activation_fn=lambda logits: logits))
        scores = candidates.scores.copy()
        scores[needs, columns] += CROSS_ENCODER_WEIGHT * (logits - logits.min())
        return Candidates(candidates.tools, candidates.vectors, scores)

    @cached_property
    def _cross_encoder(self) -> Any:
        from sentence_transformers import CrossEncoder

        from toolchat.models.hardware import device

        return CrossEncoder(self._cross_encoder_name, device=device().type)


def queries_of(request: str) -> list[str]:
    """Return the request itself, then its needs if it has several."""
    needs = split_needs(request)
    return [request, *needs] if len(needs) > 1 else [request]


def _best_rows(scores: Vectors, count: int) -> Any:
    """Return the rows of at most `count` of the highest scores, in no order."""
    # Most scores are zero, and so many ties would slow the partition down.
    rows = np.flatnonzero(scores > 0.25 * scores.max())
    return rows if len(rows) <= count else rows[np.argpartition(-scores[rows], count)[:count]]
