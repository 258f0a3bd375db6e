"""Turn pairs into the network's training examples: each reply encoded once, batched by length."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from reward.features.table import Feature
from reward.model.scorer import RewardModel, Row
from reward.model.settings import RewardSettings
from reward.preferences import Preference
from toolchat.progress import track
from toolchat.records import Message

MAX_PAIRS_PER_EXAMPLE = 8
"""An example is read in one pass, so a case with more pairs makes several."""
_SMOOTHING = 20
_MAX_BOOST = 8
_CONFIDENCE_SCALE = 1.5
"""Under a token budget, this much more evidence margin makes a pair e times less likely to be drawn."""


class FeaturizedPair(NamedTuple):
    pair: Preference
    chosen: Sequence[Feature]
    rejected: Sequence[Feature]
    weight: float


class EncodedPair(NamedTuple):
    """A pair, as the positions of its two replies in an `EncodedExample`."""

    chosen: int
    rejected: int
    margin: float
    weight: float


@dataclass
class EncodedExample:
    """One case's encoded replies, their linear scores, and the pairs among them."""

    rows: list[Row] = field(default_factory=list)
    evidence: list[float] = field(default_factory=list)
    pairs: list[EncodedPair] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        """The number that the network reads."""
        return sum(map(len, {ids for row in self.rows for ids in row.sequences}))

    def add_row(self, row: Row, evidence: float) -> int:
        """Add an encoded reply unless it is there already, and return its position."""
        if (row, evidence) not in (known := list(zip(self.rows, self.evidence, strict=True))):
            self.rows.append(row)
            self.evidence.append(evidence)
            return len(known)
        return known.index((row, evidence))


def extract_features(pairs: Sequence[Preference]) -> list[FeaturizedPair]:
    """Return each pair with the features of both replies, and its training weight."""
    known: dict[tuple[Context, str], list[Feature]] = {}

    def features(context: Context, reply: Message) -> list[Feature]:
        if (key := (context, repr(reply))) not in known:
            known[key] = reply_features(context, reply)
        return known[key]

    return [
        FeaturizedPair(
            pair, features(pair.context, pair.chosen), features(pair.contexts[1], pair.rejected), weight
        )
        for pair, weight in zip(track(pairs, "checking replies"), _pair_weights(pairs), strict=True)
    ]


def encode_pairs(
    featurized: Sequence[FeaturizedPair], model: RewardModel, settings: RewardSettings, rng: Random
) -> tuple[list[EncodedExample], dict[str, int]]:
    """Return the network's training examples, and the number of pairs left out for each reason."""
    linear_scorer, encoder, budget = model.linear_scorer, model.encoder, settings.token_budget

    def sampling_key(candidate: FeaturizedPair) -> float:
        if candidate.pair.is_reviewed:
            return -math.inf
        # Which side the evidence prefers plays no part, or the network would learn to overturn it.
        confidence = abs(linear_scorer.score(candidate.chosen) - linear_scorer.score(candidate.rejected))
        return math.log(rng.expovariate(candidate.weight)) + confidence / _CONFIDENCE_SCALE

    examples: dict[tuple[Context, int], EncodedExample] = defaultdict(EncodedExample)
    pair_counts: Counter[Context] = Counter()
    left_out = dict.fromkeys(("reply_too_long", "same_tokens", "over_token_budget"), 0)
    taken, tokens = [], 0
    for pair, *features, _ in featurized if budget is None else sorted(featurized, key=sampling_key):
        if budget is not None and tokens >= budget:
            left_out["over_token_budget"] += 1
            continue
        chosen, rejected = map(encoder.encode, pair.contexts, (pair.chosen, pair.rejected))
        if not (chosen and rejected) or chosen == rejected:
            left_out["same_tokens" if chosen and rejected else "reply_too_long"] += 1
            continue
        example = examples[pair.context, pair_counts[pair.context] // MAX_PAIRS_PER_EXAMPLE]
        pair_counts[pair.context] += 1
        known = example.tokens
        taken.append(
            (pair, example, [*map(example.add_row, (chosen, rejected), map(linear_scorer.score, features))])
        )
        tokens += example.tokens - known
    for (pair, example, (first, second)), weight in zip(
        taken, _pair_weights([entry[0] for entry in taken]), strict=True
    ):
        example.pairs.append(EncodedPair(first, second, settings.margin * pair.gap, weight))
    return list(examples.values()), left_out


def _pair_weights(pairs: Sequence[Preference]) -> list[float]:
    """Return each pair's weight. Real mistakes weigh more where injected ones would drown them."""
    real = sum(pair.is_real for pair in pairs)
    boost = min(max((len(pairs) - real) / max(real, 1) / 2, 1), _MAX_BOOST)
    balanced = zip(pairs, _call_balancing_weights(pairs), strict=True)
    return [weight * (boost if pair.is_real else 1) for pair, weight in balanced]


def _call_balancing_weights(pairs: Sequence[Preference]) -> list[float]:
    """Return pair weights that even out how often the calling side wins. In logs it mostly loses."""
    directions = [pair.chosen.attempts_call - pair.rejected.attempts_call for pair in pairs]
    counts = Counter(directions)
    return [
        math.sqrt((counts[-direction] + _SMOOTHING) / (counts[direction] + _SMOOTHING))
        for direction in directions
    ]


def batch_examples(
    examples: Sequence[EncodedExample], size: int, rng: Random
) -> Iterator[list[EncodedExample]]:
    """Yield one epoch's shuffled batches of similar length. They do not depend on the number of ranks."""
    steps: list[list[EncodedExample]] = [[]]
    for example in sorted(
        examples, key=lambda example: max(row.length for row in example.rows) * rng.uniform(0.8, 1.2)
    ):
        if sum(len(example.pairs) for example in steps[-1]) >= size:
            steps.append([])
        steps[-1].append(example)
    yield from filter(None, rng.sample(steps, len(steps)))
