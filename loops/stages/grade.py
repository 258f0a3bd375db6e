"""grade: score each reply against its case's reference, by rule, and by the judge where rules cannot."""

from collections import Counter
from collections.abc import Iterable, Iterator

from loops.evolution.probing import GradedAttempt
from loops.run.folder import SETUP, RunFolder
from loops.run.streams import batches, by_case
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student.asking import cases_to_answer, is_refusal, reply_id
from reward.grading.consent.model import release_consent_model
from reward.grading.meaning import release_entailment_model
from reward.grading.reports import grade_fields
from reward.judging.cascade import TierCosts
from reward.judging.grading import grade_all
from toolchat.records import Case, Dialogue, Grade, GradedReply, Json, Reject, Reply


def grade(shard: Shard) -> Iterator[Output]:
    config = shard.round.config
    cases = (case for dialogue in shard.rows("verify", Dialogue) for case in dialogue.cases())
    sampled = shard.round["sample"].rows_of(shard.number, Reply)
    student, costs = Counter[str](), TierCosts()
    for batch in batches(by_case(cases, sampled, lambda reply: reply.case_id)):
        attempts = [(case, reply.message) for case, own in batch for reply in own]
        grades = grade_all(attempts, config.grading, config.judge, shard.journal("grade"), costs)
        results: list[GradedReply | Reject] = []
        for reply, verdict in zip((reply for _, own in batch for reply in own), grades, strict=True):
            if isinstance(verdict, Grade):
                results.append(GradedReply(reply=reply, grade=verdict))
                outcome = "correct" if verdict.correct else "wrong"
            else:
                row = reply.model_dump(mode="json")
                results.append(Reject(id=reply.id, reason="ungraded", detail=verdict.reason, row=row))
                outcome = "ungraded"
            if reply.source == "student":
                student[outcome] += 1
        yield Output(len(attempts), results, facts={"student": student, "graders": costs.decided()})
    release_entailment_model()  # Training comes next, and needs the memory.
    release_consent_model()


def greedy_attempts(round: Round, cases: Iterable[Case]) -> list[GradedAttempt]:
    """Return the first student's attempts at the cases that it was asked, unless the request was refused."""
    student = next(iter(round.config.students), None)
    asked = (
        {reply_id(case): case for case in cases_to_answer(student, cases, round.config.seed)}
        if student
        else {}
    )
    replies = {each.id: each for each in round["sample"].rows(Reply) if each.id in asked} if asked else {}
    graded = round["grade"].rows(GradedReply) if asked else ()
    grades = {each.reply.id: each.grade for each in graded if each.reply.id in asked}
    rejects = round["sample"].rows(Reject, "rejects.jsonl") if asked else ()
    refused = {reject.id for reject in rejects if is_refusal(reject)}
    return [
        GradedAttempt(case, replies.get(name), grades.get(name))
        for name, case in asked.items()
        if name not in refused
    ]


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
    asks=lambda config: [config.judge],
)
