"""Balanced sampling, after ToolRM: groups by source and score gap take turns to give a pair."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from reward.pairs.candidates import GradedCase, candidates, complexity
from reward.pairs.settings import PairSettings
from reward.pairs.shortcuts import Cue, CueDirection, main_cue_direction
from toolchat.identity import content_id
from toolchat.records import Pair, Reject

GAP_BINS = 10
MIN_FAULT_CAP = 10
"""So few pairs cannot dominate anything."""
MAX_LEAN, LEAN_SLACK = 0.04, 3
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
"""Real models mostly pick the wrong tool or value, and seldom pretend or fall silent. Others weigh 1."""


class _Kind(NamedTuple):
    source: str
    author: str
    gap_bin: int
    fault: str
    lean: CueDirection
    is_filler: bool


class _Offer(NamedTuple):
    """What the draw needs to know of a pair. A large round has millions."""

    id: str
    case_id: str
    complexity: int
    kind: _Kind


_Group = dict[tuple[str, CueDirection], list[_Offer]]
"""A stack for each fault and lean, with the most complex pair on top."""


def build_pairs(
    contests: Callable[[], Iterable[GradedCase]],
    settings: PairSettings,
    seed: int,
    emphasis: Mapping[str, float] = {},
) -> Iterator[Pair | Reject]:
    """Every reply gives a pair or a reject. Real and focal mistakes go first. Fillers even out the cues.
    The contests are read twice: for the draw, and for the pairs that it has picked."""
    offers = list(_offers(contests(), settings))
    draw = _Draw(settings, _fault_cap(offers, settings), emphasis)
    for is_filler in (False, True):
        tier = (each for each in offers if each.kind.is_filler == is_filler)
        draw.take_turns(_grouped(tier, seed), is_filler)
    for result in (each for contest in contests() for each in candidates(contest, settings)):
        if isinstance(result, Pair) and result.id not in draw.taken:
            result = Reject(id=result.rejected.id, reason=draw.why_not(result))
        yield result


def _offers(contests: Iterable[GradedCase], settings: PairSettings) -> Iterator[_Offer]:
    kinds: dict[_Kind, _Kind] = {}  # One copy of each.
    for contest in contests:
        case, size = contest.case, complexity(contest.case)
        for pair in (each for each in candidates(contest, settings) if isinstance(each, Pair)):
            is_injected, fault = pair.rejected.source == "injected", pair.faults[0]
            kind = _Kind(
                contest.source,
                author="" if is_injected else pair.rejected.author,
                gap_bin=min(int(pair.gap * GAP_BINS), GAP_BINS - 1),
                fault=fault,
                lean=main_cue_direction(pair),
                is_filler=is_injected and fault not in contest.focus,
            )
            yield _Offer(pair.id, case.id, size, kinds.setdefault(kind, kind))


class _Draw:
    def __init__(self, settings: PairSettings, fault_cap: int, emphasis: Mapping[str, float]) -> None:
        self.settings, self.fault_cap, self.emphasis = settings, fault_cap, emphasis
        self.taken: set[str] = set()
        self.by_case: Counter[str] = Counter()
        self.by_fault: Counter[str] = Counter()
        self.by_lean: Counter[CueDirection] = Counter()

    def take_turns(self, groups: Sequence[_Group], is_filler: bool) -> None:
        """Small groups are used up first, and the large ones share what room is left."""
        while sum(self._take_from(group, is_filler) for group in groups):
            pass

    def why_not(self, pair: Pair) -> str:
        if self.by_case[pair.case.id] == self.settings.per_case:
            return "case_has_enough"
        if self.by_fault[pair.faults[0]] == self.fault_cap:
            return "fault_has_enough"
        return "limit_reached" if len(self.taken) == self.settings.limit else "adds_shortcut"

    def _take_from(self, group: _Group, is_filler: bool) -> bool:
        def usage(key: tuple[str, CueDirection]) -> tuple[float, int]:
            weight = _EMPHASIS.get(key[0], 1) * self.emphasis.get(key[0], 1)
            share = self.by_fault[key[0]] / weight if is_filler else 0
            return share, -group[key][-1].complexity

        for key, stack in list(group.items()):
            while stack and self.by_case[stack[-1].case_id] == self.settings.per_case:
                stack.pop()
            if not stack or self.by_fault[key[0]] == self.fault_cap:
                del group[key]
        allowed = [key for key in group if not (is_filler and self._leans_too_far(*key[1]))]
        if not allowed or len(self.taken) == self.settings.limit:
            return False
        fault, lean = min(allowed, key=usage)
        offer = group[fault, lean].pop()
        self.taken.add(offer.id)
        self.by_case[offer.case_id] += 1
        self.by_fault[fault] += 1
        self.by_lean[lean] += 1
        return True

    def _leans_too_far(self, cue: Cue, sign: int) -> bool:
        same, opposite = self.by_lean[CueDirection(cue, sign)], self.by_lean[CueDirection(cue, -sign)]
        return same - opposite >= LEAN_SLACK + MAX_LEAN * (same + opposite)


def _grouped(offers: Iterable[_Offer], seed: int) -> list[_Group]:
    """Smallest first."""
    groups: dict[tuple[str, str, int], _Group] = defaultdict(lambda: defaultdict(list))
    for offer in sorted(offers, key=lambda each: (each.complexity, content_id(seed, each.id))):
        kind = offer.kind
        groups[kind.source, kind.author, kind.gap_bin][kind.fault, kind.lean].append(offer)
    return sorted(groups.values(), key=lambda group: sum(map(len, group.values())))


def _fault_cap(offers: Sequence[_Offer], settings: PairSettings) -> int:
    """The most pairs that one fault may have, for its share of all that will be kept."""
    usable, room = Counter[str](), 0
    for _, own in groupby(offers, lambda offer: offer.case_id):
        faults = Counter(offer.kind.fault for offer in own)
        usable.update({fault: min(count, settings.per_case) for fault, count in faults.items()})
        room += min(faults.total(), settings.per_case)
    supply = sorted(usable.values(), reverse=True)
    if len(supply) < 2 or settings.max_fault_share == 1:
        return len(offers)
    room = min(room, settings.limit or room)
    # Each cut lowers the total, and so the cap. With few faults, it stops at the runner-up.
    cap = int(settings.max_fault_share * room)
    while cap > supply[1] and cap > settings.max_fault_share * sum(min(count, cap) for count in supply):
        cap -= 1
    return max(cap, MIN_FAULT_CAP)
