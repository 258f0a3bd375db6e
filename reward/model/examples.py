"""Pairs as the network learns from them: each reply encoded once, in steps of cases of like length."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from reward.features.table import Feature
from reward.model.encoding import Encoded
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings
from reward.model.view import drop_tool_keywords
from reward.preferences import Preference
from toolchat.progress import track
from toolchat.records import Message

MAX_CONTRASTS = 8
"""A lesson is read in one pass, so a case with more pairs makes several."""
INDIRECT_SHARE = 0.6
_SMOOTHING = 20
_DOUBT_SCALE = 1.5
"""A pair that the evidence decides by this much more is e times less likely to be among a budget's."""


class FeaturizedPair(NamedTuple):
    pair: Preference
    chosen: Sequence[Feature]
    rejected: Sequence[Feature]
    weight: float


class Contrast(NamedTuple):
    """A pair, by its replies' positions in a lesson."""

    chosen: int
    rejected: int
    margin: float
    weight: float


@dataclass
class EncodedExample:
    """One case."""

    rows: list[Encoded] = field(default_factory=list)
    evidence: list[float] = field(default_factory=list)
    contrasts: list[Contrast] = field(default_factory=list)

    def position(self, row: Encoded, evidence: float) -> int:
        if (row, evidence) not in (known := list(zip(self.rows, self.evidence, strict=True))):
            self.rows.append(row)
            self.evidence.append(evidence)
            return len(known)
        return known.index((row, evidence))


def extract_features(pairs: Sequence[Preference]) -> list[FeaturizedPair]:
    known: dict[tuple[Context, str], list[Feature]] = {}

    def clues(context: Context, reply: Message) -> list[Feature]:
        if (key := (context, repr(reply))) not in known:
            known[key] = reply_features(context, reply)
        return known[key]

    return [
        FeaturizedPair(pair, clues(pair.context, pair.chosen), clues(pair.context, pair.rejected), weight)
        for pair, weight in zip(track(pairs, "checking replies"), _balanced(pairs), strict=True)
    ]


def prepare(
    studied: Sequence[FeaturizedPair], model: RewardModel, settings: RewardSettings, rng: Random
) -> tuple[list[EncodedExample], dict[str, int]]:
    """The lessons, and how many pairs the network does not get, by reason."""
    ranker, encoder, budget = model.ranker, model.encoder, settings.token_budget

    def wait(each: FeaturizedPair) -> float:
        if each.pair.is_reviewed:
            return -math.inf
        # Which side the evidence prefers plays no part, or the network would learn to overturn it.
        sureness = abs(ranker.score(each.chosen) - ranker.score(each.rejected))
        return math.log(rng.expovariate(each.weight)) + sureness / _DOUBT_SCALE

    lessons: dict[tuple[Context, int], EncodedExample] = defaultdict(EncodedExample)
    shown: dict[Context, Context] = {}
    seen: Counter[Context] = Counter()
    left_out = dict.fromkeys(("reply_too_long", "same_tokens", "over_token_budget"), 0)
    taken, tokens = [], 0
    for pair, *clues, _ in studied if budget is None else sorted(studied, key=wait):
        if budget is not None and tokens >= budget:
            left_out["over_token_budget"] += 1
            continue
        if pair.context not in shown:
            is_indirect = rng.random() < INDIRECT_SHARE
            shown[pair.context] = drop_tool_keywords(pair.context, rng) if is_indirect else pair.context
        chosen, rejected = (
            encoder.encode(shown[pair.context], side) for side in (pair.chosen, pair.rejected)
        )
        if not (chosen and rejected) or chosen == rejected:
            left_out["same_tokens" if chosen and rejected else "reply_too_long"] += 1
            continue
        lesson = lessons[pair.context, seen[pair.context] // MAX_CONTRASTS]
        seen[pair.context] += 1
        known = len(lesson.rows)
        taken.append((pair, lesson, [*map(lesson.position, (chosen, rejected), map(ranker.score, clues))]))
        tokens += sum(row.length for row in lesson.rows[known:])
    for (pair, lesson, (first, second)), weight in zip(
        taken, _balanced([each[0] for each in taken]), strict=True
    ):
        lesson.contrasts.append(Contrast(first, second, settings.margin * pair.gap, weight))
    return list(lessons.values()), left_out


def _balanced(pairs: Sequence[Preference]) -> list[float]:
    """Weights by which the side that calls wins half. In logs it mostly loses, and teaches not to call."""
    leans = [pair.chosen.attempts_call - pair.rejected.attempts_call for pair in pairs]
    counts = Counter(leans)
    return [math.sqrt((counts[-lean] + _SMOOTHING) / (counts[lean] + _SMOOTHING)) for lean in leans]


def steps_of(lessons: Sequence[EncodedExample], size: int, rng: Random) -> Iterator[list[EncodedExample]]:
    """One epoch. The order does not depend on the ranks, so neither does the result."""
    steps: list[list[EncodedExample]] = [[]]
    for lesson in sorted(
        lessons, key=lambda each: max(row.length for row in each.rows) * rng.uniform(0.8, 1.2)
    ):
        if sum(len(each.contrasts) for each in steps[-1]) >= size:
            steps.append([])
        steps[-1].append(lesson)
    yield from rng.sample(steps, len(steps))
