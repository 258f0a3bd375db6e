"""grade: score each reply against its case's reference, by rule, and by the judge where rules cannot."""

from collections import Counter
from collections.abc import Iterable, Iterator

from loops.evolution.probing import GradedAttempt
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.streams import batches, by_case
from loops.run.tables import DIALOGUES, GRADED_REPLIES, REPLIES
from loops.stages.stage import Batch, CascadeMetrics, Input, Shard, Stage
from loops.student.asking import cases_to_answer, is_refusal, reply_id
from reward.grading.consent.model import release_consent_model
from reward.grading.meaning import release_entailment_model
from reward.grading.reports import grade_fields
from reward.judging.cascade import TierCosts
from reward.judging.grading import grade_all
from toolchat.records import Case, Grade, GradedReply, Json, Reject


class GradeMetrics(CascadeMetrics):
    student: dict[str, int] = {}
    graders: dict[str, int] = {}


def grade(shard: Shard) -> Iterator[Batch[GradedReply, GradeMetrics]]:
    """Grade the replies that the same shard of `sample` has collected."""
    config = shard.round.config
    cases = (case for dialogue in shard.rows(DIALOGUES) for case in dialogue.cases())
    sampled = shard.round[REPLIES].rows_of_shard(shard.number)
    for batch in batches(by_case(cases, sampled, lambda reply: reply.case_id)):
        student, costs = Counter[str](), TierCosts()
        attempts = [(case, reply.message) for case, replies in batch for reply in replies]
        grades = grade_all(attempts, config.grading, config.judge, shard.response_cache, costs)
        results: list[GradedReply | Reject] = []
        for reply, verdict in zip((reply for _, replies in batch for reply in replies), grades, strict=True):
            if isinstance(verdict, Grade):
                results.append(GradedReply(reply=reply, grade=verdict))
                outcome = "correct" if verdict.correct else "wrong"
            else:
                row = reply.model_dump(mode="json")
                results.append(Reject(id=reply.id, reason="ungraded", detail=verdict.reason, row=row))
                outcome = "ungraded"
            if reply.source == "student":
                student[outcome] += 1
        metrics = GradeMetrics(student=student, graders=costs.decided(), tier_costs=costs)
        yield Batch(len(attempts), results, metrics)
    release_entailment_model()  # Training comes next, and needs the memory.
    release_consent_model()


def greedy_attempts(round: Round, cases: Iterable[Case]) -> list[GradedAttempt]:
    """Return the first student's attempts at the cases that it was asked, unless the request was refused."""
    students = round.config.students
    if not (students and (to_answer := cases_to_answer(students[0], cases, round.config.seed))):
        return []
    asked = {reply_id(case): case for case in to_answer}
    replies = {reply.id: reply for reply in round[REPLIES] if reply.id in asked}
    grades = {row.reply.id: row.grade for row in round[GRADED_REPLIES] if row.reply.id in asked}
    refused = {reject.id for reject in round[REPLIES.rejects] if is_refusal(reject)}
    return [
        GradedAttempt(case, replies.get(name), grades.get(name))
        for name, case in asked.items()
        if name not in refused
    ]


def student_reports(folder: RunFolder) -> Iterator[Json]:
    """Yield the students' graded replies in a run, as the `grade` command would report them."""
    folder.read_summary()
    for number in range(SETUP, folder.last_round_begun() + 1):
        graded = (row for row in folder.table(number, GRADED_REPLIES) if row.reply.source == "student")
        yield from (grade_fields(row.grade, row.reply.message) for row in graded)
        for reject in folder.table(number, GRADED_REPLIES.rejects):
            if (reject.row or {}).get("source") == "student":
                yield {"correct": None, "faults": [], "undecided": reject.detail}


STAGE = Stage(
    grade,
    GRADED_REPLIES,
    GradeMetrics,
    inputs=[Input(DIALOGUES), Input(REPLIES)],
    keys=("grading", "judge"),
    sharded=True,
    models=lambda config: [config.judge],
)
