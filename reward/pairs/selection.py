"""Which wrong replies become the rejected side of a pair."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from pydantic import Field

from toolchat.identity import content_id, seeded
from toolchat.records import Case, GradedReply, Pair, Reject, Settings

_EMPHASIS = {"wrong_tool": 6, "wrong_value": 3, "needless_question": 2, "needless_refusal": 2}
"""Real models mostly pick the wrong tool or value, and seldom break a schema. Other faults weigh 1."""


class PairSettings(Settings):
    per_case: int = Field(3, gt=0)


def build_pairs(
    cases: Iterable[Case], replies: Iterable[GradedReply], settings: PairSettings, seed: int
) -> Iterator[Pair | Reject]:
    """Every reply gives a pair or a reject. A student's mistakes go first, then the rarest faults so far."""
    by_case = defaultdict(list)
    for graded in replies:
        by_case[graded.reply.case_id].append(graded)
    used: Counter[str] = Counter()

    def priority(graded: GradedReply) -> tuple[bool, float]:
        fault = graded.reply.author
        return graded.reply.source != "student", used[fault] / _EMPHASIS.get(fault, 1)

    for case in cases:
        candidates = by_case[case.id]
        seeded(seed, "pair", case.id).shuffle(candidates)
        taken: set[str] = set()
        for graded in sorted(candidates, key=priority):
            reply, grade = graded.reply, graded.grade
            pair_id = content_id(case.id, reply.message)
            if grade.correct:
                yield Reject(id=reply.id, reason="correct_reply")
            elif pair_id in taken:
                yield Reject(id=reply.id, reason="duplicate")
            elif len(taken) == settings.per_case:
                yield Reject(id=reply.id, reason="case_has_enough")
            else:
                taken.add(pair_id)
                used[reply.author] += 1
                gap = round(1 - grade.score, 4)
                yield Pair(
                    id=pair_id, case=case, chosen=case.reference, rejected=reply, gap=gap, faults=grade.faults
                )
