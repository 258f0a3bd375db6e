"""How often a scorer prefers the chosen reply, beside two baselines that learn nothing."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reward.grading.checks import fits_schemas
from reward.model.view import Candidate
from toolchat.formats.replies import render_reply
from toolchat.records import Message, Pair, Record, Reject

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

BOOTSTRAP_SAMPLES = 1000


BASELINES: dict[str, Callable[[Pair, Message], float]] = {
    "length": lambda _, reply: len(render_reply(reply)),
    "schema_only": lambda pair, reply: fits_schemas(reply, pair.case.tools),
}


class MarginRow(Record):
    id: str
    margin: float


@dataclass(frozen=True)
class Margin:
    pair: Pair
    value: float
    """The chosen reply's score less the rejected reply's."""

    @property
    def credit(self) -> float:
        return 0.5 if self.value == 0 else float(self.value > 0)

    def row(self) -> MarginRow:
        return MarginRow(id=self.pair.id, margin=self.value)


class Accuracy(Record):
    accuracy: float
    """A tie earns half."""
    low: float
    high: float
    """A 95% bootstrap interval. Dialogues are resampled whole, since their pairs are not independent."""
    pairs: int


def model_margins(model: "RewardModel", pairs: Sequence[Pair]) -> tuple[list[Margin], list[Reject]]:
    sides = {(pair.case.id, "chosen"): (pair.case, pair.chosen) for pair in pairs}
    sides |= {(pair.case.id, pair.id): (pair.case, pair.rejected.message) for pair in pairs}
    candidates = [Candidate(case.tools, case.prompt, reply) for case, reply in sides.values()]
    scores = dict(zip(sides, model.score(candidates), strict=True))
    margins, rejects = [], []
    for pair in pairs:
        chosen, rejected = scores[pair.case.id, "chosen"], scores[pair.case.id, pair.id]
        if chosen is None or rejected is None:
            rejects.append(Reject(id=pair.id, reason="reply_too_long"))
        else:
            margins.append(Margin(pair, round(chosen - rejected, 4)))
    return margins, rejects


def baseline_margins(name: str, pairs: Sequence[Pair]) -> list[Margin]:
    score = BASELINES[name]
    return [Margin(pair, score(pair, pair.chosen) - score(pair, pair.rejected.message)) for pair in pairs]


def accuracy(margins: Sequence[Margin]) -> Accuracy:
    by_dialogue = defaultdict(list)
    for margin in margins:
        by_dialogue[margin.pair.case.dialogue_id].append(margin.credit)
    earned, counts = np.array([(sum(credits), len(credits)) for credits in by_dialogue.values()]).T
    draws = np.random.default_rng(0).integers(len(counts), size=(BOOTSTRAP_SAMPLES, len(counts)))
    low, high = np.percentile(earned[draws].sum(axis=1) / counts[draws].sum(axis=1), [2.5, 97.5])
    mean = earned.sum() / counts.sum()
    return Accuracy(accuracy=round(mean, 4), low=round(low, 4), high=round(high, 4), pairs=len(margins))


def accuracy_by(kind_of: Callable[[Pair], str], margins: Sequence[Margin]) -> dict[str, Accuracy]:
    by_kind = defaultdict(list)
    for margin in margins:
        by_kind[kind_of(margin.pair)].append(margin)
    return {kind: accuracy(by_kind[kind]) for kind in sorted(by_kind)}
