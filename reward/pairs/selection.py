"""Stratified sampling of pairs, after ToolRM: round-robin over groups by source, model and score gap."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from reward.pairs.candidates import GradedCase, candidate_pairs, complexity
from reward.pairs.settings import PairSettings
from reward.pairs.shortcuts import Cue, CueDirection, main_cue_direction
from toolchat.identity import content_id
from toolchat.records import Pair, Reject

GAP_BINS = 10
MIN_FAULT_CAP = 10
"""A fault may always have this many pairs, since so few cannot dominate."""
MAX_IMBALANCE, IMBALANCE_SLACK = 0.04, 3
"""How much more often a cue may point one way than the other: a share of its pairs, plus a few."""

_EMPHASIS = {
    "wrong_tool": 6,
    "wrong_value": 6,
    "needless_call": 3,
    "needless_question": 2,
    "needless_refusal": 2,
    "missed_question": 0.3,
    "missed_refusal": 0.3,
    "unsupported_answer": 0.5,
    "empty_reply": 0.1,
}
"""Sampling weights, 1 by default. Real models mostly pick the wrong tool or value."""


class _PairTraits(NamedTuple):
    source: str
    author: str
    gap_bin: int
    fault: str
    direction: CueDirection
    is_filler: bool


class _Candidate(NamedTuple):
    """The little that sampling needs to know of a pair. A large round has millions."""

    id: str
    case_id: str
    complexity: int
    traits: _PairTraits


_Group = dict[tuple[str, CueDirection], list[_Candidate]]
"""A stack for each fault and cue direction, with the most complex pair on top."""


def build_pairs(
    graded_cases: Callable[[], Iterable[GradedCase]],
    settings: PairSettings,
    seed: int,
    emphasis: Mapping[str, float] = {},
) -> Iterator[Pair | Reject]:
    """Yield a pair or a reject for every reply, sampled to balance faults, sources and shortcut cues.

    Real mistakes and faults in focus go first, and other injected ones fill up. The cases are read twice: to
    sample, and to build the sampled pairs.
    """
    pool = list(_list_candidates(graded_cases(), settings))
    sampler = _PairSampler(settings, _fault_cap(pool, settings), emphasis)
    for is_filler in (False, True):
        tier = (candidate for candidate in pool if candidate.traits.is_filler == is_filler)
        sampler.take_round_robin(_stratify(tier, seed), is_filler)
    for result in (
        outcome for graded_case in graded_cases() for outcome in candidate_pairs(graded_case, settings)
    ):
        if isinstance(result, Pair) and result.id not in sampler.taken:
            result = Reject(id=result.rejected.id, reason=sampler.reject_reason(result))
        yield result


def _list_candidates(graded_cases: Iterable[GradedCase], settings: PairSettings) -> Iterator[_Candidate]:
    """Yield a small summary of every pair that the cases could give."""
    interned: dict[_PairTraits, _PairTraits] = {}  # One copy of each.
    for graded_case in graded_cases:
        case, size = graded_case.case, complexity(graded_case.case)
        for pair in (
            outcome for outcome in candidate_pairs(graded_case, settings) if isinstance(outcome, Pair)
        ):
            is_injected, fault = pair.rejected.source == "injected", pair.faults[0]
            traits = _PairTraits(
                graded_case.source,
                author="" if is_injected else pair.rejected.author,
                gap_bin=min(int(pair.gap * GAP_BINS), GAP_BINS - 1),
                fault=fault,
                direction=main_cue_direction(pair),
                is_filler=is_injected and fault not in graded_case.focus,
            )
            yield _Candidate(pair.id, case.id, size, interned.setdefault(traits, traits))


class _PairSampler:
    def __init__(self, settings: PairSettings, fault_cap: int, emphasis: Mapping[str, float]) -> None:
        self.settings, self.fault_cap, self.emphasis = settings, fault_cap, emphasis
        self.taken: set[str] = set()
        self.by_case: Counter[str] = Counter()
        self.by_fault: Counter[str] = Counter()
        self.by_direction: Counter[CueDirection] = Counter()

    def take_round_robin(self, groups: Sequence[_Group], is_filler: bool) -> None:
        """Take a pair from each group in turn until none can give one, so small groups are used whole."""
        while sum(self._take_from(group, is_filler) for group in groups):
            pass

    def reject_reason(self, pair: Pair) -> str:
        if self.by_case[pair.case.id] == self.settings.per_case:
            return "case_has_enough"
        if self.by_fault[pair.faults[0]] == self.fault_cap:
            return "fault_has_enough"
        return "limit_reached" if len(self.taken) == self.settings.limit else "adds_shortcut"

    def _take_from(self, group: _Group, is_filler: bool) -> bool:
        """Take the group's next pair that the caps allow, and return whether there was one."""

        def usage(key: tuple[str, CueDirection]) -> tuple[float, int]:
            weight = _EMPHASIS.get(key[0], 1) * self.emphasis.get(key[0], 1)
            share = self.by_fault[key[0]] / weight if is_filler else 0
            return share, -group[key][-1].complexity

        for key, stack in list(group.items()):
            while stack and self.by_case[stack[-1].case_id] == self.settings.per_case:
                stack.pop()
            if not stack or self.by_fault[key[0]] == self.fault_cap:
                del group[key]
        allowed = [key for key in group if not (is_filler and self._is_imbalanced(*key[1]))]
        if not allowed or len(self.taken) == self.settings.limit:
            return False
        fault, direction = min(allowed, key=usage)
        candidate = group[fault, direction].pop()
        self.taken.add(candidate.id)
        self.by_case[candidate.case_id] += 1
        self.by_fault[fault] += 1
        self.by_direction[direction] += 1
        return True

    def _is_imbalanced(self, cue: Cue, sign: int) -> bool:
        """Whether this cue already points in this direction too much more often than in the other."""
        same, opposite = (self.by_direction[CueDirection(cue, side)] for side in (sign, -sign))
        return same - opposite >= IMBALANCE_SLACK + MAX_IMBALANCE * (same + opposite)


def _stratify(pool: Iterable[_Candidate], seed: int) -> list[_Group]:
    """Group candidates by source, model and gap bin, smallest group first."""
    groups: dict[tuple[str, str, int], _Group] = defaultdict(lambda: defaultdict(list))
    for candidate in sorted(
        pool, key=lambda candidate: (candidate.complexity, content_id(seed, candidate.id))
    ):
        traits = candidate.traits
        groups[traits.source, traits.author, traits.gap_bin][traits.fault, traits.direction].append(candidate)
    return sorted(groups.values(), key=lambda group: sum(map(len, group.values())))


def _fault_cap(pool: Sequence[_Candidate], settings: PairSettings) -> int:
    """Return the most pairs that one fault may have, so that it stays within `max_fault_share`."""
    usable, room = Counter[str](), 0
    for _, own in groupby(pool, lambda candidate: candidate.case_id):
        faults = Counter(candidate.traits.fault for candidate in own)
        usable.update({fault: min(count, settings.per_case) for fault, count in faults.items()})
        room += min(faults.total(), settings.per_case)
    supply = sorted(usable.values(), reverse=True)
    if len(supply) < 2 or settings.max_fault_share == 1:
        return len(pool)
    room = min(room, settings.limit or room)
    # Each cut lowers the total, and so the cap. With few faults, it stops at the runner-up.
    cap = int(settings.max_fault_share * room)
    while cap > supply[1] and cap > settings.max_fault_share * sum(min(count, cap) for count in supply):
        cap -= 1
    return max(cap, MIN_FAULT_CAP)
