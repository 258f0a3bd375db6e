"""Select the cases for human review: a random audit, and then the most doubtful."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import nsmallest
from itertools import groupby, islice
from operator import itemgetter
from random import Random

from loops.review.candidates import ReviewCandidates, injected_pair
from loops.review.cases import HardCase, Reason
from reward.faults.table import FAULT_NAMED, inject_faults
from synth.verification.overlap import NearDuplicateSet
from synth.wording.negatives import Negatives
from toolchat.records import Case, Dialogue, Message, Pair
from toolchat.text.words import split_words

NEAR_DUPLICATE = 0.6
_PRIORITY: dict[Reason, float] = {
    "label_overturned": 5,  # The data has been changed on a model's judgment alone.
    "label_doubted": 5,  # The dialogue is set aside until somebody looks.
    "label_unsure": 4,
    "judge_flips": 4,
    "model_disagrees": 3,
    "filtered_by_model": 3,
    "destructive_call": 2,
    "no_reply_right": 1.5,
    "small_margin": 1.5,
}


class ReviewSelector:
    """Selects each dialogue at most once in a whole run."""

    def __init__(
        self, round: int, dialogue_named: Callable[[str], Dialogue], earlier: Iterable[HardCase]
    ) -> None:
        self._round, self._dialogue_named = round, dialogue_named
        self._queued: set[str] = set()
        self._wordings = NearDuplicateSet(NEAR_DUPLICATE)
        for hard in earlier:
            self._remember(hard.case)

    def audit(self, cases: Iterable[Case], pairs: Iterable[Pair], count: int, rng: Random) -> list[HardCase]:
        """Select a uniformly random sample of cases, one to a dialogue, each with a rival reply.

        Call this before `hardest`: any other selection first would bias the audit's estimate.
        """
        draws = ((rng.random(), case) for case in cases)
        firsts = (
            min(group, key=itemgetter(0)) for _, group in groupby(draws, lambda draw: draw[1].dialogue_id)
        )
        open_draws = (draw for draw in firsts if not self._was_queued(draw[1]))
        drawn = [case for _, case in nsmallest(count, open_draws, key=itemgetter(0))]
        by_case: dict[str, list[Pair]] = {case.id: [] for case in drawn}
        for pair in (pair for pair in pairs if pair.case.id in by_case):
            by_case[pair.case.id].append(pair)
        return [
            self._select(rng.choice(by_case[case.id] or injected_pairs(case, rng)), ["audit"])
            for case in drawn
        ]

    def hardest(self, candidates: ReviewCandidates, count: int) -> list[HardCase]:
        """Select the `count` candidates of highest priority, skipping repeats and near-duplicates.

        A pair's reasons add up. Each reason's weight decays with rank, so that none crowds out the rest.
        """
        priority: dict[str, dict[Reason, float]] = defaultdict(dict)
        pairs: dict[str, Pair] = {}
        for reason, weight in _PRIORITY.items():
            ranks: dict[str, int] = {}
            for pair in candidates.get(reason, ()):
                rank = ranks.setdefault(pair.case.dialogue_id, len(ranks) + 1)
                priority[pair.id][reason] = weight / math.sqrt(rank)
                pairs.setdefault(pair.id, pair)
        ranked = sorted(pairs.values(), key=lambda pair: -sum(priority[pair.id].values()))
        # These are lazy, so that each selection rules out the pairs like it that follow.
        unqueued = (pair for pair in ranked if not self._was_queued(pair.case))
        novel = (pair for pair in unqueued if _request_text(pair.case) not in self._wordings)
        return [self._select(pair, list(priority[pair.id])) for pair in islice(novel, count)]

    def _was_queued(self, case: Case) -> bool:
        """Whether this case's dialogue, or one that it is a repair of, has been selected already."""
        repairs = self._dialogue_named(case.dialogue_id).provenance.repairs
        return not self._queued.isdisjoint([case.dialogue_id, *(repair.dialogue_id for repair in repairs)])

    def _select(self, pair: Pair, reasons: Sequence[Reason]) -> HardCase:
        """Return a pair as a hard case, and remember that its dialogue has been selected."""
        self._remember(pair.case)
        return HardCase(
            id=pair.id,
            round=self._round,
            reasons=tuple(reasons),
            dialogue=self._dialogue_named(pair.case.dialogue_id),
            turn=sum(message.is_target for message in pair.case.prompt),
            rival=pair.rejected,
            faults=pair.faults,
        )

    def _remember(self, case: Case) -> None:
        self._queued.add(case.dialogue_id)
        self._wordings.add(_request_text(case))


def injected_pairs(case: Case, rng: Random) -> list[Pair]:
    """Return pairs of the case's label and each injectable fault. An empty reply is the last resort."""
    injected = inject_faults(case, Negatives(), rng.getrandbits(31))
    non_empty = [
        injected_pair(case, fault, reply) for fault, reply in injected if fault.name != "empty_reply"
    ]
    return non_empty or [injected_pair(case, FAULT_NAMED["empty_reply"], Message(role="assistant"))]


def _request_text(case: Case) -> str:
    """Return a case's action and its user's words as one text, for finding near-duplicates."""
    words = (
        word for message in case.prompt if message.role == "user" for word in split_words(message.content)
    )
    return " ".join([case.action, *words])
