"""grade: score each reply against its case's reference, by rule."""

from collections import Counter

from loops.stages.stage import Output, Shard, Stage
from reward.grading import rules
from toolchat.progress import track
from toolchat.records import GradedReply, Reject, Reply, Ungraded


def grade(shard: Shard) -> Output:
    replies = shard.rows("sample", Reply)
    needed = {reply.case_id for reply in replies}
    cases = {case.id: case for case in shard.round.cases() if case.id in needed}
    results: list[GradedReply | Reject] = []
    student: Counter[str] = Counter()
    for reply in track(replies, "grading"):
        verdict = rules.grade(cases[reply.case_id], reply.message)
        if isinstance(verdict, Ungraded):
            results.append(Reject(id=reply.id, reason="ungraded", detail=verdict.reason))
            outcome = "ungraded"
        else:
            results.append(GradedReply(reply=reply, grade=verdict))
            outcome = "correct" if verdict.correct else "wrong"
        if reply.source == "student":
            student[outcome] += 1
    return Output(len(replies), results, facts={"student": student})


STAGE = Stage(
    "grade",
    grade,
    lambda round: [*round["verify"].shards(), *round["sample"].shards()],
    keys=(),
    sharded=True,
)
