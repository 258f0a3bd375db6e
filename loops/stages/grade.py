"""grade: score each reply against its case's reference, by rule, and by the judge where rules cannot."""

from collections import Counter
from collections.abc import Iterator, Sequence

from loops.evolution.probing import Attempt
from loops.folder import SETUP, RunFolder
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student.asking import asked_of, reply_id
from reward.grading.judge import grade_all
from reward.grading.meaning import release_entailment_model
from reward.grading.reports import grade_fields
from toolchat.records import Case, Grade, GradedReply, Json, Reject, Reply


def grade(shard: Shard) -> Output:
    config, replies = shard.round.config, shard.rows("sample", Reply)
    needed = {reply.case_id for reply in replies}
    cases = {case.id: case for case in shard.round.cases() if case.id in needed}
    attempts = [(cases[reply.case_id], reply.message) for reply in replies]
    grades = grade_all(attempts, config.grading, config.judge, shard.journal("grade"))
    release_entailment_model()  # Training comes next, and needs the memory.

    results: list[GradedReply | Reject] = []
    student: Counter[str] = Counter()
    for reply, verdict in zip(replies, grades, strict=True):
        if isinstance(verdict, Grade):
            results.append(GradedReply(reply=reply, grade=verdict))
            outcome = "correct" if verdict.correct else "wrong"
        else:
            row = reply.model_dump(mode="json")
            results.append(Reject(id=reply.id, reason="ungraded", detail=verdict.reason, row=row))
            outcome = "ungraded"
        if reply.source == "student":
            student[outcome] += 1
    graders = Counter(each.grader for each in grades if isinstance(each, Grade))
    return Output(len(replies), results, facts={"student": student, "graders": graders})


def greedy_attempts(round: Round, cases: Sequence[Case]) -> list[Attempt]:
    """The first student's, at those of the cases that it was asked."""
    student = next(iter(round.config.students), None)
    asked = {reply_id(case): case for case in asked_of(student, cases, round.config.seed)} if student else {}
    replies = {each.id: each for each in round["sample"].rows(Reply) if each.id in asked} if asked else {}
    graded = round["grade"].rows(GradedReply) if asked else ()
    grades = {each.reply.id: each.grade for each in graded if each.reply.id in asked}
    return [Attempt(case, replies.get(name), grades.get(name)) for name, case in asked.items()]


def student_reports(folder: RunFolder) -> Iterator[Json]:
    """The students' replies so far, as the `grade` command would report them."""
    folder.read_summary()
    for stage in (folder.stage(number, "grade") for number in range(SETUP, folder.last_round_begun() + 1)):
        graded = (each for each in stage.rows(GradedReply) if each.reply.source == "student")
        yield from (grade_fields(each.grade, each.reply.message) for each in graded)
        for reject in stage.rows(Reject, "rejects.jsonl"):
            if (reject.row or {}).get("source") == "student":
                yield {"correct": None, "faults": [], "undecided": reject.detail}


STAGE = Stage(
    "grade",
    grade,
    lambda round: [*round["verify"].shards(), *round["sample"].shards()],
    keys=("grading", "judge"),
    sharded=True,
)
