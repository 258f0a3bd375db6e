"""Candidates into a ranking, after ToolRerank: cut by familiarity, then order by hierarchy."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from retrieval.search.embedding import Vectors
from toolchat.records import Tool

SEEN_DEPTH, UNSEEN_DEPTH = 10, 50
"""An embedder ranks the tools it was tuned on well, so a cross-encoder gains little by looking deeper."""
LEVELLING = 0.7
"""How far each need's best tool is lifted towards every other need's. Small talk stays behind."""
WHOLE_WEIGHT = 0.5
"""Of the whole request's score, beside the best need's."""
GATHERING = 0.1
"""The lift for a parent's tools when all of the request points at it."""
SPREADING = 0.03
"""What a tool loses for each near copy from another parent that is already ranked."""
NEAR_COPY = 0.8


@dataclass(frozen=True)
class Candidates:
    tools: list[Tool]
    vectors: Vectors
    scores: Vectors
    """A row for the whole request, then one for each need. A column for each tool."""

    def levelled(self) -> Vectors:
        """Return the scores shifted so that each need's best tool is closer to every other need's."""
        levelled: Vectors = self.scores - LEVELLING * self.scores.max(axis=1, keepdims=True)
        return levelled

    def overall(self) -> Vectors:
        """Return each tool's final score: its best for any need, plus a share of the whole request's."""
        overall: Vectors = self.levelled().max(axis=0) + WHOLE_WEIGHT * self.scores[0]
        return overall


def shortlist(candidates: Candidates, seen: Collection[str]) -> list[int]:
    """Return the columns that are worth a cross-encoder's time."""
    ranked = np.argsort(-candidates.overall(), kind="stable")[:UNSEEN_DEPTH].tolist()
    return [
        column
        for rank, column in enumerate(ranked)
        if rank < SEEN_DEPTH or candidates.tools[column].name not in seen
    ]


def rerank(candidates: Candidates, k: int) -> list[tuple[Tool, float]]:
    """Return the best `k` tools with their scores, adjusted by the API that each belongs to.

    A request for one parent gathers that parent's tools. A request for several is spread over them."""
    parents = np.array([tool.parent or "" for tool in candidates.tools])
    shares = _parent_shares(candidates)
    scores = candidates.overall() + GATHERING * np.array([shares.get(parent, 0) for parent in parents])
    is_spread = len(shares) > 1
    ranking = []
    for _ in range(min(k, len(scores))):
        best = int(scores.argmax())
        ranking.append((candidates.tools[best], float(scores[best])))
        scores[best] = -np.inf
        if is_spread:
            similarities = np.einsum("td,d->t", candidates.vectors, candidates.vectors[best])
            scores -= SPREADING * ((similarities > NEAR_COPY) & (parents != parents[best]))
    return ranking


def _parent_shares(candidates: Candidates) -> dict[str, float]:
    """Return each parent's share of the request.

    The whole request and each need vote for their best tool's parent, as strongly as they match it."""
    strengths = candidates.scores.max(axis=1).clip(min=1e-6)
    shares: dict[str, float] = {}
    for column, share in zip(candidates.scores.argmax(axis=1), strengths / strengths.sum(), strict=True):
        if parent := candidates.tools[column].parent:
            shares[parent] = shares.get(parent, 0) + share
    return shares
