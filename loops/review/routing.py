"""Which cases are worth a person's time: a random audit, and then the most doubtful."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import groupby, islice
from operator import itemgetter
from random import Random

from loops.review.candidates import ReviewCandidates, injected_pair
from loops.review.cases import HardCase, Reason
from reward.faults.table import FAULT_NAMED, inject_faults
from synth.phrasing.assistant import AssistantLines
from synth.verification.overlap import Wordings
from toolchat.records import Case, Dialogue, Message, Pair
from toolchat.text.words import split_words

NEAR_DUPLICATE = 0.6
_WORTH: dict[Reason, float] = {
    "label_overturned": 5,  # The data has been changed on a model's word.
    "label_unsure": 4,
    "judge_flips": 4,
    "model_disagrees": 3,
    "filtered_by_model": 3,
    "destructive_call": 2,
    "no_reply_right": 1.5,
    "small_margin": 1.5,
}


class ReviewSelector:
    """Over a whole run, it asks about a dialogue once."""

    def __init__(
        self, round: int, dialogue_named: Callable[[str], Dialogue], earlier: Iterable[HardCase]
    ) -> None:
        self._round, self._dialogue_named = round, dialogue_named
        self._asked: set[str] = set()
        self._wordings = Wordings(NEAR_DUPLICATE)
        for each in earlier:
            self._note(each.case)

    def audit(self, cases: Iterable[Case], pairs: Iterable[Pair], count: int, rng: Random) -> list[HardCase]:
        """Draw it first. Any other choice among the cases would bias the estimate."""
        lots = ((rng.random(), case) for case in cases)
        firsts = (min(own, key=itemgetter(0)) for _, own in groupby(lots, lambda lot: lot[1].dialogue_id))
        open_lots = (lot for lot in firsts if not self._was_asked(lot[1]))
        drawn = [case for _, case in nsmallest(count, open_lots, key=itemgetter(0))]
        by_case: dict[str, list[Pair]] = {case.id: [] for case in drawn}
        for pair in (each for each in pairs if each.case.id in by_case):
            by_case[pair.case.id].append(pair)
        return [
            self._take(rng.choice(by_case[case.id] or injected_pairs(case, rng)), ["audit"]) for case in drawn
        ]

    def hardest(self, doubts: ReviewCandidates, count: int) -> list[HardCase]:
        return list(islice(self._by_worth(doubts), count))

    def _by_worth(self, doubts: ReviewCandidates) -> Iterator[HardCase]:
        """Reasons add up, and each is worth less with every case, so that none crowds out the rest."""
        worth: dict[str, dict[Reason, float]] = defaultdict(dict)
        pairs: dict[str, Pair] = {}
        for reason, full in _WORTH.items():
            ranks: dict[str, int] = {}
            for pair in doubts.get(reason, ()):
                rank = ranks.setdefault(pair.case.dialogue_id, len(ranks) + 1)
                worth[pair.id][reason] = full / math.sqrt(rank)
                pairs.setdefault(pair.id, pair)
        for pair in sorted(pairs.values(), key=lambda each: -sum(worth[each.id].values())):
            if not self._was_asked(pair.case) and _wording(pair.case) not in self._wordings:
                yield self._take(pair, list(worth[pair.id]))

    def _was_asked(self, case: Case) -> bool:
        repairs = self._dialogue_named(case.dialogue_id).provenance.repairs
        return not self._asked.isdisjoint([case.dialogue_id, *(each.dialogue_id for each in repairs)])

    def _take(self, pair: Pair, reasons: Sequence[Reason]) -> HardCase:
        self._note(pair.case)
        return HardCase(
            id=pair.id,
            round=self._round,
            reasons=tuple(reasons),
            dialogue=self._dialogue_named(pair.case.dialogue_id),
            turn=sum(message.is_target for message in pair.case.prompt),
            rival=pair.rejected,
            faults=pair.faults,
        )

    def _note(self, case: Case) -> None:
        self._asked.add(case.dialogue_id)
        self._wordings.add(_wording(case))


def injected_pairs(case: Case, rng: Random) -> list[Pair]:
    """Silence is the last resort. Only the label is under test, so any rival will do."""
    made = inject_faults(case, AssistantLines(), rng.getrandbits(31))
    spoken = [injected_pair(case, fault, reply) for fault, reply in made if fault.name != "empty_reply"]
    return spoken or [injected_pair(case, FAULT_NAMED["empty_reply"], Message(role="assistant"))]


def _wording(case: Case) -> str:
    said = (
        word for message in case.prompt if message.role == "user" for word in split_words(message.content)
    )
    return " ".join([case.action, *said])
