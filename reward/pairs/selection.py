"""Balanced sampling, after ToolRM: groups by source and score gap take turns to give a pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reward.pairs.candidates import Contest, candidates, complexity
from reward.pairs.settings import PairSettings
from reward.pairs.shortcuts import Cue, Lean, lean_of
from toolchat.identity import content_id
from toolchat.records import Pair, Reject

GAP_BINS = 10
MIN_FAULT_CAP = 10
"""So few pairs cannot dominate anything."""
MAX_LEAN, LEAN_SLACK = 0.04, 3
"""How much more often a cue may point one way than the other: a share of its pairs, plus a few."""

_EMPHASIS = {
    **{"wrong_tool": 6, "wrong_value": 6, "needless_call": 3, "needless_question": 2, "needless_refusal": 2},
    **{"missed_question": 0.3, "missed_refusal": 0.3, "unsupported_answer": 0.5, "empty_reply": 0.1},
}
"""Real models mostly pick the wrong tool or value, and seldom pretend or fall silent. Others weigh 1."""

_Group = dict[tuple[str, Lean], list[Pair]]
"""A stack for each fault and lean, with the most complex pair on top."""


def build_pairs(
    contests: Iterable[Contest], settings: PairSettings, seed: int, emphasis: Mapping[str, float] = {}
) -> Iterator[Pair | Reject]:
    """Every reply gives a pair or a reject. Real and focal mistakes go first. Fillers even out the cues."""
    offered: list[tuple[str, Pair]] = []
    fillers: set[str] = set()
    for contest in contests:
        for result in candidates(contest, settings):
            if isinstance(result, Reject):
                yield result
            else:
                offered.append((contest.source, result))
                if result.rejected.source == "injected" and result.faults[0] not in contest.focus:
                    fillers.add(result.id)
    draw = _Draw(settings, _fault_cap([pair for _, pair in offered], settings), emphasis)
    for is_filler in (False, True):
        tier = [each for each in offered if (each[1].id in fillers) == is_filler]
        draw.take_turns(_grouped(tier, seed), is_filler)
    for _, pair in offered:
        yield pair if pair.id in draw.taken else Reject(id=pair.rejected.id, reason=draw.why_not(pair))


class _Draw:
    def __init__(self, settings: PairSettings, fault_cap: int, emphasis: Mapping[str, float]) -> None:
        self.settings, self.fault_cap, self.emphasis = settings, fault_cap, emphasis
        self.taken: set[str] = set()
        self.by_case: Counter[str] = Counter()
        self.by_fault: Counter[str] = Counter()
        self.by_lean: Counter[Lean] = Counter()

    def take_turns(self, groups: Sequence[_Group], is_filler: bool) -> None:
        """Small groups are used up first, and the large ones share what room is left."""
        while sum(self._take_from(group, is_filler) for group in groups):
            pass

    def why_not(self, pair: Pair) -> str:
        if self.by_case[pair.case.id] == self.settings.per_case:
            return "case_has_enough"
        if self.by_fault[pair.faults[0]] == self.fault_cap:
            return "fault_has_enough"
        return "over_limit" if len(self.taken) == self.settings.limit else "adds_shortcut"

    def _take_from(self, group: _Group, is_filler: bool) -> bool:
        def usage(key: tuple[str, Lean]) -> tuple[float, int]:
            weight = _EMPHASIS.get(key[0], 1) * self.emphasis.get(key[0], 1)
            share = self.by_fault[key[0]] / weight if is_filler else 0
            return share, -complexity(group[key][-1].case)

        for key, stack in list(group.items()):
            while stack and self.by_case[stack[-1].case.id] == self.settings.per_case:
                stack.pop()
            if not stack or self.by_fault[key[0]] == self.fault_cap:
                del group[key]
        allowed = [key for key in group if not (is_filler and self._leans_too_far(*key[1]))]
        if not allowed or len(self.taken) == self.settings.limit:
            return False
        fault, lean = min(allowed, key=usage)
        pair = group[fault, lean].pop()
        self.taken.add(pair.id)
        self.by_case[pair.case.id] += 1
        self.by_fault[fault] += 1
        self.by_lean[lean] += 1
        return True

    def _leans_too_far(self, cue: Cue, sign: int) -> bool:
        same, opposite = self.by_lean[Lean(cue, sign)], self.by_lean[Lean(cue, -sign)]
        return same - opposite >= LEAN_SLACK + MAX_LEAN * (same + opposite)


def _grouped(offered: Sequence[tuple[str, Pair]], seed: int) -> list[_Group]:
    """Smallest first."""
    groups: dict[tuple[str, str, int], _Group] = defaultdict(lambda: defaultdict(list))
    for source, pair in sorted(
        offered, key=lambda each: (complexity(each[1].case), content_id(seed, each[1].id))
    ):
        author = "" if pair.rejected.source == "injected" else pair.rejected.author
        gap_bin = min(int(pair.gap * GAP_BINS), GAP_BINS - 1)
        groups[source, author, gap_bin][pair.faults[0], lean_of(pair)].append(pair)
    return sorted(groups.values(), key=lambda group: sum(map(len, group.values())))


def _fault_cap(pairs: Sequence[Pair], settings: PairSettings) -> int:
    """The most pairs that one fault may have, for its share of all that will be kept."""
    usable: Counter[str] = Counter()
    for (_, fault), count in Counter((pair.case.id, pair.faults[0]) for pair in pairs).items():
        usable[fault] += min(count, settings.per_case)
    supply = sorted(usable.values(), reverse=True)
    if len(supply) < 2 or settings.max_fault_share == 1:
        return len(pairs)
    room = sum(min(count, settings.per_case) for count in Counter(pair.case.id for pair in pairs).values())
    room = min(room, settings.limit or room)
    # Each cut lowers the total, and so the cap. With few faults, it stops at the runner-up.
    cap = int(settings.max_fault_share * room)
    while cap > supply[1] and cap > settings.max_fault_share * sum(min(count, cap) for count in supply):
        cap -= 1
    return max(cap, MIN_FAULT_CAP)
